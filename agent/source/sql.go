package source

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// wakePatience is how long a raise waits for its first new connection.
const wakePatience = time.Second

// SQL returns the source of a database's connection pool. Its workers are the
// connections, its queue is the callers that wait for one, and its maximum is
// that of SetMaxOpenConns.
//
// A resize moves the limit on idle connections too, so that added connections
// are not closed after each use. Going back restores the application's limit.
func SQL(name string, db *sql.DB) Source {
	d := &database{db: db}
	r := newReader(name, "sql", d.read, WaitsIn("database/sql.(*DB).conn"))
	r.require(db != nil, "the *sql.DB is nil")
	return sqlSource{&resizer{reader: r, resize: d.resize}, &lender{loans: func() ([]loan, int) { return loansOf(db) }}}
}

type sqlSource struct {
	*resizer
	*lender
}

type database struct {
	db         *sql.DB
	endedWaits int64

	own  connLimits // as the application set them
	left connLimits // as the latest resize left them
}

// connLimits are the most connections that may be open, and idle.
type connLimits struct{ open, idle int }

func (d *database) read() Figures {
	s := d.db.Stats()
	f := Figures{Max: limitOf(s.MaxOpenConnections), Workers: &s.OpenConnections, Active: &s.InUse}
	hidden, ok := peek(d.db)
	if ok {
		f.Queued, f.Closed = &hidden.waiting, hidden.closed
	}
	// A wait is counted when it begins, but timed when it ends.
	d.endedWaits = max(d.endedWaits, s.WaitCount-int64(hidden.waiting))
	f.Waits = &protocol.Timing{Count: uint64(d.endedWaits), Seconds: s.WaitDuration.Seconds()}
	return f
}

func (d *database) resize(size int) error {
	before, ok := d.limits()
	if before.open != d.left.open {
		d.own.open = before.open
	}
	if before.idle != d.left.idle {
		d.own.idle = before.idle
	}
	d.db.SetMaxOpenConns(zeroIfUnlimited(size))
	if ok {
		d.db.SetMaxIdleConns(d.own.idleFor(size))
	}
	d.left, _ = d.limits()
	d.wakeWaiters(size)
	return nil
}

func (d *database) limits() (_ connLimits, idleIsKnown bool) {
	hidden, ok := peek(d.db)
	return connLimits{*limitOf(d.db.Stats().MaxOpenConnections), hidden.idleLimit}, ok
}

// idleFor lets the connections that are added to l stay open, unless l keeps none.
func (l connLimits) idleFor(open int) int {
	if l.idle == 0 || open == Unlimited {
		return l.idle
	}
	return l.idle + max(0, open-l.open)
}

// wakeWaiters makes a raise reach the callers that already wait. database/sql
// opens connections for them only when one breaks or fails to open.
func (d *database) wakeWaiters(size int) {
	if hidden, _ := peek(d.db); hidden.waiting == 0 || d.db.Stats().OpenConnections >= size {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), wakePatience)
	defer cancel()
	if conn, err := d.db.Conn(ctx); err == nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // which closes it
	}
}
