package gui

import (
	"cmp"
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/assets"
	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/chrome"
	"github.com/lifeguard-pools/lifeguard/gui/internal/connections"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/recording"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/gui/internal/sender"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// Icon is the application's icon.
var Icon fyne.Resource = fyne.NewStaticResource("lifeguard.png", assets.Icon)

// Options say what a [Window] shows. Only Monitor is needed. With no Targets
// and no Replay, it shows the agents on this machine and the remembered ones.
type Options struct {
	Monitor *viewer.Monitor // the live agents; the caller closes it
	Targets []client.Target // agents to show; several are a fleet
	Replay  *viewer.Replay  // a recording to show first; the window closes it
	Demo    *Demo
	Pool    string // the pool to open, as typed; empty is the overview
	Theme   string // "light", "dark" or "system"; empty is the one last chosen

	// OpenSaved reads the remembered connections. It is called for each use, so
	// a file that the user has mended counts at once.
	OpenSaved func() (*saved.Connections, error)
}

// With its menu bar and a title bar, the smallest window fits a screen of 900 by 600.
const leastWidth, leastHeight = 890, 540

// A Window is the monitor. Its methods are for the UI goroutine, except where
// they say otherwise.
type Window struct {
	app  fyne.App
	win  fyne.Window
	live *viewer.Monitor
	work *background.Group

	navigator *scene.Navigator
	beat      scene.Beat
	unfollow  func()
	reading   time.Duration // how long the latest scene took to read
	unseen    bool
	notFound  error // why the pool of Options.Pool could not be opened

	sender   *sender.Sender
	links    *connections.Connections
	player   *recording.Player
	recorder *recording.Recorder
	notifier *notifier

	root    *kit.Frame
	sidebar *chrome.Sidebar
	header  *chrome.Header
	banner  *chrome.LinkBanner
	pages   *pages
	stage   *kit.Button
	toast   *kit.Notice
	dialogs *kit.Dialogs
	menu    *menu
}

// New builds the window and starts following its monitor. Call [Window.Close]
// once the application has stopped.
func New(app fyne.App, o Options) *Window {
	w := newWindow(app, o, fyne.Do)
	w.win.SetMaster()
	return w
}

// newWindow reaches the UI goroutine with post.
func newWindow(app fyne.App, o Options, post func(func())) *Window {
	app.Settings().SetTheme(kit.Theme(cmp.Or(o.Theme, app.Preferences().StringWithFallback(themePreference, string(kit.System)))))
	w := &Window{app: app, win: app.NewWindow("Lifeguard"), live: o.Monitor, unfollow: func() {}}
	w.work, w.navigator = background.NewGroup(post, w.refresh), scene.NewNavigator(w.moved)
	w.build(o)

	w.win.SetIcon(Icon)
	w.win.SetPadded(false)
	w.win.SetOnClosed(w.work.End)
	w.win.SetMainMenu(w.menu.main)
	w.win.SetContent(w.root)
	w.win.Canvas().SetOnTypedKey(w.typedKey)
	w.win.SetOnDropped(func(_ fyne.Position, files []fyne.URI) {
		if len(files) > 0 && !w.dialogs.Covering() {
			w.openRecording(files[0].Path())
		}
	})
	w.win.Resize(fyne.NewSize(1280, 720))
	app.Settings().AddListener(func(fyne.Settings) { w.pages.retheme() })

	ids, err := w.links.Connect(o.Targets)
	if err != nil {
		w.toast.Fail(say.Sentence(err.Error()))
	}
	if len(ids) > 0 {
		w.showLive(ids)
	} else {
		w.showReplay(o.Replay)
	}
	w.navigator.Want(o.Pool)
	return w
}

func (w *Window) build(o Options) {
	var toastLayer fyne.CanvasObject
	w.toast, toastLayer = kit.NewToast()
	w.dialogs = kit.NewDialogs(w.win)
	w.sender = &sender.Sender{Monitor: w.live, Dialogs: w.dialogs, Toast: w.toast, Work: w.work}
	w.links = &connections.Connections{
		Monitor: w.live, OpenSaved: o.OpenSaved, Dialogs: w.dialogs, Toast: w.toast, Work: w.work, Connected: w.showLive,
	}
	w.notifier = &notifier{app: w.app, monitor: w.live, work: w.work}
	w.pages = w.newPages()
	w.recorder = recording.NewRecorder(w.desk())
	w.player = recording.NewPlayer(w.work, func() {
		w.pages.charted.Resume()
		w.beat.Hurry()
	}, func() { w.showReplay(nil) })

	w.stage = kit.NewButton("Stage an incident", theme.WarningIcon(), func() { o.Demo.offer(w.dialogs, w.toast, w.navigator) })
	kit.Show(w.stage, o.Demo != nil)
	w.sidebar = chrome.NewSidebar(w.navigator, w.links, w.switchTheme, w.stage, w.recorder.Button)
	w.header, w.banner = chrome.NewHeader(w.navigator, w.pages.charted, w.pages.overview.Filter, w.pages.pool.Fold), chrome.NewLinkBanner(w.links)
	// The banner comes and goes with the link. Below the page, it moves nothing on it.
	start := kit.NewStart()
	if c, ok := w.win.Canvas().(desktop.Canvas); ok {
		c.SetOnKeyDown(start.OnKeyDown)
	}
	page := kit.Stack(start, kit.Inset(0, kit.Margin, kit.Margin, kit.Margin, w.pages.content), toastLayer)
	main := kit.Column(0, w.header.Content, kit.Grow(page), w.banner.Content, w.player.Content)
	w.root = kit.NewFrame(kit.Sized(leastWidth, leastHeight, kit.Split(0, kit.ShareUpTo(208, w.sidebar.Content), kit.Rule(), kit.Share(4.2, main))))
	w.root.OnResized = w.beat.Hurry
	w.menu = newMenu(w.dialogs, w.menus())
}

// Show puts the window on the screen.
func (w *Window) Show() { w.win.Show() }

// Close stops the window's goroutines, and finishes any recording.
func (w *Window) Close() error {
	w.work.End()
	w.work.Wait()
	w.player.Close()
	return w.recorder.Close()
}

func (w *Window) desk() recording.Desk {
	return recording.Desk{Dialogs: w.dialogs, Toast: w.toast, Work: w.work}
}

func (w *Window) look(of viewer.Member, then func(viewer.Look)) {
	w.work.Go(func(ctx context.Context) func() {
		look := w.live.Look(ctx, of)[0]
		return func() { then(look) }
	})
}
