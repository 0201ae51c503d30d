package gui

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestFindAndStepThroughPools(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("audit", 1, 1, 1), agenttest.Pool("mail\nout", 1, 2, 1), agenttest.Pool("orders", 1, 3, 1))
	f := open(t, Options{}, a)
	f.press(fyne.KeyF)
	f.enter("nothing")
	f.shows("No pool has “nothing”")
	f.enter(" MAIL")
	f.shows("mail out", "core 1, max 2")
	f.key(fyne.KeyDown)
	f.shows("core 1, max 3")
	a.Step(func(f *protocol.Frame) { f.Pools = f.Pools[:2] })
	f.shows("There is no pool named “orders” now")
	f.press(fyne.Key1)
	if got := f.rows("POOL", "aud"); got != "it" {
		t.Errorf("after a pool was found, the overview still hides the others: %s", f.screen())
	}
}

func TestSparklineFallsWhenTasksFail(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(240, func(f *protocol.Frame) {
		if f.Seq < 120 {
			work(f)
		} else {
			f.Pools[0].Failed += 10
		}
	})
	values := all[*kit.Picture](open(t, Options{}, a))[0].Plot.Series[0].Values
	if len(values) < 30 || !(values[5] > 39) || values[len(values)-2] != 0 {
		t.Errorf("40 successes a second and then only failures are drawn as %v", values)
	}
}

func TestChartsShareACursorAndARange(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 1000))
	a.Backfill(1200, func(f *protocol.Frame) {
		if work(f); f.Seq < 1000 {
			f.Pools[0].Queued = 321
		} else {
			f.Pools[0].Queued = 0
		}
	})
	f := openOrders(t, a)
	f.tap("5m")
	f.reads("queued", "0")
	charts := all[*kit.Chart](f)
	test.MoveMouse(f.win.Canvas(), f.find("Workers").At.AddXY(0, 200))
	f.reads("queued", "321")
	for i, c := range charts {
		if got := c.Plot.Cursor; got.IsZero() || !got.Equal(charts[0].Plot.Cursor) {
			t.Errorf("chart %d has its cursor at %v", i, got)
		}
	}

	plot := &charts[3].Plot
	f.key(fyne.KeyEqual)
	if got := plot.To.Sub(plot.From); got != 150*time.Second {
		t.Errorf("zoomed in from 5 min, the range is %v", got)
	}
	f.key(fyne.KeyLeft)
	end := plot.To
	pass(a, 10*time.Second)
	f.catchUp(a)
	if !plot.To.Equal(end) {
		t.Errorf("a scrolled chart moved from %v to %v", end, plot.To)
	}
	f.tap("Resume")
	if now := f.navigator.Scene().Now; !plot.To.Equal(now) {
		t.Errorf("a resumed chart ends at %v, want %v", plot.To, now)
	}
}

func TestCostsCountRunningTasksAsBusyAndOnlySuccessesAsDone(t *testing.T) {
	for revision, want := range map[int][]string{
		protocol.Revision: {"export", "100% · 2 busy", "2", "0", "0"},
		0:                 {"export", human.Unknown, human.Unknown, "0", "0"}, // an agent that says nothing of running tasks
	} {
		p := agenttest.Pool("orders", 2, 4, 10)
		p.Revision = revision
		a := agenttest.Start(t, p)
		a.Backfill(40, func(f *protocol.Frame) {
			p, task := &f.Pools[0], protocol.Task{Name: "export", Outcomes: protocol.Outcomes{Succeeded: 30, Failed: 7}}
			if p.Active = 2; revision > 0 {
				p.BusySeconds += 2 * agenttest.Interval.Seconds()
				task.Running, task.LongestRunning, task.BusySeconds, task.LastError = 2, 3*time.Minute, p.BusySeconds, "disk <b>full</b>"
			}
			p.Tasks = []protocol.Task{task}
		})
		f := openOrders(t, a)
		f.tap("Tasks")
		if f.reads(want...); revision > 0 {
			f.shows("has run for 3 min", "Latest error: disk <b>full</b>")
		}
		f.tap("Since the start")
		f.reads(want[2], "30", "7")
	}
}

func TestJobsAndProcess(t *testing.T) {
	a := shop(t)
	a.Step(func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Scheduler, p.Workers, p.Active, p.Queued = true, 4, 3, 9
		p.Jobs = []protocol.Job{{Name: "sweep", Kind: "fixed-rate", Period: time.Minute, Running: true, RunningFor: 9 * time.Minute, Failures: 17, LastError: "disk\nfull"}}
		f.Process.CPU, f.Process.Threads, f.Process.CPULimit, f.Process.CPULimited = nil, new(23), 0.5, true
	})
	f := openOrders(t, a)
	f.tap("Jobs")
	f.shows("sweep", "every 1 min", "running for 9 min", "17", "disk full")
	f.tap("Process")
	f.shows("3 running, 9 queued", "1 idle, in 1 pool", "23")
	f.reads("CORES IN USE", human.Unknown, "of a limit of 0.5", "WHOLE HOST", human.Unknown)
	a.Step(func(f *protocol.Frame) { f.Process.HostCPU, f.Process.ChildCPU = new(3.8), new(1.5) })
	f.reads("WHOLE HOST", "95%", "of 4 cores in use")
	f.shows("1.5 in child processes")
}

