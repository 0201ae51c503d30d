package gui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// patience is long, as the machine may be busy. No passing test waits it out.
const patience = 2 * time.Minute

// A fixture is a window on Fyne's test driver. The test's goroutine is its UI
// goroutine, and runs what is posted while it waits.
type fixture struct {
	*Window
	t     testing.TB
	queue chan func()
	home  string // where the file dialogs open
}

func open(t testing.TB, o Options, agents ...*agenttest.Agent) *fixture {
	f := &fixture{t: t, queue: make(chan func(), 1000), home: t.TempDir()}
	t.Setenv(discovery.DirEnv, filepath.Join(t.TempDir(), "agents"))
	t.Setenv("HOME", f.home)
	o.Monitor = viewer.New(viewer.Options{Timeout: 3 * patience}) // or a quiet link would go stale
	for _, a := range agents {
		o.Targets = append(o.Targets, a.Target())
	}
	f.Window = newWindow(&desktopApp{test.NewApp(), make(chan *fyne.Notification, 10)}, o, func(work func()) { f.queue <- work })
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
		o.Monitor.Close()
	})
	if len(o.Targets) > 0 {
		f.until("the history", func() bool {
			return !slices.ContainsFunc(f.live.Instances(), func(in viewer.Instance) bool { return in.Status != viewer.Live || !in.Synced })
		})
		f.refresh()
	}
	return f
}

func openOrders(t testing.TB, agents ...*agenttest.Agent) *fixture {
	f := open(t, Options{}, agents...)
	f.tap("orders")
	return f
}

// desktopApp keeps notifications for the test.
type desktopApp struct {
	fyne.App
	notifications chan *fyne.Notification
}

func (a *desktopApp) SendNotification(n *fyne.Notification) { a.notifications <- n }

// shop returns an agent with one pool of 2/4/10. Its time moves only with the test.
func shop(t testing.TB) *agenttest.Agent { return app(t, "shop", agenttest.Pool("orders", 2, 4, 10)) }

func app(t testing.TB, name string, pools ...protocol.Pool) *agenttest.Agent {
	a := agenttest.Start(t, pools...)
	a.Backfill(40, work)
	a.Pose(name, 0)
	return a
}

// work has the first pool finish 40 tasks a second.
func work(f *protocol.Frame) {
	if len(f.Pools) > 0 {
		agenttest.NamedWork(&f.Pools[0], "charge", 10, time.Millisecond, 20*time.Millisecond)
	}
}

// pass lets some of an agent's time go by.
func pass(a *agenttest.Agent, d time.Duration) {
	for range d / agenttest.Interval {
		a.Step(work)
	}
}

// edit changes an agent's first pool from the next frame on.
func edit(a *agenttest.Agent, change func(*protocol.Pool)) {
	a.Step(func(f *protocol.Frame) { change(&f.Pools[0]) })
}

func undersized(advisedMax int) protocol.Diagnosis {
	return protocol.Diagnosis{Verdict: protocol.Undersized, Summary: fmt.Sprintf("The load takes %d workers.", advisedMax), Fix: protocol.Patch{MaxWorkers: &advisedMax}}
}

func advise(a *agenttest.Agent, advisedMax int) {
	edit(a, func(p *protocol.Pool) { p.Diagnosis = undersized(advisedMax) })
}

// changes lists the commands that would have changed something, as in "set orders max 9".
func changes(a *agenttest.Agent) string {
	var list []string
	for _, cmd := range a.Commands() {
		if cmd.Preview || !cmd.Op.Info().Changes {
			continue
		}
		text := fmt.Sprint(cmd.Op, " ", cmd.Pool)
		if !cmd.Patch.IsZero() {
			text += " " + cmd.Patch.String()
		}
		if cmd.For > 0 {
			text += " for " + cmd.For.String()
		}
		if n := cmd.Change + cmd.Task; n > 0 {
			text += fmt.Sprint(" #", n)
		}
		if cmd.Confirm {
			text += " confirmed"
		}
		list = append(list, text)
	}
	return strings.Join(list, "; ")
}

// sent waits until an agent has had as many changes as wanted, and compares them.
func (f *fixture) sent(a *agenttest.Agent, want string) {
	f.t.Helper()
	f.until("the agent to get "+want, func() bool {
		got := changes(a)
		return want == "" || got != "" && strings.Count(got, ";") >= strings.Count(want, ";")
	})
	if got := changes(a); got != want {
		f.t.Errorf("the agent got %q, want %q", got, want)
	}
}

func (f *fixture) screen() windowtest.Screen { return windowtest.Read(f.win.Canvas()) }

func (f *fixture) until(what string, holds func() bool) {
	f.t.Helper()
	deadline := time.After(patience)
	for !holds() {
		select {
		case work := <-f.queue:
			f.beat.Hurry()
			work()
		case <-deadline:
			f.t.Fatalf("gave up waiting for %s; the screen: %s", what, f.screen())
		}
	}
}

