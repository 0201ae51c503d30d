package gui

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"fyne.io/fyne/v2/driver/software"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

const (
	// Rates need a second sample. A pool that gets none in this time is shown without.
	secondSampleWait = 2 * time.Second
	screenshotPoll   = 50 * time.Millisecond
)

// Screenshot waits until the window has figures to show, and returns a picture
// of it. It is for any goroutine but the UI's. If the agents fail, or ctx ends
// first, the error says why.
func (w *Window) Screenshot(ctx context.Context) (image.Image, error) {
	if err := w.awaitFigures(ctx); err != nil {
		return nil, err
	}
	var picture image.Image
	if !w.work.OnUI(ctx, func() { picture = w.capture() }) {
		return nil, ctx.Err()
	}
	return picture, nil
}

func (w *Window) awaitFigures(ctx context.Context) error {
	var firstData time.Time
	for {
		failure := w.live.Wait(ctx)
		var s *scene.Scene
		var searching bool
		var notFound error
		if !w.work.OnUI(ctx, func() {
			w.refresh()
			s, searching, notFound = w.navigator.Scene(), w.navigator.Searching(), w.notFound
		}) {
			return cmp.Or(failure, ctx.Err())
		}
		switch rated := !slices.ContainsFunc(s.Pools, func(p viewer.Pool) bool { return !p.Current.Known }); {
		case notFound != nil || s.Replay:
			return notFound
		case !s.HasData() && failure != nil:
			return failure
		case !s.HasData() || searching:
		case firstData.IsZero():
			firstData = time.Now()
		case rated || time.Since(firstData) > secondSampleWait:
			return nil
		}
		if !background.Sleep(ctx, screenshotPoll) {
			return errors.New("no app was found on this machine; start one with the agent in it, or give --addr or --demo")
		}
	}
}

// capture paints the window's content in software. A window's own Capture reads
// the front buffer, which is blank under Mesa's software driver.
func (w *Window) capture() image.Image {
	own, c := w.win.Canvas(), software.NewCanvas()
	defer w.root.Resize(w.root.Size())
	c.SetPadded(false)
	c.SetScale(own.Scale())
	c.SetContent(w.root)
	c.Resize(own.Size())
	w.refresh()
	return c.Capture()
}
