// Package blank stands in for a page that has nothing to show, and says what to
// do about it.
package blank

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Page shows a [part.View].
type Page struct {
	Content          *fyne.Container
	logo             *canvas.Image
	glyph            *kit.Glyph
	headline, detail *kit.Text
	welcome          *fyne.Container
	link             *part.LinkButtons
}

// New returns an empty page.
func New(links intent.Links, openRecording func()) *Page {
	p := &Page{
		logo: part.Logo(72), glyph: kit.NewGlyph(kit.Ring, kit.Muted, 40), link: part.NewLinkButtons(links),
		headline: kit.NewParagraph("", kit.Title.Centered(), 2), detail: kit.NewParagraph("", kit.Body.In(kit.Muted).Centered(), 6),
	}
	p.welcome = kit.Column(16,
		kit.Card(kit.Pad(16, 12, kit.Column(4,
			kit.NewText("Add this to your program:", kit.Small),
			kit.NewText("a, err := agent.Start(agent.Config{}, orders, mail)", kit.Code),
			kit.Inset(8, 0, 0, 0, kit.NewText("Or look around a sample app first:", kit.Small)),
			kit.NewText("lifeguard --demo", kit.Code),
		))),
		kit.Centred(kit.NewPrimary("Connect to a remote app…", links.Add), kit.NewButton("Open a recording…", nil, openRecording)),
	)
	middle := kit.Column(14, kit.Centred(p.logo, p.glyph), kit.Column(6, p.headline, p.detail), p.welcome, kit.Centred(p.link.Content))
	p.Content = kit.Column(0, kit.Share(2, kit.Blank()), kit.Centred(kit.Fixed(480, middle)), kit.Share(3, kit.Blank()))
	return p
}

// Show says why v has nothing. If it has data, that lacks the open pool, which has this name.
func (p *Page) Show(v *part.View, pool string) {
	first := len(v.Chosen) == 0 && !v.Replay
	kit.Show(p.logo, first)
	kit.Show(p.welcome, first)
	kit.Show(p.glyph, !first)
	kit.Show(p.link.Content, len(v.Chosen) == 1 && !v.Replay && !v.HasData())
	switch {
	case first:
		p.tell(say.Quiet, "No apps yet", "Apps on this machine that run the agent appear here by themselves.")
	case v.HasData():
		p.tell(say.Quiet, fmt.Sprintf("There is no pool named “%s” now", pool), "It shows here again if the app registers it.")
	case v.Replay:
		p.tell(say.Quiet, "Nothing was recorded yet at this moment", "Move the scrubber to the right.")
	case v.Fleet():
		p.tell(say.Quiet, "Connecting to "+human.Count(len(v.Chosen), "instance")+"…", "None has answered yet. Choose one on the left to see why.")
	default:
		p.showLink(&v.Chosen[0])
	}
}

func (p *Page) showLink(in *viewer.Instance) {
	p.link.Set(*in)
	switch trouble := say.LinkTrouble(in); {
	case in.NeedsToken:
		p.tell(say.Bad, in.Label+" wants a token", trouble+" It is the agent's Config.Token, or LIFEGUARD_TOKEN where the app runs.")
	case in.Status == viewer.Refused:
		p.tell(say.Bad, "The connection to "+in.Label+" was refused", trouble)
	case in.Err != nil:
		p.tell(say.Warn, in.Label+" cannot be reached", trouble)
	default:
		p.tell(say.Quiet, "Connecting to "+in.Label+"…", "")
	}
}

func (p *Page) tell(level say.Level, headline, detail string) {
	status := part.Status(say.Status{Level: level})
	p.glyph.Set(status.Shape, status.Tone)
	p.headline.Set(headline)
	p.detail.Set(detail)
}
