package plot

import (
	"testing"
)

func TestSparklineStartsAtZeroAndHidesNothing(t *testing.T) {
	for want, values := range map[string][]float64{" ▁▄█": {0, 0.01, 50, 100}, "  ": {0, 0}, "██": {7, 7}} {
		if got := Sparkline(values); got != want {
			t.Errorf("%v: got %q, want %q", values, got, want)
		}
	}
}
