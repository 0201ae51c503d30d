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

// restAfter is the pause after a redraw. However large the fleet, most of the time
// is left for input. A scrubber has to follow the hand, but between the beats of
// live agents the window only looks for news, which is worth a fiftieth of its time.
func (w *Window) restAfter(took time.Duration) time.Duration {
	if w.player.Replay() != nil {
		return max(3*took, 40*time.Millisecond)
	}
	return max(3*took, 150*time.Millisecond, min(50*w.reading, scene.BeatInterval*9/10))
}

// follow redraws whenever m changes, and once a beat for the clocks on show. It
// keeps one redraw pending at most, since Fyne's queue has no bound.
func (w *Window) follow(m *viewer.Monitor) {
	w.unfollow()
	w.unfollow = w.work.Repeat(func(ctx context.Context) {
		select {
		case <-m.Changed():
		case <-time.After(scene.BeatInterval):
		case <-ctx.Done():
		}
		var rest time.Duration
		redrawn := w.work.OnUI(ctx, func() {
			start := time.Now()
			w.redraw()
			rest = w.restAfter(time.Since(start))
		})
		if redrawn {
			background.Sleep(ctx, rest)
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
	if w.unseen {
		w.attend()
		return
	}
	s := w.read()
	if w.pages.turnTo(s) {
		w.beat.Hurry()
		kit.Settle(w.root) // the charts ask for as many points as they have room for
	}
	due := w.beat.Due(s, time.Now())
	if due || s.Replay {
		w.pages.plot(s)
	}
	if w.player.Show(); !due {
		return
	}
	w.attend()
	w.recorder.Show(s)
	w.sidebar.Show(s)
	w.header.Show(s, w.pages.timeline())
	w.banner.Show(s)
	w.pages.current.show(s)
	w.toast.Expire()
	kit.Enable(w.stage, !s.Replay)
	w.menu.update()
	w.root.Settle()
	w.dialogs.Settle()
}

// attend does what must go on while nobody looks.
func (w *Window) attend() {
	w.notifier.announce()
	w.links.RememberWorking()
	w.recorder.StopIfFailed()
}

// SetUnseen tells the window that it is minimised, or is so no longer. Meanwhile
// it draws nothing, but alerts and recording go on.
func (w *Window) SetUnseen(unseen bool) {
	w.unseen = unseen
	w.refresh()
}

func (w *Window) read() *scene.Scene {
	m, replay := w.live, w.player.Replay()
	if replay != nil {
		m = replay.Monitor
	}
	start := time.Now()
	if err := w.navigator.Read(m, replay != nil); err != nil {
		w.notFound = err
		w.toast.Warn(say.Sentence(err.Error()))
	}
	w.reading = time.Since(start)
	s := w.navigator.Scene()
	if len(s.Instances) == 0 && !s.Replay {
		w.links.Browse()
	}
	return s
}
