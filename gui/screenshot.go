package gui

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/lifeguard-pools/lifeguard/gui/state"
)

// Screenshot waits until the window has figures to show, and returns it as it
// was painted. It is for any goroutine but the UI's. If the agents fail, or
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
			} else if time.Since(firstData) > 2*time.Second || !slices.ContainsFunc(s.pools, func(p state.Pool) bool { return !p.Current.Known }) {
				break
			}
		} else if err != nil && len(s.monitor.Pools()) == 0 {
			return nil, err
		}
		if !sleep(ctx, 50*time.Millisecond) {
			return nil, errors.New("no app was found on this machine; start one with the agent in it, or give --addr or --demo")
		}
	}

	// Fyne does not say when it has painted, but it asks a raster for its pixels then.
	painted, signal := context.WithCancel(ctx)
	defer signal()
	w.await(ctx, func() {
		w.win.Canvas().Capture() // Mesa keeps a readable front buffer only once it has been asked for one
		probe := canvas.NewRaster(func(int, int) image.Image {
			signal()
			return image.Transparent
		})
		w.root.Objects = append(w.root.Objects, probe)
		probe.Resize(fyne.NewSquareSize(1))
		w.root.Refresh()
	})
	<-painted.Done()
	var picture image.Image
	if !w.await(ctx, func() {
		w.root.Objects = w.root.Objects[:1]
		picture = w.win.Canvas().Capture()
	}) {
		return nil, ctx.Err()
	}
	return picture, nil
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
