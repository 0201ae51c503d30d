package source

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// PgxStat is the *Stat of github.com/jackc/pgx/v5/pgxpool.
type PgxStat interface {
	MaxConns() int32
	TotalConns() int32
	AcquiredConns() int32
	AcquireCount() int64
	CanceledAcquireCount() int64
	EmptyAcquireCount() int64
	EmptyAcquireWaitTime() time.Duration
}

// Pgx returns the source of a *pgxpool.Pool, whose workers are its connections.
// pgxpool cannot be resized, and does not say how many callers wait. It times
// the waits that end with a connection; the others count as expired.
func Pgx[S PgxStat](name string, p interface{ Stat() S }) Source {
	r := newReader(name, "pgxpool", func() Figures {
		s := p.Stat()
		gaveUp := uint64(s.CanceledAcquireCount())
		return Figures{
			Max: new(int(s.MaxConns())), Workers: new(int(s.TotalConns())), Active: new(int(s.AcquiredConns())),
			Accepted: new(uint64(s.AcquireCount()) + gaveUp), Expired: &gaveUp,
			Waits: &protocol.Timing{Count: uint64(s.EmptyAcquireCount()), Seconds: s.EmptyAcquireWaitTime().Seconds()},
		}
	}, WaitsIn("github.com/jackc/pgx/v5/pgxpool.(*Pool).Acquire"))
	r.require(!guard.IsNil(p), "the pool is nil")
	return r
}
