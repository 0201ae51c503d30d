package plot

import (
	"image/color"
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A Plot is what one chart shows.
type Plot struct {
	From, To time.Time
	Times    []int64 // of the samples, in Unix nanoseconds, rising
	Gaps     []bool  // Gaps[i]: nothing is known between samples i-1 and i
	Series   []Series
	Axis     Axis
	Heat     Heat
	Marks    []Mark
	Cursor   time.Time // zero: none
}

// A Heat is drawn in place of its plot's series, if it has a Map.
type Heat struct {
	Map   *viewer.Heatmap
	Color color.NRGBA
}

// A Series has a value for each of its plot's Times. One that is negative,
// infinite or NaN is unknown, and leaves a hole.
type Series struct {
	Values []float32
	Color  color.NRGBA
	Style  Style
}

// Style says how a series is drawn.
type Style int

// The styles.
const (
	Solid   Style = iota
	Thin          // a finer line, for a figure of second rank
	Area          // a line with a tint below it
	Dashed        // a limit
	Dotted        // a lesser limit
	Stacked       // a band on top of the earlier stacked series
)

// A Mark is a moment to point out, such as a change of settings.
type Mark struct {
	Time  time.Time
	Color color.NRGBA
	Label string // if set, it stands above the line in place of a diamond
}

// Known reports whether v is a value that a chart draws.
func Known(v float32) bool { return v >= 0 && v <= math.MaxFloat32 }

// Extent returns the smallest positive and the largest value to show.
func (p *Plot) Extent() (lo, hi float64) {
	least, most, limit := float32(math.MaxFloat32), float32(0), float32(0)
	for i := range p.Times {
		var stack float32
		for s := range p.Series {
			v := p.Series[s].Values[i]
			if !Known(v) || v == 0 {
				continue
			}
			if p.Series[s].Style == Dashed {
				limit = max(limit, v)
				continue
			}
			if p.Series[s].Style == Stacked {
				stack = min(stack+v, math.MaxFloat32)
				v = stack
			}
			if v < least {
				least = v
			}
			if v > most {
				most = v
			}
		}
	}
	if most = max(most, min(limit, p.Axis.Small)); p.Axis.Far == 0 || limit <= most*p.Axis.Far {
		most = max(most, limit)
	}
	return float64(min(least, most)), float64(most)
}
