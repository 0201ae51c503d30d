package kit

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// A tableCursor is where in a table the keyboard is. It keeps to its row,
// wherever that goes.
type tableCursor struct {
	line    int
	title   *Tap // in place of the line, while it is in the header
	focused bool
	ring    ring
}

// rowAt returns the widget of a line, or nil if that is not in view.
func (t *Table[R]) rowAt(line int) fyne.CanvasObject {
	if line < t.first || line >= t.end || t.lines[line].gone {
		return nil
	}
	return t.slots[line%len(t.slots)].content
}

// rowStops returns the buttons and links in the cursor's row.
func (t *Table[R]) rowStops() []fyne.Focusable {
	if row := t.rowAt(t.cursor.line); row != nil && t.cursor.title == nil {
		return stops(row)
	}
	return nil
}

// followKeyboard puts the cursor on the row whose button has the keyboard, if one has.
func (t *Table[R]) followKeyboard() {
	for line := t.first; line < t.end && keyboard.over != nil; line++ {
		if row := t.rowAt(line); row != nil && contains(row, keyboard.over) {
			t.cursor.line, t.cursor.title = line, nil
		}
	}
}

// moveCursorInto finds the cursor's row among the lines that replace the present ones.
func (t *Table[R]) moveCursorInto(lines []tableLine[R]) {
	c := &t.cursor
	if keyboard.over == nil || !contains(t, keyboard.over) {
		c.line = 0
		return
	}
	if t.spec.Key != nil && c.line < len(t.lines) {
		key := t.spec.Key(t.lines[c.line].row)
		i := slices.IndexFunc(lines, func(l tableLine[R]) bool { return t.spec.Key(l.row) == key })
		if i != c.line {
			t.takeKeyboard() // or it would stay on a button that is now another row's
		}
		if i >= 0 {
			c.line = i
		}
	}
	c.line = max(0, min(c.line, len(lines)-1))
}

func (t *Table[R]) takeKeyboard() {
	if c := canvasOf(t); c != nil {
		c.Focus(t)
	}
}

func (t *Table[R]) showCursor() {
	c := &t.cursor
	for _, tap := range t.header.taps {
		tap.ring.show(tap, c.focused && tap == c.title)
	}
	if row := t.rowAt(c.line); row != nil && c.focused && c.title == nil {
		c.ring.paint()
		place(&c.ring.rect, 1, t.tops[c.line], row.Size().Width-2, row.Size().Height)
		t.sheet.Objects = append(t.sheet.Objects, &c.ring.rect)
	}
}

// takeKey moves the cursor: up and down through the rows and into the header,
// and sideways through a row's buttons or the titles.
func (t *Table[R]) takeKey(e *fyne.KeyEvent) (used bool) {
	t.followKeyboard()
	c, titles := &t.cursor, t.header.controls()
	down, side := downwards(e, max(t.end-t.first-1, 1)), sideways(e)
	switch {
	case down == -1 && c.line == 0 && c.title == nil && len(titles) > 0:
		c.title = titles[0]
	case down > 0 && c.title != nil:
		c.line, c.title = 0, nil
	case down != 0 && c.title == nil:
		c.line = max(0, min(c.line+down, len(t.lines)-1))
	case side != 0 && c.title != nil:
		c.title = titles[max(0, min(slices.Index(titles, c.title)+side, len(titles)-1))]
	case side != 0:
		return t.stepInRow(side)
	case down == 0:
		return false
	}
	t.takeKeyboard()
	t.cursorMoved()
	return true
}

func (t *Table[R]) stepInRow(by int) bool {
	all, c := append([]fyne.Focusable{t}, t.rowStops()...), canvasOf(t)
	c.Focus(all[max(0, min(slices.Index(all, c.Focused())+by, len(all)-1))])
	return true
}

func (t *Table[R]) cursorMoved() {
	keyboard = aim{over: t, moved: time.Now()}
	if t.cursor.title == nil && t.cursor.line < len(t.lines) {
		t.reveal(t.cursor.line)
	}
	t.repaintCursor()
}

func (t *Table[R]) repaintCursor() {
	t.fill()
	Settle(t.sheet)
	repaint(t.sheet)
}

// FocusGained implements [fyne.Focusable].
func (t *Table[R]) FocusGained() {
	c := &t.cursor
	if c.focused = true; t.rowAt(c.line) == nil {
		c.line = t.first
	}
	t.cursorMoved()
}

// FocusLost implements [fyne.Focusable].
func (t *Table[R]) FocusLost() {
	t.cursor.focused, t.cursor.title, keyboard = false, nil, aim{}
	t.repaintCursor()
}

// TypedRune implements [fyne.Focusable].
func (*Table[R]) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (t *Table[R]) TypedKey(e *fyne.KeyEvent) {
	row, isTap := t.rowAt(t.cursor.line).(*Tap)
	switch {
	case e.Name == fyne.KeyTab:
		if t.AcceptsTab() {
			t.stepInRow(1)
		}
	case presses(e) && t.cursor.title != nil:
		t.cursor.title.Tapped(nil)
	case presses(e) && isTap:
		row.Tapped(nil)
	default:
		passOn(t, e)
	}
}

// AcceptsTab leads Tab to the buttons of the cursor's row, and not of the first.
func (t *Table[R]) AcceptsTab() bool {
	d, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return len(t.rowStops()) > 0 && (!ok || d.CurrentKeyModifiers()&fyne.KeyModifierShift == 0)
}

// Disabled has Tab pass by a table with no rows.
func (t *Table[R]) Disabled() bool { return len(t.lines) == 0 }

// Enable implements [fyne.Disableable]; only the rows decide.
func (*Table[R]) Enable() {}

// Disable implements [fyne.Disableable]; only the rows decide.
func (*Table[R]) Disable() {}
