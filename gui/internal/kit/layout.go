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

// An item is a child of a [Row] or [Column] with a rule for its length.
type item struct {
	fyne.CanvasObject
	rule
}

type rule struct {
	weight float32 // its share of what is left over
	fixed  float32
	most   float32
}

// Grow makes o take the room that is left over.
func Grow(o fyne.CanvasObject) fyne.CanvasObject { return Share(1, o) }

// Share makes o take a share of the room that is left over.
func Share(weight float32, o fyne.CanvasObject) fyne.CanvasObject {
	return item{o, rule{weight: weight}}
}

// ShareUpTo is [Grow] with a cap on the length.
func ShareUpTo(length float32, o fyne.CanvasObject) fyne.CanvasObject {
	return item{o, rule{weight: 1, most: length}}
}

// Fixed gives o a width in a row, or a height in a column.
func Fixed(length float32, o fyne.CanvasObject) fyne.CanvasObject {
	return item{o, rule{fixed: length}}
}

// AtMost caps o's width in a row, or its height in a column. It is also the
// first to give way when there is too little room.
func AtMost(length float32, o fyne.CanvasObject) fyne.CanvasObject {
	return item{o, rule{most: length}}
}

// Spring is empty room that grows.
func Spring() fyne.CanvasObject { return Grow(Blank()) }

// Blank is nothing, to hold a place.
func Blank() fyne.CanvasObject { return container.NewWithoutLayout() }

// Row puts items side by side, each centred at its own height.
func Row(gap float32, items ...fyne.CanvasObject) *fyne.Container {
	return newFlex(&flex{gap: gap, centre: true}, items)
}

// Centred puts items side by side in the middle.
func Centred(items ...fyne.CanvasObject) *fyne.Container {
	return Row(0, Spring(), Row(8, items...), Spring())
}

// Split puts items side by side at the full height.
func Split(gap float32, items ...fyne.CanvasObject) *fyne.Container {
	return newFlex(&flex{gap: gap}, items)
}

// Column puts items below each other at the full width.
func Column(gap float32, items ...fyne.CanvasObject) *fyne.Container {
	return newFlex(&flex{gap: gap, vertical: true}, items)
}

type flex struct {
	gap              float32
	vertical, centre bool
	rules            []rule
	mins             []fyne.Size // scratch space for Layout
}

func newFlex(f *flex, items []fyne.CanvasObject) *fyne.Container {
	c := &fyne.Container{Layout: f}
	for _, o := range items {
		it, ok := o.(item)
		if !ok {
			it.CanvasObject = o
		}
		c.Objects, f.rules = append(c.Objects, it.CanvasObject), append(f.rules, it.rule)
	}
	f.mins = make([]fyne.Size, len(items))
	return c
}

// turn swaps a column's sizes, so that Width is always the length.
func (f *flex) turn(s fyne.Size) fyne.Size {
	if f.vertical {
		return fyne.NewSize(s.Height, s.Width)
	}
	return s
}

func (f *flex) measure(objects []fyne.CanvasObject) (total fyne.Size, weights float32) {
	for i, o := range objects {
		if !o.Visible() {
			continue
		}
		size, r := f.turn(o.MinSize()), f.rules[i]
		switch {
		case r.weight > 0:
			size.Width, weights = 0, weights+r.weight
		case r.fixed > 0:
			size.Width = r.fixed
		case r.most > 0:
			size.Width = min(size.Width, r.most)
		}
		f.mins[i], total = size, fyne.NewSize(total.Width+size.Width+f.gap, max(total.Height, size.Height))
	}
	total.Width = max(0, total.Width-f.gap)
	return total, weights
}

func (f *flex) MinSize(objects []fyne.CanvasObject) fyne.Size {
	total, _ := f.measure(objects)
	return f.turn(total)
}

func (f *flex) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	size = f.turn(size)
	total, weights := f.measure(objects)
	spare, lack := max(0, size.Width-total.Width), max(0, total.Width-size.Width)
	var at float32
	for i, o := range objects {
		if !o.Visible() {
			continue
		}
		length, breadth := f.mins[i].Width, size.Height
		if weight := f.rules[i].weight; weight > 0 {
			length = float32(int(spare * weight / weights)) // whole units keep edges sharp
			if most := f.rules[i].most; most > 0 {
				length = min(length, most)
			}
			spare, weights = spare-length, weights-weight
		} else if f.rules[i].most > 0 {
			cut := min(lack, length)
			length, lack = length-cut, lack-cut
		}
		if f.centre {
			breadth = min(breadth, f.mins[i].Height)
		}
		if f.vertical {
			place(o, 0, at, breadth, length)
		} else {
			place(o, at, float32(int(size.Height-breadth)/2), min(length, size.Width-at), breadth)
		}
		at += length + f.gap
	}
}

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
