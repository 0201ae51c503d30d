package plot

import (
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// SideTones are the colours of the two sides of a comparison.
var SideTones = [2]Tone{Blue, Amber}

// CompareCharts each have a line for both of two sides, which have these names.
func CompareCharts(names [2]string) []Spec[viewer.Pair] {
	both := func(prefix string, style Style, of Figure) (lines []Line[viewer.Pair]) {
		for side, name := range names {
			if prefix != "" {
				name = prefix
			}
			lines = append(lines, Line[viewer.Pair]{Name: name, Tone: SideTones[side], Style: style, Value: func(p *viewer.Pair) (float64, bool) {
				if p.Sides[side] == nil {
					return 0, false
				}
				return of(p.Sides[side])
			}})
		}
		return lines
	}
	return []Spec[viewer.Pair]{
		{Title: "Busy", Axis: CountAxis, Lines: both("", Solid, Busy)},
		{Title: "Queued", Axis: CountAxis, Lines: both("", Solid, Queued)},
		{Title: "Throughput", Note: "a second", Axis: RateAxis, Lines: append(both("done", Solid, Done), both("not done", Dotted, NotDone)...)},
		{Title: "Run and wait time", Note: "p99, log scale", Axis: DurationAxis, Lines: append(both("run", Solid, RunP99), both("wait", Dotted, WaitP99)...)},
	}
}
