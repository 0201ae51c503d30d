package pool

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type line = chartgrid.Line[viewer.Point]

func charts() [4]chartgrid.Spec[viewer.Point] {
	gauge := func(f protocol.Figure, of func(*viewer.Point) int) func(*viewer.Point) (float64, bool) {
		return func(p *viewer.Point) (float64, bool) {
			return float64(of(p)), p.Reports(f) && of(p) < protocol.Unbounded
		}
	}
	return [4]chartgrid.Spec[viewer.Point]{
		{Title: "Workers", Axis: chartgrid.CountAxis, Lines: []line{
			{Name: "busy", Tone: kit.Blue, Style: chart.Area, Value: gauge(protocol.FigureActive, func(p *viewer.Point) int { return p.Active })},
			{Name: "alive", Tone: kit.Violet, Style: chart.Thin, Value: gauge(protocol.FigureWorkers, func(p *viewer.Point) int { return p.Workers })},
			{Name: "core", Tone: kit.Faint, Style: chart.Dotted, Value: gauge(viewer.FigureCore, func(p *viewer.Point) int { return p.Core })},
			{Name: "max", Tone: kit.Muted, Style: chart.Dashed, Value: gauge(viewer.FigureMax, func(p *viewer.Point) int { return p.Max })},
		}},
		{Title: "Queue", Note: "tasks", Axis: chartgrid.CountAxis, Lines: []line{
			{Name: "queued", Tone: kit.Amber, Style: chart.Area, Value: gauge(protocol.FigureQueued, func(p *viewer.Point) int { return p.Queued })},
			{Name: "capacity", Tone: kit.Muted, Style: chart.Dashed, Rare: true, Value: gauge(viewer.FigureCapacity, func(p *viewer.Point) int { return p.Capacity })},
		}},
		{Title: "Throughput", Note: "tasks a second", Axis: chartgrid.RateAxis, Lines: throughput()},
		{Title: "Wait and run time", Note: "log scale", Axis: chartgrid.DurationAxis, Lines: slices.Concat(
			chartgrid.Percentiles("wait ", kit.Amber, func(p *viewer.Point) viewer.Percentiles { return p.Wait }),
			chartgrid.Percentiles("run ", kit.Blue, func(p *viewer.Point) viewer.Percentiles { return p.Run }),
		)},
	}
}

// bandTones are for [say.Bands], in their order.
var bandTones = []kit.Tone{kit.Green, kit.Red, kit.Amber, kit.Violet, kit.Faint, kit.Blue}

func throughput() []line {
	lines := []line{{Name: "arriving", Tone: kit.Muted, Style: chart.Thin, Value: func(p *viewer.Point) (float64, bool) {
		return p.Arrived, p.Measured(protocol.FigureAccepted)
	}}}
	for i, band := range say.Bands {
		lines = append(lines, line{
			Name: band.Name, Tone: bandTones[i%len(bandTones)], Style: chart.Stacked, Rare: i > 0,
			Value: func(p *viewer.Point) (float64, bool) { return band.Rate(&p.Figures) },
		})
	}
	return lines
}
