package plot

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// HeatCharts are those of a pool's [viewer.Heatmaps]: wait, and then run time.
var HeatCharts = [2]Spec[viewer.Point]{
	heatChart("Wait", Amber, func(p *viewer.Point) viewer.Percentiles { return p.Wait }),
	heatChart("Run time", Blue, func(p *viewer.Point) viewer.Percentiles { return p.Run }),
}

func heatChart(title string, tone Tone, of func(*viewer.Point) viewer.Percentiles) Spec[viewer.Point] {
	line := func(name string, value func(viewer.Percentiles) time.Duration) Line[viewer.Point] {
		return Line[viewer.Point]{Name: name, Tone: Muted, Value: func(p *viewer.Point) (float64, bool) { return value(of(p)).Seconds(), of(p).Known }}
	}
	return Spec[viewer.Point]{Title: title, Axis: DurationAxis, Heat: tone, Lines: []Line[viewer.Point]{
		line("p50", func(p viewer.Percentiles) time.Duration { return p.P50 }),
		line("p95", func(p viewer.Percentiles) time.Duration { return p.P95 }),
		line("p99", func(p viewer.Percentiles) time.Duration { return p.P99 }),
	}}
}

// HeatRuler spans the rows of h, which has some, with at most steps intervals.
func HeatRuler(h *viewer.Heatmap, steps int) Ruler {
	exponent := func(edge time.Duration) float64 { return math.Round(math.Log10(edge.Seconds())) }
	return logRuler(exponent(h.Edges[0]), exponent(h.Edges[h.Rows()]), steps)
}
