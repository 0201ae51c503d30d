package plot

import (
	"math"
	"strings"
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
