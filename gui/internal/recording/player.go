// Package recording has the window's controls for what goes to a file and comes
// from one: the recorder, the player, the report and the CSV export.
package recording

import (
	"context"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

const (
	playStep = 250 * time.Millisecond
	keyStep  = 5 * time.Second
)

var speeds = []time.Duration{1, 4, 16}

// The Player is the bar below a recording that moves through it.
type Player struct {
	Content  *fyne.Container
	work     *background.Group
	jumped   func()
	play     *kit.Button
	scrubber *kit.Scrubber
	position *kit.Text
	speeds   *kit.Tabs
	notice   *kit.Text

	replay *viewer.Replay
	at     time.Time // where the scrubber is; the replay catches up
	speed  int
	pause  func() // nil unless playing
}

// NewPlayer returns a player with no recording. It calls jumped when the
// position moves other than by playing on, and eject if the user closes it.
func NewPlayer(work *background.Group, jumped, eject func()) *Player {
	p := &Player{work: work, jumped: jumped, position: kit.NewText("", kit.Strong.Right()), notice: kit.NewParagraph("", kit.Small.In(kit.Warn), 2)}
	p.play = kit.NewButton("", nil, p.Toggle)
	p.scrubber = kit.NewScrubber(func(share float64) {
		from, to := p.replay.Span()
		p.jump(from.Add(time.Duration(share * float64(to.Sub(from)))))
	})
	var labels []string
	for _, speed := range speeds {
		labels = append(labels, fmt.Sprintf("%d×", speed))
	}
	p.speeds = kit.NewTabs(labels, func(i int) {
		p.speed = i
		p.Show()
	})
	p.Content = kit.Column(0, kit.Rule(), kit.Stack(kit.NewBox(kit.Panel, kit.Clear, 0), kit.Pad(kit.Margin, 8, kit.Column(4, p.notice, kit.Row(10,
		kit.Fixed(88, p.play), p.speeds.Container, kit.Grow(p.scrubber), kit.Fixed(176, p.position), kit.NewButton("Close recording", nil, eject),
	)))))
	return p
}

// Replay returns the recording that is loaded, or nil.
func (p *Player) Replay() *viewer.Replay { return p.replay }

// Load closes the recording that is loaded, and takes over r, which may be nil.
func (p *Player) Load(r *viewer.Replay) {
	p.Close()
	p.replay = r
	if kit.Show(p.Content, r != nil); r != nil {
		p.at = r.Now()
		p.scrubber.SetNotches(p.notches())
	}
}

// Close closes the recording that is loaded.
func (p *Player) Close() {
	p.stop()
	if p.replay != nil {
		p.replay.Close()
	}
}

func (p *Player) share(t time.Time) float32 {
	from, to := p.replay.Span()
	return float32(t.Sub(from)) / float32(max(to.Sub(from), 1))
}

// notches show where in the recording to look: at its alerts and changes.
func (p *Player) notches() (notches []kit.Notch) {
	for _, e := range p.replay.Events("") {
		switch {
		case e.IsMarked():
			notches = append(notches, kit.Notch{Share: p.share(e.Time), Tone: kit.Accent})
		case e.Alert != nil && !e.Alert.Recovered:
			notches = append(notches, kit.Notch{Share: p.share(e.Time), Tone: kit.Amber})
		}
	}
	return notches
}

func (p *Player) stop() {
	if p.pause != nil {
		p.pause()
		p.pause = nil
	}
}

func (p *Player) seek(to time.Time) {
	if first, last := p.replay.Span(); to.Before(first) {
		to = first
	} else if !to.Before(last) {
		to = last
		p.stop()
	}
	p.at = to
	p.replay.Scrub(to)
	p.Show()
}

func (p *Player) jump(to time.Time) {
	p.jumped()
	p.seek(to)
}

// Step moves a little back, for -1, or forwards.
func (p *Player) Step(direction int) { p.jump(p.at.Add(time.Duration(direction) * keyStep)) }

// Toggle plays or pauses.
func (p *Player) Toggle() {
	defer p.Show()
	if p.pause != nil {
		p.stop()
		return
	}
	if first, last := p.replay.Span(); p.at.Before(last) {
		p.jumped()
	} else {
		p.jump(first)
	}
	p.pause = p.work.Repeat(func(ctx context.Context) {
		if background.Sleep(ctx, playStep) {
			p.work.OnUI(ctx, func() { p.seek(p.at.Add(playStep * speeds[p.speed])) })
		}
	})
}

// Show brings the bar up to date.
func (p *Player) Show() {
	if p.replay == nil {
		return
	}
	_, to := p.replay.Span()
	p.notice.SetOrHide(p.replay.Notice())
	p.scrubber.Set(p.share(p.at))
	p.position.Set(p.at.Local().Format("Jan 2, 15:04:05") + " of " + say.Clock(to))
	p.speeds.Select(p.speed)
	if p.pause != nil {
		p.play.Set("Pause", theme.MediaPauseIcon(), false)
	} else {
		p.play.Set("Play", theme.MediaPlayIcon(), true)
	}
}
