package plot

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type line = Line[viewer.Point]

// PoolCharts are in the terms of p's kind, and have only the lines that it reports.
func PoolCharts(p *protocol.Pool) []Spec[viewer.Point] {
	terms := say.TermsOf(p.Kind)
	where := func(reported bool, lines ...line) []line {
		if !reported {
			return nil
		}
		return lines
	}
	gauge := func(l line, f protocol.Figure, of func(*viewer.Point) int) []line {
		l.Value = func(p *viewer.Point) (float64, bool) {
			return float64(of(p)), p.Reports(f) && of(p) < protocol.Unbounded
		}
		return where(p.Reports(f) && !slices.Contains(p.Lacks.Settings, protocol.SettingKey(f)), l)
	}
	countsWaits := OnlyCountsWaits(p)
	specs := []Spec[viewer.Point]{
		{Title: terms.Workers, Axis: CountAxis, Lines: slices.Concat(
			gauge(line{Name: terms.Busy, Tone: Blue, Style: Area}, protocol.FigureActive, func(p *viewer.Point) int { return p.Active }),
			gauge(line{Name: terms.Alive, Tone: Violet, Style: Thin}, protocol.FigureWorkers, func(p *viewer.Point) int { return p.Workers }),
			gauge(line{Name: "core", Tone: Faint, Style: Dotted}, viewer.FigureCore, func(p *viewer.Point) int { return p.Core }),
			where(p.Kind == "", line{Name: "limit", Tone: Green, Style: Solid, Rare: true, Value: func(p *viewer.Point) (float64, bool) { return float64(p.Limit), p.Limit > 0 }}),
			gauge(line{Name: "max", Tone: Muted, Style: Dashed}, viewer.FigureMax, func(p *viewer.Point) int { return p.Max }),
		)},
		{Title: terms.Queue, Note: terms.Tasks, Axis: CountAxis, Lines: slices.Concat(
			gauge(line{Name: terms.Queued, Tone: Amber, Style: Area}, protocol.FigureQueued, func(p *viewer.Point) int { return p.Queued }),
			gauge(line{Name: "capacity", Tone: Muted, Style: Dashed, Rare: true}, viewer.FigureCapacity, func(p *viewer.Point) int { return p.Capacity }),
		)},
		{Title: "Throughput", Note: terms.Tasks + " a second", Axis: RateAxis, Lines: slices.Concat(
			where(p.CountsTasks() || p.Reports(protocol.FigureAccepted), throughput()...),
			where(countsWaits, line{Name: "had to wait", Tone: Amber, Style: Solid, Value: Waits}),
		)},
		{Title: "Wait and run time", Note: "log scale", Axis: DurationAxis, Lines: slices.Concat(
			where(p.Reports(protocol.FigureWait), percentiles("wait ", Amber, func(p *viewer.Point) viewer.Percentiles { return p.Wait })...),
			where(countsWaits, line{Name: "mean wait", Tone: Amber, Style: Solid, Value: MeanWait}),
			where(p.Reports(protocol.FigureRun), percentiles("run ", Blue, func(p *viewer.Point) viewer.Percentiles { return p.Run })...),
		)},
	}
	if p.Settings.Adaptive {
		specs[0].Axis.Far, specs[0].Axis.Small = farAbove, 1 // its max is meant to be far off, and its limit is what there is to see
	}
	if countsWaits && len(specs[2].Lines) == 1 {
		specs[2].Title = "Waits"
	}
	if countsWaits && len(specs[3].Lines) == 1 {
		specs[3].Title = "Length of a wait"
	}
	for i := range specs {
		specs[i].IfNoLines = say.Unreported(p.Kind)
	}
	return specs
}

// bandTones are for [say.Bands], in their order.
var bandTones = []Tone{Green, Red, Amber, Violet, Faint, Blue}

func throughput() []line {
	lines := []line{{Name: "arriving", Tone: Muted, Style: Thin, Value: func(p *viewer.Point) (float64, bool) {
		return p.Arrived, p.Measured(protocol.FigureAccepted)
	}}}
	for i, band := range say.Bands {
		lines = append(lines, line{
			Name: band.Name, Tone: bandTones[i%len(bandTones)], Style: Stacked, Rare: i > 0,
			Value: func(p *viewer.Point) (float64, bool) { return band.Rate(&p.Figures) },
		})
	}
	return lines
}
