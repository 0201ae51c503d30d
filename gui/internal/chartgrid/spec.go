// Package chartgrid shows four charts of the same points, with one cursor. The
// legends are the read-out: they give the values under the cursor, or else the
// latest.
package chartgrid

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Spec says what one chart shows of the points P.
type Spec[P any] struct {
	Title, Note string
	Axis        chart.Axis
	Lines       []Line[P]
	IfNoLines   string // is shown in place of the chart
}

// A Line is one series of a chart.
type Line[P any] struct {
	Name  string
	Tone  kit.Tone
	Style chart.Style
	Value func(*P) (v float64, known bool)
	Rare  bool // left out of the legend while it is zero or unknown throughout
}

var unknown = float32(math.NaN())

func (l Line[P]) at(p *P) float32 {
	if v, known := l.Value(p); known {
		return float32(v)
	}
	return unknown
}

// The axes.
var (
	CountAxis = chart.Axis{Scale: chart.Whole, Small: 50, Format: func(n float64) string {
		if n >= 10_000 { // five digits would not fit
			return human.Number(n)
		}
		return formatCount(n)
	}}
	RateAxis     = chart.Axis{Scale: chart.Decimal, Format: human.Number}
	DurationAxis = chart.Axis{Scale: chart.Decades, Format: func(s float64) string {
		if s >= 1 { // minutes and seconds would not fit
			return human.Number(s) + " s"
		}
		return human.Duration(time.Duration(math.Round(s * float64(time.Second))))
	}}
	BytesAxis = chart.Axis{Scale: chart.Binary, Format: func(n float64) string { return human.Bytes(uint64(min(n, 1<<62))) }}
)

func formatCount(n float64) string { return say.Count(int(min(math.Round(n), math.MaxInt32))) }

// Percentiles returns the lines of a median and a 99th percentile.
func Percentiles[P any](prefix string, tone kit.Tone, of func(*P) viewer.Percentiles) []Line[P] {
	return []Line[P]{
		{Name: prefix + "p50", Tone: tone, Style: chart.Dotted, Value: func(p *P) (float64, bool) { return of(p).P50.Seconds(), of(p).Known }},
		{Name: prefix + "p99", Tone: tone, Style: chart.Line, Value: func(p *P) (float64, bool) { return of(p).P99.Seconds(), of(p).Known }},
	}
}

var keyShapes = map[chart.Style]kit.Shape{
	chart.Line: kit.KeyLine, chart.Thin: kit.KeyThin, chart.Area: kit.KeyBand,
	chart.Dashed: kit.KeyDashed, chart.Dotted: kit.KeyDotted, chart.Stacked: kit.KeyBand,
}
