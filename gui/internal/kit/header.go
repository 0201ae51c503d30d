package kit

import (
	"slices"

	"fyne.io/fyne/v2"
)

const noColumn = -1

// A header has a table's titles. A click on one sorts by it, a second turns the
// order round, and a third brings back the order that the page gave.
type header[R any] struct {
	content *fyne.Container
	fields  []Field[R]
	titles  []*Text
	arrows  []*Glyph
	taps    []*Tap // of the titles that sort
	column  int
	reverse bool
}

func newHeader[R any](cols Cols, fields []Field[R], changed func()) *header[R] {
	const height, arrowSide = 30, 7
	h := &header[R]{fields: fields, column: noColumn}
	cells := make([]fyne.CanvasObject, len(cols))
	for i, c := range fields {
		// Above the title, the arrow takes none of a narrow column's width.
		arrow := NewGlyph(Rising, Accent, arrowSide)
		arrow.Hide()
		above, style := Row(0, arrow), Caption
		if c.Right {
			above, style = Row(0, Spring(), arrow), style.Right()
		}
		h.titles = append(h.titles, NewText(c.Title, style))
		h.arrows, cells[i] = append(h.arrows, arrow), Inset(0, 0, arrowSide, 0, Column(0, Fixed(arrowSide, above), h.titles[i]))
		if c.Sort != nil {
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
	switch {
	case column != h.column:
		h.column, h.reverse = column, false
	case !h.reverse:
		h.reverse = true
	default:
		h.column = noColumn
	}
	shape := Rising
	if h.fields[column].Falling != h.reverse {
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

func (h *header[R]) sorted(rows []R) []R {
	if h.column == noColumn {
		return rows
	}
	return h.fields[h.column].Sort(rows, h.reverse)
}

// controls returns the titles in view that sort.
func (h *header[R]) controls() []*Tap {
	return slices.DeleteFunc(slices.Clone(h.taps), func(tap *Tap) bool { return !contains(h.content, tap) })
}
