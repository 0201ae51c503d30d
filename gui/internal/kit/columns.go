package kit

import "fyne.io/fyne/v2"

// A Col is a column of a table. It has either a Width or a Share of the rest.
type Col struct {
	Title        string
	Width, Share float32
	Right        bool
}

// Cols are the columns of a table.
type Cols []Col

// Cells lays out one object for each column.
func (cols Cols) Cells(cells ...fyne.CanvasObject) *fyne.Container {
	items := make([]fyne.CanvasObject, len(cols))
	for i, c := range cols {
		cell := cells[i]
		if i > 0 && cols[i-1].Right && !c.Right && c.Title != "" {
			cell = Inset(0, 0, 0, 12, cell) // or the two would read as one
		}
		items[i] = item{cell, rule{weight: c.Share, fixed: c.Width}}
	}
	return Pad(14, 0, Row(14, items...))
}

// Texts returns a text for each column, aligned as the column is, and their row.
func (cols Cols) Texts(style Style) ([]*Text, *fyne.Container) {
	texts, cells := make([]*Text, len(cols)), make([]fyne.CanvasObject, len(cols))
	for i, c := range cols {
		s := style
		if c.Right {
			s = s.Right()
		}
		texts[i] = NewText(c.Title, s)
		cells[i] = texts[i]
	}
	return texts, cols.Cells(cells...)
}

func (cols Cols) header() fyne.CanvasObject {
	_, titles := cols.Texts(Caption)
	return Column(0, Fixed(30, titles), Rule())
}

// Ruled is a table's row with a line below it.
func Ruled(row fyne.CanvasObject) *fyne.Container { return Column(0, Grow(row), Rule()) }
