package source

import (
	"reflect"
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
// pgxpool cannot be resized. It times the waits that end with a connection; the
// others count as expired.
func Pgx[S PgxStat](name string, p interface{ Stat() S }) Source {
	r := newReader(name, "pgxpool", func() Figures {
		s := p.Stat()
		gaveUp := uint64(s.CanceledAcquireCount())
		return Figures{
			Max: new(int(s.MaxConns())), Workers: new(int(s.TotalConns())), Active: new(int(s.AcquiredConns())), Queued: pgxWaiters(reflect.ValueOf(p)),
			Accepted: new(uint64(s.AcquireCount()) + gaveUp), Expired: &gaveUp,
			Waits: &protocol.Timing{Count: uint64(s.EmptyAcquireCount()), Seconds: s.EmptyAcquireWaitTime().Seconds()},
		}
	}, WaitsIn("github.com/jackc/pgx/v5/pgxpool.(*Pool).Acquire"))
	r.require(!guard.IsNil(p), "the pool is nil")
	return pgxSource{r, &lender{loans: func() (_ []loan, opening int) {
		if s, ok := any(p.Stat()).(interface{ ConstructingConns() int32 }); ok {
			opening = int(s.ConstructingConns())
		}
		return pgxLoans(reflect.ValueOf(p)), opening
	}}}
}

type pgxSource struct {
	*reader
	*lender
}

func pgxWaiters(pool reflect.Value) *int {
	permits := field(pool, "p", "acquireSem")
	lock, waiters := mutexAt(field(permits, "mu")), field(permits, "waiters", "len")
	if lock == nil || !waiters.CanInt() {
		return nil
	}
	lock.Lock()
	defer lock.Unlock()
	return new(int(waiters.Int()))
}

func pgxLoans(pool reflect.Value) (loans []loan) {
	const acquired = 2 // puddle's status of a resource that is in use
	lock, all := mutexAt(field(pool, "p", "mux")), field(pool, "p", "allResources")
	if lock == nil || all.Kind() != reflect.Slice || all.Type().Elem().Kind() != reflect.Pointer {
		return nil
	}
	lock.Lock()
	defer lock.Unlock()
	for _, conn := range all.Seq2() {
		if status, returned := field(conn, "status"), field(conn, "lastUsedNano"); status.CanUint() && status.Uint() == acquired && returned.CanInt() {
			loans = append(loans, loan{conn.Pointer(), returned.Int()})
		}
	}
	return loans
}
