package chrome

import (
	"fmt"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// The LinkBanner says that the figures on the page are old, and why.
type LinkBanner struct {
	Content          *fyne.Container
	box              *kit.Box
	glyph            *kit.Glyph
	headline, detail *kit.Text
	buttons          *part.LinkButtons
	about            viewer.ID // the instance whose link was last down
}

// NewLinkBanner returns a banner that has nothing to say yet.
func NewLinkBanner(links intent.Links) *LinkBanner {
	b := &LinkBanner{
		box: kit.NewBox(kit.Surface, kit.Clear, 8), glyph: kit.NewGlyph(kit.Clock, kit.Warn, 18), buttons: part.NewLinkButtons(links),
		headline: kit.NewParagraph("", kit.Strong, 3), detail: kit.NewParagraph("", kit.Small, 3),
	}
	b.Content = kit.Inset(0, kit.Margin, kit.Margin, kit.Margin, kit.Stack(b.box,
		kit.Pad(12, 9, kit.Row(12, b.glyph, kit.Grow(kit.Column(1, b.headline, b.detail)), b.buttons.Content))))
	return b
}

// Show draws s.
func (b *LinkBanner) Show(s *scene.Scene) {
	down := len(s.Chosen) == 1 && !s.Replay && s.HasData() && !s.Live()
	// A click that was meant for its buttons must not fall through to the page.
	back := s.Live() && !s.Fleet() && s.At.Instance == b.about
	kit.Show(b.Content, down || back && b.Content.Visible() && kit.Pointed(b.Content))
	if kit.Show(b.buttons.Content, down); !down {
		b.box.SetFill(kit.Tint(kit.Good))
		b.glyph.Set(kit.Dot, kit.Good)
		b.headline.Set("The link is back.")
		b.detail.Set("")
		return
	}
	in := &s.Chosen[0]
	b.about = in.ID
	shape, tone := kit.Clock, kit.Warn
	if in.Status == viewer.Refused {
		shape, tone = kit.Lock, kit.Bad
	}
	b.box.SetFill(kit.Tint(tone))
	b.glyph.Set(shape, tone)
	b.buttons.Set(*in)
	b.headline.Set(fmt.Sprintf("No word from %s. These figures are from %s.", in.Label, say.Clock(in.Frame.Time)))
	b.detail.Set(say.LinkTrouble(in))
}
