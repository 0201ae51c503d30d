package viewer

import (
	"encoding/csv"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestCurrentFiguresCoverOnlyTheWindow(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	if poolOf(t, m).Current.Known {
		t.Error("one sample gives figures")
	}
	f.steps(100, working(4000, time.Second, time.Second))
	f.steps(24, func(f *protocol.Frame) {
		p := &f.Pools[0]
		agenttest.Work(p, 24, time.Millisecond, 20*time.Millisecond)
		p.Failed, p.Interrupted, p.Accepted, p.Rejected = p.Failed+1, p.Interrupted+1, p.Accepted+1, p.Rejected+5
		p.Run.Interrupted = p.Run.Interrupted.Add(agenttest.Times(1, 3*time.Second))
	})
	got := poolOf(t, m).Current
	if got.Arrived != 120 || got.Succeeded != 96 || got.Failures != 4 || got.Of("interrupted") != 4 || got.Lost != 20 {
		t.Errorf("rates = %+v", got.Rates)
	}
	if !about(got.Wait.P99, time.Millisecond) || !about(got.Run.P95, 20*time.Millisecond) || !about(got.Run.P99, 3*time.Second) ||
		!about(got.RunSucceeded.P99, 20*time.Millisecond) || !about(got.RunInterrupted.P50, 3*time.Second) || got.RunFailed.Known {
		t.Errorf("percentiles = %+v", got)
	}
}

func TestThinningKeepsCountsAndPeaks(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	f.steps(2*3600*4, func(f *protocol.Frame) {
		f.Pools[0].Succeeded += 25
		if f.Pools[0].Queued = 0; f.Time.Equal(at(4000.25)) {
			f.Pools[0].Queued = 9
			f.Pools[0].Wait = agenttest.Times(25, time.Second)
		}
	})
	points := m.Series("orders", Range{})
	i := slices.IndexFunc(points, func(p Point) bool { return p.Queued == 9 })
	if gaps(t, points, 100) != 0 || len(points) > 2100 || i < 0 || !about(points[i].Wait.P99, time.Second) {
		t.Errorf("%d points; the peak is at %d", len(points), i)
	}
	if n := len(m.Series("orders", Range{From: at(7080.1)})); n != 480 {
		t.Errorf("the last two minutes have %d points, want all 480", n)
	}
	if n := len(m.Series("orders", Range{From: at(6300), To: at(7200), Points: 300})); n < 150 || n > 301 {
		t.Errorf("%d points for a chart 300 wide", n)
	}
	for _, r := range []Range{{To: at(0)}, {From: at(9000)}, {From: at(7000), To: at(6000), Points: 9}, {From: time.Unix(1<<50, 0), Points: 1}} {
		if points := m.Series("orders", r); len(points) != 0 {
			t.Errorf("%+v has %d points", r, len(points))
		}
	}
	if spark := m.Sparkline("orders", 7); len(spark) != 7 || !near(slices.Min(spark), 100) || !near(slices.Max(spark), 100) {
		t.Errorf("sparkline = %v", spark)
	}
	if spark := m.Sparkline("none", 7); len(spark) != 7 || !math.IsNaN(spark[0]) {
		t.Errorf("the sparkline of no pool = %v", spark)
	}
}

func TestExtraFrameAfterAChangeMakesNoSpike(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	f.steps(4, steady)
	f.steps(1, func(f *protocol.Frame) { f.Time = at(1.001); f.Pools[0].Succeeded += 5 })
	for _, p := range m.Series("orders", Range{}) {
		if p.Succeeded > 125 {
			t.Errorf("%v a second at %v", p.Succeeded, p.Time)
		}
	}
}

func TestOneTaskInTheNewestStepMakesNoSpike(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	for i := range 80 {
		f.steps(1, func(f *protocol.Frame) {
			if i%4 == 0 { // one a second
				f.Pools[0].Succeeded++
			}
		})
		if i < 40 {
			continue
		}
		side := Side{Pool: "orders"}
		pairs := m.Compare([2]Side{side, side}, Range{From: m.Now().Add(-time.Minute), Points: 30})
		spark, compared := m.Sparkline("orders", 30)[29], pairs[len(pairs)-1].Sides[0].Succeeded
		if !near(spark, 1) || compared > 1.5 {
			t.Fatalf("after %d samples the sparkline ends at %v a second, and the chart at %v", i+1, spark, compared)
		}
	}
}

func TestFrozenProcessLeavesAGap(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	f.steps(8, steady)
	f.steps(1, func(f *protocol.Frame) { f.Time = f.Time.Add(time.Minute) })
	f.steps(8, steady)
	if n, now := gaps(t, m.Series("orders", Range{}), 100), poolOf(t, m).Current; n != 1 || !near(now.Succeeded, 100) {
		t.Errorf("%d gaps, and now %v a second", n, now.Succeeded)
	}
}

func TestBackfillMixedWithLiveFramesGivesTheSameView(t *testing.T) {
	whole, late := New(Options{}), New(Options{})
	f, load := newFeed(whole, "a", start, orders()), agenttest.Busy(1, 200)
	frames := []*protocol.Frame{f.frame}
	f.steps(100, func(f *protocol.Frame) { load(f); frames = append(frames, f) })

	g := newFeed(late, "a", time.Time{})
	g.send(protocol.Message{Hello: &f.in.hello})
	for i := range 98 {
		if i%40 == 0 {
			g.send(protocol.Message{Frame: frames[98+i/40]})
		}
		g.send(protocol.Message{Past: frames[i]})
	}
	g.send(protocol.Message{Synced: true})
	if !slices.Equal(late.Series("orders", Range{}), whole.Series("orders", Range{})) || poolOf(t, late).Current != poolOf(t, whole).Current {
		t.Error("a viewer that came late sees other figures")
	}
}

func TestProcessSeries(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders(), agenttest.Pool("mail", 3, 3, 0))
	f.steps(4, func(*protocol.Frame) {})
	f.steps(4, func(f *protocol.Frame) {
		p := &f.Process
		p.CPU, p.Threads, p.GCCycles, p.GCPause = new(float64(f.Seq%2)), new(9), p.GCCycles+1, p.GCPause+25*time.Millisecond
		p.SchedLatency = p.SchedLatency.Add(agenttest.Times(10, time.Millisecond))
	})
	points := m.ProcessSeries("a", Range{Points: 2})
	if len(points) != 2 || points[0].CPUKnown || points[0].ThreadsKnown || points[0].SchedLatency.Known {
		t.Fatalf("points = %+v", points)
	}
	if p := points[1]; p.CPU != 0.5 || p.Threads != 9 || p.MemoryKnown || p.Workers != 5 || !about(p.SchedLatency.P99, time.Millisecond) {
		t.Errorf("point = %+v", p)
	}
	if lately := m.Activity("a"); lately.GCRate != 2 || !near(lately.GCPause, 0.05) {
		t.Errorf("activity = %+v", lately)
	}
}

