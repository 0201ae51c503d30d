package diagnose_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var sizes = []size{{1, 100 * ms}, {2, second}, {4, 50 * ms}, {32, 400 * ms}, {500, 3 * second}}

func TestSteadyLoadIsHealthy(t *testing.T) {
	for _, s := range sizes {
		scenario(t, fmt.Sprint(s, " full with no backlog"), pool.Fixed(s.workers, 1000), func(r *rig) {
			r.clients(s.workers, s.run)
			r.stays(protocol.Healthy, 20*second)
			r.says("keep up")
		})
		scenario(t, fmt.Sprint(s, " idle then busy"), pool.Fixed(s.workers, 1000), func(r *rig) {
			r.stays(protocol.Healthy, 20*second)
			r.says("No tasks")
			r.feed(s.at(0.95))
			r.stays(protocol.Healthy, 20*second)
		})
	}
	for _, runs := range []shape{constant, exponential, bimodal} {
		scenario(t, "random arrivals, "+runs.name, pool.Fixed(8, 1000), func(r *rig) {
			r.feed(traffic{rate: 60, gaps: exponential, run: 100 * ms, runs: runs})
			r.stays(protocol.Healthy, time.Minute)
		})
	}
	scenario(t, "hand-off", pool.Cached(40), func(r *rig) {
		r.feed(traffic{rate: 100, gaps: exponential, run: 200 * ms, runs: exponential})
		r.stays(protocol.Healthy, 30*second)
	})
	scenario(t, "queue-first with room at core", pool.Config{CoreWorkers: 4, MaxWorkers: 40, QueueCapacity: 500, Growth: pool.QueueFirst}, func(r *rig) {
		r.feed(traffic{rate: 60, gaps: exponential, run: 50 * ms, runs: exponential})
		r.stays(protocol.Healthy, time.Minute)
	})
	scenario(t, "more clients than workers, with a short steady wait", pool.Fixed(4, 100), func(r *rig) {
		r.clients(12, 40*ms)
		r.stays(protocol.Healthy, 30*second)
	})
	scenario(t, "deadlines that are met", pool.Fixed(10, 1000), func(r *rig) {
		r.feed(traffic{rate: 100, gaps: exponential, run: 60 * ms, runs: exponential, deadline: second})
		r.stays(protocol.Healthy, 20*second)
	})
	scenario(t, "timeouts with no queue", pool.Fixed(50, 1000), func(r *rig) {
		r.feed(traffic{rate: 50, run: 100 * ms, runs: exponential, deadline: 100 * ms})
		r.stays(protocol.Healthy, 20*second)
	})
	scenario(t, "a full CPU with no backlog", pool.Fixed(4, 100), func(r *rig) {
		r.proc.CPU = new(2.0)
		r.feed(traffic{rate: 20, run: 50 * ms})
		r.stays(protocol.Healthy, 20*second)
	})
}

