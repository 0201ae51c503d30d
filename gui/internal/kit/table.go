package kit

import (
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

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

// Header returns the row of titles.
func (cols Cols) Header() fyne.CanvasObject {
	_, titles := cols.Texts(Caption)
	return Column(0, Fixed(30, titles), Rule())
}

// A RowMaker builds an empty row, and the function that makes it show row i.
type RowMaker func() (row fyne.CanvasObject, show func(i int))

// A Table is a scrolling list that builds only the rows in view. It stands in
// for [widget.List], which builds a new row on each refresh and keeps it for a
// minute.
type Table struct {
	widget.BaseWidget
	content *fyne.Container
	scroll  *container.Scroll
	sheet   *fyne.Container
	empty   *Text
	newRow  RowMaker
	shows   []func(int) // of sheet.Objects
	tops    []float32   // of each row, and then the end
}

// NewTable returns a table. It has a header if it has cols.
func NewTable(cols Cols, newRow RowMaker) *Table {
	t := &Table{newRow: newRow, tops: []float32{0}, empty: NewParagraph("", Body.In(Faint).Centered(), 3)}
	t.sheet = &fyne.Container{Layout: sheet{t}}
	t.scroll = container.NewVScroll(t.sheet)
	t.scroll.OnScrolled = func(fyne.Position) {
		t.fill()
		Settle(t.sheet)
	}
	t.content = Stack(Pad(16, 0, t.empty), t.scroll)
	if cols != nil {
		t.content = Column(0, cols.Header(), Grow(t.content))
	}
	t.ExtendBaseWidget(t)
	return t
}

// Even is the height function of rows that are all alike.
func Even(height float32) func(int) float32 { return func(int) float32 { return height } }

// Update shows n rows with their present contents, or ifEmpty if there are none.
func (t *Table) Update(n int, height func(i int) float32, ifEmpty string) {
	t.tops = t.tops[:1]
	for i := range n {
		t.tops = append(t.tops, t.tops[i]+height(i))
	}
	t.empty.Set(ifEmpty)
	Show(t.empty, n == 0)
	if last := max(0, t.Height()-t.scroll.Size().Height); t.scroll.Offset.Y > last {
		t.scroll.ScrollToOffset(fyne.NewPos(0, last))
	}
	t.fill()
}

// Height is the height of all the rows together.
func (t *Table) Height() float32 { return t.tops[len(t.tops)-1] }

// Reveal scrolls as little as brings row i into view.
func (t *Table) Reveal(i int) {
	if i < 0 || i >= len(t.tops)-1 || t.scroll.Size().Height <= 0 {
		return
	}
	y := min(max(t.scroll.Offset.Y, t.tops[i+1]-t.scroll.Size().Height), t.tops[i])
	t.scroll.ScrollToOffset(fyne.NewPos(0, y))
	t.fill()
}

// Resize implements [fyne.CanvasObject].
func (t *Table) Resize(size fyne.Size) {
	t.BaseWidget.Resize(size)
	t.fill()
}

// CreateRenderer implements [fyne.Widget].
func (t *Table) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(t.content) }

func (t *Table) fill() {
	n, top, view := len(t.tops)-1, t.scroll.Offset.Y, t.scroll.Size()
	first := sort.Search(n, func(i int) bool { return t.tops[i+1] > top })
	end := max(first, sort.Search(n, func(i int) bool { return t.tops[i] >= top+view.Height }))
	for len(t.shows) < end-first {
		row, show := t.newRow()
		t.sheet.Objects, t.shows = append(t.sheet.Objects, row), append(t.shows, show)
	}
	// Row i keeps its widget while it is in view, so scrolling redraws little.
	for i := first; i < first+len(t.shows); i++ {
		slot := i % len(t.shows)
		row := t.sheet.Objects[slot]
		Show(row, i < end)
		if i < end {
			t.shows[slot](i)
			place(row, 0, t.tops[i], view.Width, t.tops[i+1]-t.tops[i])
		}
	}
}

// sheet is as tall as all of a table's rows, which fill places.
type sheet struct{ table *Table }

func (s sheet) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(1, s.table.Height()) }
func (sheet) Layout([]fyne.CanvasObject, fyne.Size)   {}
