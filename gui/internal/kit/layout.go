package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// The spacing of every page.
const (
	Margin = 14 // around it
	Gutter = 10 // between its cards
)

// Flow puts items side by side, and goes on in another line where they do not fit.
// Room that is left over keeps them up to pitch apart.
func Flow(pitch float32, items ...fyne.CanvasObject) *fyne.Container {
	return &fyne.Container{Layout: &flow{pitch: pitch}, Objects: items}
}

// Like a paragraph, a flow knows its height only once it has its width.
type flow struct{ pitch, height float32 }

func (f *flow) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(1, f.height) }

func (f *flow) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const gap = 6
	shown, spare := slices.DeleteFunc(slices.Clone(objects), func(o fyne.CanvasObject) bool { return !o.Visible() }), size.Width
	for _, o := range shown {
		spare -= o.MinSize().Width + gap
	}
	var x, y float32
	for _, o := range shown {
		need := o.MinSize()
		if x > 0 && x+need.Width > size.Width {
			x, y = 0, f.height
		}
		place(o, x, y, min(need.Width, size.Width), need.Height)
		step := need.Width + gap
		x, f.height = x+max(step, min(step+float32(int(spare)/len(shown)), f.pitch)), y+need.Height
	}
}

// Pad surrounds o with room: x at the sides, and y above and below.
func Pad(x, y float32, o fyne.CanvasObject) *fyne.Container { return Inset(y, x, y, x, o) }

// Inset surrounds o with room, clockwise from the top.
func Inset(top, right, bottom, left float32, o fyne.CanvasObject) *fyne.Container {
	return &fyne.Container{Layout: stack{top: top, right: right, bottom: bottom, left: left}, Objects: []fyne.CanvasObject{o}}
}

// Stack puts objects on top of each other.
func Stack(objects ...fyne.CanvasObject) *fyne.Container {
	return &fyne.Container{Layout: stack{}, Objects: objects}
}

// Sized is a [Stack] that asks for a size whatever its objects need. A zero
// width or height is left to them.
func Sized(w, h float32, objects ...fyne.CanvasObject) *fyne.Container {
	return &fyne.Container{Layout: stack{asks: fyne.NewSize(w, h)}, Objects: objects}
}

// Resize changes the size that a [Sized] container asks for.
func Resize(sized *fyne.Container, w, h float32) { sized.Layout = stack{asks: fyne.NewSize(w, h)} }

type stack struct {
	top, right, bottom, left float32
	asks                     fyne.Size
}

func (s stack) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	if s.asks.Width > 0 && s.asks.Height > 0 {
		return s.asks
	}
	for _, o := range objects {
		if o.Visible() {
			size = size.Max(o.MinSize())
		}
	}
	if s.asks.Width > 0 {
		size.Width = s.asks.Width
	}
	if s.asks.Height > 0 {
		size.Height = s.asks.Height
	}
	return size.AddWidthHeight(s.left+s.right, s.top+s.bottom)
}

func (s stack) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, o := range objects {
		if o.Visible() {
			place(o, s.left, s.top, size.Width-s.left-s.right, size.Height-s.top-s.bottom)
		}
	}
}

// Put moves o into the first of two stacks or else the second, and hides the other.
func Put(o fyne.CanvasObject, inFirst bool, first, second *fyne.Container) {
	if !inFirst {
		first, second = second, first
	}
	first.Objects, second.Objects = []fyne.CanvasObject{o}, nil
	Show(first, true)
	Show(second, false)
}

// Scroll lets o scroll up and down, at the width that there is.
func Scroll(o fyne.CanvasObject) *container.Scroll { return container.NewVScroll(Sized(1, 0, o)) }

// Settle lays out everything visible in o again. Fyne does so by itself only
// where a minimum size changed, which misses objects that were shown or hidden.
func Settle(o fyne.CanvasObject) {
	if !o.Visible() {
		return
	}
	switch o := o.(type) {
	case *fyne.Container:
		if o.Layout != nil {
			o.Layout.Layout(o.Objects, o.Size())
		}
		for _, child := range o.Objects {
			Settle(child)
		}
	case *container.Scroll:
		if size := o.Content.MinSize().Max(o.Size()); size != o.Content.Size() {
			o.Content.Resize(size)
			o.Base.Refresh()
		}
		Settle(o.Content)
	case wrapper:
		Settle(o.inside())
	}
}
