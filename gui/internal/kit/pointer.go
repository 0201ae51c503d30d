package kit

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
)

const (
	// Two clicks this close in time and place are one double click.
	doubleClickTime  = 500 * time.Millisecond
	doubleClickReach = 4

	// A pointer that moved this lately may be on its way to a click. One that
	// rests for longer is parked, and must not keep news from showing.
	aimingTime = 3 * time.Second

	// On a control it is taken to wait for longer. There is a limit because Fyne
	// does not say when the pointer leaves the window.
	waitingTime = time.Minute
)

// pointer is what the widgets have seen of the desktop's one pointer.
var pointer struct {
	over    fyne.CanvasObject // nil unless it is one of this package's
	control bool              // over is a button or a link that has yet to be clicked
	moved   time.Time

	clickedAt fyne.Position
	clicked   time.Time // zero once the user has done something else
}

func pointerMoved(over fyne.CanvasObject, control bool, e *desktop.MouseEvent) {
	pointer.over, pointer.control, pointer.moved = over, control, time.Now()
	if !nearLastClick(e.AbsolutePosition) {
		pointer.clicked = time.Time{}
	}
}

func pointerLeft() { pointer.over = nil }

func nearLastClick(at fyne.Position) bool {
	d := at.Subtract(pointer.clickedAt)
	return max(d.X, -d.X, d.Y, -d.Y) <= doubleClickReach
}

// secondClick notes a click, and reports whether it only completes a double
// click. That one is not to be acted on: whatever it lands on, the user aimed
// at what was there before the first. A key press has no event.
func secondClick(e *fyne.PointEvent) bool {
	if e == nil {
		return false
	}
	second := time.Since(pointer.clicked) < doubleClickTime && nearLastClick(e.AbsolutePosition)
	pointer.clickedAt, pointer.clicked, pointer.control = e.AbsolutePosition, time.Now(), false
	return second
}

// Pointed reports whether the user is pointing at something in o, and may be
// about to click it. Its labels and places should then hold still.
func Pointed(o fyne.CanvasObject) bool {
	if pointer.over == nil {
		return false
	}
	patience := aimingTime
	if pointer.control && pointer.over.Visible() {
		patience = waitingTime
	}
	return time.Since(pointer.moved) < patience && contains(o, pointer.over)
}

// LetGo ends the holding still until the pointer moves again. It is for when
// the user has asked to see something else.
func LetGo() { pointerLeft() }

// A wrapper is a widget around objects that are laid out as usual.
type wrapper interface{ inside() fyne.CanvasObject }

func contains(o, part fyne.CanvasObject) bool {
	if o == part {
		return true
	}
	switch o := o.(type) {
	case *fyne.Container:
		return slices.ContainsFunc(o.Objects, func(child fyne.CanvasObject) bool { return contains(child, part) })
	case *container.Scroll:
		return contains(o.Content, part)
	case wrapper:
		return contains(o.inside(), part)
	}
	return false
}
