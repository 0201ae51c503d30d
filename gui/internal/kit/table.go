package kit

import (
	"slices"
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// A Table is a scrolling list of rows R that builds widgets only for those in
// view. It stands in for [widget.List], which builds a new row on each refresh
// and keeps it for a minute.
//
// It draws from its own copy of the rows, since Fyne may ask it to at any time.
type Table[R any] struct {
	widget.BaseWidget
	Cols    Cols // of the fields
	spec    TableSpec[R]
	content *fyne.Container
	scroll  *container.Scroll
	sheet   *fyne.Container
	empty   *Text
	header  *header[R]
	slots   []tableSlot[R]
	rows    []R // as given
	lines   []tableLine[R]
	tops    []float32 // of each line, and then the end
	cursor  tableCursor

	first, end int // the lines in view
}

// A tableSlot is a widget that shows whichever row is in its place.
type tableSlot[R any] struct {
	content fyne.CanvasObject
	fill    func(R)
}

// A TableSpec says how a table shows its rows.
type TableSpec[R any] struct {
	Fields []Field[R]   // with none, it has no header
	Dim    func(R) bool // tells the cells which rows are not current; may be nil
	Open   func(R)      // makes a row of cells clickable; may be nil
	// NewRow builds an empty row, and the function that fills it in. With nil, a
	// row is the fields' cells.
	NewRow func() (row fyne.CanvasObject, fill func(R))
	Height func(R) float32
	// Key tells rows apart. With it, rows keep their places and heights
	// while the user points at the table.
	Key func(R) RowKey
}

// A RowKey is the one or two names that tell a row from the others.
type RowKey [2]string

type tableLine[R any] struct {
	row    R
	height float32
	gone   bool // only its room is kept
}

// NewTable returns an empty table.
func NewTable[R any](spec TableSpec[R]) *Table[R] {
	t := &Table[R]{spec: spec, tops: []float32{0}, empty: NewParagraph("", Body.In(Faint).Centered(), 3)}
	t.sheet = &fyne.Container{Layout: sheet{&t.tops}}
	t.scroll = container.NewVScroll(t.sheet)
	t.scroll.OnScrolled = func(fyne.Position) {
		t.fill()
		Settle(t.sheet)
	}
	for _, f := range spec.Fields {
		t.Cols = append(t.Cols, f.Col)
	}
	t.header = newHeader(t.Cols, spec.Fields, func() {
		t.scroll.ScrollToOffset(fyne.Position{})
		t.arrange(false)
		Settle(t)
	})
	t.content = Column(0, t.header.content, Grow(Stack(Pad(16, 0, t.empty), t.scroll)))
	t.ExtendBaseWidget(t)
	return t
}

// NewCells builds the fields' cells in their columns, and the function that fills them in.
func (t *Table[R]) NewCells() (fyne.CanvasObject, func(R)) {
	cells, fills := make([]fyne.CanvasObject, len(t.Cols)), make([]func(R, bool), len(t.Cols))
	for i, f := range t.spec.Fields {
		cells[i], fills[i] = f.NewCell()
	}
	return t.Cols.Cells(cells...), func(row R) {
		dim := t.spec.Dim != nil && t.spec.Dim(row)
		for _, fill := range fills {
			fill(row, dim)
		}
	}
}

func (t *Table[R]) newRow() (fyne.CanvasObject, func(R)) {
	if t.spec.NewRow != nil {
		return t.spec.NewRow()
	}
	cells, fill := t.NewCells()
	if t.spec.Open == nil {
		return Ruled(cells), fill
	}
	var shown R
	return NewTap(Ruled(cells), 0, func() { t.spec.Open(shown) }), func(row R) {
		shown = row
		fill(row)
	}
}

// Even is the Height of rows that are all alike.
func Even[R any](height float32) func(R) float32 { return func(R) float32 { return height } }

// Card returns the table on a card of its own.
func (t *Table[R]) Card() *fyne.Container { return Card(Inset(1, 1, 4, 1, t)) }

// Set shows rows, or ifEmpty if there are none.
func (t *Table[R]) Set(rows []R, ifEmpty string) {
	t.rows = rows
	t.empty.Set(ifEmpty)
	Show(t.empty, len(rows) == 0)
	t.arrange(t.spec.Key != nil && Pointed(t))
}

func (t *Table[R]) arrange(holdStill bool) {
	lines := make([]tableLine[R], len(t.rows))
	for i, row := range t.header.sorted(t.rows) {
		lines[i] = tableLine[R]{row: row, height: t.spec.Height(row)}
	}
	t.followKeyboard()
	if had := keyboard.over; had != nil && contains(t, had) {
		defer func() {
			if keyboard.over == had && !contains(t, had) {
				t.takeKeyboard() // from a button that has gone, as Keep does once it is pressed
			}
		}()
	}
	if holdStill {
		lines = t.inPresentPlaces(lines)
	} else {
		t.moveCursorInto(lines)
	}
	t.lines, t.tops = lines, t.tops[:1]
	for i := range lines {
		t.tops = append(t.tops, t.tops[i]+lines[i].height)
	}
	if last := max(0, t.tops[len(lines)]-t.scroll.Size().Height); t.scroll.Offset.Y > last {
		t.scroll.ScrollToOffset(fyne.NewPos(0, last))
	}
	t.fill()
}

// inPresentPlaces puts each line where its row is now, and new ones at the end.
func (t *Table[R]) inPresentPlaces(lines []tableLine[R]) []tableLine[R] {
	placed, places := t.lines, make(map[RowKey]int, len(t.lines))
	for i := range placed {
		placed[i].gone, places[t.spec.Key(placed[i].row)] = true, i
	}
	for _, line := range lines {
		if i, ok := places[t.spec.Key(line.row)]; ok {
			placed[i].row, placed[i].gone = line.row, false
		} else {
			placed = append(placed, line)
		}
	}
	return placed
}

// First returns the row at the top.
func (t *Table[R]) First() (row R, ok bool) {
	if i := slices.IndexFunc(t.lines, func(l tableLine[R]) bool { return !l.gone }); i >= 0 {
		return t.lines[i].row, true
	}
	return row, false
}

// Reveal scrolls as little as brings the first wanted row into view.
func (t *Table[R]) Reveal(wanted func(R) bool) {
	t.reveal(slices.IndexFunc(t.lines, func(l tableLine[R]) bool { return wanted(l.row) }))
}

func (t *Table[R]) reveal(i int) {
	if i < 0 || t.scroll.Size().Height <= 0 {
		return
	}
	y := min(max(t.scroll.Offset.Y, t.tops[i+1]-t.scroll.Size().Height), t.tops[i])
	t.scroll.ScrollToOffset(fyne.NewPos(0, y))
	t.fill()
}

// Resize implements [fyne.CanvasObject].
func (t *Table[R]) Resize(size fyne.Size) {
	t.BaseWidget.Resize(size)
	t.fill()
}

// CreateRenderer implements [fyne.Widget].
func (t *Table[R]) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(t.content) }

