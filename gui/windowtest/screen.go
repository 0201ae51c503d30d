package windowtest

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
)

// A Label is a piece of text on the screen.
type Label struct {
	Text     string
	At       fyne.Position // its middle
	Disabled bool
	Focused  bool // it has the keyboard, or what it is part of has
}

// A Screen is the labels in view, in reading order.
type Screen []Label

// Read returns what c shows: its topmost dialog, or else its content. Call it
// on the UI goroutine.
func Read(c fyne.Canvas) (s Screen) {
	root := c.Content()
	if top := c.Overlays().Top(); top != nil {
		root = top
	}
	focused := map[fyne.CanvasObject]bool{}
	if o, ok := c.Focused().(fyne.CanvasObject); ok {
		Walk(o, func(part fyne.CanvasObject, _ fyne.Position) bool { focused[part] = true; return true })
	}
	Walk(root, func(o fyne.CanvasObject, at fyne.Position) bool {
		l := Label{At: at.AddXY(o.Size().Width/2, o.Size().Height/2)}
		switch o := o.(type) {
		case fmt.Stringer:
			l.Text = o.String()
		case *canvas.Text: // in one of Fyne's own dialogs
			l.Text = o.Text
		default:
			return true
		}
		if d, ok := o.(fyne.Disableable); ok {
			l.Disabled = d.Disabled()
		}
		_, ok := o.(fyne.Focusable)
		if l.Focused = focused[o]; ok || l.Text != "" {
			s = append(s, l)
		}
		return false
	})
	return s
}

// Walk visits o and what is visible in it, going deeper where visit says so.
func Walk(o fyne.CanvasObject, visit func(o fyne.CanvasObject, at fyne.Position) bool) {
	walk(o, fyne.Position{}, visit)
}

func walk(o fyne.CanvasObject, at fyne.Position, visit func(fyne.CanvasObject, fyne.Position) bool) {
	if at = at.Add(o.Position()); !o.Visible() || !visit(o, at) {
		return
	}
	var children []fyne.CanvasObject
	switch o := o.(type) {
	case *fyne.Container:
		children = o.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(o).Objects()
	}
	for _, child := range children {
		walk(child, at, visit)
	}
}

// Has reports whether some label holds text.
func (s Screen) Has(text string) bool {
	return slices.ContainsFunc(s, func(l Label) bool { return strings.Contains(l.Text, text) })
}

// Find returns the first label that is exactly text.
func (s Screen) Find(text string) (Label, bool) {
	if i := slices.IndexFunc(s, func(l Label) bool { return l.Text == text }); i >= 0 {
		return s[i], true
	}
	return Label{}, false
}

// Focused returns the label that has the keyboard.
func (s Screen) Focused() (Label, bool) {
	if i := slices.IndexFunc(s, func(l Label) bool { return l.Focused }); i >= 0 {
		return s[i], true
	}
	return Label{}, false
}

func (s Screen) String() string {
	texts := make([]string, len(s))
	for i, l := range s {
		texts[i] = l.Text
	}
	return strings.Join(texts, " | ")
}
