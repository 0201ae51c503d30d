package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// keyboard is the widget that has the keys, unless that is an entry.
var keyboard aim

func presses(e *fyne.KeyEvent) bool {
	return e.Name == fyne.KeySpace || e.Name == fyne.KeyReturn || e.Name == fyne.KeyEnter
}

func sideways(e *fyne.KeyEvent) int {
	return map[fyne.KeyName]int{fyne.KeyLeft: -1, fyne.KeyRight: 1}[e.Name]
}

// downwards is the number of steps that a key goes, where a page has so many.
func downwards(e *fyne.KeyEvent, page int) int {
	const all = 1 << 20
	return map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page, fyne.KeyHome: -all, fyne.KeyEnd: all}[e.Name]
}

// A keyTaker gets the keys that the widgets in it have no use for.
type keyTaker interface {
	takeKey(*fyne.KeyEvent) (used bool)
}

// passOn gives a key to the table that from lies in, or else to the window.
func passOn(from fyne.CanvasObject, e *fyne.KeyEvent) {
	if taker, ok := around[keyTaker](from); ok && taker.takeKey(e) {
		return
	}
	if c := canvasOf(from); c != nil && c.OnTypedKey() != nil {
		c.OnTypedKey()(e)
	}
}

// stops returns what Tab stops at in o.
func stops(o fyne.CanvasObject) (found []fyne.Focusable) {
	if !o.Visible() {
		return nil
	}
	if stop, ok := o.(fyne.Focusable); ok {
		if d, ok := o.(fyne.Disableable); !ok || !d.Disabled() {
			found = append(found, stop)
		}
	}
	for _, child := range children(o) {
		found = append(found, stops(child)...)
	}
	return found
}

// scrollTo brings o into view.
func scrollTo(o fyne.CanvasObject) {
	top := -float32(ringReach)
	for _, outer := range ancestry(o) {
		if s, ok := outer.(*container.Scroll); ok {
			// Positions in a scroll have its offset in them.
			if by := min(top, max(0, top+o.Size().Height+2*ringReach-s.Size().Height)); by != 0 {
				s.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, -by)})
			}
			return
		}
		top += outer.Position().Y
	}
}

// A keyPad is a stop for Tab that lies under something which only the pointer could work.
type keyPad struct {
	widget.BaseWidget
	typed func(*fyne.KeyEvent) (used bool)
	ring  ring
}

func newKeyPad(typed func(*fyne.KeyEvent) bool) *keyPad {
	p := &keyPad{typed: typed}
	p.ExtendBaseWidget(p)
	return p
}

func (p *keyPad) CreateRenderer() fyne.WidgetRenderer {
	return p.ring.round(widget.NewSimpleRenderer(Blank()))
}
func (p *keyPad) FocusGained() { p.ring.show(p, true) }
func (p *keyPad) FocusLost()   { p.ring.show(p, false) }
func (*keyPad) TypedRune(rune) {}

func (p *keyPad) TypedKey(e *fyne.KeyEvent) {
	if !p.typed(e) {
		passOn(p, e)
	}
}

// A Start is the place from which Tab sets out while nothing has the keyboard.
type Start struct {
	keyPad
	inUse bool
}

// NewStart returns a start, which takes no room.
func NewStart() *Start {
	s := new(Start)
	s.typed = func(*fyne.KeyEvent) bool { return false }
	s.ExtendBaseWidget(s)
	return s
}

// Resize keeps the start out of the pointer's way.
func (*Start) Resize(fyne.Size) {}

// Disabled has Tab pass the start by, unless it sets out from there.
func (s *Start) Disabled() bool { return !s.inUse }

// Enable implements [fyne.Disableable].
func (s *Start) Enable() { s.inUse = true }

// Disable implements [fyne.Disableable].
func (s *Start) Disable() { s.inUse = false }

// OnKeyDown is for the canvas's hook of that name, which Fyne calls before it moves the focus.
func (s *Start) OnKeyDown(e *fyne.KeyEvent) {
	if c := canvasOf(s); e.Name == fyne.KeyTab && c != nil && c.Overlays().Top() == nil {
		s.Enable()
		c.Focus(s)
	}
}

// FocusGained implements [fyne.Focusable].
func (*Start) FocusGained() {}

// FocusLost implements [fyne.Focusable].
func (s *Start) FocusLost() { s.Disable() }

// TypedKey implements [fyne.Focusable].
func (s *Start) TypedKey(e *fyne.KeyEvent) { passOn(s, e) }
