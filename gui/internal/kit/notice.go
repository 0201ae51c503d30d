package kit

import (
	"time"

	"fyne.io/fyne/v2"
)

// goodNewsLasts is how long a success is shown. A failure stays until it is
// clicked or replaced.
const goodNewsLasts = 6 * time.Second

// A Notice says how something that the user did turned out.
type Notice struct {
	Content *Tap
	glyph   *Glyph
	text    *Text
	until   time.Time // zero: it stays
}

// NewNotice returns a notice that is hidden until it has something to say.
func NewNotice() *Notice {
	n := &Notice{glyph: NewGlyph(Ring, Muted, 14), text: NewParagraph("", Small.In(Ink), 7)}
	n.Content = NewTap(Pad(10, 8, Row(8, n.glyph, Grow(n.text))), 6, n.Clear)
	n.Content.Disable() // Escape clears it
	n.Clear()
	return n
}

// NewToast returns a notice, and a layer that floats it over the foot of a page.
func NewToast() (*Notice, fyne.CanvasObject) {
	n := &Notice{glyph: NewGlyph(Ring, Muted, 16), text: NewParagraph("", Body, 5)}
	n.Content = NewTap(Stack(NewBox(Clear, Faint, 8), Pad(14, 11, Row(10, n.glyph, Grow(n.text), NewGlyph(Cross, Muted, 12)))), 8, n.Clear)
	n.Content.Disable()
	n.Clear()
	const clearance = 100 // for a trial's banner, whose Undo may be wanted at once
	return n, Pad(0, clearance, Column(0, Spring(), Centred(Fixed(460, n.Content))))
}

func (n *Notice) show(shape Shape, tone Tone, text string) {
	n.glyph.Set(shape, tone)
	n.text.Set(text)
	n.Content.SetFill(Tint(tone))
	n.until = time.Time{}
	Show(n.Content, true)
}

// Busy says that something is under way.
func (n *Notice) Busy(text string) { n.show(Clock, Muted, text) }

// Warn tells of a fault that stopped nothing.
func (n *Notice) Warn(text string) { n.show(Triangle, Warn, text) }

// Fail tells of a failure.
func (n *Notice) Fail(text string) { n.show(Octagon, Bad, text) }

// Done tells of a success, for a while.
func (n *Notice) Done(text string) {
	n.show(Tick, Good, text)
	n.until = time.Now().Add(goodNewsLasts)
}

// Clear hides the notice.
func (n *Notice) Clear() { Show(n.Content, false) }

// Expire clears a success that has been shown for long enough.
func (n *Notice) Expire() {
	if !n.until.IsZero() && time.Now().After(n.until) && !Pointed(n.Content) {
		n.Clear()
	}
}