// MouseIn implements [desktop.Hoverable].
func (t *Table[R]) MouseIn(e *desktop.MouseEvent) { t.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (t *Table[R]) MouseMoved(e *desktop.MouseEvent) {
	// Below the last row there is nothing to aim at.
	rowsEnd := t.Size().Height - t.scroll.Size().Height + t.tops[len(t.lines)] - t.scroll.Offset.Y
	if pointerMoved(t, false, e); e.Position.Y > rowsEnd {
		pointerLeft()
	}
}

// MouseOut implements [desktop.Hoverable].
func (*Table[R]) MouseOut() { pointerLeft() }

func (t *Table[R]) inside() fyne.CanvasObject { return t.content }

func (t *Table[R]) fill() {
	n, top, view := len(t.lines), t.scroll.Offset.Y, t.scroll.Size()
	first := sort.Search(n, func(i int) bool { return t.tops[i+1] > top })
	end := max(first, sort.Search(n, func(i int) bool { return t.tops[i] >= top+view.Height }))
	for len(t.slots) < end-first {
		row, fill := t.newRow()
		if tap, ok := row.(*Tap); ok {
			tap.Disable() // the cursor stands for it
		}
		t.slots = append(t.slots, tableSlot[R]{row, fill})
	}
	// Row i keeps its widget while it is in view, so scrolling redraws little.
	t.sheet.Objects = t.sheet.Objects[:0]
	for i := first; i < first+len(t.slots); i++ {
		t.sheet.Objects = append(t.sheet.Objects, t.slots[i%len(t.slots)].content) // from the top, as Tab is to go
	}
	for i := first; i < first+len(t.slots); i++ {
		slot, shown := t.slots[i%len(t.slots)], i < end && !t.lines[i].gone
		if Show(slot.content, shown); shown {
			place(slot.content, 0, t.tops[i], view.Width, t.lines[i].height)
			slot.fill(t.lines[i].row)
		}
	}
	t.first, t.end = first, end
	t.showCursor()
}

// sheet is as tall as all of a table's rows, which fill places.
type sheet struct{ tops *[]float32 }

func (s sheet) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(1, (*s.tops)[len(*s.tops)-1])
}

func (sheet) Layout([]fyne.CanvasObject, fyne.Size) {}
