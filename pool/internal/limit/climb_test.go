package limit_test

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/limit"
)

const usualRun = 100 * time.Millisecond

// calm has had a light load, far below its limit.
func calm() *world {
	w := newWorld(1, 1000)
	for range 30 {
		w.endAmong(2, usualRun)
	}
	return w
}

// endAmong ends a task that started with so many at work, after any change of the limit.
func (w *world) endAmong(atWork int, run time.Duration) {
	w.now += run
	w.Observe(limit.Sample{Now: w.now, Run: run, Weight: 1, AtWork: atWork, AtStart: atWork})
}

// climb raises the load one task at a time, until the limit stops it.
func (w *world) climb(mean curve) {
	for n := 3; n < w.Limit(); n++ {
		w.endAmong(n, mean(float64(n)))
	}
}

func TestAClimbShowsTheKneeWithNoTrial(t *testing.T) {
	for _, slope := range []float64{1, 1.5} {
		for _, knee := range []int{3, 5, 8} {
			w := calm()
			w.climb(kneeAt(float64(knee), slope, usualRun))
			for range 5 {
				w.endAmong(w.Limit(), usualRun)
			}
			if move := w.LastMove(); move.To != knee || move.Reason != limit.Saturated {
				t.Errorf("with slope %v and the knee at %d, it moved %+v", slope, knee, move)
			}
		}
	}
}

func TestASlowdownIsNoClimb(t *testing.T) {
	for seed := range uint64(50) {
		w := calm()
		w.random = newWorld(seed, 1000).random
		w.climb(func(float64) time.Duration {
			return time.Duration(float64(4*usualRun) * (0.7 + 0.6*w.random.Float64()))
		})
		w.expectHome(t, limit.First)
	}
}

func TestAClimbThatWasASlowdownIsTakenBack(t *testing.T) {
	w := calm()
	w.climb(kneeAt(4, 1, usualRun))
	w.expectHome(t, 4)
	for range 3 {
		w.endAmong(4, 3*usualRun)
	}
	w.expectHome(t, limit.First)
}

func TestAClimbStandsWhileAbandonedCallsAreWorkedOff(t *testing.T) {
	w := calm()
	w.climb(kneeAt(4, 1, usualRun))
	w.now += time.Second
	w.Observe(limit.Sample{Now: w.now, Run: time.Second, Weight: 1, AtWork: 4, AtStart: 4, Outcome: limit.TimedOut, Proven: true})
	for range 3 {
		w.endAmong(4, 3*usualRun)
	}
	w.expectHome(t, 4)
}
