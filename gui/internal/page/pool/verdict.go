package pool

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The verdictBanner says what is wrong with the pool, and offers the next step.
type verdictBanner struct {
	zone                                *kit.Zone
	body                                *fyne.Container
	box                                 *kit.Box
	glyph                               *kit.Glyph
	word, aside, summary, advice, limit *kit.Text
	buttons                             *part.AdviceButtons
	told                                protocol.Verdict // the one that summary and advice are about
}

func newVerdictBanner(to intent.Navigator, changer intent.Changer) *verdictBanner {
	b := &verdictBanner{
		box: kit.NewBox(kit.Surface, kit.Border, 8), glyph: kit.NewGlyph(kit.Ring, kit.Muted, 16),
		word: kit.NewText("", kit.Heading), aside: kit.NewText("", kit.Small),
		summary: kit.NewParagraph("", kit.Body, 3), advice: kit.NewParagraph("", kit.Small, 7), buttons: part.NewAdviceButtons(to, changer),
	}
	b.limit = kit.NewParagraph("", kit.Small, 3)
	b.body = kit.Sized(0, 0, kit.Inset(0, 0, 3, 24, kit.Column(1, b.summary, b.advice, b.limit)))
	b.zone = kit.NewZone(kit.Stack(b.box, kit.Inset(7, 8, 7, 12, kit.Column(3,
		kit.Fixed(30, kit.Row(8, b.glyph, kit.AtMost(200, b.word), kit.Grow(b.aside), b.buttons.Content)), b.body))))
	return b
}

func (b *verdictBanner) show(v *part.View, keepHeight bool) {
	p := v.Pool
	d, status := b.buttons.Set(p, v.Fleet(), kit.Pointed(b.zone), v.Now), part.Status(say.Pool(&p.Pool, p.Stale))
	b.glyph.Set(status.Shape, status.Tone)
	b.word.SetIn(status.Tone, status.Word)
	b.aside.Set(aside(v))
	if p.InTrouble() {
		b.box.SetFill(kit.Tint(status.Tone))
	} else {
		b.box.SetFill(kit.Surface)
	}

	limit := say.AdaptiveLimit(p, false)
	if keepHeight {
		kit.Resize(b.body, 0, b.body.Size().Height)
		if d.Verdict != b.told {
			b.summary.Set("")
			b.advice.Set("")
		}
		if limit == "" {
			b.limit.Set("")
		}
		return
	}
	b.told = d.Verdict
	kit.Resize(b.body, 0, 0)
	kit.Show(b.body, p.InTrouble() || limit != "")
	b.summary.Set(say.Finding(p, d.Summary))
	b.advice.Set(d.Advice)
	b.limit.SetOrHide(limit)
	kit.Show(b.summary, p.InTrouble())
	kit.Show(b.advice, p.InTrouble() && d.Advice != "")
}

func aside(v *part.View) string {
	switch p, d := v.Pool, &v.Pool.Diagnosis; {
	case p.Stale:
		return "When last seen it was " + say.Verdict(d.Verdict).Word + "."
	case v.Fleet():
		return say.Spread(p)
	case !p.InTrouble():
		return d.Summary
	case d.Since.IsZero():
		return ""
	default:
		return "since " + say.Clock(d.Since)
	}
}
