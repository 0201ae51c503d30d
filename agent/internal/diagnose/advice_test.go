package diagnose_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// offers waits for the next change on offer, whose advice must start as given.
func (r *rig) offers(start string) protocol.Patch {
	r.Helper()
	for began := time.Now(); r.sample().Fix.IsZero() && time.Since(began) < 2*promised; {
		continue
	}
	if d := r.latest.Diagnosis; d.Fix.IsZero() || !strings.HasPrefix(d.Advice, start) {
		r.Fatalf("want a change that starts %q, got %+v\n%s", start, d, r.story())
	}
	r.says()
	return r.latest.Diagnosis.Fix
}

func (r *rig) offersNothing(d time.Duration) {
	r.Helper()
	if r.follow(d) > 0 {
		r.Fatal("it offered a change\n", r.story())
	}
}

func TestARaiseThatGainedNothingIsTakenBackAndNotRepeated(t *testing.T) {
	for name, tt := range map[string]struct {
		config pool.Config
		load   func(*rig)
	}{
		"a batch that blocks": {pool.Config{MaxWorkers: 16, Rejection: pool.Block}, func(r *rig) { r.feed(traffic{rate: 1e6, run: 20 * ms}) }},
		"open-loop requests":  {pool.Fixed(16, 100), func(r *rig) { r.feed(traffic{rate: 300, gaps: exponential, run: 20 * ms, runs: exponential}) }},
		"callers that wait":   {pool.Fixed(16, 1000), func(r *rig) { r.clients(300, 20*ms) }},
	} {
		scenario(t, name, tt.config, func(r *rig) {
			r.share(4)
			tt.load(r)
			r.offers("Raise the pool")
			r.applyFix()
			if back := r.offers("Go back"); *back.MaxWorkers != 16 {
				r.Errorf("it goes back to %v", back)
			}
			r.says("did not help", "something that they share")
			r.applyFix()
			r.offersNothing(2 * time.Minute)
			r.says("an earlier change", "did not help")
		})
	}
}

func TestARaiseIsAdvisedAgainOnceTheBottleneckHasGone(t *testing.T) {
	scenario(t, "more connections", pool.Fixed(8, 100), func(r *rig) {
		r.share(2)
		r.feed(traffic{rate: 200, run: 50 * ms})
		if r.follow(40*second) != 2 {
			r.Fatal("want a raise and its undoing\n", r.story())
		}
		r.share(100)
		r.offers("Raise the pool")
		cure(r, 200)
	})
}

func TestARaiseThatWasBlamedWronglyIsRestored(t *testing.T) {
	scenario(t, "the dependency slows just as the pool grows", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 200, run: 50 * ms})
		raised := *r.offers("Raise the pool").MaxWorkers
		r.applyFix()
		r.slowDown("", float64(raised)/4)
		r.offers("Go back")
		r.applyFix()
		if again := r.offers("Go back"); *again.MaxWorkers != raised {
			r.Errorf("it advises %v, want the %d workers again", again, raised)
		}
		r.says("cost successes")
		r.applyFix()
		if r.follow(time.Minute); r.wentBack || r.latest.Settings.MaxWorkers < raised {
			r.Errorf("it went back once more\n%s", r.story())
		}
	})
}

func TestARaiseIsNotBlamedWhenItHelpsOrTheLoadEases(t *testing.T) {
	scenario(t, "it helps in part", pool.Fixed(4, 100), func(r *rig) {
		r.share(8)
		r.feed(traffic{rate: 300, run: 50 * ms})
		r.offers("Raise the pool")
		r.applyFix()
		r.follow(time.Minute)
		if got := r.successes(5 * second); got < 155 {
			r.Errorf("%v succeed a second, of 160 possible\n%s", got, r.story())
		}
	})
	scenario(t, "the load eases", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 20, run: 50 * ms})
		stop := r.feed(traffic{rate: 200, run: 50 * ms})
		r.offers("Raise the pool")
		r.applyFix()
		stop()
		r.offersNothing(30 * second)
		r.feed(traffic{rate: 600, run: 50 * ms})
		r.offers("Raise the pool")
	})
}

func TestATrialThatWasUndoneForHarmIsNotAdvisedAgain(t *testing.T) {
	scenario(t, "it helped this pool at another's cost", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 200, run: 50 * ms})
		fix, from := r.offers("Raise the pool"), r.latest.Settings
		r.applyFix()
		r.pass(5 * second)
		if err := r.pool.ResizePool(4, 4); err != nil {
			r.Fatal(err)
		}
		r.doctor.Harmed(from, fix.Apply(from), `pool "api" lost half its successes`)
		r.offersNothing(2 * time.Minute)
		r.says(`had to be undone: pool "api" lost half its successes`)
	})
}

func TestAHugeRaiseThatDidHarmDoesNotBarAModestOne(t *testing.T) {
	scenario(t, "4 to 500", pool.Fixed(4, 100), func(r *rig) {
		r.feed(traffic{rate: 200, run: 50 * ms})
		r.pass(second)
		r.doctor.Harmed(r.latest.Settings, protocol.Patch{MaxWorkers: new(500)}.Apply(r.latest.Settings), "it swamped the database")
		r.offers("Raise the pool")
	})
}

