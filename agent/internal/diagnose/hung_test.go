package diagnose_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestHungWorkersWhileOthersServe(t *testing.T) {
	for _, name := range []string{"order", ""} {
		scenario(t, fmt.Sprintf("45 of 50, one after another, named %q", name), pool.Fixed(50, 200), func(r *rig) {
			r.feed(traffic{rate: 40, run: 50 * ms})
			stop := r.feed(traffic{name: name, rate: 3, run: 5 * ms})
			r.stays(protocol.Healthy, 8*second)
			stop()
			time.AfterFunc(14900*ms, r.feed(traffic{name: name, rate: 3, run: time.Hour}))
			r.becomesWithin(protocol.HungWorkers, 13*second)
			r.stays(protocol.HungWorkers, time.Minute)
			r.says("45 of 50 workers are held by", name, "stack")
		})
	}
	scenario(t, "two of four, again and again", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{name: "read", rate: 20, run: 10 * ms})
		r.feed(traffic{name: "order", rate: 1, run: 10 * ms})
		for range 4 {
			r.stays(protocol.Healthy, 25*second)
			r.slowDown("order", hang)
			r.pass(2 * second)
			r.mu.Lock()
			delete(r.slowdowns, "order") // without freeing the two
			r.mu.Unlock()
			r.becomes(protocol.HungWorkers)
			r.stays(protocol.HungWorkers, 30*second)
			r.says(`2 of 4 workers are held by tasks named "order"`, "one usually takes 10 ms")
			r.slowDown("order", 1)
			r.becomes(protocol.Healthy)
		}
	})
	scenario(t, "a name that hangs from its first task", pool.Fixed(20, 100), func(r *rig) {
		r.feed(traffic{name: "read", rate: 20, run: 10 * ms})
		r.stays(protocol.Healthy, 3*second)
		r.batchOf("export", 15, time.Hour)
		r.becomes(protocol.HungWorkers)
		r.says(`"export"`, "none has finished yet")
	})
	scenario(t, "a fifth at once, under a name that is always quick", pool.Fixed(50, 100), func(r *rig) {
		r.feed(traffic{name: "order", rate: 20, run: 10 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.batchOf("order", 10, time.Hour)
		r.becomesWithin(protocol.HungWorkers, 20*second)
	})
	scenario(t, "cancelling them cures it", pool.Fixed(10, 100), func(r *rig) {
		r.feed(traffic{name: "order", rate: 2, run: 10 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.batchOf("order", 6, time.Hour)
		r.becomes(protocol.HungWorkers)
		for _, w := range r.pool.Workers() {
			if w.Running > second {
				r.pool.CancelTask(w.TaskID)
			}
		}
		r.becomes(protocol.Healthy)
		r.stays(protocol.Healthy, 30*second)
	})
	scenario(t, "a slow leak", pool.Fixed(100, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 20 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.inject("", fault{share: 0.005})
		r.becomesWithin(protocol.HungWorkers, 3*time.Minute)
		if r.latest.Active > 15 {
			r.Errorf("it took %d of 100 workers", r.latest.Active)
		}
		r.stays(protocol.HungWorkers, time.Minute)
	})
	scenario(t, "many, in a pool that has no real bound", pool.Cached(10_000), func(r *rig) {
		r.feed(traffic{rate: 30, run: 20 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.batch(50, time.Hour)
		r.becomesWithin(protocol.HungWorkers, 20*second)
	})
	scenario(t, "until a long deadline", pool.Fixed(50, 200), func(r *rig) {
		r.feed(traffic{name: "read", rate: 40, run: 50 * ms})
		r.feed(traffic{name: "order", rate: 1.4, run: 5 * ms, deadline: 30 * second})
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("order", hang)
		r.becomesWithin(protocol.HungWorkers, 20*second)
		r.stays(protocol.HungWorkers, 2*time.Minute)
	})
	scenario(t, "no more workers are advised for the backlog", pool.Fixed(10, 1000), func(r *rig) {
		r.feed(traffic{rate: 70, run: 100 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.batch(6, time.Hour)
		if n := r.follow(30 * second); n > 0 || r.latest.Diagnosis.Verdict != protocol.HungWorkers {
			r.Error("want hung-workers, and no change\n", r.story())
		}
	})
}

func TestAPeriodicJobThatHangs(t *testing.T) {
	for _, warmUp := range []time.Duration{0, 10 * second} {
		schedulerScenario(t, fmt.Sprint("among others, after ", warmUp), pool.Scheduled(4, 100), func(r *rig) {
			r.every("victim", 500*ms, 10*ms)
			r.every("other", second, 10*ms)
			r.stays(protocol.Healthy, warmUp)
			r.slowDown("victim", hang)
			r.becomes(protocol.HungWorkers)
			r.stays(protocol.HungWorkers, 30*second)
			r.says(`job "victim" should run every 500 ms`)
			r.slowDown("victim", 1)
			r.becomes(protocol.Healthy)
		})
	}
	schedulerScenario(t, "alone", pool.Scheduled(2, 10), func(r *rig) {
		r.every("", 200*ms, 10*ms)
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("", hang)
		r.becomes(protocol.HungWorkers)
	})
	schedulerScenario(t, "an hourly one", pool.Scheduled(2, 10), func(r *rig) {
		r.interval = second
		r.every("report", time.Hour, 2*second)
		r.stays(protocol.Healthy, 2*time.Hour-second)
		r.slowDown("report", hang)
		r.becomesWithin(protocol.HungWorkers, 70*second)
	})
}

func TestStreamsAndLongTasksAreNotHung(t *testing.T) {
	for _, name := range []string{"stream", ""} {
		for _, streams := range []int{1, 5} {
			scenario(t, fmt.Sprintf("%d named %q on a quiet pool", streams, name), pool.Standard(100), func(r *rig) {
				r.batch(30, 5*ms)
				r.batchOf(name, streams, time.Hour)
				r.feed(traffic{rate: 0.1, run: 5 * ms})
				r.stays(protocol.Healthy, 2*time.Minute)
				r.says("the oldest has run for")
			})
		}
	}
	for _, workers := range []int{1, 2} {
		scenario(t, fmt.Sprint("one stream on ", workers), pool.Fixed(workers, 10), func(r *rig) {
			r.batchOf("page", 30, 5*ms)
			r.batchOf("stream", 1, time.Hour)
			r.stays(protocol.Healthy, time.Minute)
		})
	}
	scenario(t, "nothing but a dozen streams", pool.Standard(100), func(r *rig) {
		time.AfterFunc(12*second, r.feed(traffic{rate: 1, run: time.Hour}))
		r.stays(protocol.Healthy, time.Minute)
	})
	scenario(t, "long polls hold half the workers", pool.Fixed(60, 100), func(r *rig) {
		r.feed(traffic{name: "page", rate: 20, run: 10 * ms})
		r.feed(traffic{name: "poll", rate: 1, run: 30 * second})
		r.stays(protocol.Healthy, 3*time.Minute)
	})
	scenario(t, "unnamed long tasks, once they are seen to come back", pool.Fixed(50, 100), func(r *rig) {
		r.feed(traffic{rate: 100, run: 10 * ms})
		r.feed(traffic{rate: 1, run: 20 * second})
		r.pass(30 * second)
		r.stays(protocol.Healthy, time.Minute)
	})
	scenario(t, "a name that is always long fills the pool", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{name: "page", rate: 20, run: 10 * ms})
		r.batchOf("report", 1, 20*second)
		r.stays(protocol.Healthy, 30*second)
		r.batchOf("report", 4, 20*second)
		for range 25 * second / r.interval {
			if v := r.sample().Verdict; v == protocol.Stuck || v == protocol.HungWorkers {
				r.Fatal(r.story())
			}
		}
	})
	schedulerScenario(t, "a job that always outlasts its period", pool.Scheduled(2, 10), func(r *rig) {
		r.every("sync", second, 12*second)
		r.pass(20 * second)
		r.stays(protocol.Healthy, 2*time.Minute)
	})
}
