package viewer

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestChangeByOthersShowsWithTheNextSample(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	id := follow(t, m, a.Target())[0]
	a.Step(func(f *protocol.Frame) { f.Pools[0].Settings.MaxWorkers = 6 })
	caughtUp(t, m, id, a)
	if p, points := poolOf(t, m), m.Series("orders", Range{}); p.Settings.MaxWorkers != 6 || p.Total.Max != 6 || points[0].Max != 6 {
		t.Errorf("settings %+v, points %+v; want max 6", p.Settings, points)
	}
}

func TestImpossibleSamples(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*protocol.Frame){
		"time repeats":     func(f *protocol.Frame) { f.Time = f.Time.Add(-agenttest.Interval) },
		"time goes back":   func(f *protocol.Frame) { f.Time = f.Time.Add(-time.Minute) },
		"time jumps":       func(f *protocol.Frame) { f.Time = f.Time.Add(10 * time.Minute) },
		"time jumps years": func(f *protocol.Frame) { f.Time = f.Time.AddDate(50, 0, 0) },
		"year 9999":        func(f *protocol.Frame) { f.Time = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC) },
		"empty":            func(f *protocol.Frame) { *f = protocol.Frame{} },
		"no pools":         func(f *protocol.Frame) { f.Pools = nil },
		"no run":           func(f *protocol.Frame) { f.Run = "" },
		"bare pool":        func(f *protocol.Frame) { f.Pools[0] = protocol.Pool{Name: "orders"} },
		"another pool":     func(f *protocol.Frame) { f.Pools[0].Epoch = 9 },
		"max 0": func(f *protocol.Frame) {
			f.Pools[0].Settings, f.Pools[0].Queued = protocol.Settings{}, 5
		},
		"negative": func(f *protocol.Frame) {
			p := &f.Pools[0]
			p.Gauges = protocol.Gauges{Workers: -1, Active: math.MinInt, Queued: -3, RenewalPending: -1, OldestQueued: -1}
			p.Settings.QueueCapacity, p.Tasks = -1, []protocol.Task{{RunSucceeded: protocol.Timing{Count: 1, Seconds: -5}}}
			f.Process = protocol.Process{CPU: new(-1.0), CPULimit: -1, Threads: new(-1), Goroutines: -1, GCPause: -1}
		},
		"huge": func(f *protocol.Frame) {
			p := &f.Pools[0]
			p.Workers, p.Settings.MaxWorkers, p.Succeeded, p.Rejected = math.MaxInt, math.MaxInt, math.MaxUint64, math.MaxUint64
			p.Wait = protocol.Histogram{First: protocol.MaxBucket, Counts: []uint64{math.MaxUint64}, Seconds: math.MaxFloat64}
			p.Tasks = []protocol.Task{{RunSucceeded: protocol.Timing{Count: math.MaxUint64, Seconds: math.MaxFloat64}}}
			f.Process = protocol.Process{CPU: new(1e300), CPULimit: 1e300, Memory: new(uint64(math.MaxUint64)), GCCycles: math.MaxUint64}
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := New(Options{})
			f := newFeed(m, "a", start, orders())
			f.steps(8, steady)
			bad := agenttest.Next(f.frame)
			steady(bad)
			f.frame = new(*bad)
			f.frame.Pools = []protocol.Pool{bad.Pools[0]}
			spoil(bad)
			f.send(protocol.Message{Frame: bad})
			allDrawable(t, m)

			f.steps(1, steady)
			allDrawable(t, m)
			if p := poolOf(t, m); !near(p.Current.Succeeded, 100) || p.Settings.MaxWorkers != 4 || !m.Now().Equal(f.frame.Time) {
				t.Errorf("after the next good sample: %+v at %v", p.Current, m.Now())
			}
			f.steps(1, steady)
			points := m.Series("orders", Range{})
			if gaps(t, points, 100); len(points) < 9 || !points[len(points)-1].Time.Equal(f.frame.Time) {
				t.Errorf("%d points, up to %v", len(points), points[len(points)-1].Time)
			}
		})
	}
}

func TestUnknownAndMissingFieldsOnTheWire(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	id := follow(t, m, a.Target())[0]
	for _, text := range []string{
		`{"v":1,"frame":{}}`, `{"v":1,"novelty":{}}`, `{"v":1,"event":{}}`, `{"v":1,"past":{"pools":[{}]}}`,
		`{"v":1,"frame":{"pools":[{"name":"orders","colour":"red","succeeded":-1}]}}`, `{"v":1,"frame":{"seq":1e99}}`,
	} {
		a.SendRaw(text)
	}
	a.Step(steady)
	caughtUp(t, m, id, a)
	allDrawable(t, m)
	gaps(t, m.Series("orders", Range{}), 100)
}

