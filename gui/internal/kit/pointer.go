package kit

import (
	"time"

	"fyne.io/fyne/v2"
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

// An aim is where the pointer or the keyboard is.
type aim struct {
	over    fyne.CanvasObject // nil unless it is one of this package's
	control bool              // over is a button or a link that has yet to be pressed
	moved   time.Time
}

func (a *aim) isAt(o fyne.CanvasObject) bool {
	patience := aimingTime
	if a.control {
		patience = waitingTime
	}
	return a.over != nil && time.Since(a.moved) < patience && contains(o, a.over)
}

// pointer is what the widgets have seen of the desktop's one pointer.
var pointer struct {
	aim
	at fyne.Position

	clickedAt fyne.Position
	clicked   time.Time // zero once the user has done something else
}

func pointerMoved(over fyne.CanvasObject, control bool, e *desktop.MouseEvent) {
	pointer.aim, pointer.at = aim{over, control, time.Now()}, e.AbsolutePosition
	if !nearLastClick(e.AbsolutePosition) {
		pointer.clicked = time.Time{}
	}
	if f, ok := around[*Frame](over); ok {
		f.showTip()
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
		keyboard.control, keyboard.moved = false, time.Now()
		return false
	}
	second := time.Since(pointer.clicked) < doubleClickTime && nearLastClick(e.AbsolutePosition)
	pointer.clickedAt, pointer.clicked, pointer.control = e.AbsolutePosition, time.Now(), false
	return second
}

// Pointed reports whether the user is aiming at something in o, with the pointer
// or the keyboard, and may be about to press it. Its labels and places should
// then hold still.
func Pointed(o fyne.CanvasObject) bool { return pointer.isAt(o) || keyboard.isAt(o) }

// LetGo ends the holding still until the user aims again. It is for when the
// user has asked to see something else.
func LetGo() { pointer.over, keyboard.moved = nil, time.Time{} }
