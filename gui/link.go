package gui

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A banner is a tinted strip: a status, a headline, a detail and some actions.
type banner struct {
	content          *fyne.Container
	box              *kit.Box
	glyph            *kit.Glyph
	headline, detail *kit.Text
}

func newBanner(actions ...fyne.CanvasObject) *banner {
	b := &banner{
		box: kit.NewBox(kit.Surface, kit.Clear, 8), glyph: kit.NewGlyph(kit.Ring, kit.Muted, 18),
		headline: kit.NewParagraph("", kit.Strong, 3), detail: kit.NewParagraph("", kit.Small, 3),
	}
	b.content = kit.Stack(b.box, kit.Pad(12, 9, kit.Row(12, b.glyph, kit.Grow(kit.Column(1, b.headline, b.detail)), kit.Row(6, actions...))))
	return b
}

func (b *banner) set(st status, headline, detail string) {
	b.box.SetFill(kit.Tint(st.tone))
	b.glyph.Set(st.shape, st.tone)
	b.headline.Set(headline)
	b.detail.Set(detail)
	kit.Show(b.detail, detail != "")
}

// linkActions are what can be done about a link that is down.
type linkActions struct {
	content *fyne.Container
	token   *kit.Button
}

func newLinkActions(w *Window) *linkActions {
	a := &linkActions{token: kit.NewButton("Edit connection…", nil, func() { w.showConnect(&w.scene.chosen[0]) })}
	a.content = kit.Row(6, a.token,
		kit.NewButton("Retry now", nil, func() { w.live.Retry(w.scene.chosen[0].ID) }),
		kit.NewButton("Remove", nil, w.disconnect))
	return a
}

func (a *linkActions) update(in *viewer.Instance) {
	kit.Show(a.token, !in.Local)
	if in.NeedsToken {
		a.token.Set("Enter token…", nil, true)
	} else {
		a.token.Set("Edit connection…", nil, false)
	}
}

// The linkBanner says that the figures on the page are old, and why.
type linkBanner struct {
	content *fyne.Container
	banner  *banner
	actions *linkActions
}

func newLinkBanner(w *Window) *linkBanner {
	l := &linkBanner{actions: newLinkActions(w)}
	l.banner = newBanner(l.actions.content)
	l.content = kit.Inset(0, margin, gutter, margin, l.banner.content)
	return l
}

func (l *linkBanner) update(s *scene) {
	down := len(s.chosen) == 1 && !s.replay && s.hasData() && s.chosen[0].Status != viewer.Live
	kit.Show(l.content, down)
	if down {
		in := &s.chosen[0]
		l.actions.update(in)
		l.banner.set(linkStatus(in), fmt.Sprintf("No word from %s. These figures are from %s.", in.Label, clock(in.Frame.Time)), linkTrouble(in))
	}
}

func linkTrouble(in *viewer.Instance) string {
	if in.Err == nil {
		return "Waiting for the next sample."
	}
	reason := in.Err.Error()
	if url, rest, ok := strings.Cut(reason, ": "); ok && strings.Contains(url, "://") {
		reason = rest // the page names the instance already
	}
	if in.Status == viewer.Refused {
		return sentence(reason)
	}
	return sentence(reason) + " Lifeguard keeps trying."
}