func FuzzMessages(f *testing.F) {
	f.Add(`{"v":1,"frame":{"run":"a","seq":2,"time":"2027-01-15T08:00:03Z","process":{"cpu":1,"gcPause":5},"pools":[{"name":"orders","queued":3,"succeeded":900,` +
		`"wait":{"first":100,"counts":[1,0,7]},"tasks":[{"runFailed":{"count":1,"seconds":2}}]}]}}
{"v":1,"hello":{"run":"a","interval":1}}
{"v":1,"frame":{"run":"a","time":"2027-01-15T08:00:09Z","pools":[{"name":"orders","failed":9}]}}
{"v":1,"past":{"run":"a","time":"2027-01-15T08:00:01Z","pools":[{"name":"orders"}]}}
{"v":1,"synced":true}`)
	f.Fuzz(func(t *testing.T, lines string) {
		m := New(Options{})
		newFeed(m, "b", start, orders()).steps(8, steady)
		feed := newFeed(m, "a", start, orders())
		feed.steps(8, steady)
		var decoder wire.Decoder
		for line := range strings.Lines(lines) {
			if msg, ok, _ := decoder.Decode([]byte(line)); ok {
				feed.send(msg)
				allDrawable(t, m)
			}
		}
	})
}

func TestRestartWithAResizeUnanswered(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	a.Backfill(20, func(f *protocol.Frame) { steady(f); f.Pools[0].Settings.MaxWorkers = 8 })
	id := follow(t, m, a.Target())[0]
	a.Script(agenttest.Silent)
	outcome := make(chan error)
	go func() {
		_, err := m.Do(t.Context(), id, setMax(16))
		outcome <- err
	}()
	agenttest.Eventually(t, "the resize arrives", func() bool { return len(a.Commands()) == 1 })
	a.Stop()
	if err := <-outcome; !errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("the resize ended with %v", err)
	}
	awaitStale(t, m, id)
	if p := poolOf(t, m); !p.Stale || p.Settings.MaxWorkers != 8 {
		t.Errorf("with the link down: stale %v, max %d", p.Stale, p.Settings.MaxWorkers)
	}

	a.Restart()
	for range 8 {
		a.Step(steady)
	}
	caughtUp(t, m, id, a)
	if p := poolOf(t, m); p.Stale || p.Settings.MaxWorkers != 4 || !near(p.Current.Succeeded, 100) || len(a.Commands()) != 1 {
		t.Errorf("after the restart: stale %v, max %d, %+v, %d commands", p.Stale, p.Settings.MaxWorkers, p.Current, len(a.Commands()))
	}
	if n := gaps(t, m.Series("orders", Range{}), 100); n != 1 {
		t.Errorf("%d gaps, want 1", n)
	}
}

// The day has a sample every 20 s, and then two minutes at the usual rate.
// BenchmarkDay has them all.
func TestADayOf50Pools(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, agenttest.Pools(50)...)
	hours := func(n int) (intervals, held int) {
		f.steps(n*180, func(f *protocol.Frame) {
			f.Seq, f.Time = f.Seq+79, f.Time.Add(79*agenttest.Interval)
			for i := range f.Pools {
				f.Pools[i].Succeeded += 2000
			}
		})
		f.steps(480, func(f *protocol.Frame) {
			for i := range f.Pools {
				f.Pools[i].Succeeded += 25
			}
		})
		// They are counted, since the heap also has what other tests have left.
		for _, h := range f.in.pools {
			held += cap(h.intervals) * int(unsafe.Sizeof(h.intervals[0]))
			for _, s := range h.intervals {
				held += len(s.data.gain)
			}
		}
		return len(f.in.pools["pool-000"].intervals), held
	}
	earlyIntervals, earlyHeld := hours(2)
	intervals, held := hours(22)
	if intervals > earlyIntervals*5/4 || held > earlyHeld*3/2 || held > 20<<20 {
		t.Errorf("after 2 hours: %d intervals in %d bytes; after 24: %d in %d", earlyIntervals, earlyHeld, intervals, held)
	}
	points := m.Series("pool-049", Range{Points: 300})
	if age := m.Now().Sub(m.Oldest()); gaps(t, points, 100) != 0 || len(points) > 301 || age < Retention || age > Retention*3/2 {
		t.Errorf("%d points over %v", len(points), age)
	}
}
