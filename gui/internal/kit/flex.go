package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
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
