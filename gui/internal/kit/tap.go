package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// A Tap makes its content clickable, with a highlight under the pointer. Tab
// stops at it, and Enter or Space presses it.
type Tap struct {
	widget.BaseWidget
	content       *fyne.Container
	ground, hover *Box
	action        func()
	sideways      func(by int) // for Left and Right; may be nil
	control       bool
	skipped       bool
	ring          ring
}

// NewTap returns content that calls action when clicked.
func NewTap(content fyne.CanvasObject, radius float32, action func()) *Tap {
	t := &Tap{ground: NewBox(Clear, Clear, radius), hover: NewBox(Clear, Clear, radius), action: action}
	t.content = Stack(t.ground, t.hover, content)
	t.ExtendBaseWidget(t)
	return t
}

// SetFill changes the colour behind the content.
func (t *Tap) SetFill(tone Tone) { t.ground.SetFill(tone) }

// CreateRenderer implements [fyne.Widget].
func (t *Tap) CreateRenderer() fyne.WidgetRenderer {
	return t.ring.round(widget.NewSimpleRenderer(t.content))
}

// Tapped implements [fyne.Tappable].
func (t *Tap) Tapped(e *fyne.PointEvent) {
	if c := canvasOf(t); c != nil && e != nil {
		c.Unfocus() // as Fyne does for a click on what takes no keys
	}
	if !secondClick(e) {
		t.action()
	}
}

// Disable has Tab pass the tap by, as the keyboard has another way to it. It can still be clicked.
func (t *Tap) Disable() { t.skipped = true }

// Enable undoes Disable.
func (t *Tap) Enable() { t.skipped = false }

// Disabled implements [fyne.Disableable].
func (t *Tap) Disabled() bool { return t.skipped }

// FocusGained implements [fyne.Focusable].
func (t *Tap) FocusGained() { t.ring.gained(t) }

// FocusLost implements [fyne.Focusable].
func (t *Tap) FocusLost() { t.ring.lost(t) }

// TypedRune implements [fyne.Focusable].
func (*Tap) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (t *Tap) TypedKey(e *fyne.KeyEvent) {
	switch {
	case presses(e):
		t.Tapped(nil)
	case t.sideways != nil && sideways(e) != 0:
		t.sideways(sideways(e))
	default:
		passOn(t, e)
	}
}

func (t *Tap) inside() fyne.CanvasObject { return t.content }

// Cursor implements [desktop.Cursorable].
func (*Tap) Cursor() desktop.Cursor { return desktop.PointerCursor }

// MouseIn implements [desktop.Hoverable].
func (t *Tap) MouseIn(e *desktop.MouseEvent) {
	t.hover.SetFill(Hover)
	t.MouseMoved(e)
}

// MouseMoved implements [desktop.Hoverable].
func (t *Tap) MouseMoved(e *desktop.MouseEvent) { pointerMoved(t, t.control, e) }

// MouseOut implements [desktop.Hoverable].
func (t *Tap) MouseOut() {
	t.hover.SetFill(Clear)
	pointerLeft()
}