func TestNoAdviceShedsASoundRoute(t *testing.T) {
	routes := func(r *rig, read, order string) {
		r.feed(traffic{name: read, rate: 40, gaps: exponential, run: 50 * ms, deadline: 2 * second})
		stop := r.feed(traffic{name: order, rate: 40, gaps: exponential, run: ms, deadline: 2 * second})
		r.stays(protocol.Healthy, 10*second)
		stop()
	}
	for _, names := range [][2]string{{"read", "order"}, {"", ""}} {
		scenario(t, fmt.Sprintf("%q hangs until its deadline", names[1]), pool.Fixed(50, 200), func(r *rig) {
			routes(r, names[0], names[1])
			r.feed(traffic{name: names[1], rate: 40, gaps: exponential, run: time.Hour, deadline: 2 * second})
			r.offersNothing(promised)
			r.stays(map[string]protocol.Verdict{"order": protocol.Hogged, "": protocol.Failing}[names[1]], 30*second)
			r.says(names[1], "wait for")
		})
	}
	scenario(t, "a long deadline lets it fill the pool in waves", pool.Fixed(50, 200), func(r *rig) {
		r.feed(traffic{name: "read", rate: 40, run: 50 * ms, deadline: 15 * second})
		r.feed(traffic{name: "order", rate: 10, run: 20 * ms, deadline: 15 * second})
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("order", hang)
		r.offersNothing(90 * second)
		r.says(`"order"`)
	})
	scenario(t, "unnamed, and the sound ones are slow too", pool.Fixed(50, 500), func(r *rig) {
		r.feed(traffic{rate: 40, run: 300 * ms, deadline: 2 * second})
		r.stays(protocol.Healthy, 10*second)
		r.feed(traffic{rate: 40, gaps: jittered, run: time.Hour, deadline: 2 * second})
		for range 30 * second / r.interval {
			if d := r.sample(); d.Fix.MaxQueueWait != nil {
				r.Fatalf("got %+v", d)
			}
		}
	})
	scenario(t, "one route is merely too much", pool.Fixed(10, 1000), func(r *rig) {
		r.feed(traffic{name: "ping", rate: 20, run: 5 * ms, deadline: second})
		r.feed(traffic{name: "render", rate: 80, run: 200 * ms, deadline: second})
		r.becomes(protocol.StaleWork)
		r.says(`would also drop the tasks named "ping"`)
		cure(r, 100)
	})
}

func TestAShorterWaitThatDidNotHelpIsTakenBack(t *testing.T) {
	// From the start, so that nothing tells these tasks from ones that are short of time.
	scenario(t, "tasks that never succeed", pool.Fixed(10, 1000), func(r *rig) {
		r.feed(traffic{rate: 100, run: time.Hour, deadline: second})
		r.offers("Set MaxQueueWait")
		r.applyFix()
		if back := r.offers("Go back"); back.MaxQueueWait == nil || *back.MaxQueueWait != 0 {
			r.Errorf("it goes back to %v", back)
		}
		r.applyFix()
		r.follow(time.Minute)
		if s := r.latest.Settings; s.MaxQueueWait != 0 || s.MaxWorkers != 10 || len(r.followed) > 2 {
			r.Errorf("it ends at %+v\n%s", s, r.story())
		}
	})
}

func TestAdviceRespectsLockedSettings(t *testing.T) {
	overload := traffic{rate: 100, run: 100 * ms}
	scenario(t, "max", pool.Fixed(4, 100), func(r *rig) {
		r.locked = []protocol.SettingKey{protocol.SettingMax}
		r.feed(overload)
		r.offersNothing(20 * second)
		r.says("Raise the pool", "Only the application can make that change to max workers")
	})
	scenario(t, "core", pool.Fixed(4, 100), func(r *rig) {
		r.locked = []protocol.SettingKey{protocol.SettingCore}
		r.feed(overload)
		if fix := r.offers("Raise the pool"); fix.CoreWorkers != nil {
			r.Errorf("it advises %v", fix)
		}
		cure(r, overload.rate)
	})
	scenario(t, "growth", pool.Config{CoreWorkers: 4, MaxWorkers: 40, QueueCapacity: 10_000, Growth: pool.QueueFirst}, func(r *rig) {
		r.locked = []protocol.SettingKey{protocol.SettingGrowth}
		r.feed(overload)
		r.offers("Raise the core size")
		cure(r, overload.rate)
	})
	scenario(t, "the longest wait", pool.Fixed(4, 1000), func(r *rig) {
		r.locked = []protocol.SettingKey{protocol.SettingMaxQueueWait, protocol.SettingAdaptive}
		r.feed(traffic{rate: 100, run: 100 * ms, deadline: second})
		r.offersNothing(20 * second)
		r.says("Only the application")
	})
}

func TestOneVerdictDoesNotHideAnother(t *testing.T) {
	scenario(t, "a rare route fails, and the pool is too small", pool.Fixed(4, 100), func(r *rig) {
		r.fail("legacy", 1)
		r.feed(traffic{name: "legacy", rate: 3, run: ms})
		r.becomes(protocol.Failing)
		r.feed(traffic{name: "read", rate: 100, run: 100 * ms})
		r.offers("The commonest error")
		r.says("Also undersized", "Raise the pool")
		r.applyFix()
		r.offersNothing(20 * second)
		r.stays(protocol.Failing, second)
	})
	scenario(t, "some workers hang, and then all else fails", pool.Fixed(8, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 20 * ms})
		r.stays(protocol.Healthy, 5*second)
		r.batch(3, time.Hour)
		r.becomes(protocol.HungWorkers)
		r.fail("", 1)
		r.stays(protocol.HungWorkers, promised)
		r.says("Also failing", "payments: 500")
	})
}