// catchUp shows all that an agent has sent so far.
func (f *fixture) catchUp(a *agenttest.Agent) {
	f.t.Helper()
	sent := a.Frame()
	f.until("the samples", func() bool {
		return slices.ContainsFunc(f.live.Instances(), func(in viewer.Instance) bool {
			return in.Status == viewer.Live && in.Synced && in.Frame.Run == sent.Run && in.Frame.Seq >= sent.Seq
		})
	})
	f.refresh()
}

func (f *fixture) shows(texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		f.until(strconv.Quote(text), func() bool { return f.screen().Has(text) })
	}
}

// reads waits for labels that follow each other.
func (f *fixture) reads(labels ...string) {
	f.t.Helper()
	text := " | " + strings.Join(labels, " | ") + " | "
	f.until(text, func() bool { return strings.Contains(f.screen().String()+" | ", text) })
}

func (f *fixture) lacks(text string) {
	f.t.Helper()
	if s := f.screen(); s.Has(text) {
		f.t.Errorf("%q is on the screen: %s", text, s)
	}
}

func (f *fixture) find(text string) (l windowtest.Label) {
	f.t.Helper()
	f.until(strconv.Quote(text), func() (ok bool) {
		l, ok = f.screen().Find(text)
		return ok
	})
	return l
}

// pointAt brings the pointer to a label once that is enabled, and returns where it is.
func (f *fixture) pointAt(text string) fyne.Position {
	f.t.Helper()
	f.until(text+" to be enabled", func() bool { return !f.find(text).Disabled })
	at := f.find(text).At
	test.MoveMouse(f.win.Canvas(), at.AddXY(-6, 0))
	test.MoveMouse(f.win.Canvas(), at)
	return at
}

func (f *fixture) pointAway() { test.MoveMouse(f.win.Canvas(), fyne.NewPos(1, 1)) }

// click lands on whatever is at a place, and is never part of a double click.
func (f *fixture) click(at fyne.Position) {
	test.MoveMouse(f.win.Canvas(), at.AddXY(-6, 0))
	test.MoveMouse(f.win.Canvas(), at)
	test.TapCanvas(f.win.Canvas(), at)
}

func (f *fixture) tap(text string) {
	f.t.Helper()
	f.click(f.pointAt(text))
	f.pointAway()
}

// press takes a key with Ctrl as the driver does: through the menu.
func (f *fixture) press(key fyne.KeyName) {
	f.t.Helper()
	for item := range f.menu.actions {
		if s, ok := item.Shortcut.(*desktop.CustomShortcut); ok && s.KeyName == key {
			item.Action()
			return
		}
	}
	f.t.Fatalf("Ctrl+%s is no shortcut", key)
}

func (f *fixture) key(name fyne.KeyName) {
	if focused := f.win.Canvas().Focused(); focused != nil {
		focused.TypedKey(&fyne.KeyEvent{Name: name})
	} else {
		f.win.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: name})
	}
}

// typeIn puts texts in the entry with the keyboard and in those after it.
func (f *fixture) typeIn(texts ...string) {
	f.t.Helper()
	for i, text := range texts {
		if i > 0 {
			f.win.Canvas().FocusNext()
		}
		entry, ok := f.win.Canvas().Focused().(interface{ SetText(string) })
		if !ok {
			f.t.Fatalf("no entry has the keyboard for %q", text)
		}
		entry.SetText(text)
	}
}

func (f *fixture) enter(texts ...string) {
	f.t.Helper()
	f.typeIn(texts...)
	f.key(fyne.KeyReturn)
}

// typeMax types beside the core, which it leaves as it is.
func (f *fixture) typeMax(typed string) {
	f.t.Helper()
	f.until("the controls", func() bool {
		f.press(fyne.KeyR)
		return f.win.Canvas().Focused() != nil
	})
	f.win.Canvas().FocusNext()
	f.typeIn(typed)
}

func (f *fixture) setMax(typed string) {
	f.t.Helper()
	f.typeMax(typed)
	f.key(fyne.KeyReturn)
}

// all returns the objects of a type that are in view.
func all[T fyne.CanvasObject](f *fixture) (found []T) {
	windowtest.Walk(cmp.Or(f.win.Canvas().Overlays().Top(), f.win.Content()), func(o fyne.CanvasObject, _ fyne.Position) bool {
		if o, ok := o.(T); ok {
			found = append(found, o)
		}
		return true
	})
	return found
}

func (f *fixture) chooseTrial(label string) { all[*kit.Choice](f)[0].SetSelected(label) }

// paint draws the charts and sparklines in view, as the driver would.
func (f *fixture) paint() {
	for _, r := range all[*canvas.Raster](f) {
		r.Generator(int(r.Size().Width), int(r.Size().Height))
	}
}
