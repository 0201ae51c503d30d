package view

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// History is a table with a row for each point of a pool's past.
func History(points []viewer.Point) Table {
	when := text("TIME", 0, func(p viewer.Point) string {
		if p.Gap {
			return Clock(p.Time) + " (after a gap)"
		}
		return Clock(p.Time)
	})
	return NewTable(points, append([]Column[viewer.Point]{when},
		loadColumns(func(p viewer.Point) load { return load{p.Active, p.Workers, p.Queued, p.Sizes, p.Figures} })...)...)
}

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// bars draws one row, counted from the bottom, of bars that reach the top of
// rows at ceiling. Any value above 0 shows.
func bars(values []float64, ceiling float64, row, rows int) string {
	var b strings.Builder
	for _, v := range values {
		height := 0
		if v > 0 {
			height = max(1, int(math.Round(min(1, v/ceiling)*float64(8*rows))))
		}
		b.WriteRune(eighths[min(8, max(0, height-8*row))])
	}
	return b.String()
}

func peak(values []float64) (highest float64) {
	for _, v := range values {
		highest = max(highest, v)
	}
	return highest
}

// Sparkline draws values on one line, from 0 to the highest.
func Sparkline(values []float64) string { return bars(values, peak(values), 0, 1) }

type chart struct {
	title  string
	tone   Tone
	value  func(viewer.Point) float64
	limit  func(viewer.Point) int // a ceiling worth drawing against, if any
	format func(float64) string
}

func formatNanos(ns float64) string { return protocol.FormatDuration(time.Duration(ns)) }

var charts = []chart{
	{"active workers", Accent, func(p viewer.Point) float64 { return float64(p.Active) }, func(p viewer.Point) int { return p.Max }, protocol.FormatNumber},
	{"queued tasks", Accent, func(p viewer.Point) float64 { return float64(p.Queued) }, func(p viewer.Point) int { return p.Capacity }, protocol.FormatNumber},
	{"succeeded", Good, func(p viewer.Point) float64 { return p.Succeeded }, nil, protocol.FormatRate},
	{"failed or shed", Warning, func(p viewer.Point) float64 { return p.Failed + p.Rejected + p.Dropped() }, nil, protocol.FormatRate},
	{"p99 wait", Accent, func(p viewer.Point) float64 { return float64(p.Wait.P99) }, nil, formatNanos},
	{"p99 run time", Accent, func(p viewer.Point) float64 { return float64(p.Run.P99) }, nil, formatNanos},
}

// Charts fills height lines with a span of a pool's time up to to, on one axis
// that marks its changes. The sheet must have a width.
func (s *Sheet) Charts(m *viewer.Monitor, pool string, to time.Time, span time.Duration, height int) {
	const margin = 24
	width, rows := max(1, s.Width-margin), max(1, (height-2)/len(charts))
	from := to.Add(-span)
	cell := func(t time.Time) int {
		return min(width-1, max(0, int(float64(t.Sub(from))/float64(span)*float64(width))))
	}
	points := m.Series(pool, viewer.Range{From: from, To: to, Points: width})
	for _, c := range charts {
		values := make([]float64, width)
		var latest, limit float64
		for i, p := range points {
			latest = c.value(p)
			first := cell(p.Time)
			if i > 0 && !p.Gap { // a point covers the time since the one before
				first = min(first, cell(points[i-1].Time)+1)
			}
			for x := first; x <= cell(p.Time); x++ {
				values[x] = max(values[x], latest)
			}
			if c.limit != nil && c.limit(p) != protocol.Unbounded {
				limit = max(limit, float64(c.limit(p)))
			}
		}
		ceiling := max(limit, peak(values))
		labels := []Span{
			Strong.Of(fmt.Sprintf("%-14s%8s │", c.title, c.format(latest))),
			Faint.Of(fmt.Sprintf("%22s │", "scale 0 to "+c.format(ceiling))),
			Faint.Of(fmt.Sprintf("%22s │", "")),
		}
		for row := range rows {
			s.Line(labels[min(row, 2)], c.tone.Of(bars(values, ceiling, rows-1-row, rows)))
		}
	}
	axis := []rune(strings.Repeat("─", width))
	for _, e := range Only(m.Events(pool), IsChange) {
		if e.Time.After(from) && !e.Time.After(to) {
			axis[cell(e.Time)] = '▲'
		}
	}
	s.Line(Faint.Of(fmt.Sprintf("%22s └", "▲ a change")), Plain.Of(string(axis)))
	s.Line(Faint.Of(fmt.Sprintf("%*s%s%*s", margin, "", Clock(from), max(0, width-len(time.TimeOnly)), Clock(to))))
}
