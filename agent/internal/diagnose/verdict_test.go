package diagnose_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestStuck(t *testing.T) {
	for _, s := range sizes {
		for _, warmUp := range []time.Duration{0, 15 * second} {
			scenario(t, fmt.Sprint(s, " after ", warmUp), pool.Fixed(s.workers, 5*s.workers), func(r *rig) {
				if warmUp == 0 {
					r.slowDown("", hang)
				}
				r.feed(s.at(0.6))
				r.stays(protocol.Healthy, warmUp)
				if warmUp > 0 {
					r.slowDown("", hang)
					r.stays(protocol.Healthy, s.run) // those that had started still finish
				}
				r.becomes(protocol.Stuck)
				r.stays(protocol.Stuck, 15*second)
				r.says("Nothing has finished", "stack")
				r.slowDown("", 1)
				r.pass(s.run)
				if !r.until(protocol.Healthy, 15*second) {
					r.Fatal("no recovery\n", r.story())
				}
			})
		}
	}
	scenario(t, "again and again", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 20 * ms})
		for range 3 {
			r.stays(protocol.Healthy, 5*second)
			r.slowDown("", hang)
			r.becomes(protocol.Stuck)
			r.stays(protocol.Stuck, 20*second)
			r.slowDown("", 1)
			r.becomes(protocol.Healthy)
		}
		r.stays(protocol.Healthy, 20*second)
		r.slowDown("", 5)
		r.becomes(protocol.SlowTasks)
	})
	scenario(t, "the only worker, with no queue", pool.Single(10), func(r *rig) {
		r.batch(30, 5*ms)
		r.stays(protocol.Healthy, 2*second)
		r.batch(1, time.Hour)
		r.becomes(protocol.Stuck)
	})
	scenario(t, "with workers to spare", pool.Standard(100), func(r *rig) {
		r.slowDown("", hang)
		r.feed(traffic{rate: 5, run: 20 * ms})
		r.becomes(protocol.Stuck)
	})
	scenario(t, "while the queue expires", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 20 * ms, deadline: 500 * ms, tie: ignores})
		r.stays(protocol.Healthy, 5*second)
		r.slowDown("", hang)
		r.becomes(protocol.Stuck)
	})
	schedulerScenario(t, "a job that keeps the others from running", pool.Scheduled(1, 10), func(r *rig) {
		r.every("poll", 200*ms, 10*ms)
		r.every("flush", second, 10*ms)
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("poll", hang)
		r.becomes(protocol.Stuck)
	})
	scenario(t, "callers that wait fill every worker", pool.Fixed(4, 100), func(r *rig) {
		r.clients(4, 20*ms)
		r.stays(protocol.Healthy, 5*second)
		r.slowDown("", hang)
		r.becomes(protocol.Stuck)
	})
	scenario(t, "a trickle of tasks, with workers to spare", pool.Standard(100), func(r *rig) {
		r.feed(traffic{rate: 0.5, run: 20 * ms})
		r.stays(protocol.Healthy, time.Minute)
		r.slowDown("", hang)
		r.becomes(protocol.Stuck)
	})
}

func TestStaleWork(t *testing.T) {
	for name, tie := range map[string]tie{"honours": honours, "ignores": ignores, "overruns": overruns, "private": private} {
		scenario(t, "the overload drill, "+name, pool.Fixed(10, 1000), func(r *rig) {
			r.feed(traffic{rate: 100, run: 20 * ms, deadline: second, tie: tie})
			r.stays(protocol.Healthy, 5*second)
			r.slowDown("", 10)
			r.becomes(protocol.StaleWork)
			r.stays(protocol.StaleWork, 10*second)
			r.says("miss their deadline", "MaxQueueWait")
			before := r.successes(2 * second)
			r.applyFix()
			r.pass(2 * second)
			if after := r.successes(5 * second); before > 5 || after < 45 {
				r.Errorf("successes went from %v to %v a second, want from about 0 to 45\n%s", before, after, r.story())
			}
			r.stays(protocol.SlowTasks, 10*second) // what is left once the queue is fresh
			r.slowDown("", 1)
			r.becomes(protocol.Healthy)
			if len(r.log) != 4 {
				r.Error("it flapped\n", r.story())
			}
		})
	}
	for _, tt := range []struct {
		size
		load     float64
		deadline time.Duration
	}{
		{size{1, 100 * ms}, 2, 500 * ms},
		{size{2, 200 * ms}, 3, 300 * ms},
		{size{4, 20 * ms}, 1.2, 100 * ms},
		{size{4, 100 * ms}, 2.5, 300 * ms},
		{size{8, 100 * ms}, 10, 2 * second},
		{size{60, second}, 3, 3 * second},
	} {
		for _, tie := range []tie{honours, overruns} {
			scenario(t, fmt.Sprint(tt, " from the start, tie ", tie), pool.Fixed(tt.workers, pool.Unbounded), func(r *rig) {
				stream := tt.at(tt.load)
				stream.deadline, stream.tie = tt.deadline, tie
				r.feed(stream)
				r.becomes(protocol.StaleWork)
				r.applyFix()
				r.pass(tt.deadline)
				if got, capacity := r.successes(4*second), tt.at(1).rate; got < 0.8*capacity {
					r.Errorf("%v successes a second after the fix, of %v possible\n%s", got, capacity, r.story())
				}
				r.pass(3 * second)
				r.stays(protocol.Undersized, 5*second)
			})
		}
	}
}

