package limit

import (
	"math"
	"testing"
	"time"
)

func TestWorthOutlastsAChangeInTheMixButNotForEver(t *testing.T) {
	var m mix
	quick, slow := &Sample{Run: 5 * time.Millisecond, Weight: 1}, &Sample{Run: 3 * time.Second, Weight: 1, Name: 1}
	worthOfQuick := func(pairs int) (worth float64) {
		for range pairs {
			m.add(slow)
			worth = m.add(quick)
		}
		return worth
	}
	for range 500 {
		m.add(quick)
	}
	if worth := worthOfQuick(1000); math.Abs(worth-1) > 0.1 {
		t.Errorf("a quick task is worth %v, and was worth 1", worth)
	}
	if worthOfQuick(500_000); math.Abs(m.meanWorth()-1) > 0.1 {
		t.Errorf("in the end the mean success is worth %v", m.meanWorth())
	}
}
