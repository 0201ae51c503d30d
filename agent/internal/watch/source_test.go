package watch

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A database is a source like database/sql's: one setting and few figures.
type database struct {
	mu     sync.Mutex
	sample protocol.Pool
	before map[string]func() error // by method
}

func newDatabase() *database {
	d := &database{sample: protocol.Pool{Kind: "sql", Settings: protocol.Settings{MaxWorkers: 4}}, before: map[string]func() error{}}
	d.sample.Active, d.sample.Lacks.Figures = 3, []protocol.Figure{protocol.FigureTasks}
	d.sample.Lacks.Settings = []protocol.SettingKey{protocol.SettingQueue}
	return d
}

func (d *database) on(method string, f func() error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.before[method] = f
}

func (d *database) call(method string, f func()) error {
	d.mu.Lock()
	before := d.before[method]
	d.mu.Unlock()
	if before != nil {
		if err := before(); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
	return nil
}

func (d *database) connections() (n int) {
	_ = d.call("", func() { n = d.sample.Settings.MaxWorkers })
	return n
}

func (*database) Name() string                                         { return "db" }
func (*database) Check(s protocol.Settings) (protocol.Settings, error) { return s, nil }

func (d *database) Sample() (s protocol.Pool, err error) {
	err = d.call("Sample", func() { s = d.sample })
	return s, err
}

func (d *database) Swap(from, to protocol.Settings) (swapped bool, err error) {
	err = d.call("Swap", func() {
		if swapped = d.sample.Settings == from; swapped {
			d.sample.Settings = to
		}
	})
	return swapped, err
}

func resizeDatabase(n int, trial time.Duration) protocol.Command {
	return protocol.Command{Op: protocol.OpSet, Pool: "db", Patch: maxOf(n), For: trial}
}

// withDatabase gives a test a watched database, and the number of troubles logged.
func withDatabase(t *testing.T, test func(r *rig, db *database, troubles *atomic.Int32)) {
	t.Helper()
	var troubles atomic.Int32
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		db := newDatabase()
		r.must(r.watch.Add(db))
		test(r, db, &troubles)
	}, func(c *Config) { c.Trouble = func(error) { troubles.Add(1) } })
}

func TestASourceSaysWhatItLacksAndTakesTrials(t *testing.T) {
	withDatabase(t, func(r *rig, db *database, _ *atomic.Int32) {
		s := r.shown("db")
		if s.Kind != "sql" || s.Active != 3 || s.Age != 0 || s.Reports(protocol.FigureTasks) || s.Supports(protocol.OpRenew) || !s.Supports(protocol.OpSet) {
			r.Errorf("sample = %+v", s)
		}
		r.refused(protocol.Command{Op: protocol.OpWorkers, Pool: "db"}, protocol.CodeInvalid)
		r.refused(protocol.Command{Op: protocol.OpSet, Pool: "db", Patch: protocol.Patch{QueueCapacity: new(5)}}, protocol.CodeInvalid)

		trial := r.do(resizeDatabase(20, time.Minute)).Event.ID
		during := db.connections()
		pass(time.Minute)
		if r.wantStatus(trial, protocol.Undone); during != 20 || db.connections() != 4 {
			r.Errorf("%d connections in the trial, and %d after it", during, db.connections())
		}

		r.watch.Remove("db")
		r.must(r.watch.Add(struct{ source.Source }{db}))
		if r.refused(resizeDatabase(20, 0), protocol.CodeInvalid); slices.Contains(r.watch.Pools(), nil) || len(r.shown("db").Lacks.Ops) != len(protocol.AllOps())-2 { // it can be muted and unmuted
			r.Errorf("a source that cannot be tuned lacks only %v", r.shown("db").Lacks.Ops)
		}
	})
}

