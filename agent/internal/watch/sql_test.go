package watch

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A sqlRig has a real *sql.DB named "db", whose connections lead nowhere.
type sqlRig struct {
	*rig
	db      *sql.DB
	dialled atomic.Int32
	callers sync.WaitGroup
	seed    uint64 // of the arrivals
}

func (r *sqlRig) Connect(context.Context) (driver.Conn, error) {
	r.dialled.Add(1)
	return emptyConn{}, nil
}

func (*sqlRig) Driver() driver.Driver { return nil }

type emptyConn struct{}

func (emptyConn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (emptyConn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
func (emptyConn) Close() error                        { return nil }

func withSQL(t *testing.T, connections int, test func(*sqlRig)) {
	t.Helper()
	withRig(t, pool.Fixed(1, 1), func(base *rig) {
		r := &sqlRig{rig: base}
		r.db = sql.OpenDB(r)
		r.db.SetMaxOpenConns(connections)
		r.must(r.watch.Add(source.SQL("db", r.db)))
		r.Cleanup(func() {
			r.callers.Wait()
			r.must(r.db.Close())
		})
		test(r)
	})
}

// use waits for a connection for up to patience, and then holds it.
func (r *sqlRig) use(patience, holds time.Duration) {
	r.callers.Go(func() {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		if conn, err := r.db.Conn(ctx); err == nil {
			select {
			case <-time.After(holds):
			case <-r.Context().Done():
			}
			_ = conn.Close()
		}
	})
}

// arrive sends callers at random until the test ends.
func (r *sqlRig) arrive(rate float64, patience time.Duration, holds func() time.Duration) {
	random := rand.New(rand.NewPCG(1, 1+r.seed))
	r.callers.Go(func() {
		for r.Context().Err() == nil {
			time.Sleep(time.Duration(random.ExpFloat64() / rate * float64(time.Second)))
			r.use(patience, holds())
		}
	})
}

func tenthOfASecond() time.Duration { return 100 * ms }

// idleAfterBurst is how many connections stay open once n have been in use.
func (r *sqlRig) idleAfterBurst(n int) int {
	for range n {
		r.use(time.Minute, ms)
	}
	pass(time.Second)
	return r.db.Stats().Idle
}

func TestCallersWhoWaitForAConnectionAreCountedBeforeTheirWaitEnds(t *testing.T) {
	withSQL(t, 2, func(r *sqlRig) {
		for range 5 {
			r.use(3*time.Second, time.Hour)
		}
		pass(2 * time.Second)
		if s := r.shown("db"); s.Active != 2 || s.Queued != 3 || !s.Reports(protocol.FigureQueued) || s.Waits.Count != 0 {
			r.Errorf("while they wait: %+v, %+v", s.Gauges, s.Waits)
		}
		pass(2 * time.Second)
		if s := r.shown("db"); s.Queued != 0 || s.Waits != (protocol.Timing{Count: 3, Seconds: 9}) {
			r.Errorf("once they have given up: %+v, %+v", s.Gauges, s.Waits)
		}
	})
}

func TestARaiseReachesTheCallersWhoAlreadyWait(t *testing.T) {
	withSQL(t, 2, func(r *sqlRig) {
		for range 10 {
			r.use(time.Hour, time.Hour)
		}
		pass(time.Second)
		r.do(resizeDatabase(7, 0))
		if pass(time.Second); r.shown("db").Active != 7 || r.shown("db").Queued != 3 {
			r.Errorf("gauges = %+v", r.shown("db").Gauges)
		}
	})
}

func TestAResizeMovesTheIdleLimitAndAnUndoRestoresIt(t *testing.T) {
	const byDefault = -1
	for _, tt := range []struct {
		name                      string
		open, idle                int
		size, idleThen, idleAfter int
	}{
		{"a raise", 4, 4, 20, 20, 4},
		{"a raise from the default", 4, byDefault, 20, 18, 2},
		{"a shrink", 20, 10, 3, 3, 10},
		{"a shrink below the default", 20, byDefault, 1, 1, 2},
		{"a first limit", 0, 10, 5, 5, 10},
		{"none are to be kept", 4, 0, 20, 0, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			withSQL(t, tt.open, func(r *sqlRig) {
				if tt.idle != byDefault {
					r.db.SetMaxIdleConns(tt.idle)
				}
				r.do(resizeDatabase(tt.size, time.Minute))
				then := r.idleAfterBurst(30)
				pass(time.Minute)
				if after, open := r.idleAfterBurst(30), r.db.Stats().MaxOpenConnections; then != tt.idleThen || after != tt.idleAfter || open != tt.open {
					r.Errorf("%d stay idle on trial; after it %d do, of at most %d", then, after, open)
				}
			})
		})
	}
}

func TestTheApplicationsLaterIdleLimitOutlastsATrial(t *testing.T) {
	withSQL(t, 10, func(r *sqlRig) {
		r.do(resizeDatabase(20, time.Minute))
		r.db.SetMaxIdleConns(7)
		if pass(time.Minute + time.Second); r.idleAfterBurst(30) != 7 {
			r.Errorf("%d stay idle", r.db.Stats().Idle)
		}
	})
}

func TestZeroConnectionsIsNeverTakenForUnlimited(t *testing.T) {
	withSQL(t, 0, func(r *sqlRig) {
		if s := r.shown("db"); s.Settings.MaxWorkers != protocol.Unbounded {
			r.Errorf("with no limit, max is %d", s.Settings.MaxWorkers)
		}
		r.do(resizeDatabase(5, 0))
		if r.refused(resizeDatabase(0, 0), protocol.CodeInvalid); r.db.Stats().MaxOpenConnections != 5 {
			r.Errorf("the limit is %d", r.db.Stats().MaxOpenConnections)
		}
	})
}

func TestAClosedDatabaseGivesUpItsName(t *testing.T) {
	withSQL(t, 2, func(r *sqlRig) {
		r.must(r.db.Close())
		if pass(time.Second); r.shown("db").State != protocol.Terminated {
			r.Errorf("it is %s", r.shown("db").State)
		}
		r.db = sql.OpenDB(r)
		r.must(r.watch.Add(source.SQL("db", r.db)))
	})
}

func TestABusyDatabaseThatKeepsUpIsHealthy(t *testing.T) {
	for _, connections := range []int{0, 1, 4} {
		withSQL(t, connections, func(r *sqlRig) {
			r.arrive(7*float64(max(connections, 1)), time.Minute, tenthOfASecond)
			pass(5 * time.Minute)
			r.wantAlerts("")
			if d := r.shown("db").Diagnosis; !strings.Contains(d.Summary, "does not tell whether the work succeeds") {
				r.Errorf("diagnosis = %+v", d)
			}
		})
	}
}

func TestTheAdviceCuresALackOfConnections(t *testing.T) {
	for _, patience := range []time.Duration{time.Second, time.Hour} {
		withSQL(t, 4, func(r *sqlRig) {
			pass(10 * time.Second)
			r.arrive(120, patience, tenthOfASecond)
			pass(9 * time.Second)
			if d := r.shown("db").Diagnosis; d.Verdict != protocol.Undersized || !strings.Contains(d.Summary, "4 of 4 connections") {
				r.Fatalf("diagnosis = %+v", d)
			}
			for range 60 {
				if fix := r.shown("db").Diagnosis.Fix; !fix.IsZero() {
					r.do(protocol.Command{Op: protocol.OpSet, Pool: "db", Patch: fix, For: time.Hour})
				}
				pass(time.Second)
			}
			if s := r.shown("db"); s.Diagnosis.Verdict != protocol.Healthy || s.Settings.MaxWorkers > 32 || r.dialled.Load() > 60 {
				r.Errorf("with %d connections, of %d dialled: %+v", s.Settings.MaxWorkers, r.dialled.Load(), s.Diagnosis)
			}
		})
	}
}

func TestARaiseThatDidNotShortenTheWaitsIsNotRepeated(t *testing.T) {
	for seed := range uint64(8) { // with some, the backlog happens to wander upwards just before the raise
		withSQL(t, 4, func(r *sqlRig) {
			r.seed = seed
			// The server gets through 20 a second, however many it is given at once.
			r.arrive(100, time.Second, func() time.Duration { return time.Duration(r.db.Stats().MaxOpenConnections) * 50 * ms })
			pass(20 * time.Second)
			r.do(protocol.Command{Op: protocol.OpSet, Pool: "db", Patch: r.shown("db").Diagnosis.Fix})
			pass(15 * time.Second)
			if d := r.shown("db").Diagnosis; d.Verdict != protocol.Undersized || !d.Fix.IsZero() || !strings.Contains(d.Advice, "did not shorten") {
				r.Errorf("seed %d: diagnosis = %+v", seed, d)
			}
		})
	}
}

func TestConnectionsThatNeverComeBackAreStuck(t *testing.T) {
	withSQL(t, 4, func(r *sqlRig) {
		r.arrive(10, time.Hour, func() time.Duration { return time.Hour })
		for range 10 {
			if pass(time.Second); !r.shown("db").Diagnosis.Fix.IsZero() {
				r.Fatalf("more were advised: %+v", r.shown("db").Diagnosis)
			}
		}
		if d := r.shown("db").Diagnosis; d.Verdict != protocol.Stuck || !strings.Contains(d.Summary, "No connection has come free") {
			r.Errorf("diagnosis = %+v", d)
		}
	})
}

func TestAShrinkIsUndoneOnlyIfItKeepsCallersWaiting(t *testing.T) {
	for size, want := range map[int]protocol.ChangeStatus{3: protocol.Undone, 12: protocol.OnTrial} {
		withSQL(t, 20, func(r *sqlRig) {
			r.arrive(60, time.Second, tenthOfASecond)
			pass(20 * time.Second)
			trial := r.do(resizeDatabase(size, time.Hour)).Event.ID
			pass(8 * time.Second)
			if r.wantStatus(trial, want); r.change(trial).Before != nil || r.change(trial).After != nil {
				r.Errorf("the log claims to know its successes: %+v", r.change(trial))
			}
		})
	}
}

func TestALeakIsToldFromTheDatabaseAlone(t *testing.T) {
	for gap, waiting := range map[time.Duration]bool{time.Second: true, 40 * time.Second: false} {
		withSQL(t, 10, func(r *sqlRig) {
			r.arrive(5, time.Second, tenthOfASecond)
			for range 8 {
				r.use(time.Hour, time.Hour)
				pass(gap)
			}
			if waiting {
				r.use(time.Hour, time.Hour)
				r.use(time.Hour, time.Hour)
				r.arrive(20, time.Second, tenthOfASecond)
			}
			pass(namedWithin)
			if d := r.shown("db").Diagnosis; d.Verdict != protocol.HungWorkers || !d.Fix.IsZero() || !strings.Contains(d.Advice, "never given back") {
				r.Errorf("with one lost every %v: %+v", gap, d)
			}
		})
	}
}

func TestConnectionsThatAreKeptOnPurposeAreNoLeak(t *testing.T) {
	withSQL(t, 10, func(r *sqlRig) {
		for range 6 {
			r.use(time.Hour, time.Hour)
		}
		r.arrive(5, time.Second, tenthOfASecond)
		pass(3 * time.Minute)
		r.wantAlerts("")
	})
}

func TestAChangeToADatabaseHasItsWaitsBeforeAndAfter(t *testing.T) {
	withSQL(t, 4, func(r *sqlRig) {
		r.arrive(120, time.Second, tenthOfASecond)
		pass(20 * time.Second)
		id := r.do(resizeDatabase(60, 0)).Event.ID
		pass(11 * time.Second)
		before, after := r.change(id).WaitsBefore, r.change(id).WaitsAfter
		if before == nil || before.Rate < 100 || before.Mean < 500*ms || after == nil || *after != (protocol.WaitEffect{None: true}) {
			r.Errorf("before: %+v, after: %+v", before, after)
		}
	})
}
