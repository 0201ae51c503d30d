package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// A Button is Fyne's, with room beside its label. Enter presses it, and keys
// that it has no use for go to the window.
type Button struct {
	widget.Button
	ring ring
}

// NewButton returns a button. It needs no icon.
func NewButton(label string, icon fyne.Resource, action func()) *Button {
	b := &Button{Button: widget.Button{Text: label, Icon: icon, OnTapped: action}}
	b.ExtendBaseWidget(b)
	return b
}

// NewPrimary returns a button for the action that is most likely wanted.
func NewPrimary(label string, action func()) *Button {
	b := NewButton(label, nil, action)
	b.Importance = widget.HighImportance
	return b
}

// Set changes the button's look.
func (b *Button) Set(label string, icon fyne.Resource, primary bool) {
	importance := widget.MediumImportance
	if primary {
		importance = widget.HighImportance
	}
	if label != b.Text || icon != b.Icon || importance != b.Importance {
		b.Text, b.Icon, b.Importance = label, icon, importance
		b.Refresh()
	}
}

// String returns the label.
func (b *Button) String() string { return b.Text }

// MinSize implements [fyne.CanvasObject].
func (b *Button) MinSize() fyne.Size { return b.Button.MinSize().AddWidthHeight(12, 0) }

// Tapped implements [fyne.Tappable].
func (b *Button) Tapped(e *fyne.PointEvent) {
	if !secondClick(e) {
		b.Button.Tapped(e)
	}
}

// MouseIn implements [desktop.Hoverable].
func (b *Button) MouseIn(e *desktop.MouseEvent) {
	b.Button.MouseIn(e)
	b.MouseMoved(e)
}

// MouseMoved implements [desktop.Hoverable].
func (b *Button) MouseMoved(e *desktop.MouseEvent) { pointerMoved(b, !b.Disabled(), e) }

// MouseOut implements [desktop.Hoverable].
func (b *Button) MouseOut() {
	b.Button.MouseOut()
	pointerLeft()
}

// CreateRenderer implements [fyne.Widget].
func (b *Button) CreateRenderer() fyne.WidgetRenderer { return b.ring.round(b.Button.CreateRenderer()) }

// FocusGained implements [fyne.Focusable].
func (b *Button) FocusGained() { b.ring.gained(b) }

// FocusLost implements [fyne.Focusable].
func (b *Button) FocusLost() { b.ring.lost(b) }

// TypedKey implements [fyne.Focusable].
func (b *Button) TypedKey(e *fyne.KeyEvent) {
	if presses(e) {
		b.Tapped(nil)
	} else {
		passOn(b, e)
	}
}

// NewLink returns a word to click, for an action of second rank.
func NewLink(label string, action func()) *Tap {
	link := NewTap(Pad(7, 3, NewText(label, Style{Size: 12, Font: Strong.Font, Tone: Accent})), 5, action)
	link.control = true
	return link
}
