package watch

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var seeds = flag.Uint64("seeds", 1, "how many random loads each trial and each shop is played under")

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

		{name: "a queue too short for bursts that come later", pool: pool.Fixed(10, 500), load: traffic{rate: 2, run: 100 * ms}, during: traffic{rate: 70, run: 100 * ms}, patch: queueOf(0).With(sizeOf(6, 6)), within: 20 * time.Second},
		{name: "too few workers for callers who wait their turn", pool: pool.Fixed(10, 100), load: traffic{callers: 10, run: 100 * ms}, patch: sizeOf(4, 4), within: 8 * time.Second},
		{name: "too few workers for one submitter who blocks", pool: pool.Config{CoreWorkers: 10, QueueCapacity: 2, Rejection: pool.Block}, load: steady, patch: sizeOf(2, 2), within: 8 * time.Second},
		{name: "a fifth of the tasks are turned away", pool: pool.Fixed(40, 0), load: traffic{rate: 200, run: 100 * ms}, patch: sizeOf(18, 18), within: 30 * time.Second},

		{name: "callers who wait their turn get more workers", pool: pool.Fixed(5, 100), load: traffic{callers: 10, run: 100 * ms}, patch: sizeOf(8, 8)},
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

func TestHarmCountsHoweverLateItSetsIn(t *testing.T) {
	withRig(t, pool.Fixed(10, 20), func(r *rig) {
		load := r.load(1, traffic{rate: 20, run: 200 * ms, crowd: 12})
		pass(20 * time.Second)
		trial := r.set(sizeOf(40, 40), time.Hour)
		pass(4 * time.Minute)
		r.wantStatus(trial, protocol.OnTrial)
		load.Store(&traffic{rate: 150, run: 200 * ms, crowd: 12})
		pass(8 * time.Second)
		r.wantStatus(trial, protocol.Undone)
	})
}

func TestATrialIsJudgedOnItsNeighbours(t *testing.T) {
	requests := traffic{rate: 50, run: 20 * ms, deadline: 250 * ms}
	patient := traffic{rate: 50, run: 20 * ms}
	for _, tt := range []struct {
		name    string
		api     pool.Config
		load    traffic
		shares  bool    // the tried pool's connections
		during  traffic // the load from some seconds into the trial
		shrinks bool    // by the application's hand, likewise
		harmed  bool
	}{
		{name: "it loses its connections", api: pool.Fixed(50, 200), load: requests, shares: true, harmed: true},
		{name: "its callers are kept waiting", api: pool.Fixed(50, 200), load: traffic{callers: 3, run: 20 * ms}, shares: true, harmed: true},
		{name: "its queue grows", api: pool.Fixed(3, pool.Unbounded), load: patient, shares: true, harmed: true},
		{name: "its load stops", api: pool.Fixed(50, 200), load: requests, during: traffic{run: 20 * ms}},
		{name: "its load falls", api: pool.Fixed(50, 200), load: requests, during: traffic{rate: 5, run: 20 * ms}},
		{name: "its load overflows it", api: pool.Fixed(2, 5), load: patient, during: traffic{rate: 300, run: 20 * ms}},
		{name: "its load makes all its work stale", api: pool.Fixed(2, 1000), load: requests, during: traffic{rate: 300, run: 20 * ms, deadline: 250 * ms}},
		{name: "its application shrinks it", api: pool.Fixed(10, 2), load: traffic{rate: 50, run: 100 * ms}, shrinks: true},
		{name: "it was failing before", api: pool.Fixed(50, 200), load: traffic{rate: 50, run: 20 * ms, failing: 0.6}},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(tt.name, "/", seed), func(t *testing.T) {
				withRig(t, pool.Fixed(4, 50), func(r *rig) {
					connections, first := make(chan struct{}, 8), tt.load
					if tt.shares {
						first.shared = connections
					}
					r.load(seed, traffic{rate: 100, run: 200 * ms, shared: connections})
					api := r.neighbour("api", tt.api)
					load := api.load(seed+1, first)
					pass(15 * time.Second)
					trial := r.set(sizeOf(30, 30), time.Hour)
					pass(3 * time.Second)
					if tt.during != (traffic{}) {
						load.Store(&tt.during)
					}
					if tt.shrinks {
						r.must(api.pool.ResizePool(1, 1))
					}
					if !tt.harmed {
						pass(20 * time.Second)
						r.wantStatus(trial, protocol.OnTrial)
						return
					}
					pass(5 * time.Second)
					r.wantStatus(trial, protocol.Undone)
					if note := r.change(trial).Note; !strings.Contains(note, `in pool "api"`) {
						r.Errorf("note = %q", note)
					}
				})
			})
		}
	}
}

