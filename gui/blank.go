package gui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The blankPage stands in for a page that has nothing to show, and says what
// to do about it.
type blankPage struct {
	w                *Window
	content          *fyne.Container
	logo             *canvas.Image
	glyph            *kit.Glyph
	headline, detail *kit.Text
	welcome          *fyne.Container
	link             *linkActions
}

func newBlankPage(w *Window) *blankPage {
	p := &blankPage{
		w: w, logo: logo(72), glyph: kit.NewGlyph(kit.Ring, kit.Muted, 40), link: newLinkActions(w),
		headline: kit.NewParagraph("", kit.Title.Centered(), 2), detail: kit.NewParagraph("", kit.Body.In(kit.Muted).Centered(), 6),
	}
	connect := kit.NewButton("", nil, func() { w.showConnect(nil) })
	connect.Set("Connect to a remote app…", nil, true)
	p.welcome = kit.Column(16,
		kit.Card(kit.Pad(16, 12, kit.Column(4,
			kit.NewText("Add this to your program:", kit.Small),
			kit.NewText("a, err := agent.Start(agent.Config{}, orders, mail)", kit.Code),
			kit.Inset(8, 0, 0, 0, kit.NewText("Or look around a sample app first:", kit.Small)),
			kit.NewText("lifeguard --demo", kit.Code),
		))),
		centred(connect, kit.NewButton("Open a recording…", nil, w.chooseRecording)),
	)
	p.content = kit.Column(0, kit.Share(2, kit.Blank()),
		centred(kit.Fixed(480, kit.Column(14, centred(p.logo, p.glyph), kit.Column(6, p.headline, p.detail), p.welcome, centred(p.link.content)))),
		kit.Share(3, kit.Blank()))
	return p
}

func centred(items ...fyne.CanvasObject) *fyne.Container {
	return kit.Row(0, kit.Spring(), kit.Row(8, items...), kit.Spring())
}

func (p *blankPage) view() fyne.CanvasObject { return p.content }

func (p *blankPage) update(s *scene) {
	first := len(s.chosen) == 0 && !s.replay
	kit.Show(p.logo, first)
	kit.Show(p.welcome, first)
	kit.Show(p.glyph, !first)
	kit.Show(p.link.content, false)
	say := func(st status, headline, detail string) {
		p.glyph.Set(st.shape, st.tone)
		p.headline.Set(headline)
		p.detail.Set(detail)
	}
	waiting := status{shape: kit.Ring, tone: kit.Muted}
	switch {
	case first:
		say(waiting, "No apps yet", "Apps on this machine that run the agent appear here by themselves.")
	case s.hasData():
		say(waiting, fmt.Sprintf("There is no pool named “%s” now", p.w.place.pool), "It shows here again if the app registers it.")
	case s.replay:
		say(waiting, "Nothing was recorded yet at this moment", "Move the scrubber to the right.")
	case s.fleet():
		say(waiting, "Connecting to "+protocol.FormatCount(len(s.chosen), "instance")+"…", "None has answered yet. Choose one on the left to see why.")
	default:
		in := &s.chosen[0]
		kit.Show(p.link.content, true)
		p.link.update(in)
		switch {
		case in.NeedsToken:
			say(linkStatus(in), in.Label+" wants a token", linkTrouble(in)+" It is the agent's Config.Token, or LIFEGUARD_TOKEN where the app runs.")
		case in.Status == viewer.Refused:
			say(linkStatus(in), "The connection to "+in.Label+" was refused", linkTrouble(in))
		case in.Err != nil:
			say(status{shape: kit.Clock, tone: kit.Warn}, in.Label+" cannot be reached", linkTrouble(in))
		default:
			say(waiting, "Connecting to "+in.Label+"…", "")
		}
	}
}
