package gui

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// tour visits every page, and checks that none shows or draws a bad figure.
func (f *fixture) tour() {
	f.t.Helper()
	check := func() {
		f.paint()
		for _, l := range f.screen() {
			if strings.Contains(l.Text, "NaN") || strings.Contains(l.Text, "Inf") || strings.HasPrefix(l.Text, "-") && strings.HasSuffix(l.Text, "/s") {
				f.t.Errorf("%q is on the screen: %s", l.Text, f.screen())
			}
		}
	}
	for s := range intent.Pool {
		f.navigator.OpenSection(s)
		check()
	}
	for t := intent.Log; t >= intent.Charts; t-- {
		f.navigator.OpenTab(viewer.PoolKey{App: "shop", Name: "orders"}, t)
		check()
	}
}

func TestBadSamplesSpoilNoPage(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(40, work)
	f := openOrders(t, a)
	for _, spoil := range []func(*protocol.Frame){
		func(f *protocol.Frame) { f.Time = f.Time.Add(-time.Hour) },
		func(f *protocol.Frame) { f.Time = f.Time.Add(-agenttest.Interval) },
		func(f *protocol.Frame) { f.Pools[0].Queued, f.Pools[0].Active, f.Pools[0].Succeeded = -5, -1, 0 },
		func(f *protocol.Frame) {
			p := &f.Pools[0]
			p.Queued, p.Workers, p.Succeeded, p.OldestQueued, f.Process.Heap = math.MaxInt32, math.MaxInt32, math.MaxUint64, math.MaxInt64, math.MaxUint64
		},
		func(f *protocol.Frame) { f.Pools[0].Settings, f.Process = protocol.Settings{}, protocol.Process{} },
		func(f *protocol.Frame) {
			f.Pools[0] = protocol.Pool{Name: "orders", Scheduler: true, Jobs: []protocol.Job{{}}, Diagnosis: protocol.Diagnosis{Verdict: "new\nkind"}}
		},
		func(f *protocol.Frame) { f.Pools = nil },
	} {
		bad := agenttest.Next(a.Frame())
		spoil(bad)
		parts, err := wire.Encode(protocol.Message{Frame: bad})
		if err != nil {
			t.Fatal(err)
		}
		a.SendRaw(strings.Replace(string(parts[0]), `"seq"`, `"unheard":[1],"seq"`, 1))
		// Events keep their order with frames, even those that are thrown away.
		id := a.Emit(protocol.Event{Pool: "orders", Change: new(protocol.Change)}).ID
		f.until("the sample", func() bool {
			return slices.ContainsFunc(f.live.Events(""), func(e viewer.Event) bool { return e.ID == id })
		})
		f.tour()
		a.Step(work)
		a.Step(work)
	}
	pass(a, 2*viewer.Window)
	f.press(fyne.Key1)
	f.shows("All healthy", "40/s")
}

func TestWhatAPoolDoesNotReportIsUnknownAndNotZero(t *testing.T) {
	p := agenttest.Pool("orders", 2, 4, 10)
	p.Kind, p.Diagnosis = "sql", protocol.Diagnosis{}
	p.Lacks = protocol.Lacks{
		Figures:  []protocol.Figure{protocol.FigureQueued, protocol.FigureAccepted},
		Settings: []protocol.SettingKey{protocol.SettingCore, protocol.SettingQueue, protocol.SettingGrowth},
		Ops:      []protocol.Op{protocol.OpRenew, protocol.OpWorkers},
	}
	f := open(t, Options{}, app(t, "shop", p))
	f.shows("– / –", "of – arriving", "1 unknown")
	f.lacks("All healthy")
	f.lacks("nothing waits")
	f.tap("orders")
	f.reads("Charts", "Tasks")
	f.reads("open", "2", "max", "4")
	f.reads("Waiting for a connection", "callers", "This sql source does not report it.")
	f.reads("arriving", human.Unknown)
	f.shows("has no other settings, renewal or stacks")
	for _, lacking := range []string{"core", "Growth", "Renew workers"} {
		f.lacks(lacking)
	}
}

func TestUptimeIsRightWhenTheAgentsClockIsNot(t *testing.T) {
	for _, ahead := range []time.Duration{time.Hour, -time.Hour} {
		a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
		a.Backfill(120, work)
		a.Pose("shop", ahead)
		open(t, Options{}, a).shows("up 30 s")
	}
}

func TestWidgetsDoNotGrowWithPools(t *testing.T) {
	objects := func(pools int) int {
		f := open(t, Options{}, agenttest.BusyAgent(t, pools, 4))
		f.shows(strings.ToUpper(human.Count(pools, "pool")))
		return len(all[fyne.CanvasObject](f))
	}
	if few, many := objects(50), objects(200); many > few*11/10 {
		t.Errorf("the window has %d objects for 50 pools and %d for 200", few, many)
	}
}
