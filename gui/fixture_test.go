package gui

import (
	"path/filepath"
	"slices"
	"strconv"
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
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A fixture is a window on Fyne's test driver. The test's goroutine is its UI
// goroutine, and runs what is posted while it waits.
type fixture struct {
	*Window
	t     testing.TB
	queue chan func()
}

func open(t testing.TB, o Options, agents ...*agenttest.Agent) *fixture {
	f := &fixture{t: t, queue: make(chan func(), 1000)}
	t.Setenv(discovery.DirEnv, filepath.Join(t.TempDir(), "agents"))
	if o.Monitor == nil {
		o.Monitor = viewer.New(viewer.Options{})
	}
	f.Window = newWindow(&desktopApp{test.NewApp(), make(chan *fyne.Notification, 10)}, o, func(work func()) { f.queue <- work })
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
		o.Monitor.Close()
	})
	var targets []client.Target
	for _, a := range agents {
		targets = append(targets, a.Target())
	}
	if len(targets) > 0 {
		f.connectTo(targets...)
		f.until("the history", func() bool {
			return !slices.ContainsFunc(f.live.Instances(), func(in viewer.Instance) bool { return !in.Synced })
		})
		f.refresh()
	}
	return f
}

// desktopApp keeps notifications for the test.
type desktopApp struct {
	fyne.App
	notifications chan *fyne.Notification
}

func (a *desktopApp) SendNotification(n *fyne.Notification) { a.notifications <- n }

// shop returns an agent with one pool of 2/4/10, whose link stays live.
func shop(t testing.TB) *agenttest.Agent {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(40, work)
	a.Run(50*time.Millisecond, work)
	return a
}

// work has the first pool finish 40 tasks a second.
func work(f *protocol.Frame) {
	if len(f.Pools) > 0 {
		agenttest.NamedWork(&f.Pools[0], "charge", 10, time.Millisecond, 20*time.Millisecond)
	}
}

func openOrders(t testing.TB, agents ...*agenttest.Agent) *fixture {
	f := open(t, Options{}, agents...)
	f.tap("orders")
	return f
}

func (f *fixture) connectTo(targets ...client.Target) {
	if err := f.connect(targets, "", false); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) screen() windowtest.Screen { return windowtest.Read(f.win.Canvas()) }

func (f *fixture) until(what string, holds func() bool) {
	f.t.Helper()
	deadline := time.After(time.Minute)
	for !holds() {
		select {
		case work := <-f.queue:
			work()
		case <-deadline:
			f.t.Fatalf("gave up waiting for %s; the screen: %s", what, f.screen())
		}
	}
}

func (f *fixture) shows(texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		f.until(strconv.Quote(text), func() bool { return f.screen().Has(text) })
	}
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

func (f *fixture) tap(text string) {
	f.t.Helper()
	test.TapCanvas(f.win.Canvas(), f.find(text).At)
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

// enter types a text into the entry with the keyboard and into those after it.
func (f *fixture) enter(texts ...string) {
	f.t.Helper()
	for i, text := range texts {
		if i > 0 {
			f.win.Canvas().FocusNext()
		}
		entry, ok := f.win.Canvas().Focused().(*kit.Entry)
		if !ok {
			f.t.Fatalf("no entry has the keyboard for %q", text)
		}
		entry.SetText(text)
	}
	f.key(fyne.KeyReturn)
}

func (f *fixture) setMax(typed string) {
	f.press(fyne.KeyR)
	f.enter("2", typed)
}

// paint draws the charts and sparklines in view, as the driver would.
func (f *fixture) paint() {
	windowtest.Walk(f.root, func(o fyne.CanvasObject, _ fyne.Position) bool {
		if r, ok := o.(*canvas.Raster); ok {
			r.Generator(int(r.Size().Width), int(r.Size().Height))
		}
		return true
	})
}
