package plot

import (
	"math"
	"slices"
	"strings"
	"time"
)

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// Bars draws one row, counted from the bottom, of bars that reach the top of
// rows at ceiling. Any value above 0 shows, and NaN, for unknown, is a dot.
func Bars(values []float64, ceiling float64, row, rows int) string {
	var b strings.Builder
	for _, v := range values {
		if math.IsNaN(v) && row == 0 {
			b.WriteRune('·')
			continue
		}
		height := 0
		if v > 0 {
			height = max(1, int(math.Round(min(1, v/ceiling)*float64(8*rows))))
		}
		b.WriteRune(eighths[min(8, max(0, height-8*row))])
	}
	return b.String()
}

// Peak is the highest of values, or 0.
func Peak(values []float64) (highest float64) {
	for _, v := range values {
		if v > highest { // which NaN never is
			highest = v
		}
	}
	return highest
}

// Sparkline draws values on one line, from 0 to the highest.
func Sparkline(values []float64) string { return Bars(values, Peak(values), 0, 1) }

// Cell returns which of so many cells along p's range a moment is in.
func (p *Plot) Cell(at time.Time, cells int) int {
	return min(cells-1, max(0, int(float64(at.Sub(p.From))/float64(max(p.To.Sub(p.From), 1))*float64(cells))))
}

// Cells returns the highest of a series in each of so many cells, or NaN.
func (p *Plot) Cells(s Series, n int) []float64 {
	cells := slices.Repeat([]float64{math.NaN()}, n)
	cell := func(i int) int { return p.Cell(time.Unix(0, p.Times[i]), n) }
	for i, v := range s.Values {
		first := cell(i)
		if i > 0 && !p.Gaps[i] { // a point covers the time since the one before
			first = min(first, cell(i-1)+1)
		}
		for x := first; x <= cell(i) && Known(v); x++ {
			cells[x] = Peak([]float64{cells[x], float64(v)})
		}
	}
	return cells
}
