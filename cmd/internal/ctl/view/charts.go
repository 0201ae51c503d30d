package view

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type chart struct {
	title  string
	tone   Tone
	value  plot.Figure
	limit  func(*viewer.Point) int // a ceiling worth drawing against, if any
	format func(float64) string
}

func formatSeconds(s float64) string {
	return human.Duration(time.Duration(math.Round(s * float64(time.Second))))
}

var charts = []chart{
	{"active workers", Accent, plot.Busy, func(p *viewer.Point) int { return p.Seats() }, human.Number},
	{"queued tasks", Accent, plot.Queued, func(p *viewer.Point) int { return p.Capacity }, human.Number},
	{"succeeded", Good, plot.Done, nil, human.Rate},
	{"failed or shed", Warning, plot.NotDone, nil, human.Rate},
	{"p99 wait", Accent, plot.WaitP99, nil, formatSeconds},
	{"p99 run time", Accent, plot.RunP99, nil, formatSeconds},
}

// chartsOf are in the terms of p's kind. A source that only counts its waits has
// those in place of what it lacks.
func chartsOf(p *viewer.Pool) []chart {
	if p.Kind == "" {
		return charts
	}
	own, terms := slices.Clone(charts), say.TermsOf(p.Kind)
	own[0].title, own[1].title = terms.Busy, terms.Queued
	if !plot.OnlyCountsWaits(&p.Pool) {
		return own
	}
	if own = own[:4]; !p.CountsTasks() {
		own = own[:2]
	}
	return append(own, chart{"had to wait", Warning, plot.Waits, nil, human.Rate}, chart{"mean wait", Accent, plot.MeanWait, nil, formatSeconds})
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
