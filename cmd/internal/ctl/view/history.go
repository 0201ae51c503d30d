package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// History is a table with a row for each point of a pool's past.
func History(points []viewer.Point, restarts []viewer.Event) Table {
	afterRestart := map[time.Time]bool{}
	for _, e := range restarts {
		if i := slices.IndexFunc(points, func(p viewer.Point) bool { return p.Time.After(e.Time) }); i > 0 {
			afterRestart[points[i].Time] = true
		}
	}
	when := text("TIME", 0, func(p viewer.Point) string {
		if afterRestart[p.Time] {
			return say.Clock(p.Time) + " (after a restart)"
		}
		if p.Gap {
			return say.Clock(p.Time) + " (after a gap)"
		}
		return say.Clock(p.Time)
	})
	return NewTable(points, append([]Column[viewer.Point]{when},
		loadColumns(func(p viewer.Point) viewer.Load { return p.Load })...)...)
}

type chart struct {
	title  string
	tone   Tone
	value  func(*viewer.Point) (v float64, known bool)
	limit  func(*viewer.Point) int // a ceiling worth drawing against, if any
	format func(float64) string
}

func formatNanos(ns float64) string { return human.Duration(time.Duration(ns)) }

var charts = []chart{
	{"active workers", Accent, func(p *viewer.Point) (float64, bool) {
		return float64(p.Active), p.Reports(protocol.FigureActive)
	}, func(p *viewer.Point) int { return p.Seats() }, human.Number},
	{"queued tasks", Accent, func(p *viewer.Point) (float64, bool) {
		return float64(p.Queued), p.Reports(protocol.FigureQueued)
	}, func(p *viewer.Point) int { return p.Capacity }, human.Number},
	{"succeeded", Good, func(p *viewer.Point) (float64, bool) { return p.Succeeded, p.MeasuredAny(protocol.Success) }, nil, human.Rate},
	{"failed or shed", Warning, func(p *viewer.Point) (float64, bool) { return p.NotDone(), p.MeasuredNotDone() }, nil, human.Rate},
	{"p99 wait", Accent, func(p *viewer.Point) (float64, bool) { return float64(p.Wait.P99), p.Wait.Known }, nil, formatNanos},
	{"p99 run time", Accent, func(p *viewer.Point) (float64, bool) { return float64(p.Run.P99), p.Run.Known }, nil, formatNanos},
}

// chartsOf are in the terms of p's kind. A source that only counts its waits has
// those in place of what it lacks.
func chartsOf(p *viewer.Pool) []chart {
	if p.Kind == "" {
		return charts
	}
	own, terms := slices.Clone(charts), say.TermsOf(p.Kind)
	own[0].title, own[1].title = terms.Busy, terms.Queued
	if !p.Reports(protocol.FigureWaits) || p.Reports(protocol.FigureWait) {
		return own
	}
	if own = own[:4]; !p.CountsTasks() {
		own = own[:2]
	}
	return append(own,
		chart{"had to wait", Warning, func(p *viewer.Point) (float64, bool) { return p.Waits, p.Known }, nil, human.Rate},
		chart{"mean wait", Accent, func(p *viewer.Point) (float64, bool) { return float64(p.MeanWait), p.Waits > 0 }, nil, formatNanos})
}

// plot returns the chart's highest value in each of width cells, the top of its
// scale, and its latest value.
func (c chart) plot(points []viewer.Point, span plot.Plot, width int) (values []float64, ceiling float64, latest string) {
	p := plot.Of(plot.Spec[viewer.Point]{Lines: []plot.Line[viewer.Point]{{Value: c.value}}}, points, span.From, span.To)
	values, latest = p.Cells(p.Series[0], width), human.Unknown
	for i := range points {
		if v, known := c.value(&points[i]); known && i == len(points)-1 {
			latest = c.format(v)
		}
		if c.limit != nil && c.limit(&points[i]) != protocol.Unbounded {
			ceiling = max(ceiling, float64(c.limit(&points[i])))
		}
	}
	return values, max(ceiling, plot.Peak(values)), latest
}

// Charts fills height lines with a length of a pool's time up to to, on one axis
// that marks its changes. The sheet must have a width.
func (s *Sheet) Charts(m *viewer.Monitor, pool *viewer.Pool, to time.Time, length time.Duration, height int) {
	const margin = 24
	charts := chartsOf(pool)
	width, rows := max(1, s.Width-margin), max(1, (height-2)/len(charts))
	from := to.Add(-length)
	span := plot.Plot{From: from, To: to}
	points := m.Chart(pool.Name, viewer.Range{From: from, To: to, Points: width}, pool.Scope...)
	for _, c := range charts {
		values, ceiling, latest := c.plot(points, span, width)
		if pool.Load().Stale && !to.Before(pool.Telling().Time) {
			latest = human.Unknown
		}
		labels := []Styled{
			Strong.Of(fmt.Sprintf("%-14s%8s │", c.title, latest)),
			Faint.Of(fmt.Sprintf("%22s │", "scale 0 to "+c.format(ceiling))),
			Faint.Of(fmt.Sprintf("%22s │", "")),
		}
		for row := range rows {
			s.Line(labels[min(row, 2)], c.tone.Of(plot.Bars(values, ceiling, rows-1-row, rows)))
		}
	}
	axis := []rune(strings.Repeat("─", width))
	legend := "▲ a change"
	for _, e := range m.Marks(pool) {
		switch at := span.Cell(e.Time, width); {
		case !e.Time.After(from) || e.Time.After(to):
		case e.IsRestart():
			axis[at], legend = 'R', "R a restart ▲ a change"
		case axis[at] != 'R':
			axis[at] = '▲'
		}
	}
	s.Line(Faint.Of(fmt.Sprintf("%22s └", legend)), Plain.Of(string(axis)))
	s.Line(Faint.Of(fmt.Sprintf("%*s%s%*s", margin, "", say.Clock(from), max(0, width-len(time.TimeOnly)), say.Clock(to))))
}
