package plot

import (
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// SideTones are the colours of the two sides of a comparison.
var SideTones = [2]Tone{Blue, Amber}

// CompareCharts each have a line for both of two sides, which have these names.
func CompareCharts(names [2]string) []Spec[viewer.Pair] {
	type figure func(*viewer.Point) (float64, bool)
	both := func(prefix string, style Style, of figure) (lines []Line[viewer.Pair]) {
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
		{Title: "Busy", Axis: CountAxis, Lines: both("", Solid, func(p *viewer.Point) (float64, bool) {
			return float64(p.Active), p.Reports(protocol.FigureActive)
		})},
		{Title: "Queued", Axis: CountAxis, Lines: both("", Solid, func(p *viewer.Point) (float64, bool) {
			return float64(p.Queued), p.Reports(protocol.FigureQueued)
		})},
		{Title: "Throughput", Note: "a second", Axis: RateAxis, Lines: append(
			both("done", Solid, func(p *viewer.Point) (float64, bool) { return p.Succeeded, p.MeasuredAny(protocol.Success) }),
			both("not done", Dotted, func(p *viewer.Point) (float64, bool) { return p.NotDone(), p.MeasuredNotDone() })...,
		)},
		{Title: "Run and wait time", Note: "p99, log scale", Axis: DurationAxis, Lines: append(
			both("run", Solid, func(p *viewer.Point) (float64, bool) { return p.Run.P99.Seconds(), p.Run.Known }),
			both("wait", Dotted, func(p *viewer.Point) (float64, bool) { return p.Wait.P99.Seconds(), p.Wait.Known })...,
		)},
	}
}
