package watch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var seeds = flag.Uint64("seeds", 1, "how many random loads each trial is judged under")

// traffic describes a load. Its zero fields have no effect.
type traffic struct {
	rate     float64       // arrivals a second, at random times
	run      time.Duration // give or take half
	erratic  bool          // run times are exponential instead
	failing  float64       // share
	deadline time.Duration
	crowd    int64 // the dependency fails when more tasks than this call it at once

	burst      int // tasks at once, give or take half
	burstEvery time.Duration
}

// load submits tasks as the returned pointer says, until the test ends.
func (r *rig) load(seed uint64, first traffic) *atomic.Pointer[traffic] {
	var (
		current atomic.Pointer[traffic]
		calling atomic.Int64
		sources sync.WaitGroup
	)
	current.Store(&first)
	submit := func(random *rand.Rand) {
		scale, luck := 0.5+random.Float64(), random.Float64()
		if current.Load().erratic {
			scale = random.ExpFloat64()
		}
		ctx, opts := context.Background(), []pool.Option(nil)
		cancel := func() {}
		if d := current.Load().deadline; d > 0 {
			ctx, cancel = context.WithTimeout(ctx, d)
			opts = append(opts, pool.TiedToContext())
		}
		err := r.pool.Execute(ctx, func(ctx context.Context) error {
			defer cancel()
			now, callers := current.Load(), calling.Add(1)
			defer calling.Add(-1)
			select {
			case <-time.After(time.Duration(scale * float64(now.run))):
			case <-ctx.Done():
				return ctx.Err()
			}
			if luck < now.failing || now.crowd > 0 && callers > now.crowd {
				return errors.New("the dependency failed")
			}
			return nil
		}, opts...)
		if err != nil {
			cancel()
		}
	}
	source := func(stream uint64, next func(*rand.Rand) (time.Duration, int)) {
		random := rand.New(rand.NewPCG(seed, stream))
		for {
			pause, n := next(random)
			select {
			case <-r.Context().Done():
				return
			case <-time.After(pause):
			}
			for range n {
				submit(random)
			}
		}
	}
	sources.Go(func() {
		source(1, func(random *rand.Rand) (time.Duration, int) {
			if rate := current.Load().rate; rate > 0 {
				return time.Duration(random.ExpFloat64() / rate * float64(time.Second)), 1
			}
			return 100 * time.Millisecond, 0
		})
	})
	if first.burst > 0 {
		sources.Go(func() {
			source(2, func(random *rand.Rand) (time.Duration, int) {
				return first.burstEvery, int((0.5 + random.Float64()) * float64(first.burst))
			})
		})
	}
	r.Cleanup(sources.Wait)
	return &current
}

const ms = time.Millisecond

