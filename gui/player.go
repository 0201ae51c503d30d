package gui

import (
	"context"
	"path/filepath"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// The least time between redraws. A scrubber has to follow the hand.
const (
	liveRest   = 150 * time.Millisecond
	replayRest = 40 * time.Millisecond
)

var speeds = []time.Duration{1, 4, 16}

// The player is the bar below a recording that moves through it.
type player struct {
	w        *Window
	content  *fyne.Container
	play     *kit.Button
	scrubber *kit.Scrubber
	position *kit.Text
	speeds   *kit.Tabs
	notice   *kit.Text

	replay *viewer.Replay
	at     time.Time // where the scrubber is; the replay catches up
	speed  int
	pause  context.CancelFunc // nil unless playing
}

func newPlayer(w *Window) *player {
	p := &player{w: w, position: kit.NewText("", kit.Strong.Right()), notice: kit.NewParagraph("", kit.Small.In(kit.Warn), 2)}
	p.play = kit.NewButton("", nil, p.toggle)
	p.scrubber = kit.NewScrubber(func(share float64) {
		from, to := p.replay.Span()
		p.seek(from.Add(time.Duration(share * float64(to.Sub(from)))))
	})
	p.speeds = kit.NewTabs([]string{"1×", "4×", "16×"}, func(i int) {
		p.speed = i
		p.update()
	})
	p.content = kit.Column(0, kit.Rule(), kit.Stack(kit.NewBox(kit.Panel, kit.Clear, 0), kit.Pad(margin, 8, kit.Column(4, p.notice, kit.Row(10,
		kit.Fixed(88, p.play), p.speeds.Container, kit.Grow(p.scrubber), kit.Fixed(176, p.position), kit.NewButton("Close recording", nil, func() { w.showReplay(nil) }),
	)))))
	return p
}

// showReplay puts a recording in place of the live agents, or for nil the reverse.
func (w *Window) showReplay(r *viewer.Replay) {
	p := w.player
	p.close()
	p.replay, w.timeline = r, timeline{}
	kit.Show(p.content, r != nil)
	if r == nil {
		w.follow(w.live, liveRest)
	} else {
		p.at = r.Position()
		p.scrubber.SetNotches(p.notches())
		p.notice.Set(sentence(r.Notice()))
		kit.Show(p.notice, r.Notice() != "")
		w.follow(r.Monitor, replayRest)
	}
	// Agents that were recorded together are one fleet.
	w.goTo(place{fleet: r != nil})
}

func (w *Window) openRecording(path string) {
	w.toast.busy("Opening " + filepath.Base(path) + "…")
	w.refresh()
	w.spawn(func(context.Context) func() {
		r, err := viewer.OpenReplay(path)
		return func() {
			if err != nil {
				w.toast.fail(sentence(err))
				return
			}
			w.toast.clear()
			w.showReplay(r)
		}
	})
}

func (p *player) share(t time.Time) float32 {
	from, to := p.replay.Span()
	return float32(t.Sub(from)) / float32(max(to.Sub(from), 1))
}

// notches show where in the recording to look: at its alerts and changes.
func (p *player) notches() (notches []kit.Notch) {
	for _, e := range p.replay.Events("") {
		switch {
		case e.Change != nil:
			notches = append(notches, kit.Notch{Share: p.share(e.Time), Tone: kit.Accent})
		case e.Alert != nil && !e.Alert.Recovered:
			notches = append(notches, kit.Notch{Share: p.share(e.Time), Tone: kit.Amber})
		}
	}
	return notches
}

func (p *player) close() {
	p.stop()
	if p.replay != nil {
		p.replay.Close()
	}
}

func (p *player) stop() {
	if p.pause != nil {
		p.pause()
		p.pause = nil
	}
}

func (p *player) seek(to time.Time) {
	if first, last := p.replay.Span(); to.Before(first) {
		to = first
	} else if !to.Before(last) {
		to = last
		p.stop()
	}
	p.at, p.w.timeline.end = to, noTime
	p.w.pace.last = noTime // the figures follow at once
	p.replay.Scrub(to)
	p.update()
}

func (p *player) toggle() {
	defer p.update()
	if p.pause != nil {
		p.stop()
		return
	}
	if first, last := p.replay.Span(); !p.at.Before(last) {
		p.seek(first)
	}
	ctx, cancel := context.WithCancel(p.w.life)
	p.pause = cancel
	p.w.background.Go(func() {
		const step = 250 * time.Millisecond
		for sleep(ctx, step) {
			p.w.await(ctx, func() {
				if last := p.w.pace.last; ctx.Err() == nil {
					p.seek(p.at.Add(step * speeds[p.speed]))
					if p.pause != nil {
						p.w.pace.last = last // while it plays, figures keep their beat
					}
				}
			})
		}
	})
}

func (p *player) update() {
	if p.replay == nil {
		return
	}
	_, to := p.replay.Span()
	p.scrubber.Set(p.share(p.at))
	p.position.Set(p.at.Local().Format("Jan 2, 15:04:05") + " of " + clock(to))
	p.speeds.Select(p.speed)
	if p.pause != nil {
		p.play.Set("Pause", theme.MediaPauseIcon(), false)
	} else {
		p.play.Set("Play", theme.MediaPlayIcon(), true)
	}
}

func (p *player) step(direction int) { p.seek(p.at.Add(time.Duration(direction) * 5 * time.Second)) }
