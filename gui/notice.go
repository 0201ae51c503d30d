package gui

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

// goodNewsLasts is how long a success is shown. A failure stays until it is
// clicked or replaced.
const goodNewsLasts = 6 * time.Second

// A notice says how something that the user did turned out.
type notice struct {
	content *kit.Tap
	glyph   *kit.Glyph
	text    *kit.Text
	until   time.Time
}

func newNotice() *notice {
	n := &notice{glyph: kit.NewGlyph(kit.Ring, kit.Muted, 14), text: kit.NewParagraph("", kit.Small.In(kit.Ink), 7)}
	n.content = kit.NewTap(kit.Pad(10, 8, kit.Row(8, n.glyph, kit.Grow(n.text))), 6, n.clear)
	n.clear()
	return n
}

// newToast returns a notice with an edge, to float over a page.
func newToast() *notice {
	n := &notice{glyph: kit.NewGlyph(kit.Ring, kit.Muted, 16), text: kit.NewParagraph("", kit.Body, 5)}
	n.content = kit.NewTap(kit.Stack(kit.NewBox(kit.Clear, kit.Faint, 8),
		kit.Pad(14, 11, kit.Row(10, n.glyph, kit.Grow(n.text), kit.NewGlyph(kit.Cross, kit.Muted, 12)))), 8, n.clear)
	n.clear()
	return n
}

func floating(n *notice) fyne.CanvasObject {
	return kit.Pad(0, 2*margin, kit.Column(0, kit.Spring(), centred(kit.Fixed(460, n.content))))
}

func (n *notice) show(shape kit.Shape, tone kit.Tone, text string) {
	n.glyph.Set(shape, tone)
	n.text.Set(text)
	n.content.SetFill(kit.Tint(tone))
	n.until = noTime
	kit.Show(n.content, true)
}

func (n *notice) busy(text string) { n.show(kit.Clock, kit.Muted, text) }
func (n *notice) warn(text string) { n.show(kit.Triangle, kit.Warn, text) }
func (n *notice) fail(text string) { n.show(kit.Octagon, kit.Bad, text) }
func (n *notice) clear()           { kit.Show(n.content, false) }

func (n *notice) done(text string) {
	n.show(kit.Tick, kit.Good, text)
	n.until = time.Now().Add(goodNewsLasts)
}

func (n *notice) expire() {
	if !n.until.IsZero() && time.Now().After(n.until) {
		n.clear()
	}
}
