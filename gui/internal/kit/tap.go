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

// Tabs is a strip of choices, of which one is current. Tab stops at that one,
// and Left and Right choose another.
type Tabs struct {
	*fyne.Container
	taps  []*Tap
	texts []*Text
}

// NewTabs returns tabs that report a click to choose. Add their Container to
// a layout.
func NewTabs(labels []string, choose func(int)) *Tabs {
	t := new(Tabs)
	var items []fyne.CanvasObject
	for i, label := range labels {
		text := NewText(label, Style{Size: 12, Font: Strong.Font, Tone: Muted})
		tap := NewTap(Pad(9, 5, text), 6, func() { choose(i) })
		tap.sideways = func(by int) { t.step(i, by) }
		t.taps, t.texts, items = append(t.taps, tap), append(t.texts, text), append(items, tap)
	}
	t.Container = Row(2, items...)
	return t
}

func (t *Tabs) step(from, by int) {
	for i := from + by; i >= 0 && i < len(t.taps); i += by {
		if tap := t.taps[i]; tap.Visible() {
			c := canvasOf(t.taps[from])
			tap.action()
			tap.Enable()
			c.Focus(tap)
			return
		}
	}
}

// Select highlights one tab, or none if there is no such tab.
func (t *Tabs) Select(current int) {
	for i, tap := range t.taps {
		fill, ink := Clear, Muted
		if i == current {
			fill, ink = Tint(Accent), Accent
		}
		tap.SetFill(fill)
		Enable(tap, i == current || current < 0)
		t.texts[i].SetTone(ink)
	}
}

// SetLabel renames a tab. An empty label hides it.
func (t *Tabs) SetLabel(i int, label string) {
	t.texts[i].Set(label)
	Show(t.taps[i], label != "")
}

// A Zone is content that [Pointed] knows about wherever on it the pointer is,
// though only its buttons can be clicked.
type Zone struct {
	widget.BaseWidget
	content fyne.CanvasObject
}

// NewZone returns content as a zone.
func NewZone(content fyne.CanvasObject) *Zone {
	z := &Zone{content: content}
	z.ExtendBaseWidget(z)
	return z
}

// CreateRenderer implements [fyne.Widget].
func (z *Zone) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(z.content) }

// MouseIn implements [desktop.Hoverable].
func (z *Zone) MouseIn(e *desktop.MouseEvent) { z.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (z *Zone) MouseMoved(e *desktop.MouseEvent) { pointerMoved(z, false, e) }

// MouseOut implements [desktop.Hoverable].
func (*Zone) MouseOut() { pointerLeft() }

func (z *Zone) inside() fyne.CanvasObject { return z.content }