func TestWorkersStacksAndCancel(t *testing.T) {
	a := shop(t)
	look := func(task, function string, cancelled bool) *protocol.Workers {
		return &protocol.Workers{
			Workers: []protocol.Worker{{Name: "orders-1", TaskID: 41, Task: task, Running: 9 * time.Second, CancelRequested: cancelled}},
			Stacks:  []protocol.Stack{{Count: 3, Workers: []string{"orders-1"}, Calls: []protocol.Call{{Func: "shop/db." + function, File: "/src/db.go", Line: 7}}}},
		}
	}
	taken, cancelled := a.Frame().Time.Add(-20*time.Minute), false
	a.Script(func(cmd protocol.Command) agenttest.Answer {
		cancelled = cancelled || cmd.Op == protocol.OpCancel
		workers := look("charge", "Lock", cancelled)
		workers.Taken = taken
		return agenttest.Answer{Reply: &protocol.Reply{Workers: workers}}
	})
	a.Emit(protocol.Event{Pool: "orders", Stacks: look("refund", "Dial", false)})
	f := openOrders(t, a)
	f.tap("Workers")
	f.shows("charge", "9 s", "3 workers", "db.Lock", "db.go:7", "Stacks taken at", "min ago")
	f.tap("Copy stacks")
	if got, want := f.app.Clipboard().Content(), "3 workers: orders-1\nshop/db.Lock\n\t/src/db.go:7\n\n"; !strings.HasPrefix(got, "Pool orders of shop on ") || !strings.HasSuffix(got, want) {
		t.Errorf("copied %q, want %q", got, want)
	}

	f.tap("Cancel")
	f.tap("Cancel the task")
	f.shows("cancel requested")
	if !slices.ContainsFunc(all[*canvas.Text](f), func(l *canvas.Text) bool { return l.Text == "cancel requested" && l.Color == kit.Color(kit.Warn) }) {
		t.Error("a task that ignores its cancel is not in the colour of a warning")
	}
	f.sent(a, "cancel orders #41")

	f.press(fyne.Key4)
	f.tap("Show stacks")
	f.shows("refund", "db.Dial")
	if _, ok := f.screen().Find("Cancel"); ok {
		t.Error("a captured task can be cancelled")
	}
	f.tap("Now")
	f.shows("db.Lock")
}

func TestTheProcessHasNoCountOfWorkersThatNoPoolReports(t *testing.T) {
	p := agenttest.Pool("events", 0, 0, 10)
	p.Kind, p.Queued, p.Lacks.Figures = "channel", 7, []protocol.Figure{protocol.FigureWorkers, protocol.FigureActive}
	f := open(t, Options{}, app(t, "shop", p))
	f.tap("Process")
	f.shows("– running, 7 queued", "– idle, in 1 pool")
}

func TestAlertsReachTheDesktopAsPlainText(t *testing.T) {
	a := shop(t)
	f := open(t, Options{}, a)
	notifications := f.app.(*desktopApp).notifications
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "<b>slow</b> costs $5"}})
	f.shows("1 firing")
	f.until("a notification", func() bool { return len(notifications) > 0 })
	if n := <-notifications; n.Title != "orders in shop" || !strings.Contains(n.Content, "slow") || strings.ContainsAny(n.Content, "<>$") {
		t.Errorf("the notification is %+v", n)
	}
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Recovered: true, Summary: "moving again"}})
	f.tap("Alerts")
	f.shows("<b>slow</b> costs $5", "recovered")
	f.lacks("firing")
}

func TestStagingAnIncident(t *testing.T) {
	staged := ""
	f := open(t, Options{Demo: &Demo{
		Incidents: []Incident{{Name: "stuck", Title: "Locked table", Pool: "orders"}, {Name: "cpu-bound", Title: "Posters", Pool: "orders"}},
		Staged:    func() string { return staged },
		Calm:      func() { staged = "" },
		Stage: func(name string) error {
			if name != "stuck" {
				return errors.New("the shop is closed")
			}
			staged = name
			return nil
		},
	}}, shop(t))
	f.tap("Stage an incident")
	f.tap("Locked table")
	if f.shows("Locked table is under way", "Throughput"); staged != "stuck" {
		t.Errorf("staged %q", staged)
	}
	f.tap("Stage an incident")
	f.tap("Posters")
	f.shows("The shop is closed.")
	f.tap("Stage an incident")
	if f.tap("End the incident"); staged != "" {
		t.Errorf("%q is still staged", staged)
	}
}
