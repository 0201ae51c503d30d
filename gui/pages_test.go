package gui

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/zalando/go-keyring"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestConnectIsRefusedCorrectedAndRemembered(t *testing.T) {
	keyring.MockInit()
	a := shop(t)
	saved, err := viewer.OpenSaved(filepath.Join(t.TempDir(), "connections.json"))
	if err != nil {
		t.Fatal(err)
	}
	f := open(t, Options{Saved: saved})
	f.tap("Connect to a remote app…")
	f.enter("shop")
	f.shows("the port is missing")
	f.enter(" "+a.Addr()+" ", "wrong")
	f.shows("wants a token")
	if f.saving || len(saved.List()) > 0 {
		t.Error("a connection that never worked was saved")
	}
	f.tap("Enter token…")
	f.enter(agenttest.Token)
	f.shows("All healthy")
	f.until("the token to be saved", func() bool { return len(saved.List()) == 1 && !f.saving })

	next := open(t, Options{Saved: saved})
	next.shows("All healthy")
	next.disconnect()
	next.shows("No apps yet")
	next.until("it to be forgotten", func() bool { return len(saved.List()) == 0 })
}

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
	f := open(t, Options{}, a)
	var values []float32
	windowtest.Walk(f.root, func(o fyne.CanvasObject, _ fyne.Position) bool {
		if spark, ok := o.(*kit.Picture); ok {
			values = spark.Plot.Series[0].Values
		}
		return true
	})
	if len(values) < 30 || values[5] < 39 || values[len(values)-2] != 0 {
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
	a.Run(50*time.Millisecond, work)
	f := openOrders(t, a)
	f.tap("5m")
	f.lacks("321")
	cards := f.pages.pool.charts.cards
	test.MoveMouse(f.win.Canvas(), f.find("Workers").At.AddXY(0, 200))
	f.shows("321")
	for _, c := range cards {
		if got := c.chart.Plot.Cursor; got.IsZero() || !got.Equal(cards[0].chart.Plot.Cursor) {
			t.Errorf("%s has its cursor at %v", c.spec.title, got)
		}
	}

	plot := &cards[3].chart.Plot
	f.key(fyne.KeyEqual)
	if got := plot.To.Sub(plot.From); got != 150*time.Second {
		t.Errorf("zoomed in from 5 min, the range is %v", got)
	}
	f.key(fyne.KeyLeft)
	end := plot.To
	f.until("time to pass", func() bool { return f.scene.now.Sub(end) > 40*time.Second })
	if !plot.To.Equal(end) {
		t.Errorf("a scrolled chart moved from %v to %v", end, plot.To)
	}
	f.tap("Resume")
	if !plot.To.Equal(f.scene.now) {
		t.Errorf("a resumed chart ends at %v, want %v", plot.To, f.scene.now)
	}
}

func TestAutoRangeReachesTheOnset(t *testing.T) {
	now := time.Unix(10_000, 0)
	for _, tt := range []struct{ history, trouble, want time.Duration }{
		{0, 0, 30 * time.Second},
		{40 * time.Second, 0, time.Minute},
		{time.Hour, 0, 2 * time.Minute},
		{time.Hour, 8 * time.Minute, 10 * time.Minute},
		{15 * time.Minute, 2 * time.Hour, 15 * time.Minute},
	} {
		var line timeline
		if line.fit(now.Add(-tt.history), now, now.Add(-tt.trouble)); line.to.Sub(line.from) != tt.want {
			t.Errorf("with %v of history and %v of trouble the range is %v, want %v", tt.history, tt.trouble, line.to.Sub(line.from), tt.want)
		}
	}
}

func TestTasksJobsAndProcess(t *testing.T) {
	a := shop(t)
	a.Step(func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Scheduler, p.Workers, p.Active, p.Queued = true, 4, 3, 9
		p.Jobs = []protocol.Job{{Name: "sweep", Kind: "fixed-rate", Period: time.Minute, Running: true, Failures: 17, LastError: "disk\nfull"}}
		f.Process.CPU, f.Process.Threads, f.Process.CPULimit, f.Process.CPULimited = nil, new(23), 0.5, true
	})
	f := openOrders(t, a)
	f.tap("Tasks")
	f.shows("charge", "100%", "20 ms")
	f.tap("Jobs")
	f.shows("sweep", "every 1 min", "running", "17", "disk full")
	f.tap("Process")
	f.shows("3 running, 9 queued", "1 idle, in 1 pool", "23", "in use, of a limit of 0.5")
	if got := f.pages.process.cores.value.String(); got != protocol.Unknown {
		t.Errorf("an unknown CPU figure is shown as %q", got)
	}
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

func TestRecordReplayAndExport(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	path := filepath.Join(t.TempDir(), "shop.lifeguard")
	if err := f.recorder.start(path, nil); err != nil {
		t.Fatal(err)
	}
	if err := f.recorder.active.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.setMax("16")
	f.shows("now core 2, max 16", "Stop recording")
	frames := f.recorder.active.Progress().Frames
	f.until("more frames", func() bool { return f.recorder.active.Progress().Frames > frames+4 })
	f.press(fyne.KeyS)
	f.shows("The recording is in " + path)

	f.openRecording(path)
	f.shows("replay")
	f.tap("orders")
	f.shows("max 16", "Controls are off in a recording")
	if !f.find("Resize").Disabled {
		t.Error("Resize can be pressed in a replay")
	}
	f.player.scrubber.Tapped(new(fyne.PointEvent))
	f.shows("core 2, max 4")
	f.tap("16×")
	f.tap("Play")
	f.shows("core 2, max 16", "Play")

	csv := filepath.Join(t.TempDir(), "orders.csv")
	file, err := os.Create(csv)
	if err != nil {
		t.Fatal(err)
	}
	f.writeCSV(new(f.scene), file, csv)
	f.shows("rows to " + csv)
	if data, err := os.ReadFile(csv); err != nil || bytes.Count(data, []byte("orders,")) < 40 {
		t.Errorf("the export has error %v and holds:\n%s", err, data)
	}

	f.openRecording(csv)
	f.shows("recording", "orders.csv")
	f.tap("Close recording")
	f.shows("live")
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
