package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/keyring"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/sample"
	"github.com/lifeguard-pools/lifeguard/gui"
	"github.com/lifeguard-pools/lifeguard/internal/saved"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const appID = "io.github.lifeguard_pools.lifeguard"

// screenshotPatience is how long --screenshot waits for data.
const screenshotPatience = 20 * time.Second

// keyringPatience is how long the window's start waits for a locked keyring.
const keyringPatience = 30 * time.Second

// gcPercent trades a little CPU for memory, as the window stays open for days
// and most of its heap is fonts and history that never become garbage.
const gcPercent = 25

const noDisplayAdvice = `Run it on a desktop, or through "ssh -X". In a terminal, "lifeguardctl top" shows the same pools.
For a screenshot on a server, put "xvfb-run" in front of the command`

func run(ctx context.Context, r request) (err error) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	options := gui.Options{Monitor: viewer.New(viewer.Options{By: cli.ViewerName("lifeguard")}), Pool: r.pool, Theme: r.theme, OpenSaved: openSaved}
	defer options.Monitor.Close()
	if options.Targets, err = complete(ctx, r.targets); err != nil {
		return err
	}
	if r.file != "" {
		if options.Replay, err = viewer.OpenReplay(r.file); err != nil {
			return err
		}
	}
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display to open a window on (DISPLAY is not set).\n" + noDisplayAdvice)
	}
	if r.demo {
		shop, err := sample.Start(sample.Options{Incident: r.incident})
		if err != nil {
			return err
		}
		defer func() { _ = shop.Close() }() // nothing of the sample app outlives the process
		options.Demo, options.Targets = demo(shop), []client.Target{{Addr: shop.Addr(), Token: shop.Token()}}
	}

	app.SetMetadata(fyne.AppMetadata{ID: appID, Name: "Lifeguard", Version: cli.Version(), Icon: gui.Icon, Migrations: map[string]bool{"fyneDo": true}})
	a := app.NewWithID(appID)
	w, err := open(a, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	return show(ctx, a, w, r.screenshot)
}

func openSaved() (*saved.Connections, error) { return saved.Open("", keyring.System{}) }

// complete adds what is remembered of each target, which may be that it needs TLS.
func complete(ctx context.Context, targets []client.Target) ([]client.Target, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	known, err := openSaved()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, keyringPatience)
	defer cancel()
	for i := range targets {
		targets[i], _ = known.Complete(ctx, targets[i]) // it then lacks only its token, which the window asks for
	}
	return targets, nil
}

// show runs the window until it is closed, ctx ends or the screenshot is saved.
func show(ctx context.Context, a fyne.App, w *gui.Window, screenshot string) (err error) {
	// Fyne queues a last save of the preferences while it shuts its queue, and
	// now and then waits for it forever. They are saved at each change anyway.
	if l, ok := a.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); ok {
		l.SetOnStoppedHookExecuted(nil)
	}
	running, closed := context.WithCancel(context.Background())
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		if screenshot != "" {
			err = saveScreenshot(ctx, w, screenshot)
		} else {
			<-ctx.Done()
		}
		if running.Err() == nil {
			fyne.Do(a.Driver().Quit) // unlike a.Quit, safe if Fyne has just quit on the same signal
		}
	})
	w.Show()
	if window := native(a.Driver().AllWindows()[0]); window != nil && screenshot == "" {
		save := keepPlace(window, filepath.Join(a.Storage().RootURI().Path(), "window.json"))
		defer func() { _ = save() }() // a home that cannot be written is no reason to fail
		dozeWhileMinimised(window, w.SetUnseen)
	}
	a.Run()
	closed()
	cancel()
	watcher.Wait()
	return err
}

// open turns Fyne's panic over a display that does not answer into an error.
func open(a fyne.App, options gui.Options) (w *gui.Window, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot open a window on the display %q (%v).\n%s", os.Getenv("DISPLAY"), cause, noDisplayAdvice)
		}
	}()
	return gui.New(a, options), nil
}

func saveScreenshot(ctx context.Context, w *gui.Window, path string) error {
	ctx, cancel := context.WithTimeout(ctx, screenshotPatience)
	defer cancel()
	picture, err := w.Screenshot(ctx)
	if err != nil {
		return fmt.Errorf("no screenshot: %w", err)
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

func demo(shop *sample.App) *gui.Demo {
	d := &gui.Demo{Stage: shop.Stage, Staged: shop.Staged, Calm: shop.Calm}
	for _, in := range sample.Incidents() {
		d.Incidents = append(d.Incidents, gui.Incident(in))
	}
	return d
}
