package diagnose_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var (
	sweepCases = flag.Int("sweep", 20, "random loads of each kind in TestSweep")
	sweepSeed  = flag.Uint64("sweep-seed", 1, "the seed of TestSweep")
	sweepRate  = flag.Float64("sweep-rate", 100, "the most tasks a second that a pool in TestSweep can get through")
)

// A trial is a random pool under a random load.
type trial struct {
	size
	gaps, runs shape
	queue      int
	rejection  pool.Rejection
	warmUp     time.Duration
	level      float64 // from 0 to 1: how heavy the load or the fault is
}

func (tr trial) String() string {
	return fmt.Sprintf("%v, %s gaps, %s runs, queue %d, %v, warm-up %v, level %.2f",
		tr.size, tr.gaps.name, tr.runs.name, tr.queue, tr.rejection, tr.warmUp, tr.level)
}

func (tr trial) traffic(load float64) traffic {
	t := tr.at(load)
	t.gaps, t.runs = tr.gaps, tr.runs
	return t
}

func (tr trial) between(low, high float64) float64 { return low + tr.level*(high-low) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func drawTrial(r *rand.Rand, longest time.Duration) trial {
	logUniform := func(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
	for {
		s := size{int(logUniform(1, 500)), time.Duration(logUniform(float64(100*time.Microsecond), float64(longest))).Round(10 * time.Microsecond)}
		if capacity := s.at(1).rate; capacity >= 2 && capacity <= *sweepRate {
			return trial{
				size: s, level: r.Float64(),
				gaps:      pick(r, constant, jittered, exponential),
				runs:      pick(r, constant, jittered, exponential, bimodal),
				queue:     pick(r, 100+5*s.workers, 10_000, pool.Unbounded),
				rejection: pick(r, pool.Abort, pool.Block, pool.CallerRuns, pool.Discard, pool.DiscardOldest),
				warmUp:    pick(r, 3*second, 10*second, 20*second) + 6*s.run,
			}
		}
	}
}

// onset reports whether the verdict comes in time and then stays.
func onset(r *rig, want protocol.Verdict) bool {
	return r.until(want, promised) && r.holds(want, 10*second)
}

// TestSweep tries loads that nobody chose. With a few tasks a second and random
// run times, ten seconds of a sick pool can look like those of a sound one, so
// a few misses are allowed. Run it with -v -sweep 500 for the figures.
func TestSweep(t *testing.T) {
	for kind, tt := range []struct {
		name    string
		longest time.Duration // of the mean run times tried
		play    func(*rig, trial) bool
	}{
		{"steady", 3 * second, func(r *rig, tr trial) bool {
			r.feed(tr.traffic(tr.between(0.1, 0.75)))
			return r.holds(protocol.Healthy, 40*second)
		}},
		{"bursty", 500 * ms, func(r *rig, tr trial) bool {
			bursts := tr.traffic(tr.between(0.2, 0.6))
			bursts.gaps, bursts.burst = constant, min(int(bursts.rate*tr.warmUp.Seconds()/4), tr.queue/2)
			r.feed(bursts)
			return r.holds(protocol.Healthy, 40*second)
		}},
		{"undersized", 2 * second, func(r *rig, tr trial) bool {
			if tr.warmUp > 8*second {
				stop := r.feed(tr.traffic(0.5))
				r.pass(tr.warmUp)
				stop()
			}
			r.feed(tr.traffic(tr.between(1.5, 4)))
			return onset(r, protocol.Undersized)
		}},
		{"slow-tasks", 200 * ms, func(r *rig, tr trial) bool {
			r.feed(tr.traffic(0.5))
			r.pass(tr.warmUp)
			r.slowDown("", tr.between(4, 10))
			return onset(r, protocol.SlowTasks)
		}},
		{"stuck", second, func(r *rig, tr trial) bool {
			r.feed(tr.traffic(0.5))
			r.pass(tr.warmUp)
			r.slowDown("", hang)
			r.batch(tr.workers, tr.run)
			// The tasks that had started still finish, and the stall begins then.
			for quiet := time.Now(); time.Since(quiet) < promised; {
				before := r.latest.Completed()
				if r.sample().Verdict == protocol.Stuck && r.latest.Active == tr.workers && r.holds(protocol.Stuck, 10*second) {
					return true
				}
				if r.latest.Completed() > before {
					quiet = time.Now()
				}
			}
			return false
		}},
		{"stale-work", 300 * ms, func(r *rig, tr trial) bool {
			stream := tr.traffic(tr.between(2, 4))
			if tr.runs.name == bimodal.name {
				stream.runs = constant // else deadlines cut the long ones off, and the rest succeed
			}
			stream.deadline = max(5*tr.run, 500*ms)
			_ = r.pool.ResizeQueue(10_000) // always valid
			r.feed(stream)
			return onset(r, protocol.StaleWork)
		}},
		{"failing", second, func(r *rig, tr trial) bool {
			r.feed(tr.traffic(0.6))
			r.pass(tr.warmUp)
			r.fail("", tr.between(0.7, 1))
			return onset(r, protocol.Failing)
		}},
		{"failing route", second, func(r *rig, tr trial) bool {
			route := tr.traffic(tr.between(0.1, 0.3))
			route.name, route.rate = "order", max(route.rate, 0.6)
			r.feed(tr.traffic(0.3))
			r.feed(route)
			r.pass(tr.warmUp)
			r.fail(route.name, 1)
			return r.until(protocol.Failing, promised+time.Duration(5/route.rate)*second) && r.holds(protocol.Failing, 10*second)
		}},
		{"steady errors", second, func(r *rig, tr trial) bool {
			r.fail("", tr.between(0.005, 0.2))
			r.feed(tr.traffic(0.5))
			return r.holds(protocol.Healthy, 2*time.Minute)
		}},
		{"hung-workers", 300 * ms, func(r *rig, tr trial) bool {
			workers := max(tr.workers, 4)
			_ = r.pool.ResizePool(workers, workers) // always valid
			r.feed(tr.traffic(0.2))
			r.pass(tr.warmUp)
			r.batch(int(math.Ceil(tr.between(0.4, 0.7)*float64(workers))), time.Hour)
			return onset(r, protocol.HungWorkers)
		}},
		{"one stream", second, func(r *rig, tr trial) bool {
			_ = r.pool.ResizePool(tr.workers+1, tr.workers+1) // always valid
			r.feed(tr.traffic(tr.between(0.01, 0.5)))
			r.pass(tr.warmUp)
			r.batch(1, time.Hour)
			return r.holds(protocol.Healthy, time.Minute)
		}},
		{"useful raise", second, func(r *rig, tr trial) bool {
			r.limits.MaxWorkers = 10_000
			r.feed(tr.traffic(tr.between(1.5, 3)))
			return r.follow(time.Minute) > 0 && r.latest.Diagnosis.Verdict == protocol.Healthy && !r.wentBack
		}},
		{"useless raise", 300 * ms, func(r *rig, tr trial) bool {
			r.limits.MaxWorkers = 10_000
			r.share(tr.workers)
			r.feed(tr.traffic(tr.between(1.5, 3)))
			return r.follow(time.Minute) == 2 && r.latest.Settings.MaxWorkers == tr.workers
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(*sweepSeed, uint64(kind)))
			misses := 0
			for range *sweepCases {
				tr := drawTrial(random, tt.longest)
				synctest.Test(t, func(t *testing.T) {
					c := pool.Fixed(tr.workers, tr.queue)
					c.Rejection = tr.rejection
					r := newRig(t, c, pool.New)
					r.seed = random.Uint64()
					if !tt.play(r, tr) {
						misses++
						t.Logf("missed %v\n%s", tr, r.story())
					}
				})
			}
			t.Logf("%s: right in %d of %d", tt.name, *sweepCases-misses, *sweepCases)
			if misses > 1+*sweepCases/10 {
				t.Errorf("%d of %d missed", misses, *sweepCases)
			}
		})
	}
}
