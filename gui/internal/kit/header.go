package kit

import (
	"slices"

	"fyne.io/fyne/v2"
)

// An Order is how a column sorts rows R. The zero Order does not.
type Order[R any] struct {
	Compare func(a, b R) int // rising
	Known   func(R) bool     // rows without a value go last either way; nil: all have one
	Falling bool             // the first click puts the largest on top
}

const noColumn = -1

// A header has a table's titles. A click on one sorts by it, a second turns the
// order round, and a third brings back the order that the page gave.
type header[R any] struct {
	content *fyne.Container
	orders  []Order[R]
	titles  []*Text
	arrows  []*Glyph
	taps    []*Tap // of the titles that sort
	column  int
	falling bool
}

func newHeader[R any](cols Cols, orders []Order[R], changed func()) *header[R] {
	const height, arrowSide = 30, 7
	h := &header[R]{orders: orders, column: noColumn}
	h.titles, _ = cols.Texts(Caption)
	cells := make([]fyne.CanvasObject, len(cols))
	for i, c := range cols {
		// Above the title, the arrow takes none of a narrow column's width.
		arrow := NewGlyph(Rising, Accent, arrowSide)
		arrow.Hide()
		above := Row(0, arrow)
		if c.Right {
			above = Row(0, Spring(), arrow)
		}
		h.arrows, cells[i] = append(h.arrows, arrow), Inset(0, 0, arrowSide, 0, Column(0, Fixed(arrowSide, above), h.titles[i]))
		if i < len(orders) && orders[i].Compare != nil {
			tap := NewTap(cells[i], 3, func() {
				h.choose(i)
				changed()
			})
			tap.Disable()
			h.taps, cells[i] = append(h.taps, tap), tap
		}
	}
	h.content = Column(0, Fixed(height, cols.Cells(cells...)), Rule())
	if cols == nil {
		h.content.Hide()
	}
	return h
}

func (h *header[R]) choose(column int) {
	switch first := h.orders[column].Falling; {
	case column != h.column:
		h.column, h.falling = column, first
	case h.falling == first:
		h.falling = !first
	default:
		h.column = noColumn
	}
	shape := Rising
	if h.falling {
		shape = Falling
	}
	for i, title := range h.titles {
		if title.SetTone(Caption.Tone); i == h.column {
			title.SetTone(Accent)
		}
		h.arrows[i].Set(shape, Accent)
		Show(h.arrows[i], i == h.column)
	}
}

// sorted leaves rows that are alike in the order given.
func (h *header[R]) sorted(rows []R) []R {
	if h.column == noColumn {
		return rows
	}
	order := h.orders[h.column]
	var known, unknown []R
	for _, row := range rows {
		if order.Known == nil || order.Known(row) {
			known = append(known, row)
		} else {
			unknown = append(unknown, row)
		}
	}
	slices.SortStableFunc(known, func(a, b R) int {
		if h.falling {
			return order.Compare(b, a)
		}
		return order.Compare(a, b)
	})
	return append(known, unknown...)
}

// controls returns the titles in view that sort.
func (h *header[R]) controls() []*Tap {
	return slices.DeleteFunc(slices.Clone(h.taps), func(tap *Tap) bool { return !contains(h.content, tap) })
}