func TestSlowTasks(t *testing.T) {
	for _, tt := range []struct {
		size
		load, factor float64
	}{
		{size{1, 50 * ms}, 0.5, 10},
		{size{4, 20 * ms}, 0.6, 2.2},
		{size{10, 20 * ms}, 0.1, 150},
		{size{64, 100 * ms}, 0.1, 4}, // no backlog
		{size{500, 600 * ms}, 0.2, 5},
	} {
		for _, runs := range []shape{constant, exponential} {
			scenario(t, fmt.Sprint(tt, runs.name), pool.Fixed(tt.workers, 10*tt.workers), func(r *rig) {
				stream := tt.at(tt.load)
				stream.runs = runs
				r.feed(stream)
				r.stays(protocol.Healthy, 2*second+10*tt.run)
				r.slowDown("", tt.factor)
				r.becomes(protocol.SlowTasks)
				r.stays(protocol.SlowTasks, 15*second)
				r.slowDown("", 1)
				if !r.until(protocol.Healthy, 20*second) {
					r.Fatal("no recovery\n", r.story())
				}
			})
		}
	}
	scenario(t, "names the one that slowed", pool.Fixed(40, 100), func(r *rig) {
		r.feed(traffic{name: "report", rate: 5, run: 400 * ms})
		r.feed(traffic{name: "read", rate: 60, run: 10 * ms})
		r.feed(traffic{name: "look\nup", rate: 10, run: 20 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.slowDown("look\nup", 15)
		r.becomes(protocol.SlowTasks)
		r.says(`"look\nup" take`, "15 times their earlier 20 ms")
	})
	scenario(t, "a newcomer that swamps the pool is a hog instead", pool.Fixed(4, 1000), func(r *rig) {
		r.feed(traffic{name: "read", rate: 40, run: 10 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.feed(traffic{name: "export", rate: 40, run: 300 * ms})
		r.becomes(protocol.Hogged)
		r.says(`"export"`)
	})
	scenario(t, "from before the first sample", pool.Fixed(20, 100), func(r *rig) {
		r.feed(traffic{rate: 50, run: 20 * ms})
		time.Sleep(second)
		r.slowDown("", 10)
		r.becomes(protocol.SlowTasks)
	})
	scenario(t, "after only a second", pool.Fixed(4, 1000), func(r *rig) {
		r.feed(traffic{rate: 100, run: 5 * ms})
		r.stays(protocol.Healthy, second)
		r.slowDown("", 20)
		r.becomes(protocol.SlowTasks)
	})
	scenario(t, "a creeping rise", pool.Fixed(40, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 20 * ms})
		r.stays(protocol.Healthy, 10*second)
		for factor := 1.0; factor < 5; factor *= 1.05 {
			r.slowDown("", factor)
			r.pass(second)
		}
		r.stays(protocol.SlowTasks, 5*second)
	})
	scenario(t, "becomes the usual in the end", pool.Fixed(40, 100), func(r *rig) {
		r.feed(traffic{rate: 4, run: 50 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("", 6)
		r.becomes(protocol.SlowTasks)
		r.stays(protocol.SlowTasks, 9*time.Minute)
		r.pass(2 * time.Minute)
		r.stays(protocol.Healthy, 10*second)
	})
}

func TestMaxUnreachable(t *testing.T) {
	queueFirst := func(core, most, queue int) pool.Config {
		return pool.Config{CoreWorkers: core, MaxWorkers: most, QueueCapacity: queue, Growth: pool.QueueFirst}
	}
	for _, s := range sizes {
		for _, load := range []float64{2, 6} {
			scenario(t, fmt.Sprint(s, load), queueFirst(s.workers, 3*s.workers, pool.Unbounded), func(r *rig) {
				r.limits.MaxWorkers = 10_000
				r.feed(s.at(load))
				r.becomes(protocol.MaxUnreachable)
				r.stays(protocol.MaxUnreachable, 2*second)
				r.says(fmt.Sprintf("Only %d of up to %d workers", s.workers, 3*s.workers))
				r.applyFix()
				r.becomes(protocol.Healthy)
				r.stays(protocol.Healthy, 5*second)
			})
		}
	}
	scenario(t, "core of 0", queueFirst(0, 8, 1000), func(r *rig) {
		r.feed(traffic{rate: 30, run: 100 * ms})
		r.becomes(protocol.MaxUnreachable)
	})
	scenario(t, "clients that wait", queueFirst(2, 20, 100), func(r *rig) {
		r.clients(16, 50*ms)
		r.becomes(protocol.MaxUnreachable)
		r.stays(protocol.MaxUnreachable, 10*second)
	})
	scenario(t, "a long batch", queueFirst(2, 20, 1000), func(r *rig) {
		r.batch(500, 100*ms)
		r.becomes(protocol.MaxUnreachable)
	})
	scenario(t, "not once max is reached", queueFirst(2, 4, 10), func(r *rig) {
		r.feed(traffic{rate: 100, run: 100 * ms})
		r.becomes(protocol.Undersized)
		r.applyFix()
		r.becomes(protocol.Healthy)
	})
}
