package chart

import (
	"image"
	"image/color"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

func TestAHeatMapsBandsLieAtTheirDurations(t *testing.T) {
	from := time.Unix(1_800_000_000, 0)
	h := &viewer.Heatmap{
		Edges:   []time.Duration{time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond, time.Second},
		Columns: []viewer.HeatColumn{{From: from, To: from.Add(time.Minute), Rates: []float64{100, 0, 1}}}, Peak: 100,
	}
	pt := Painter{plot: &plot.Plot{From: from, To: from.Add(time.Minute)}, area: image.Rect(0, 0, 100, 90), ruler: plot.HeatRuler(h, 3)}
	pt.surface.reset(100, 90, color.NRGBA{A: 255})
	pt.heat(h, color.NRGBA{R: 255, A: 255})
	red := func(d time.Duration) uint8 { return pt.surface.RGBAAt(50, int(pt.y(d.Seconds()))).R }
	if quick, between, slow := red(5*time.Millisecond), red(50*time.Millisecond), red(800*time.Millisecond); quick != 255 || between != 0 || slow < 30 || slow > 80 {
		t.Errorf("strengths at 5, 50 and 800 ms = %d, %d and %d", quick, between, slow)
	}
}
