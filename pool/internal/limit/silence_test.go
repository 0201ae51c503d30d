package limit_test

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/limit"
)

// pause stops the world for d, after which the tasks at work all end.
func (w *world) pause(d time.Duration, how limit.Outcome) {
	atWork, until := w.Limit(), w.now+d
	for w.StallsAt(w.now) <= until {
		w.now = w.StallsAt(w.now)
		w.Stall(w.now)
	}
	w.now = until
	for range atWork {
		w.Observe(limit.Sample{Now: w.now, Run: d + 25*time.Millisecond, Weight: 1, AtWork: atWork, Outcome: how, Proven: true})
	}
}

func TestPauseLeavesTheLimitWhereItWas(t *testing.T) {
	for _, d := range []time.Duration{300 * time.Millisecond, 3 * time.Second, time.Minute} {
		for _, how := range []limit.Outcome{limit.Succeeded, limit.TimedOut} {
			w, dependency := newWorld(1, 1000), kneeAt(40, 1, 50*time.Millisecond)
			w.run(20*time.Second, dependency, 0)
			for range 20 { // some of them fall in trials
				home := w.LastMove().To
				w.pause(d, how)
				w.expectHome(t, home)
				w.run(730*time.Millisecond, dependency, 0)
				w.expectNear(t, 40)
			}
		}
	}
}

func TestLastingSlowdownIsNotTakenForPauses(t *testing.T) {
	w := newWorld(1, 1000)
	w.run(20*time.Second, kneeAt(10, 1, 5*time.Millisecond), 0)
	w.run(time.Minute, kneeAt(100, 1, time.Second), 0)
	w.expectNear(t, 100)
}

func TestStallAddsNoTasksToThoseThatWaitForProcessors(t *testing.T) {
	w := newWorld(1, 1000)
	w.SetProcessors(2)
	w.Stall(w.now)
	w.expectHome(t, limit.First)
	w.SetProcessors(0)
	w.Stall(w.now)
	w.expectHome(t, 2*limit.First)
}
