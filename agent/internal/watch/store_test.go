package watch

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A store is a pool of connections. Like a sql.DB it serves its waiters at
// random, but from a seed, which a sql.DB cannot be given.
type store struct {
	mu     sync.Mutex
	random *rand.Rand
	max    int
	lent   map[*waiter]time.Time
	line   []*waiter
	waits  protocol.Timing
}

type waiter struct {
	since  time.Time
	run    time.Duration
	served chan struct{}
}

var waitsInStore = source.WaitsIn("github.com/lifeguard-pools/lifeguard/agent/internal/watch.(*store).take")

func (s *shop) newStore(connections int) *store {
	s.seed++
	return &store{random: rand.New(rand.NewPCG(s.seed, 11)), max: connections, lent: map[*waiter]time.Time{}}
}

// database returns a store that is watched.
func (s *shop) database(name string, connections int) *store {
	db := s.newStore(connections)
	s.add(asSQL{source.ResizableFunc(name, db.read, db.resize, waitsInStore).(resizable), db})
	return db
}

// fixedDatabase is watched, but cannot be resized, as with pgxpool.
func (s *shop) fixedDatabase(name string, connections int) *store {
	db := s.newStore(connections)
	s.add(struct {
		source.Awaited
		*store
	}{source.Func(name, db.read, waitsInStore).(source.Awaited), db})
	return db
}

type resizable interface {
	source.Awaited
	source.Tunable
}

type asSQL struct {
	resizable
	*store
}

func (s asSQL) Sample() (protocol.Pool, error) {
	p, err := s.resizable.Sample()
	p.Kind = "sql"
	return p, err
}

func (db *store) read() source.Figures {
	db.mu.Lock()
	defer db.mu.Unlock()
	return source.Figures{Max: new(db.max), Workers: new(len(db.lent)), Active: new(len(db.lent)), Queued: new(len(db.line)), Waits: new(db.waits)}
}

func (db *store) Held() (ages []time.Duration, opening int) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, since := range db.lent {
		ages = append(ages, time.Since(since))
	}
	return ages, 0
}

func (db *store) size() int { return *db.read().Max }

func (db *store) resize(size int) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.max = size
	db.serveLocked()
	return nil
}

func (db *store) serveLocked() {
	slices.SortFunc(db.line, func(a, b *waiter) int { return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.run, b.run)) })
	for len(db.lent) < db.max && len(db.line) > 0 {
		w := db.leaveLocked(db.random.IntN(len(db.line)))
		db.lent[w] = time.Now()
		close(w.served)
	}
}

func (db *store) leaveLocked(i int) *waiter {
	w := db.line[i]
	db.line = slices.Delete(db.line, i, i+1)
	db.waits = db.waits.Add(protocol.Timing{Count: 1, Seconds: time.Since(w.since).Seconds()})
	return w
}

// take waits for a connection, and reports whether it got one.
func (db *store) take(ctx context.Context, w *waiter) bool {
	db.mu.Lock()
	if len(db.lent) < db.max {
		defer db.mu.Unlock()
		db.lent[w] = time.Now()
		return true
	}
	db.line = append(db.line, w)
	db.mu.Unlock()
	select {
	case <-w.served:
	case <-ctx.Done():
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	i := slices.Index(db.line, w)
	if i >= 0 {
		db.leaveLocked(i)
	}
	return i < 0
}

func (db *store) giveBack(w *waiter) {
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.lent, w)
	db.serveLocked()
}

// do holds a connection for a step.
func (db *store) do(statement step) step {
	return func(ctx context.Context, run time.Duration) error {
		w := &waiter{time.Now(), run, make(chan struct{})}
		if !db.take(ctx, w) {
			return ctx.Err()
		}
		defer db.giveBack(w)
		return statement(ctx, run)
	}
}

// query returns work on a real sql.DB, which is watched if it has a name. No
// seed repeats what that does, so it is for scenarios that leave chance no room.
func (s *shop) query(name string, connections int) step {
	db := sql.OpenDB(connector{})
	db.SetMaxOpenConns(connections)
	s.Cleanup(func() { _ = db.Close() }) // its connections cannot fail to close
	if name != "" {
		s.add(source.SQL(name, db))
	}
	return func(ctx context.Context, run time.Duration) error {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		return cmp.Or(work(ctx, run), conn.Close())
	}
}

type connector struct{}

func (connector) Connect(context.Context) (driver.Conn, error) { return emptyConn{}, nil }
func (connector) Driver() driver.Driver                        { return nil }
