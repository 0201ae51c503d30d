package viewer

import (
	"math"
	"os"
	"reflect"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("NO_PROXY", "*") // a proxy would be asked for the tests' own names
	goleak.VerifyTestMain(m)
}

var start = time.Unix(1_800_000_000, 0)

func at(seconds float64) time.Time { return start.Add(time.Duration(seconds * float64(time.Second))) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(got, want float64) bool { return math.Abs(got-want) <= 0.001*want }

// about allows for the width of a histogram's buckets.
func about(got, want time.Duration) bool { return (got - want).Abs() <= want/20 }

// A feed is an instance that gets its messages from the test, with no socket.
type feed struct {
	m     *Monitor
	in    *instance
	frame *protocol.Frame
}

func newFeed(m *Monitor, name string, from time.Time, pools ...protocol.Pool) *feed {
	f := &feed{m: m, in: &instance{id: ID(name), status: Live}, frame: &protocol.Frame{Run: name, Time: from, Pools: pools}}
	m.instances, m.byID[f.in.id] = append(m.instances, f.in), f.in
	f.send(protocol.Message{Hello: &protocol.Hello{Name: "shop", Host: name, Run: name, Interval: agenttest.Interval}})
	f.send(protocol.Message{Frame: f.frame})
	f.send(protocol.Message{Synced: true})
	return f
}

func (f *feed) send(msg protocol.Message) { f.m.receive(f.in, msg) }

func (f *feed) steps(n int, edit func(*protocol.Frame)) {
	for range n {
		f.frame = agenttest.Next(f.frame)
		edit(f.frame)
		f.send(protocol.Message{Frame: f.frame})
	}
}

func orders() protocol.Pool { return agenttest.Pool("orders", 2, 4, 10) }

// working is an edit that gives every pool so many tasks a second.
func working(perSecond uint64, wait, run time.Duration) func(*protocol.Frame) {
	return func(f *protocol.Frame) {
		for i := range f.Pools {
			agenttest.Work(&f.Pools[i], perSecond/4, wait, run)
		}
	}
}

var steady = working(100, time.Millisecond, 20*time.Millisecond)

// newMonitor returns a monitor that never times out on a loaded machine.
func newMonitor(t testing.TB) *Monitor {
	m := New(Options{Timeout: 5 * time.Minute, By: "tester"})
	t.Cleanup(m.Close)
	return m
}

func follow(t testing.TB, m *Monitor, targets ...client.Target) []ID {
	t.Helper()
	ids := must(m.ConnectAll(targets...))
	if err := m.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return ids
}

// caughtUp waits until m is live with the mock's newest frame and its history.
func caughtUp(t testing.TB, m *Monitor, id ID, a *agenttest.Agent) {
	t.Helper()
	agenttest.Eventually(t, "the monitor has the newest frame", func() bool {
		in, _ := m.Instance(id)
		return in.Status == Live && in.Synced && in.Frame.Run == a.Frame().Run && in.Frame.Seq == a.Frame().Seq
	})
}

func awaitStale(t testing.TB, m *Monitor, id ID) {
	t.Helper()
	agenttest.Eventually(t, "the instance is stale", func() bool {
		in, _ := m.Instance(id)
		return in.Status == Stale
	})
}

func poolOf(t testing.TB, m *Monitor, ids ...ID) Pool {
	t.Helper()
	pools, err := FindPool("orders", m.Pools(ids...))
	if len(pools) != 1 {
		t.Fatalf("%d pools have the name: %v", len(pools), err)
	}
	return pools[0]
}

func setMax(n int) protocol.Command {
	return protocol.Command{Op: protocol.OpSet, Pool: "orders", Patch: protocol.Patch{MaxWorkers: &n}}
}

// gaps checks that every point has the steady rate, and counts the breaks.
func gaps(t testing.TB, points []Point, rate float64) (n int) {
	t.Helper()
	if len(points) == 0 {
		t.Fatal("there are no points")
	}
	for i, p := range points {
		if !near(p.Succeeded, rate) || i > 0 && !p.Time.After(points[i-1].Time) {
			t.Fatalf("point %d of %d: %v a second at %v, want %v and in order", i, len(points), p.Succeeded, p.Time, rate)
		}
		if p.Gap {
			n++
		}
	}
	return n
}

// drawable fails on any number in v that is negative, NaN or infinite.
func drawable(t testing.TB, path string, v reflect.Value) {
	t.Helper()
	switch {
	case v.Type() == reflect.TypeFor[time.Time](), v.Type() == reflect.TypeFor[protocol.Settings]():
	case v.CanFloat() && !(v.Float() >= 0 && v.Float() <= math.MaxFloat64), v.CanInt() && v.Int() < 0:
		t.Fatalf("%s is %v", path, v)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			drawable(t, path, v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			drawable(t, path+"."+v.Type().Field(i).Name, v.Field(i))
		}
	}
}

// allDrawable reads everything that a view does.
func allDrawable(t testing.TB, m *Monitor) {
	t.Helper()
	for _, in := range m.Instances() {
		drawable(t, "process", reflect.ValueOf(m.ProcessSeries(in.ID, Range{Points: 50})))
	}
	for _, p := range m.Pools() {
		drawable(t, "pool", reflect.ValueOf(struct {
			protocol.Gauges
			Figures
			Sizes
			Renewal
			Series []Point
			Costs  []Cost
			Errors Errors
			Heat   Heatmaps
		}{
			p.Gauges, p.Current, p.Total, p.Renewal, m.Series(p.Name, Range{Points: 500}, p.Scope...), m.Costs(p.Name, p.Scope...),
			m.Errors(p.Name, p.Scope...), m.Heatmaps(p.Name, Range{Points: 50}, 30, p.Scope...),
		}))
	}
}
