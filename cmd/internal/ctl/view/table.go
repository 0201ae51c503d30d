package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	columnGap = 2
	// A column of names or sentences is cut down to cutFirst before other
	// columns are left out, and to cutLast after that.
	cutFirst, cutLast = 20, 6
)

// A Column describes one column of a table of T.
type Column[T any] struct {
	Title string
	Cell  func(T) Styled
	By    func(T) say.Cell // what it sorts by; nil for its text
	Right bool
	Cut   bool // its text may be cut short
	Spare int  // on a narrow sheet the highest is left out first; 0 always stays
}

// A Table is text in columns.
type Table struct {
	columns  []column
	rows     int
	Selected int // the row to highlight, counted from 1
}

type column struct {
	cells        []Styled               // the title first
	by           func(row int) say.Cell // counted from 1
	width, spare int
	right, cut   bool
}

// NewTable fills columns from rows.
func NewTable[T any](rows []T, columns ...Column[T]) Table {
	t := Table{rows: len(rows)}
	for _, c := range columns {
		col := column{cells: []Styled{Faint.Of(c.Title)}, width: ansi.StringWidth(c.Title), spare: c.Spare, right: c.Right, cut: c.Cut}
		for _, row := range rows {
			cell := c.Cell(row)
			cell.Text = protocol.OneLine(cell.Text)
			col.cells, col.width = append(col.cells, cell), max(col.width, ansi.StringWidth(cell.Text))
		}
		col.by = func(row int) say.Cell {
			if c.By == nil {
				return say.Name(col.cells[row].Text)
			}
			return c.By(rows[row-1])
		}
		t.columns = append(t.columns, col)
	}
	return t
}

// Table adds t's titles and rows, with as many columns as fit.
func (s *Sheet) Table(t Table) {
	columns := fit(t.columns, s.Width)
	for _, row := range append([]int{0}, s.Sorting.order(t)...) {
		var line []Styled
		for i, c := range columns {
			cell := c.cells[row]
			cell.Text = shortened(cell.Text, c.width)
			before, after := 0, max(0, c.width-ansi.StringWidth(cell.Text))
			if c.right {
				before, after = after, 0
			}
			if i > 0 {
				before += columnGap
			}
			line = append(line, Plain.Of(strings.Repeat(" ", before)), cell, Plain.Of(strings.Repeat(" ", after)))
		}
		if row > 0 && row == t.Selected {
			for i := range line {
				line[i].Tone = Selected
			}
		}
		s.Line(line...)
	}
}

// shortened cuts out the middle, since long names tend to differ at one end.
func shortened(text string, width int) string {
	whole, tail := ansi.StringWidth(text), (width-1)/2
	if whole <= width {
		return text
	}
	return ansi.Truncate(ansi.Truncate(text, width-tail, "…")+ansi.TruncateLeft(text, whole-tail, ""), width, "")
}

func fit(all []column, width int) []column {
	if width == 0 {
		return all
	}
	columns := slices.Clone(all)
	excess := func(cutTo int) int {
		total := -columnGap
		for _, c := range columns {
			if c.cut {
				c.width = min(c.width, cutTo)
			}
			total += c.width + columnGap
		}
		return total - width
	}
	for excess(cutFirst) > 0 {
		spare := slices.MaxFunc(columns, func(a, b column) int { return a.spare - b.spare }).spare
		if spare == 0 {
			break
		}
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.spare == spare })
	}
	cutTo := width
	for cutTo > cutLast && excess(cutTo) > 0 {
		cutTo--
	}
	for i, c := range columns {
		if c.cut {
			columns[i].width = min(c.width, cutTo)
		}
	}
	return columns
}

func (t Table) width() int {
	total := -columnGap
	for _, c := range t.columns {
		total += c.width + columnGap
	}
	return total
}
