package gui

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type poolLine = lineSpec[viewer.Point]

func rateLine(name string, tone kit.Tone, style chart.Style, rare bool, rate func(*viewer.Rates) float64) poolLine {
	return poolLine{name, tone, style, func(p *viewer.Point) float64 { return when(p.Known, rate(&p.Rates)) }, rare}
}

var poolCharts = [4]chartSpec[viewer.Point]{
	{"Workers", "", countAxis, []poolLine{
		{"busy", kit.Blue, chart.Area, func(p *viewer.Point) float64 { return float64(p.Active) }, false},
		{"alive", kit.Violet, chart.Thin, func(p *viewer.Point) float64 { return float64(p.Workers) }, false},
		{"core", kit.Faint, chart.Dotted, func(p *viewer.Point) float64 { return float64(p.Core) }, false},
		{"max", kit.Muted, chart.Dashed, func(p *viewer.Point) float64 { return float64(p.Max) }, false},
	}},
	{"Queue", "tasks", countAxis, []poolLine{
		{"queued", kit.Amber, chart.Area, func(p *viewer.Point) float64 { return float64(p.Queued) }, false},
		{"capacity", kit.Muted, chart.Dashed, func(p *viewer.Point) float64 {
			return when(p.Capacity < protocol.Unbounded, float64(p.Capacity))
		}, true},
	}},
	{"Throughput", "tasks a second", rateAxis, []poolLine{
		rateLine("arriving", kit.Muted, chart.Thin, false, func(r *viewer.Rates) float64 { return r.Arrived }),
		rateLine("done", kit.Green, chart.Stacked, false, func(r *viewer.Rates) float64 { return r.Succeeded }),
		rateLine("failed", kit.Red, chart.Stacked, true, func(r *viewer.Rates) float64 { return r.Failed }),
		rateLine("rejected", kit.Amber, chart.Stacked, true, func(r *viewer.Rates) float64 { return r.Rejected }),
		rateLine("dropped", kit.Violet, chart.Stacked, true, func(r *viewer.Rates) float64 { return r.Dropped() + r.Cancelled }),
		rateLine("by caller", kit.Blue, chart.Stacked, true, func(r *viewer.Rates) float64 { return r.CallerRan }),
	}},
	{"Wait and run time", "log scale", durationAxis, []poolLine{
		{"wait p50", kit.Amber, chart.Dotted, func(p *viewer.Point) float64 { return when(p.Wait.Known, p.Wait.P50.Seconds()) }, false},
		{"wait p99", kit.Amber, chart.Line, func(p *viewer.Point) float64 { return when(p.Wait.Known, p.Wait.P99.Seconds()) }, false},
		{"run p50", kit.Blue, chart.Dotted, func(p *viewer.Point) float64 { return when(p.Run.Known, p.Run.P50.Seconds()) }, false},
		{"run p99", kit.Blue, chart.Line, func(p *viewer.Point) float64 { return when(p.Run.Known, p.Run.P99.Seconds()) }, false},
	}},
}

// The poolPage has a pool's verdict, its charts and its controls.
type poolPage struct {
	w        *Window
	content  *fyne.Container
	verdict  *verdictBanner
	trial    *trialStrip
	charts   *chartGrid[viewer.Point]
	controls *controls
	events   []viewer.Event
}

func newPoolPage(w *Window) *poolPage {
	p := &poolPage{w: w, verdict: newVerdictBanner(w), trial: newTrialStrip(w), charts: newChartGrid(w, poolCharts), controls: newControls(w)}
	p.content = kit.Split(gutter,
		kit.Grow(kit.Column(gutter, p.verdict.content, p.trial.content, kit.Grow(p.charts.content))),
		kit.Fixed(244, p.controls.content))
	return p
}

func (p *poolPage) view() fyne.CanvasObject { return p.content }

func (p *poolPage) plot(s *scene) {
	var onset time.Time
	if inTrouble(s.pool) {
		onset = s.pool.Diagnosis.Since
	}
	p.events = s.monitor.Events(s.pool.Name, s.ids...)
	points := s.monitor.Series(s.pool.Name, p.charts.span(s, onset), s.ids...)
	// The newest step is still filling. Its rates would jump about, and the axis with them.
	if n := len(points); n > 2 && !points[n-1].Gap && points[n-1].Time.Sub(points[n-2].Time) < points[n-2].Time.Sub(points[n-3].Time)*2/3 {
		points[n-1].Figures = points[n-2].Figures
	}
	p.charts.present = &viewer.Point{Workers: s.pool.Workers, Active: s.pool.Active, Queued: s.pool.Queued, Sizes: s.pool.Total, Figures: s.pool.Current}
	p.charts.plot(points, func(p *viewer.Point) (time.Time, bool) { return p.Time, p.Gap }, p.events)
}

func (p *poolPage) update(s *scene) {
	p.verdict.update(s)
	p.trial.update(s, p.events)
	p.charts.readOut()
	p.controls.update(s)
}
