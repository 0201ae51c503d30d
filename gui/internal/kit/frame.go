package kit

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

const (
	tipWidth, tipLines = 460, 12
	tipOffset          = 18 // from the pointer, so that it covers neither that nor the text

	// tipLasts is long enough to read one. There is a limit because Fyne does not
	// say when the pointer leaves the window.
	tipLasts = 20 * time.Second
)

// resizeEcho is how long a frame is painted again after a resize. Mesa's software driver
// draws the first picture at the old size, and a page that stands still would get no other.
const resizeEcho = 3 * time.Second

// A Frame is all of a window or a dialog. It shows the whole of a text that is
// cut, while the pointer is on it.
type Frame struct {
	Zone
	OnResized func()

	tip     *fyne.Container
	tipText *Text
	layers  *fyne.Container
	resized time.Time
}

// NewFrame returns a frame round content.
func NewFrame(content fyne.CanvasObject) *Frame {
	f := &Frame{tipText: NewParagraph("", Small.In(Ink), tipLines)}
	f.tip = Stack(NewBox(Surface, Faint, 5), Pad(8, 5, f.tipText))
	f.tip.Hide()
	f.content, f.layers = content, Stack(content, &fyne.Container{Objects: []fyne.CanvasObject{f.tip}})
	f.ExtendBaseWidget(f)
	return f
}

// CreateRenderer implements [fyne.Widget].
func (f *Frame) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(f.layers) }

// MouseIn implements [desktop.Hoverable].
func (f *Frame) MouseIn(e *desktop.MouseEvent) { f.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (f *Frame) MouseMoved(e *desktop.MouseEvent) { pointerMoved(f, false, e) }

// Settle lays out what has changed, and sees that the tooltip and the keyboard
// are not left with something that has gone.
func (f *Frame) Settle() {
	// A paragraph knows its height only once it has its width.
	Settle(f)
	Settle(f)
	f.showTip()
	if time.Since(f.resized) < resizeEcho {
		repaint(f.layers)
	}
	if ancestry(f) == nil {
		return // a dialog has the keyboard
	}
	c := canvasOf(f)
	switch focused := c.Focused().(type) {
	case *Entry:
		focused.restIfUnused()
	case fyne.CanvasObject:
		if focused == keyboard.over && !contains(f, focused) {
			c.Unfocus()
		}
	}
}

// Resize implements [fyne.CanvasObject].
func (f *Frame) Resize(size fyne.Size) {
	if size != f.Size() && f.OnResized != nil {
		f.resized = time.Now()
		f.OnResized()
	}
	f.Zone.Resize(size)
}

func (f *Frame) showTip() {
	var at fyne.Position
	var cut *Text
	if time.Since(pointer.moved) < tipLasts && !keyboard.moved.After(pointer.moved) && pointer.over != nil && contains(f, pointer.over) {
		at = pointer.at.Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(f))
		cut = cutTextAt(f.content, at)
	}
	if Show(f.tip, cut != nil); cut == nil {
		return
	}
	f.tipText.Set(cut.text)
	room := f.Size()
	width := min(f.tipText.style.width(cut.text)+20, tipWidth, room.Width)
	f.tip.Resize(fyne.NewSize(width, f.tip.Size().Height))
	height, y := f.tip.MinSize().Height, at.Y+tipOffset
	if y+height > room.Height {
		y = at.Y - tipOffset - height
	}
	place(f.tip, float32(int(min(at.X, room.Width-width))), float32(int(y)), width, height)
}

// cutTextAt takes a position in o's parent.
func cutTextAt(o fyne.CanvasObject, at fyne.Position) *Text {
	at, size := at.Subtract(o.Position()), o.Size()
	if !o.Visible() || at.X < 0 || at.Y < 0 || at.X >= size.Width || at.Y >= size.Height {
		return nil
	}
	if t, ok := o.(*Text); ok && t.isCut() {
		return t
	}
	for _, child := range slices.Backward(children(o)) {
		if t := cutTextAt(child, at); t != nil {
			return t
		}
	}
	return nil
}