func TestATrialIsUndoneOnlyIfItDoesHarm(t *testing.T) {
	var (
		steady   = traffic{rate: 50, run: 100 * ms}
		overload = traffic{rate: 100, run: 200 * ms}
		bursts   = traffic{burst: 150, burstEvery: 5 * time.Second, run: 100 * ms}
		waitOf   = func(d time.Duration) protocol.Patch { return protocol.Patch{MaxQueueWait: &d} }
		queueOf  = func(n int) protocol.Patch { return protocol.Patch{QueueCapacity: &n} }
	)
	for _, tt := range []struct {
		name   string
		pool   pool.Config
		load   traffic
		onset  traffic       // the load from a little before the trial
		lead   time.Duration // how long before
		during traffic       // the load from a second into the trial
		patch  protocol.Patch
		within time.Duration // in which it has to be undone; 0 if it has to stay
	}{
		{name: "too few workers", pool: pool.Fixed(10, 10), load: steady, patch: sizeOf(2, 2), within: 8 * time.Second},
		{name: "too few workers, a long queue hides it", pool: pool.Fixed(10, 10_000), load: steady, patch: sizeOf(2, 2), within: 8 * time.Second},
		{name: "too few workers, submitters block", pool: pool.Config{CoreWorkers: 10, QueueCapacity: 500, Rejection: pool.Block}, load: steady, patch: sizeOf(1, 1), within: 8 * time.Second},
		{name: "too few workers, already overloaded", pool: pool.Fixed(10, 20), load: overload, patch: sizeOf(4, 4), within: 10 * time.Second},
		{name: "too few workers for a rising load", pool: pool.Fixed(20, 10), load: traffic{rate: 20, run: 100 * ms}, during: traffic{rate: 100, run: 100 * ms}, patch: sizeOf(4, 4), within: 10 * time.Second},
		{name: "too few workers, rare tasks", pool: pool.Fixed(10, 2), load: traffic{rate: 2, run: 2 * time.Second}, patch: sizeOf(1, 1), within: 40 * time.Second},
		{name: "too few workers, idle before", pool: pool.Fixed(10, 10), during: steady, patch: sizeOf(1, 1), within: 10 * time.Second},
		{name: "more workers swamp the dependency", pool: pool.Fixed(10, 20), load: traffic{rate: 100, run: 200 * ms, crowd: 12}, patch: sizeOf(40, 40), within: 10 * time.Second},
		{name: "a queue too short for the bursts", pool: pool.Fixed(10, 500), load: bursts, patch: queueOf(10), within: 20 * time.Second},
		{name: "a queue too short, tried in the middle of a burst", pool: pool.Fixed(10, 500), load: bursts, onset: bursts, lead: 4700 * ms, patch: queueOf(10), within: 20 * time.Second},
		{name: "a wait too short for the bursts", pool: pool.Fixed(10, 500), load: bursts, patch: waitOf(100 * ms), within: 20 * time.Second},

		{name: "idle", pool: pool.Fixed(10, 10), patch: sizeOf(1, 1)},
		{name: "more workers", pool: pool.Fixed(10, 20), load: overload, patch: sizeOf(30, 30)},
		{name: "fewer workers that are still enough", pool: pool.Fixed(40, 50), load: steady, patch: sizeOf(8, 8)},
		{name: "fewer workers that are enough for the bursts", pool: pool.Fixed(40, 500), load: bursts, patch: sizeOf(6, 6)},
		{name: "the load rises past the new size", pool: pool.Fixed(6, 10), load: steady, during: traffic{rate: 200, run: 100 * ms}, patch: sizeOf(7, 7)},
		{name: "the load rises under an unrelated trial", pool: pool.Fixed(10, 20), load: overload, during: traffic{rate: 200, run: 200 * ms}, patch: queueOf(30)},
		{name: "the load falls", pool: pool.Fixed(10, 10), load: steady, during: traffic{rate: 3, run: 100 * ms}, patch: sizeOf(8, 8)},
		{name: "the load stops", pool: pool.Fixed(10, 20), load: overload, during: traffic{run: 200 * ms}, patch: sizeOf(12, 12)},
		{name: "half the tasks always fail", pool: pool.Fixed(10, 10), load: traffic{rate: 10, run: 100 * ms, failing: 0.5}, patch: sizeOf(12, 12)},
		{name: "a few erratic tasks pile up", pool: pool.Fixed(5, 10_000), load: traffic{rate: 10, run: time.Second, erratic: true}, patch: queueOf(20_000)},
		{name: "many erratic tasks pile up", pool: pool.Fixed(5, 10_000), load: traffic{rate: 60, run: 150 * ms, erratic: true}, patch: queueOf(20_000)},
		{name: "bursts of long tasks", pool: pool.Fixed(20, 500), load: traffic{burst: 40, burstEvery: 15 * time.Second, run: 4 * time.Second}, patch: sizeOf(22, 22)},
		{name: "bursts over a trickle", pool: pool.Fixed(10, 100), load: traffic{rate: 10, burst: 150, burstEvery: 7 * time.Second, run: 100 * ms}, patch: sizeOf(11, 11)},
		{name: "a wait limit sheds a long queue", pool: pool.Fixed(10, 10_000), load: overload, patch: waitOf(500 * ms)},
		{name: "a wait limit just after a slowdown", pool: pool.Fixed(10, 10_000), load: traffic{rate: 100, run: 20 * ms}, onset: overload, lead: 2 * time.Second, patch: waitOf(500 * ms)},
		{name: "a wait limit against stale work", pool: pool.Fixed(10, 1000), load: traffic{rate: 100, run: 20 * ms, deadline: time.Second},
			onset: traffic{rate: 100, run: 200 * ms, deadline: time.Second}, lead: 3 * time.Second, patch: waitOf(500 * ms)},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(tt.name, "/", seed), func(t *testing.T) {
				withRig(t, tt.pool, func(r *rig) {
					load, settings := r.load(seed, tt.load), r.pool.Settings()
					pass(16*time.Second + time.Duration(seed)*370*ms)
					if tt.lead > 0 {
						load.Store(&tt.onset)
						pass(tt.lead)
					}
					trial := r.set(tt.patch, time.Hour)
					pass(time.Second)
					if tt.during != (traffic{}) {
						load.Store(&tt.during)
					}
					if tt.within == 0 {
						pass(40 * time.Second)
						r.wantStatus(trial, protocol.OnTrial)
						return
					}
					pass(tt.within - time.Second)
					r.wantStatus(trial, protocol.Undone)
					if note := r.change(trial).Note; r.pool.Settings() != settings || !strings.Contains(note, "succeed fell from") {
						r.Errorf("settings = %+v, note = %q", r.pool.Settings(), note)
					}
				})
			})
		}
	}
}

func TestHarmIsTracedThroughLaterTrials(t *testing.T) {
	withRig(t, pool.Fixed(10, 10), func(r *rig) {
		r.load(1, traffic{rate: 50, run: 100 * ms})
		pass(10 * time.Second)
		innocent := r.set(protocol.Patch{KeepAlive: new(time.Second)}, time.Hour)
		pass(5 * time.Second)
		r.set(sizeOf(1, 1), time.Hour)
		pass(1500 * ms)
		r.set(sizeOf(2, 2), time.Hour) // better than before, and still harmful
		pass(20 * time.Second)
		r.wantSize(10, 10)
		r.wantStatus(innocent, protocol.OnTrial)
	})
}

func TestAChangeShowsItsEffect(t *testing.T) {
	withRig(t, pool.Fixed(10, 100), func(r *rig) {
		r.load(1, traffic{rate: 100, run: 200 * ms})
		pass(12 * time.Second)
		id := r.set(sizeOf(40, 40), 0)
		near := func(got, want float64) bool { return math.Abs(got-want) < 0.15*want }
		if e := r.change(id).Before; e == nil || !near(e.Arrivals, 100) || !near(e.Successes, 50) || e.WaitP99 < time.Second {
			r.Errorf("before: %v, want 50 of 100 a second and a long wait", e)
		}
		if pass(4 * time.Second); r.change(id).After == nil {
			r.Error("no early figure for the effect after 4 s")
		}
		pass(7 * time.Second)
		if e := r.change(id).After; !near(e.Arrivals, 100) || !near(e.Successes, 100) || e.WaitP99 > 50*ms {
			r.Errorf("after: %v, want 100 of 100 a second and no wait", e)
		}
	})
}
