package say

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A Cell is what a table shows in one place, with the value that it was rounded from.
// A sorted column has the largest values first, and then texts as people count.
type Cell struct {
	Text    string
	Value   float64
	Unknown bool // it goes last, whichever way the column is sorted
}

func (c Cell) String() string { return c.Text }

// With returns c with more text, which does not change its place.
func (c Cell) With(more string) Cell {
	c.Text += more
	return c
}

// Name is the cell of a name or a sentence.
func Name(text string) Cell { return Cell{Text: text, Unknown: text == ""} }

// Cell puts the worst status first.
func (s Status) Cell() Cell { return Cell{Text: s.Word, Value: float64(s.Level)} }

// Figure is the cell of a value, if that is known.
func Figure[N ~int | ~int64 | ~uint64 | ~float64](known bool, value N, format func(N) string) Cell {
	if !known {
		return Cell{Text: human.Unknown, Unknown: true}
	}
	return Cell{Text: format(value), Value: float64(value)}
}

// Duration gives d, if it is known.
func Duration(known bool, d time.Duration) Cell { return Figure(known, d, human.Duration) }

// P99 gives the 99th percentile, if there is one.
func P99(p viewer.Percentiles) Cell { return Duration(p.Known, p.P99) }

// PerSecond adds the unit to a rate from a row.
func PerSecond(rate Cell) Cell { return Figure(!rate.Unknown, rate.Value, human.Rate) }

// Sorted returns rows in the order of one cell of each.
func Sorted[R any](rows []R, cell func(R) Cell, reverse bool) []R {
	cells, order := make([]Cell, len(rows)), make([]int, len(rows))
	for i, row := range rows {
		cells[i], order[i] = cell(row), i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := cells[i], cells[j]
		switch {
		case a.Unknown && !b.Unknown:
			return 1
		case b.Unknown && !a.Unknown:
			return -1
		case reverse:
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(b.Value, a.Value), viewer.CompareNames(a.Text, b.Text))
	})
	sorted := make([]R, len(rows))
	for to, from := range order {
		sorted[to] = rows[from]
	}
	return sorted
}