func TestCosts(t *testing.T) {
	m := New(Options{})
	for _, name := range []string{"a", "b"} {
		f := newFeed(m, name, start, orders())
		f.steps(1, func(f *protocol.Frame) { agenttest.NamedWork(&f.Pools[0], "import", 1, 0, time.Hour) })
		f.steps(40, func(f *protocol.Frame) {
			agenttest.NamedWork(&f.Pools[0], "", 25, time.Millisecond, 10*time.Millisecond)
			agenttest.NamedWork(&f.Pools[0], "charge\n", 5, time.Millisecond, 150*time.Millisecond)
		})
	}
	costs := m.Costs("orders")
	if len(costs) != 3 || costs[1].Name != "(unnamed)" || costs[2].Share != 0 || costs[2].TotalShare < 0.9 {
		t.Fatalf("costs = %+v", costs)
	}
	if c := costs[0]; c.Name != "charge " || !near(c.Rate, 40) || !near(c.Workers, 6) || !near(c.Share, 0.75) || !about(c.Run, 150*time.Millisecond) || c.Total.Succeeded != 400 {
		t.Errorf("the first = %+v", c)
	}
}

func TestRenewalProgress(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	for _, want := range []Renewal{{8, 8}, {3, 8}, {}, {4, 4}, {1, 4}} {
		f.steps(2, func(f *protocol.Frame) { f.Pools[0].RenewalPending = want.Pending })
		if got := poolOf(t, m).Renewal; got != want {
			t.Errorf("renewal = %+v, want %+v", got, want)
		}
	}
}

func TestPoolsThatComeAndGoAreForgotten(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	f.steps(2000, func(f *protocol.Frame) { f.Pools[0].Name = at(float64(f.Seq / 2)).String() })
	if n := len(f.in.pools); n > 100 {
		t.Errorf("%d histories for one pool at a time", n)
	}
}

func TestCSV(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, agenttest.Pool("orders", 2, 4, protocol.Unbounded))
	f.steps(1, steady)
	for name, want := range map[string]string{
		"orders": "orders", "a,\"b\"\nc": "a,\"b\" c", "=1+1": "'=1+1", "\t@x": "' @x", "-2": "'-2", "a;+b": "a;'+b", "my-pool": "my-pool",
	} {
		var out strings.Builder
		if err := WriteCSV(&out, name, m.Series("orders", Range{})); err != nil {
			t.Fatal(err)
		}
		rows := must(csv.NewReader(strings.NewReader(out.String())).ReadAll())
		for column, want := range map[string]string{
			"time": "2027-01-15T08:00:00.250Z", "pool": want, "max": "4", "capacity": "", "succeeded_per_second": "100.000",
			"run_p99_seconds": "0.020834916", "run_failed_p50_seconds": "",
		} {
			if got := rows[1][slices.Index(rows[0], column)]; got != want {
				t.Errorf("%s = %q, want %q", column, got, want)
			}
		}
	}
}