func TestATrialIsJudgedNameByName(t *testing.T) {
	reads := traffic{name: "read", rate: 40, run: 50 * ms}
	each := func(name string, c pool.Config, test func(r *rig, seed uint64)) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { withRig(t, c, func(r *rig) { test(r, 2*seed) }) })
		}
	}
	each("a sound route is shed for one that hangs", pool.Fixed(50, 200), func(r *rig, seed uint64) {
		r.load(seed, traffic{name: "read", rate: 40, run: 50 * ms, deadline: 2 * time.Second})
		orders := r.load(seed+1, traffic{name: "order", rate: 40, run: ms, deadline: 2 * time.Second})
		pass(10 * time.Second)
		orders.Store(&traffic{rate: 40, run: time.Hour, deadline: 2 * time.Second})
		pass(15 * time.Second)
		trial := r.set(protocol.Patch{MaxQueueWait: new(200 * ms)}, time.Hour)
		pass(10 * time.Second)
		r.wantStatus(trial, protocol.Undone)
	})
	each("a few of a sound route are shed, for no gain", pool.Fixed(10, 500), func(r *rig, seed uint64) {
		r.load(seed, traffic{name: "read", rate: 85, run: 100 * ms})
		pass(20 * time.Second)
		trial := r.set(protocol.Patch{MaxQueueWait: new(30 * ms)}, time.Hour)
		pass(20 * time.Second)
		r.wantStatus(trial, protocol.Undone)
	})
	each("a small name pays for a large one's gain", pool.Fixed(10, 1000), func(r *rig, seed uint64) {
		r.load(seed, traffic{name: "bulk", rate: 60, run: 100 * ms})
		small := r.load(seed+1, traffic{name: "pay", rate: 4, run: 10 * ms})
		pass(20 * time.Second)
		trial := r.set(sizeOf(20, 20), time.Hour)
		small.Store(&traffic{rate: 4, run: 10 * ms, failing: 1})
		pass(10 * time.Second)
		r.wantStatus(trial, protocol.Undone)
		if note := r.change(trial).Note; !strings.Contains(note, `"pay" tasks`) {
			r.Errorf("note = %q", note)
		}
	})
	each("a name broke just before", pool.Fixed(10, 100), func(r *rig, seed uint64) {
		r.load(seed, reads)
		small := r.load(seed+1, traffic{name: "pay", rate: 4, run: 10 * ms})
		pass(25 * time.Second)
		small.Store(&traffic{rate: 4, run: 10 * ms, failing: 1})
		pass(3 * time.Second)
		trial := r.set(sizeOf(20, 20), time.Hour)
		pass(30 * time.Second)
		r.wantStatus(trial, protocol.OnTrial)
	})
	each("the sound name's load stops, and the failing one's goes on", pool.Fixed(10, 100), func(r *rig, seed uint64) {
		sound := r.load(seed, reads)
		r.load(seed+1, traffic{name: "broken", rate: 40, run: 50 * ms, failing: 1})
		pass(20 * time.Second)
		trial := r.set(sizeOf(20, 20), time.Hour)
		sound.Store(&traffic{run: 50 * ms})
		pass(30 * time.Second)
		r.wantStatus(trial, protocol.OnTrial)
	})
	each("another name floods the pool", pool.Fixed(10, 10), func(r *rig, seed uint64) {
		r.load(seed, reads)
		flood := r.load(seed+1, traffic{name: "export", rate: 2, run: 500 * ms})
		pass(20 * time.Second)
		trial := r.set(sizeOf(12, 12), time.Hour)
		flood.Store(&traffic{rate: 100, run: 500 * ms})
		pass(30 * time.Second)
		r.wantStatus(trial, protocol.OnTrial)
	})
}

func TestAdviceThatHarmedANeighbourIsNotGivenAgain(t *testing.T) {
	withRig(t, pool.Fixed(4, 50), func(r *rig) {
		connections := make(chan struct{}, 8)
		r.load(1, traffic{rate: 100, run: 200 * ms, shared: connections})
		r.neighbour("api", pool.Fixed(50, 200)).load(2, traffic{rate: 50, run: 20 * ms, deadline: 250 * ms, shared: connections})
		pass(15 * time.Second)
		advised := r.shown("orders").Diagnosis.Fix
		trial := r.set(advised, time.Hour)
		pass(10 * time.Second)
		r.wantStatus(trial, protocol.Undone)
		for range 30 {
			pass(time.Second)
			if fix := r.shown("orders").Diagnosis.Fix; fix.MaxWorkers != nil && *fix.MaxWorkers >= *advised.MaxWorkers {
				r.Fatalf("after %v did harm, the advice is %v", advised, fix)
			}
		}
	})
}

func TestTheLatestTrialOfAnyPoolTakesTheBlame(t *testing.T) {
	withRig(t, pool.Fixed(10, 10), func(r *rig) {
		mail := r.neighbour("mail", pool.Fixed(2, 10))
		r.load(1, traffic{rate: 50, run: 100 * ms})
		pass(10 * time.Second)
		innocent := mail.set(sizeOf(4, 4), time.Hour)
		pass(5 * time.Second)
		guilty := r.set(sizeOf(1, 1), time.Hour)
		pass(20 * time.Second)
		r.wantStatus(guilty, protocol.Undone)
		r.wantStatus(innocent, protocol.OnTrial)
	})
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
