// Package plot says what the charts of a pool and of a process show, and where
// values lie on their axes. The window draws them as pixels, and a report as SVG.
package plot

import (
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Spec says what one chart shows of the points P.
type Spec[P any] struct {
	Title, Note string
	Axis        Axis
	Lines       []Line[P]
	Heat        Tone   // if set, it is a heat map, and its lines are only read out
	IfNoLines   string // is shown in place of the chart
}

// A Line is one series of a chart.
type Line[P any] struct {
	Name  string
	Tone  Tone
	Style Style
	Value func(*P) (v float64, known bool)
	Rare  bool // left out of the legend while it is zero or unknown throughout
}

// Unknown is a value that leaves a hole.
var Unknown = float32(math.NaN())

// At is the line's value at p, which is not [Known] if there is none.
func (l Line[P]) At(p *P) float32 {
	if v, known := l.Value(p); known {
		return float32(v)
	}
	return Unknown
}

// A Stamped is a point that knows its time, and whether a gap comes before it.
type Stamped interface {
	Stamp() (at time.Time, afterGap bool)
}

// Of returns the plot of some points over a range. Its series have no colours yet.
func Of[P Stamped](spec Spec[P], points []P, from, to time.Time) Plot {
	p := Plot{From: from.Local(), To: to.Local(), Axis: spec.Axis, Times: make([]int64, len(points)), Gaps: make([]bool, len(points))}
	for i := range points {
		at, gap := points[i].Stamp()
		p.Times[i], p.Gaps[i] = at.UnixNano(), gap
	}
	for _, l := range spec.Lines {
		values := make([]float32, len(points))
		for i := range points {
			values[i] = l.At(&points[i])
		}
		if l.Style != Stacked && !l.InLegend(values) {
			values = slices.Repeat([]float32{Unknown}, len(points)) // the legend will not say what such a line is
		}
		p.Series = append(p.Series, Series{Values: values, Style: l.Style})
	}
	return p
}

// InLegend reports whether the line is worth naming, given its values.
func (l Line[P]) InLegend(values []float32) bool {
	return !l.Rare || slices.ContainsFunc(values, func(v float32) bool { return v > 0 })
}

// A Tone is the name of a colour, to which each viewer gives a value.
type Tone string

// The tones.
const (
	Blue   Tone = "blue"
	Green  Tone = "green"
	Amber  Tone = "amber"
	Red    Tone = "red"
	Violet Tone = "violet"
	Muted  Tone = "muted"
	Faint  Tone = "faint"
)

// The axes.
var (
	CountAxis = Axis{Scale: Whole, Far: 20, Small: 50, Format: func(n float64) string {
		if n >= 10_000 { // five digits would not fit
			return human.Number(n)
		}
		return FormatCount(n)
	}}
	RateAxis     = Axis{Scale: Decimal, Format: human.Number}
	DurationAxis = Axis{Scale: Decades, Format: func(s float64) string {
		if s >= 1 { // minutes and seconds would not fit
			return human.Number(s) + " s"
		}
		return human.Duration(time.Duration(math.Round(s * float64(time.Second))))
	}}
	BytesAxis = Axis{Scale: Binary, Format: func(n float64) string { return human.Bytes(uint64(min(n, 1<<62))) }}
)

// FormatCount gives a value on the [CountAxis] in full.
func FormatCount(n float64) string { return say.Count(int(min(math.Round(n), math.MaxInt32))) }

// percentiles returns the lines of a median and a 99th percentile.
func percentiles[P any](prefix string, tone Tone, of func(*P) viewer.Percentiles) []Line[P] {
	return []Line[P]{
		{Name: prefix + "p50", Tone: tone, Style: Dotted, Value: func(p *P) (float64, bool) { return of(p).P50.Seconds(), of(p).Known }},
		{Name: prefix + "p99", Tone: tone, Style: Solid, Value: func(p *P) (float64, bool) { return of(p).P99.Seconds(), of(p).Known }},
	}
}
