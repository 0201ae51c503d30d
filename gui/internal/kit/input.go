package kit

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// blinkTime is how long the caret blinks after the last key. Fyne paints the whole
// window a dozen times a second for it.
const blinkTime = 10 * time.Second

// An Entry is Fyne's, but passes Escape on to the window. While it has the
// keyboard and is not used, a ring takes the place of its caret.
type Entry struct {
	widget.Entry
	ring ring
	used time.Time
}

// NewEntry returns an empty entry of one line, which calls submit on Enter.
func NewEntry(placeholder string, submit func()) *Entry {
	e := new(Entry)
	e.PlaceHolder, e.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.OnSubmitted = func(string) { submit() }
	e.ExtendBaseWidget(e)
	return e
}

// TypedKey implements [fyne.Focusable].
func (e *Entry) TypedKey(key *fyne.KeyEvent) {
	if e.wake(); key.Name == fyne.KeyEscape {
		passOn(e, key)
	} else {
		e.Entry.TypedKey(key)
	}
}

// TypedRune implements [fyne.Focusable].
func (e *Entry) TypedRune(r rune) {
	pointer.clicked = time.Time{} // the next click is about what was typed
	e.wake()
	e.Entry.TypedRune(r)
}

// MouseDown implements [desktop.Mouseable].
func (e *Entry) MouseDown(m *desktop.MouseEvent) {
	e.wake()
	e.Entry.MouseDown(m)
}

// CreateRenderer implements [fyne.Widget].
func (e *Entry) CreateRenderer() fyne.WidgetRenderer { return e.ring.round(e.Entry.CreateRenderer()) }

// FocusLost implements [fyne.Focusable].
func (e *Entry) FocusLost() {
	e.ring.on = false
	e.Entry.FocusLost()
}

func (e *Entry) restIfUnused() {
	if !e.ring.on && time.Since(e.used) >= blinkTime {
		e.ring.on = true
		e.Entry.FocusLost()
	}
}

func (e *Entry) wake() {
	if e.used = time.Now(); e.ring.on {
		e.ring.on = false
		e.Entry.FocusGained()
	}
}

// FocusGained selects the text, so that typing replaces it.
func (e *Entry) FocusGained() {
	e.used = time.Now()
	e.Entry.FocusGained()
	scrollTo(e)
	e.TypedShortcut(new(fyne.ShortcutSelectAll))
}

// String returns what has been typed.
func (e *Entry) String() string { return e.Text }

// A Choice is Fyne's Select, but passes Escape on to the window.
type Choice struct {
	widget.Select
	ring ring
}

// NewChoice returns a choice among options.
func NewChoice(options []string, selected string) *Choice {
	c := new(Choice)
	c.Options, c.Selected = options, selected
	c.ExtendBaseWidget(c)
	return c
}

// String returns the selected option.
func (c *Choice) String() string { return c.Selected }

// TypedKey implements [fyne.Focusable].
func (c *Choice) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape {
		passOn(c, key)
	} else {
		c.Select.TypedKey(key)
	}
}

// CreateRenderer implements [fyne.Widget].
func (c *Choice) CreateRenderer() fyne.WidgetRenderer { return c.ring.round(c.Select.CreateRenderer()) }

// FocusGained implements [fyne.Focusable].
func (c *Choice) FocusGained() { c.ring.gained(c) }

// FocusLost implements [fyne.Focusable].
func (c *Choice) FocusLost() { c.ring.lost(c) }

// A Check is Fyne's, but passes keys on to the window.
type Check struct {
	widget.Check
	ring ring
}

// NewCheck returns a check box that is ticked. It needs no changed.
func NewCheck(label string, changed func(bool)) *Check {
	c := new(Check)
	c.Text, c.Checked, c.OnChanged = label, true, changed
	c.ExtendBaseWidget(c)
	return c
}

// String returns the box and its label.
func (c *Check) String() string {
	if c.Checked {
		return "[x]" + c.Text
	}
	return "[ ]" + c.Text
}

// TypedKey implements [fyne.Focusable].
func (c *Check) TypedKey(key *fyne.KeyEvent) { passOn(c, key) }

// CreateRenderer implements [fyne.Widget].
func (c *Check) CreateRenderer() fyne.WidgetRenderer { return c.ring.round(c.Check.CreateRenderer()) }

// FocusGained implements [fyne.Focusable].
func (c *Check) FocusGained() { c.ring.gained(c) }

// FocusLost implements [fyne.Focusable].
func (c *Check) FocusLost() { c.ring.lost(c) }