func TestABrokenSourceIsShownAsOldAndHoldsUpNothing(t *testing.T) {
	for _, fault := range []string{"blocks", "panics", "fails", "exits", "reports NaN"} {
		t.Run(fault, func(t *testing.T) {
			withDatabase(t, func(r *rig, db *database, troubles *atomic.Int32) {
				mended := make(chan struct{})
				pass(time.Second)
				db.on("Sample", map[string]func() error{
					"blocks":      func() error { <-mended; return nil },
					"panics":      func() error { panic("secret") },
					"fails":       func() error { return errors.New("secret") },
					"exits":       func() error { runtime.Goexit(); return nil },
					"reports NaN": func() error { return db.call("", func() { db.sample.BusySeconds = math.NaN() }) },
				}[fault])
				pass(time.Second)
				start := time.Now()
				r.set(maxOf(8), 0)
				r.neighbour("mail", pool.Fixed(1, 1))
				if old, sound := r.shown("db"), r.shown("orders"); old.Age < 900*ms || old.Active != 3 || sound.Age != 0 || time.Since(start) > 0 {
					r.Errorf("after %v the broken source is %v old, and the sound one %v", time.Since(start), old.Age, sound.Age)
				}
				if r.try(resizeDatabase(9, 0)).Refusal == nil {
					r.Error("a change was accepted")
				}

				pass(10 * time.Second)
				if d := r.shown("db").Diagnosis; d.Verdict != protocol.Unresponsive || strings.Contains(d.Summary+d.Advice, "secret") || troubles.Load() > 2 {
					r.Errorf("diagnosis = %+v, after %d lines in the log", d, troubles.Load())
				}
				r.wantAlerts("verdict")

				db.on("Sample", func() error { return db.call("", func() { db.sample.BusySeconds = 0 }) })
				close(mended)
				pass(15 * time.Second)
				if s := r.shown("db"); s.Age != 0 || s.Diagnosis.Verdict != protocol.Healthy || db.connections() != 4 {
					r.Errorf("once mended: %+v", s)
				}
				r.wantAlerts("-verdict verdict")
			})
		})
	}
}

func TestASourceThatNeverAnswersIsUnknown(t *testing.T) {
	withDatabase(t, func(r *rig, db *database, _ *atomic.Int32) {
		r.watch.Remove("db")
		db.on("Sample", func() error { <-r.Context().Done(); return nil })
		r.must(r.watch.Add(db))
		if s := r.shown("db"); s.Age == 0 || s.Reports(protocol.FigureActive) || s.Diagnosis.Verdict != "" {
			r.Errorf("sample = %+v", s)
		}
		pass(longestSilence)
		r.wantAlerts("verdict")
		start := time.Now()
		r.refused(resizeDatabase(8, 0), protocol.CodeConflict)
		if r.watch.Close(); time.Since(start) > 0 {
			r.Errorf("a change and Close took %v", time.Since(start))
		}
	})
}

func TestASlowSourceIsShownWithItsAge(t *testing.T) {
	withDatabase(t, func(r *rig, db *database, _ *atomic.Int32) {
		db.on("Sample", func() error { time.Sleep(600 * ms); return nil })
		pass(time.Minute)
		if s := r.shown("db"); s.Age < 600*ms || s.Age > 2*time.Second || s.Diagnosis.Verdict != protocol.Healthy {
			r.Errorf("it is %v old and %s", s.Age, s.Diagnosis.Verdict)
		}
		db.on("Sample", nil)
		pass(time.Second)
	})
}

func TestASourceMayCallTheAgent(t *testing.T) {
	withDatabase(t, func(r *rig, db *database, _ *atomic.Int32) {
		db.on("Sample", func() error { r.watch.Diagnosis("orders"); r.watch.Remove("none"); return nil })
		if pass(time.Second); r.shown("db").Age != 0 {
			r.Error("it is held up")
		}
	})
}

func TestATrialIsUndoneOnceItsSourceWorksAgain(t *testing.T) {
	for _, method := range []string{"Sample", "Swap"} {
		withDatabase(t, func(r *rig, db *database, _ *atomic.Int32) {
			trial := r.do(resizeDatabase(20, time.Second)).Event.ID
			db.on(method, func() error { return errors.New("not now") })
			pass(3 * time.Second)
			r.wantStatus(trial, protocol.OnTrial)
			db.on(method, nil)
			if pass(time.Second); db.connections() != 4 {
				r.Errorf("after a failing %s there are %d connections", method, db.connections())
			}
		})
	}
}

func TestAChangeThatLandsLateIsStillLoggedAndTried(t *testing.T) {
	withDatabase(t, func(r *rig, db *database, _ *atomic.Int32) {
		db.on("Swap", func() error { time.Sleep(2 * changePatience); return nil })
		sent := time.Now()
		if r.refused(resizeDatabase(20, time.Minute), protocol.CodeConflict); time.Since(sent) >= client.DefaultTimeout {
			r.Error("the viewer gave up before it was told")
		}
		pass(changePatience)
		if log := r.events(isChange); len(log) != 1 || log[0].Change.From != "tester" || log[0].Change.Status != protocol.OnTrial {
			r.Errorf("log = %v", log)
		}
		db.on("Swap", nil)
	})
}
