package plot

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestTicksAreRound(t *testing.T) {
	for _, tt := range []struct {
		scale  Scale
		lo, hi float64
		want   []float64
	}{
		{Decimal, 0, 0, []float64{0, 0.5, 1}},
		{Decimal, 1, 73, []float64{0, 20, 40, 60, 80}},
		{Whole, 1, 2, []float64{0, 1, 2}},
		{Whole, 1, 200, []float64{0, 50, 100, 150, 200}},
		{Binary, 1, 200 << 20, []float64{0, 64 << 20, 128 << 20, 192 << 20, 256 << 20}},
		{Decades, 0.02, 5, []float64{10, 1, 0.1, 0.01}},
	} {
		got := Axis{Scale: tt.scale}.Ruler(tt.lo, tt.hi, 4).Ticks
		if !slices.EqualFunc(got, tt.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("scale %d from %v to %v has ticks %v, want %v", tt.scale, tt.lo, tt.hi, got, tt.want)
		}
	}
	from := time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC).In(time.FixedZone("", 5*3600+1800))
	ticks, layout := TimeTicks(from, from.Add(4*time.Hour), 5)
	if len(ticks) != 4 || ticks[0].Format(layout) != "16:00" {
		t.Errorf("four hours from 15:30 have ticks %v, want the full hours of that zone", ticks)
	}
}
