package kit

import (
	"slices"

	"fyne.io/fyne/v2"
)

const (
	cellGap, tightCellGap = 14, 9
	rowPadding            = 14

	// A column with a Share wants this much for each whole share, and never less
	// than a short name takes.
	leastPerShare, leastShared = 68, 96
)

// A Col is a column of a table. It has either a Width or a Share of the rest.
type Col struct {
	Title        string
	Width, Share float32
	Right        bool
	Minor        bool // is left out if there is no room, the rightmost first
}

// A Field is a column of a table of rows R, with what it shows and how it sorts.
type Field[R any] struct {
	Col
	// NewCell builds an empty cell, and the function that fills it in. It is nil in a
	// table whose rows bring their own.
	NewCell func() (cell fyne.CanvasObject, fill func(row R, dim bool))
	Sort    func(rows []R, reverse bool) []R // nil if it does not sort
	Falling bool                             // Sort puts the largest on top
}

// Cols are the columns of a table.
type Cols []Col

// Cells lays out one object for each column. It decides which of them are visible.
func (cols Cols) Cells(cells ...fyne.CanvasObject) *fyne.Container {
	cells = slices.Clone(cells)
	for i, c := range cols {
		if i > 0 && cols[i-1].Right && !c.Right && c.Title != "" {
			cells[i] = Inset(0, 0, 0, 12, cells[i]) // or the two would read as one
		}
	}
	return &fyne.Container{Layout: &cellLayout{cols: cols}, Objects: cells}
}

// Widths returns those of the columns in a row of some width, and the gap
// between them. One that is left out has 0.
func (cols Cols) Widths(row float32) (widths []float32, gap float32) {
	widths = make([]float32, len(cols))
	spare := row - 2*rowPadding + tightCellGap
	for i, c := range cols {
		if widths[i] = c.Width; c.Share > 0 {
			widths[i] = max(c.Share*leastPerShare, leastShared)
		}
		spare -= widths[i] + tightCellGap
	}
	var kept, shares, wanted float32
	for i, c := range slices.Backward(cols) {
		if c.Minor && spare < 0 {
			spare, widths[i] = spare+widths[i]+tightCellGap, 0
		} else {
			kept, shares, wanted = kept+1, shares+c.Share, wanted+widths[i]
		}
	}
	gap = tightCellGap
	if looser := (kept - 1) * (cellGap - tightCellGap); spare >= looser {
		gap, spare = cellGap, spare-looser
	}
	for i, c := range cols {
		if spare < 0 {
			widths[i] += spare * widths[i] / wanted
		} else if widths[i] > 0 && c.Share > 0 {
			widths[i] += spare * c.Share / shares
		}
		widths[i] = float32(int(max(widths[i], 0))) // whole units keep edges sharp
	}
	return widths, gap
}

type cellLayout struct {
	cols     Cols
	row, gap float32
	widths   []float32 // for row
}

func (l *cellLayout) MinSize(cells []fyne.CanvasObject) (size fyne.Size) {
	for _, cell := range cells {
		if cell.Visible() {
			size.Height = max(size.Height, cell.MinSize().Height)
		}
	}
	return size
}

func (l *cellLayout) Layout(cells []fyne.CanvasObject, size fyne.Size) {
	if size.Width <= 0 {
		return
	}
	if size.Width != l.row {
		l.row = size.Width
		l.widths, l.gap = l.cols.Widths(l.row)
	}
	var x float32 = rowPadding
	for i, width := range l.widths {
		if Show(cells[i], width > 0); width > 0 {
			height := min(size.Height, cells[i].MinSize().Height)
			place(cells[i], x, float32(int(size.Height-height)/2), width, height)
			x += width + l.gap
		}
	}
}

// Ruled is a table's row with a line below it.
func Ruled(row fyne.CanvasObject) *fyne.Container { return Column(0, Grow(row), Rule()) }
