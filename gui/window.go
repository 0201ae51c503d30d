package gui

import (
	"context"
	"sync"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// Options say what a [Window] shows. Only Monitor is needed. With no Targets
// and no Replay, it shows the agents on this machine and the remembered ones.
type Options struct {
	Monitor *viewer.Monitor // the live agents; the caller closes it
	Targets []client.Target // agents to show; several are a fleet
	Replay  *viewer.Replay  // a recording to show first; the window closes it
	Saved   *viewer.Saved   // where connections are remembered
	Demo    *Demo
	Pool    string // the pool to open, as typed; empty is the overview
	Theme   string // "light", "dark" or "system"; empty is the one last chosen
}

// A Window is the monitor. Its methods are for the UI goroutine, except where
// they say otherwise.
type Window struct {
	app   fyne.App
	win   fyne.Window
	live  *viewer.Monitor
	saved *viewer.Saved
	demo  *Demo
	post  func(func()) // runs a function on the UI goroutine

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	unfollow   context.CancelFunc

	targets map[viewer.ID]client.Target // of the remote agents, to be corrected or saved
	unsaved map[viewer.ID]bool          // true: to be saved once it works

	// Each of these is under way, and is not to be started again.
	browsing, saving, announcing bool

	place    place
	typed    string // a pool's name as the user gave it, until there are pools to match
	missing  error  // why typed matched none
	timeline timeline
	scene    scene
	pace     pace

	root     *fyne.Container
	sidebar  *sidebar
	header   *header
	link     *linkBanner
	body     *fyne.Container
	current  page
	pages    pages
	player   *player
	toast    *notice
	recorder *recorder
	modal    *modal
	menu     *menu
}

// New builds the window and starts following its monitor. Call [Window.Close]
// once the application has stopped.
func New(app fyne.App, o Options) *Window {
	w := newWindow(app, o, fyne.Do)
	w.win.SetMaster()
	return w
}

func newWindow(app fyne.App, o Options, post func(func())) *Window {
	w := &Window{app: app, live: o.Monitor, saved: o.Saved, demo: o.Demo, post: post, targets: map[viewer.ID]client.Target{}, unsaved: map[viewer.ID]bool{}}
	w.life, w.end = context.WithCancel(context.Background())
	if o.Theme == "" {
		o.Theme = app.Preferences().StringWithFallback(themePreference, string(kit.System))
	}
	app.Settings().SetTheme(kit.Theme(o.Theme))
	w.win = app.NewWindow("Lifeguard")
	w.win.SetIcon(Icon)
	w.win.SetPadded(false)
	w.win.SetOnClosed(w.end)

	w.recorder, w.player, w.toast = newRecorder(w), newPlayer(w), newToast()
	w.pages = newPages(w)
	w.sidebar, w.header, w.link = newSidebar(w), newHeader(w), newLinkBanner(w)
	w.body = kit.Stack()
	main := kit.Column(0,
		w.header.content,
		w.link.content,
		kit.Grow(kit.Stack(kit.Inset(0, margin, margin, margin, w.body), floating(w.toast))),
		w.player.content,
	)
	w.root = kit.Sized(1080, 600, kit.Split(0, kit.Fixed(208, w.sidebar.content), kit.Rule(), kit.Grow(main)))
	w.menu = newMenu(w)
	w.win.SetContent(w.root)
	w.win.Canvas().SetOnTypedKey(w.typedKey)
	w.win.SetOnDropped(func(_ fyne.Position, files []fyne.URI) {
		if len(files) > 0 {
			w.openRecording(files[0].Path())
		}
	})
	w.win.Resize(fyne.NewSize(1280, 720))
	app.Settings().AddListener(func(fyne.Settings) {
		// Fyne recolours its own icons only in the tree, so the page that has one drops in.
		if w.current != nil && w.current != w.pages.pool {
			visitor := kit.Stack(w.pages.pool.content)
			visitor.Hide()
			w.body.Objects = []fyne.CanvasObject{w.current.view(), visitor}
		}
	})

	if len(o.Targets) > 0 {
		w.report(w.connect(o.Targets, "", false))
	} else {
		w.showReplay(o.Replay)
	}
	w.typed = o.Pool
	w.refresh()
	return w
}

// The spacing of every page.
const (
	margin = 14
	gutter = 10
)

// Show puts the window on the screen.
func (w *Window) Show() { w.win.Show() }

// Warn tells the user of a fault that does not stop the window from working.
func (w *Window) Warn(err error) {
	w.toast.warn(sentence(err))
	w.refresh()
}

// Close stops the window's goroutines, and finishes any recording.
func (w *Window) Close() error {
	w.end()
	w.background.Wait()
	w.player.close()
	return w.recorder.close()
}

// spawn runs work off the UI goroutine, and then what it returns on it.
func (w *Window) spawn(work func(context.Context) func()) {
	w.background.Go(func() {
		then := work(w.life)
		if w.life.Err() == nil {
			w.post(func() {
				then()
				w.refresh()
			})
		}
	})
}

// follow redraws whenever m changes, and once a second for the clocks on show.
// It keeps one redraw pending at most, since Fyne's queue has no bound.
func (w *Window) follow(m *viewer.Monitor, rest time.Duration) {
	if w.unfollow != nil {
		w.unfollow()
	}
	ctx, cancel := context.WithCancel(w.life)
	w.unfollow = cancel
	w.background.Go(func() {
		for {
			select {
			case <-m.Changed():
			case <-time.After(beatInterval):
			case <-ctx.Done():
				return
			}
			var took time.Duration
			redrawn := w.await(ctx, func() {
				start := time.Now()
				w.redraw(false)
				took = time.Since(start)
			})
			// However large the fleet, most of the time is left for input.
			if !redrawn || !sleep(ctx, max(rest, 3*took)) {
				return
			}
		}
	})
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// refresh redraws everything, after something that the user did.
func (w *Window) refresh() { w.redraw(true) }

func (w *Window) redraw(all bool) {
	if w.life.Err() != nil {
		return
	}
	switch w.scene = w.look(); {
	case len(w.scene.instances) == 0 && !w.scene.replay && !w.browsing:
		w.browse()
		w.scene = w.look()
	case w.typed != "" && len(w.scene.pools) > 0:
		w.resolveTyped()
	}
	s := &w.scene
	if next := w.pages.choose(s, w.place); next != w.current {
		w.current, w.body.Objects, all = next, []fyne.CanvasObject{next.view()}, true
		w.body.Refresh() // it missed any change of theme while it was away
		kit.Settle(w.root)
	}
	if c, ok := w.current.(charted); ok {
		c.plot(s)
	}
	w.player.update()
	if !w.pace.beat(s, all) {
		return
	}
	w.announce()
	w.remember()
	w.sidebar.update(s)
	w.header.update(s)
	w.link.update(s)
	w.current.update(s)
	w.toast.expire()
	w.menu.update(s)
	w.settle()
}

func (w *Window) settle() {
	// A paragraph knows its height only once it has its width.
	kit.Settle(w.root)
	kit.Settle(w.root)
	if w.modal != nil {
		w.modal.settle()
	}
}
