package gui

import (
	"context"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// follow redraws whenever m changes, and once a beat for the clocks on show. It
// keeps one redraw pending at most, since Fyne's queue has no bound.
func (w *Window) follow(m *viewer.Monitor, rest time.Duration) {
	w.unfollow()
	w.unfollow = w.work.Repeat(func(ctx context.Context) {
		select {
		case <-m.Changed():
		case <-time.After(scene.BeatInterval):
		case <-ctx.Done():
		}
		var took time.Duration
		redrawn := w.work.OnUI(ctx, func() {
			start := time.Now()
			w.redraw()
			took = time.Since(start)
		})
		if redrawn {
			background.Sleep(ctx, max(rest, 3*took)) // however large the fleet, most of the time is left for input
		}
	})
}

// moved shows the place that the user has gone to.
func (w *Window) moved() {
	kit.LetGo()
	w.win.Canvas().Unfocus()
	w.refresh()
	w.sidebar.Reveal()
}

// refresh redraws everything at once, after something that the user did.
func (w *Window) refresh() {
	w.beat.Hurry()
	w.redraw()
}

func (w *Window) redraw() {
	if w.work.Ended() {
		return
	}
	s := w.read()
	if w.pages.turnTo(s) {
		w.beat.Hurry()
		kit.Settle(w.root) // the charts ask for as many points as they have room for
	}
	w.pages.plot(s)
	w.player.Show()
	if !w.beat.Due(s, time.Now()) {
		return
	}
	w.notifier.announce()
	w.links.RememberWorking()
	w.recorder.Show(s)
	w.sidebar.Show(s)
	w.header.Show(s, w.pages.timeline())
	w.banner.Show(s)
	w.pages.show(s)
	w.toast.Expire()
	kit.Enable(w.stage, !s.Replay)
	w.menu.update()
	w.root.Settle()
	w.dialogs.Settle()
}

func (w *Window) read() *scene.Scene {
	m, replay := w.live, w.player.Replay()
	if replay != nil {
		m = replay.Monitor
	}
	if err := w.navigator.Read(m, replay != nil); err != nil {
		w.notFound = err
		w.toast.Warn(say.Sentence(err.Error()))
	}
	s := w.navigator.Scene()
	if len(s.Instances) == 0 && !s.Replay {
		w.links.Browse()
	}
	return s
}
