package timeline

import (
	"testing"
	"time"
)

func TestAutoReachesTheOnset(t *testing.T) {
	now := time.Unix(10_000, 0)
	for _, tt := range []struct{ history, trouble, want time.Duration }{
		{0, 0, 30 * time.Second},
		{40 * time.Second, 0, time.Minute},
		{time.Hour, 0, 2 * time.Minute},
		{time.Hour, 8 * time.Minute, 10 * time.Minute},
		{15 * time.Minute, 2 * time.Hour, 15 * time.Minute},
	} {
		if from, to := new(Timeline).Fit(now.Add(-tt.history), now, now.Add(-tt.trouble)); to.Sub(from) != tt.want {
			t.Errorf("with %v of history and %v of trouble the range is %v, want %v", tt.history, tt.trouble, to.Sub(from), tt.want)
		}
	}
}
