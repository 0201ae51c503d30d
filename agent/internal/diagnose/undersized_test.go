package diagnose_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// cure applies the advice, and wants all of the load to succeed after it.
func cure(r *rig, rate float64) {
	r.Helper()
	r.applyFix()
	r.becomes(protocol.Healthy)
	r.stays(protocol.Healthy, 10*second)
	if got := r.successes(6 * second); got < 0.9*rate {
		r.Errorf("%v successes a second after the fix, want %v\n%s", got, rate, r.story())
	}
}

func TestUndersized(t *testing.T) {
	for _, s := range append([]size{{1, second}, {1, 2 * second}}, sizes...) {
		for _, queue := range []int{0, 5 * s.workers, pool.Unbounded} {
			scenario(t, fmt.Sprint(s, " queue ", queue), pool.Fixed(s.workers, queue), func(r *rig) {
				stream := s.at(2.5)
				r.feed(stream)
				r.becomes(protocol.Undersized)
				r.stays(protocol.Undersized, 3*second)
				if n, need := *r.latest.Diagnosis.Fix.MaxWorkers, 2.5*float64(s.workers); float64(n) < need || float64(n) > 2*need+4 {
					r.Errorf("advised %d workers for a load of %v", n, need)
				}
				cure(r, stream.rate)
			})
		}
	}
	for _, policy := range []pool.Rejection{pool.Abort, pool.Block, pool.CallerRuns, pool.Discard, pool.DiscardOldest} {
		scenario(t, policy.String(), pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 20, Rejection: policy}, func(r *rig) {
			r.feed(traffic{rate: 70, gaps: jittered, run: 100 * ms, runs: exponential})
			r.becomes(protocol.Undersized)
			r.stays(protocol.Undersized, 20*second)
			cure(r, 65)
		})
	}
	scenario(t, "by a tenth", pool.Fixed(10, pool.Unbounded), func(r *rig) {
		r.feed(traffic{rate: 110, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.says("All 10 workers are busy", "110 tasks arrive a second and take 100 ms each")
		r.stays(protocol.Undersized, 20*second)
	})
	scenario(t, "behind MaxQueueWait", pool.Config{CoreWorkers: 4, QueueCapacity: 1000, MaxQueueWait: 300 * ms}, func(r *rig) {
		r.feed(traffic{rate: 100, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.says("expire")
		cure(r, 100)
	})
	for _, every := range []int{1, 2, 4} {
		scenario(t, fmt.Sprint("bursts that outrun it every ", every), pool.Fixed(4, pool.Unbounded), func(r *rig) {
			r.feed(traffic{rate: 70, burst: 70 * every, run: 100 * ms})
			r.becomes(protocol.Undersized)
			r.stays(protocol.Undersized, 20*second)
		})
	}
	scenario(t, "bursts that overflow the queue", pool.Fixed(4, 10), func(r *rig) {
		r.feed(traffic{rate: 20, burst: 60, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.stays(protocol.Undersized, 20*second)
		r.says("Raise the queue")
		cure(r, 20)
	})
	scenario(t, "a resize that is too small", pool.Fixed(2, 50), func(r *rig) {
		r.feed(traffic{rate: 100, run: 100 * ms})
		r.becomes(protocol.Undersized)
		if err := r.pool.ResizePool(6, 6); err != nil {
			r.Fatal(err)
		}
		r.stays(protocol.Undersized, 15*second)
		cure(r, 100)
	})
	scenario(t, "up to the limit", pool.Fixed(2, 50), func(r *rig) {
		r.limits.MaxWorkers = 5
		r.feed(traffic{rate: 100, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.says("the most that the application allows")
		r.applyFix()
		r.stays(protocol.Undersized, 10*second)
		r.says("add instances")
	})
	scenario(t, "ordered", pool.Single(100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.says("ordered pool")
	})
	scenario(t, "near the threshold it does not flap", pool.Fixed(4, 8), func(r *rig) {
		r.feed(traffic{rate: 34, gaps: exponential, run: 100 * ms, runs: exponential})
		r.pass(3 * time.Minute)
		if len(r.log) > 7 {
			r.Error("it flapped\n", r.story())
		}
	})
	t.Run("scheduler", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, pool.Scheduled(2, 100), pool.NewScheduler)
			for range 20 {
				r.every("", 500*ms, 100*ms)
			}
			r.becomes(protocol.Undersized)
			r.says("skipped")
			r.applyFix()
			r.becomes(protocol.Healthy)
		})
	})
	for _, interval := range []time.Duration{20 * ms, second, 2 * second} {
		scenario(t, fmt.Sprint("sampled every ", interval), pool.Fixed(4, 1000), func(r *rig) {
			r.interval = interval
			r.feed(traffic{rate: 80, run: 100 * ms})
			r.becomes(protocol.Undersized)
			cure(r, 80)
		})
	}
}

func TestABatchIsNotSaidToOverflow(t *testing.T) {
	scenario(t, "3,000 tasks that take 75 s", pool.Fixed(4, 5000), func(r *rig) {
		r.batch(3000, 100*ms)
		r.becomes(protocol.Undersized)
		r.says("a backlog of 27", "will be gone in about 1 min 9 s", "nothing needs to change")
		for r.sample().Verdict == protocol.Undersized {
			if d := r.latest.Diagnosis; !strings.Contains(d.Summary, "will be gone in") {
				r.Fatalf("got %+v", d)
			}
		}
		r.stays(protocol.Healthy, 30*second)
	})
}

func TestBurstyLossesAreToldForTheirWholePeriod(t *testing.T) {
	scenario(t, "two thirds of 6 a second", pool.Fixed(2, 4), func(r *rig) {
		r.feed(traffic{rate: 6, burst: 18, run: 100 * ms})
		r.becomes(protocol.Undersized)
		for range 10 {
			r.says("67% of the tasks are rejected")
			r.stays(protocol.Undersized, 2*second)
		}
		r.says("6 tasks arrive a second")
	})
}

func TestBurstsThatOverflowFarApart(t *testing.T) {
	for _, queue := range []int{0, 50} {
		scenario(t, fmt.Sprint("each minute, queue ", queue), pool.Fixed(10, queue), func(r *rig) {
			r.limits.MaxWorkers = 200
			r.feed(traffic{rate: 5, run: 20 * ms})
			r.feed(traffic{rate: 2, burst: 120, run: 100 * ms})
			r.becomesWithin(protocol.Undersized, 2*time.Minute+promised)
			r.stays(protocol.Undersized, 2*time.Minute)
			r.says("Bursts overflow", "up to 1 min apart")
			r.applyFix()
			r.becomes(protocol.Healthy)
			before := r.latest.Rejected
			r.stays(protocol.Healthy, 4*time.Minute)
			if lost := r.latest.Rejected - before; lost > 0 {
				r.Errorf("%d tasks were rejected after the fix\n%s", lost, r.story())
			}
		})
	}
}

func TestASchedulerWithNoRoomIsUndersized(t *testing.T) {
	schedulerScenario(t, "timers for an hour ahead", pool.Scheduled(2, 100), func(r *rig) {
		r.feeders.Go(func() {
			for ; r.ctx.Err() == nil; time.Sleep(50 * ms) {
				_, _ = r.pool.(*pool.Scheduler).Schedule(r.ctx, time.Hour, func(context.Context) error { return nil }) // the pool counts refusals
			}
		})
		r.stays(protocol.Healthy, 5*second)
		r.becomes(protocol.Undersized)
		r.says("holds 100 tasks that are not yet due", "Raise the queue to 200")
	})
}

func TestLongTasksThatEndTogetherAfterAJumpInLoadAreNoSlowdown(t *testing.T) {
	for _, s := range []size{{40, 1700 * ms}, {90, 1400 * ms}} {
		scenario(t, s.String(), pool.Fixed(s.workers, 10_000), func(r *rig) {
			calm, surge := s.at(0.5), s.at(3)
			calm.runs, surge.runs = bimodal, bimodal
			stop := r.feed(calm)
			r.pass(12 * second)
			stop()
			r.feed(surge)
			r.becomes(protocol.Undersized)
			r.stays(protocol.Undersized, 10*second)
		})
	}
}
