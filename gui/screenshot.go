package gui

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"fyne.io/fyne/v2/driver/software"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// Screenshot waits until the window has figures to show, and returns a picture
// of it. It is for any goroutine but the UI's. If the agents fail, or
// ctx ends first, the error says why.
func (w *Window) Screenshot(ctx context.Context) (image.Image, error) {
	var s scene
	var firstData time.Time
	for {
		var missing error
		if !w.await(ctx, func() { w.refresh(); s, missing = w.scene, w.missing }) {
			return nil, ctx.Err()
		}
		if missing != nil {
			return nil, missing
		}
		if s.replay {
			break
		}
		err := s.monitor.Wait(ctx)
		if s.hasData() {
			// Rates need a second sample. A pool that never gets one is shown without.
			if firstData.IsZero() {
				firstData = time.Now()
			} else if time.Since(firstData) > 2*time.Second || !slices.ContainsFunc(s.pools, func(p viewer.Pool) bool { return !p.Current.Known }) {
				break
			}
		} else if err != nil && len(s.monitor.Pools()) == 0 {
			return nil, err
		}
		if !sleep(ctx, 50*time.Millisecond) {
			return nil, errors.New("no app was found on this machine; start one with the agent in it, or give --addr or --demo")
		}
	}

	var picture image.Image
	if !w.await(ctx, func() { picture = w.capture() }) {
		return nil, ctx.Err()
	}
	return picture, nil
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

// await runs f on the UI goroutine, and reports whether it did before ctx ended.
func (w *Window) await(ctx context.Context, f func()) bool {
	if ctx.Err() != nil {
		return false
	}
	done := make(chan struct{})
	w.post(func() {
		f()
		close(done)
	})
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}
