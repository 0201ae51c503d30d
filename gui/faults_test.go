package gui

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestM1SizeIsCurrentOnlyOnceConfirmed(t *testing.T) {
	a := shop(t)
	f := open(t, Options{Monitor: viewer.New(viewer.Options{Timeout: 2 * time.Second})}, a)
	f.tap("orders")
	for _, tt := range []struct {
		script agenttest.Script
		reason string
	}{
		{agenttest.Refuse("16 is above this app's limit"), "Not changed: 16 is above this app's limit"},
		{agenttest.Silent, "did not answer"},
		{agenttest.Drop, "link dropped"},
	} {
		a.Script(tt.script)
		f.setMax("16")
		f.shows("Waiting for the agent", "now core 2, max 4", tt.reason, "now core 2, max 4")
		f.lacks("max 16")
	}
	a.Script(nil)
	f.until("the link", func() bool { return !f.find("Resize").Disabled && f.live.Instances()[0].Status == viewer.Live })
	f.tap("Resize")
	f.shows("orders: max 4 → 16", "now core 2, max 16")
}

func TestM2ChangeByAnotherShowsWithTheNextSample(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	controls := f.pages.pool.controls
	controls.queue.SetText("77") // being typed

	a.Step(func(frame *protocol.Frame) {
		frame.Pools[0].Settings.MaxWorkers, frame.Pools[0].Settings.QueueCapacity = 6, 20
	})
	f.until("the sample", func() bool {
		f.pace.last = time.Now().Add(time.Hour) // no beat is due
		return f.scene.pool.Settings.MaxWorkers == 6
	})
	if s := f.screen(); !s.Has("now core 2, max 6") || !s.Has("now 20") || controls.max.Text != "6" {
		t.Errorf("the redraw that got max 6 shows: %s", s)
	}
	if controls.queue.Text != "77" {
		t.Errorf("what the user was typing became %q", controls.queue.Text)
	}
}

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
	for s := range poolSection {
		f.openSection(s)
		check()
	}
	for t := logTab; t >= chartsTab; t-- {
		f.openTab("orders", t)
		check()
	}
}

func TestM3BadSamples(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(40, work)
	f := openOrders(t, a)
	caughtUp := func() {
		// Events keep their order with frames, even those that are thrown away.
		id := a.Emit(protocol.Event{Pool: "orders", Change: new(protocol.Change)}).ID
		f.until("the samples", func() bool {
			return slices.ContainsFunc(f.live.Events(""), func(e viewer.Event) bool { return e.ID == id })
		})
	}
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
		parts, err := protocol.Encode(protocol.Message{Frame: bad})
		if err != nil {
			t.Fatal(err)
		}
		a.SendRaw(strings.Replace(string(parts[0]), `"seq"`, `"unheard":[1],"seq"`, 1))
		caughtUp()
		f.tour()
		a.Step(work)
		a.Step(work)
	}
	a.Run(10*time.Millisecond, work)
	f.press(fyne.Key1)
	f.shows("All healthy", "40/s")
}

func TestM4RestartWithAResizeUnanswered(t *testing.T) {
	a := shop(t)
	a.Step(func(frame *protocol.Frame) { frame.Pools[0].Settings.MaxWorkers = 8 })
	f := openOrders(t, a)
	f.shows("now core 2, max 8")
	a.Script(agenttest.Silent)
	f.setMax("16")
	f.until("the command", func() bool { return len(a.Commands()) == 1 })

	a.Stop()
	f.shows("may or may not have taken effect", "These figures are from", "stale", "Controls are off", "was core 2, max 8")
	if !f.find("Resize").Disabled {
		t.Error("Resize can be pressed while the link is down")
	}

	a.Restart()
	f.shows("now core 2, max 4")
	f.lacks("These figures are from")
	throughput := &f.pages.pool.charts.cards[2].chart.Plot
	f.until("a gap with samples after it", func() bool {
		i := slices.Index(throughput.Gaps, true)
		return i > 0 && i < len(throughput.Gaps)-1
	})
	for _, rate := range throughput.Series[1].Values {
		if rate < 0 || rate > 41 {
			t.Errorf("a steady 40/s is drawn as %v", throughput.Series[1].Values)
			break
		}
	}
}

func TestM5WidgetsDoNotGrowWithPools(t *testing.T) {
	objects := func(pools int) (n int) {
		f := open(t, Options{}, windowtest.BusyAgent(t, pools, 4))
		f.shows(strings.ToUpper(protocol.FormatCount(pools, "pool")))
		windowtest.Walk(f.root, func(fyne.CanvasObject, fyne.Position) bool { n++; return true })
		return n
	}
	if few, many := objects(50), objects(200); many > few*11/10 {
		t.Errorf("the window has %d objects for 50 pools and %d for 200", few, many)
	}
}