func TestBurstsAreHealthy(t *testing.T) {
	for _, growth := range []pool.Growth{pool.Eager, pool.QueueFirst} {
		c := pool.Fixed(4, 2000)
		if c.Growth = growth; growth == pool.QueueFirst {
			c.MaxWorkers = 16
		}
		for _, every := range []time.Duration{250 * ms, second, 3 * second, 10 * second} {
			scenario(t, fmt.Sprint(growth, " every ", every), c, func(r *rig) {
				r.feed(traffic{rate: 32, burst: int(32 * every.Seconds()), run: 100 * ms})
				r.stays(protocol.Healthy, 40*second)
			})
		}
		scenario(t, fmt.Sprint(growth, " twice the capacity for five seconds"), c, func(r *rig) {
			r.feed(traffic{rate: 12, run: 100 * ms})
			r.stays(protocol.Healthy, 5*second)
			stop := r.feed(traffic{rate: 68, run: 100 * ms})
			r.stays(protocol.Healthy, 5*second)
			stop()
			r.stays(protocol.Healthy, 20*second)
		})
	}
	for _, s := range sizes {
		scenario(t, fmt.Sprint(s, " a batch that drains"), pool.Fixed(s.workers, pool.Unbounded), func(r *rig) {
			r.batch(int(20*s.at(1).rate), s.run)
			r.stays(protocol.Healthy, 10*second)
			r.says("worked off")
			r.stays(protocol.Healthy, 15*second)
		})
	}
	for _, policy := range []pool.Rejection{pool.Block, pool.CallerRuns} {
		scenario(t, fmt.Sprint("bursts held back by ", policy), pool.Config{CoreWorkers: 4, QueueCapacity: 10, Rejection: policy}, func(r *rig) {
			r.feed(traffic{rate: 20, burst: 40, run: 100 * ms})
			r.stays(protocol.Healthy, 30*second)
		})
	}
	scenario(t, "one burst that overflows", pool.Fixed(4, 50), func(r *rig) {
		r.feed(traffic{rate: 10, run: 100 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.batch(500, 100*ms)
		r.stays(protocol.Healthy, 20*second)
	})
	scenario(t, "one burst that outruns its deadlines", pool.Fixed(4, 1000), func(r *rig) {
		stream := traffic{rate: 10, run: 100 * ms, deadline: 2 * second}
		r.feed(stream)
		r.stays(protocol.Healthy, 5*second)
		for range 500 {
			r.submit(stream, stream.run)
		}
		r.stays(protocol.Healthy, 20*second)
	})
	scenario(t, "a pause of two seconds", pool.Fixed(4, 1000), func(r *rig) {
		r.feed(traffic{rate: 50, run: 40 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.slowDown("", hang)
		r.stays(protocol.Healthy, 2*second)
		r.slowDown("", 1)
		r.stays(protocol.Healthy, 20*second)
	})
}

func TestLongTasksAreHealthy(t *testing.T) {
	scenario(t, "seven seconds each", pool.Fixed(4, 10), func(r *rig) {
		r.clients(4, 7*second)
		r.stays(protocol.Healthy, time.Minute)
	})
	scenario(t, "one job alone", pool.Fixed(4, 10), func(r *rig) {
		r.batch(1, time.Minute)
		r.stays(protocol.Healthy, 70*second)
	})
	scenario(t, "one among quick ones", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 20, run: 20 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.batch(1, 20*second)
		r.stays(protocol.Healthy, 40*second)
	})
	for seed := range uint64(10) {
		scenario(t, fmt.Sprint("one in a hundred is long, seed ", seed), pool.Fixed(20, 100), func(r *rig) {
			r.seed = seed << 8
			r.feed(traffic{rate: 200, run: 10 * ms})
			r.feed(traffic{rate: 2, gaps: exponential, run: 2 * second})
			r.stays(protocol.Healthy, 15*second)
		})
	}
	scenario(t, "half are long from the start", pool.Fixed(100, 100), func(r *rig) {
		r.feed(traffic{rate: 10, run: 10 * ms})
		r.feed(traffic{rate: 10, run: 4 * second})
		r.stays(protocol.Healthy, 30*second)
	})
	scenario(t, "the long ones first finish after ten seconds", pool.Fixed(100, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 300 * ms})
		r.stays(protocol.Healthy, second)
		r.feed(traffic{rate: 3, run: 10 * second})
		r.stays(protocol.Healthy, 40*second)
	})
	scenario(t, "the mix shifts to a name that is slower", pool.Fixed(40, 100), func(r *rig) {
		r.feed(traffic{name: "read", rate: 50, run: 10 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.feed(traffic{name: "report", rate: 20, run: 500 * ms})
		r.stays(protocol.Healthy, 20*second)
	})
}

func TestSchedulerWithHourlyJobsIsHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, pool.Scheduled(2, 10), pool.NewScheduler)
		r.interval = second
		r.every("", time.Hour, 40*second)
		r.every("", time.Minute, 5*ms)
		r.stays(protocol.Healthy, 2*time.Hour+time.Minute)
	})
}

func TestShutdownIsHealthy(t *testing.T) {
	scenario(t, "refusals afterwards", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 20, run: 50 * ms})
		r.stays(protocol.Healthy, 3*second)
		r.pool.ShutdownNow()
		r.stays(protocol.Healthy, 15*second)
		r.says("shut down")
	})
}

func TestARareSlowKindThatTheFirstSecondsLackedIsHealthy(t *testing.T) {
	for _, lacked := range []time.Duration{second, 4 * second} {
		scenario(t, fmt.Sprint(lacked), pool.Fixed(24, 200), func(r *rig) {
			r.feed(traffic{name: "product", rate: 93, gaps: exponential, run: 5 * ms})
			r.stays(protocol.Healthy, lacked)
			r.feed(traffic{name: "product", rate: 7, gaps: exponential, run: 800 * ms})
			r.stays(protocol.Healthy, time.Minute)
		})
	}
}
