package diagnose_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestFailingWhenMostTasksFail(t *testing.T) {
	for _, warmUp := range []time.Duration{0, 8 * second} {
		for _, share := range []float64{0.7, 1} {
			scenario(t, fmt.Sprint(share, " after ", warmUp), pool.Fixed(16, 100), func(r *rig) {
				r.feed(traffic{name: "charge", rate: 50, run: 50 * ms})
				r.stays(protocol.Healthy, warmUp)
				r.fail("charge", share)
				r.becomes(protocol.Failing)
				r.stays(protocol.Failing, 20*second)
				r.says(`of the tasks named "charge" fail`, `The commonest error is "payments: 500"`)
				r.fail("charge", 0)
				r.becomes(protocol.Healthy)
				r.stays(protocol.Healthy, 30*second)
			})
		}
	}
	scenario(t, "three tasks a minute", pool.Fixed(2, 10), func(r *rig) {
		r.fail("", 1)
		r.feed(traffic{rate: 0.05, run: 50 * ms})
		r.becomesWithin(protocol.Failing, 90*second)
		r.stays(protocol.Failing, 5*time.Minute)
		r.says("100% of the tasks fail")
		r.fail("", 0)
		r.becomesWithin(protocol.Healthy, 70*second)
	})
	scenario(t, "quickly from the start, and then no more", pool.Fixed(16, 100), func(r *rig) {
		r.fail("", 1)
		r.slowDown("", 0.02)
		r.feed(traffic{rate: 50, run: 50 * ms})
		r.becomes(protocol.Failing)
		r.fail("", 0)
		r.slowDown("", 1)
		r.becomes(protocol.Healthy)
		r.stays(protocol.Healthy, 30*second)
	})
	scenario(t, "a batch each minute", pool.Fixed(20, 200), func(r *rig) {
		r.fail("", 1)
		r.feed(traffic{rate: 2, burst: 120, run: 5 * ms})
		r.becomesWithin(protocol.Failing, 2*time.Minute+promised)
		r.stays(protocol.Failing, 3*time.Minute)
	})
	scenario(t, "all run out of time, with no queue", pool.Standard(100), func(r *rig) {
		r.feed(traffic{rate: 50, run: 20 * ms, deadline: second})
		r.stays(protocol.Healthy, 5*second)
		r.slowDown("", hang)
		r.until(protocol.Failing, promised)
		r.stays(protocol.Failing, 10*second)
		r.says("run out of time after 1 s")
	})
	scenario(t, "quick failures behind a level wait are not stale work", pool.Fixed(4, 1000), func(r *rig) {
		r.clients(40, 50*ms)
		r.pass(10 * second)
		r.slowDown("", 0.5)
		r.fail("", 1)
		r.becomes(protocol.Failing)
		r.stays(protocol.Failing, 10*second)
	})
	schedulerScenario(t, "a periodic job", pool.Scheduled(2, 10), func(r *rig) {
		r.every("flush", 100*ms, 5*ms)
		r.every("backup", 30*second, second)
		r.fail("backup", 1)
		r.becomesWithin(protocol.Failing, 3*time.Minute)
		r.stays(protocol.Failing, 2*time.Minute)
		r.says(`"backup"`)
	})
}

func TestFailingFarAboveTheUsual(t *testing.T) {
	for _, tt := range []struct{ usual, now float64 }{{0, 0.2}, {0.02, 0.3}, {0.08, 0.45}} {
		scenario(t, fmt.Sprint(tt), pool.Fixed(16, 100), func(r *rig) {
			r.fail("", tt.usual)
			r.feed(traffic{rate: 50, run: 50 * ms})
			r.stays(protocol.Healthy, 15*second)
			r.fail("", tt.now)
			r.becomes(protocol.Failing)
			r.stays(protocol.Failing, 30*second)
			r.says("against a usual")
			r.fail("", tt.usual)
			r.becomes(protocol.Healthy)
		})
	}
	scenario(t, "down for three seconds in every ten", pool.Fixed(16, 100), func(r *rig) {
		r.feed(traffic{rate: 30, run: 50 * ms})
		r.stays(protocol.Healthy, 15*second)
		for i := range 15 {
			r.fail("", 1)
			r.pass(3 * second)
			r.fail("", 0)
			if i < 10 {
				r.pass(7 * second)
			} else {
				r.stays(protocol.Failing, 7*second)
			}
		}
	})
}

func TestFailingNamesTheOneRouteAndItsCommonestError(t *testing.T) {
	scenario(t, "one in a hundred tasks", pool.Fixed(16, 100), func(r *rig) {
		r.feed(traffic{name: "read", rate: 100, run: 10 * ms})
		r.feed(traffic{name: "order", rate: 1, run: 10 * ms})
		r.stays(protocol.Healthy, 10*second)
		n := 0
		r.inject("order", fault{1, func() error {
			if n++; n%3 == 0 {
				return errors.New("a rare one")
			}
			return fmt.Errorf("order %d: no stock", n)
		}})
		r.becomes(protocol.Failing)
		for range 6 {
			r.stays(protocol.Failing, 2*second)
			r.says(`100% of the tasks named "order" fail`, "no stock")
		}
	})
}

func TestFailingBlamesNoNameWhenAllFailAlike(t *testing.T) {
	scenario(t, "three routes", pool.Fixed(16, 100), func(r *rig) {
		for _, name := range []string{"a", "b", "c"} {
			r.fail(name, 1)
			r.feed(traffic{name: name, rate: 10, run: 50 * ms})
		}
		if d := r.becomes(protocol.Failing); strings.Contains(d.Summary, `"`) || strings.Contains(d.Advice, "named") {
			r.Errorf("got %+v", d)
		}
		r.says("100% of the tasks fail", "payments: 500")
	})
}

func TestALongOutageNeverBecomesTheUsual(t *testing.T) {
	for _, share := range []float64{0.35, 1} {
		scenario(t, fmt.Sprint(share), pool.Fixed(4, 100), func(r *rig) {
			r.interval = second
			r.feed(traffic{rate: 8, run: 50 * ms})
			r.stays(protocol.Healthy, time.Minute)
			for _, outage := range []time.Duration{40 * time.Minute, time.Minute} {
				r.fail("", share)
				r.becomes(protocol.Failing)
				r.pass(outage)
				r.until(protocol.Failing, promised)
				r.says("against a usual 0")
				r.fail("", 0)
				r.until(protocol.Healthy, time.Minute)
				r.stays(protocol.Healthy, time.Minute)
			}
		})
	}
}

func TestFailingEndsWithItsTasks(t *testing.T) {
	scenario(t, "the route is no longer called", pool.Fixed(4, 100), func(r *rig) {
		r.fail("order", 1)
		r.feed(traffic{name: "read", rate: 20, run: 10 * ms})
		stop := r.feed(traffic{name: "order", rate: 5, run: 10 * ms})
		r.becomes(protocol.Failing)
		stop()
		r.becomesWithin(protocol.Healthy, 12*second)
	})
}

func TestAReleaseThatFailsFromItsStartIsToldOf(t *testing.T) {
	for share, want := range map[float64]protocol.Verdict{0.2: protocol.Healthy, 0.42: protocol.Failing} {
		scenario(t, fmt.Sprint(share), pool.Fixed(8, 100), func(r *rig) {
			r.fail("item", share)
			r.feed(traffic{name: "item", rate: 35, run: 20 * ms})
			r.feed(traffic{name: "page", rate: 15, run: 20 * ms})
			r.pass(2 * promised)
			r.stays(want, time.Minute)
			r.says(`"item"`)
		})
	}
}

func TestASteadyShareOfErrorsIsHealthy(t *testing.T) {
	for _, rate := range []float64{0.2, 3, 60} {
		for _, share := range []float64{0.02, 0.1, 0.25} {
			scenario(t, fmt.Sprint(share, " of ", rate), pool.Fixed(8, 100), func(r *rig) {
				r.fail("", share)
				r.feed(traffic{rate: rate, gaps: exponential, run: 20 * ms})
				r.stays(protocol.Healthy, 3*time.Minute)
				if rate == 60 && share >= 0.1 {
					r.says("% of the last", "failed")
				}
			})
		}
	}
	scenario(t, "with an outage of two seconds", pool.Fixed(8, 100), func(r *rig) {
		r.fail("", 0.02)
		r.feed(traffic{rate: 50, run: 20 * ms})
		for range 3 {
			r.stays(protocol.Healthy, 100*second)
			r.fail("", 1)
			r.stays(protocol.Healthy, 2*second)
			r.fail("", 0.02)
		}
	})
}

func TestSiblingsThatTheirCallerCancelledAreHealthy(t *testing.T) {
	// The first answer wins, and some of the others have not even started.
	scenario(t, "hedged calls", pool.Fixed(4, 100), func(r *rig) {
		r.feeders.Go(func() {
			for ; r.ctx.Err() == nil; time.Sleep(20 * ms) {
				ctx, cancel := context.WithCancel(r.ctx)
				for i := range 10 {
					_ = r.pool.Execute(ctx, func(ctx context.Context) error { // only the shutdown refuses one
						defer cancel()
						return r.work(ctx, "", time.Duration(1+i)*10*ms)
					}, pool.TiedToContext())
				}
				<-ctx.Done()
				cancel()
			}
		})
		r.stays(protocol.Healthy, time.Minute)
		if p := r.latest; p.CalledOff < p.Succeeded || p.Withdrawn < p.Succeeded || !strings.Contains(p.Diagnosis.Summary, "called off") {
			r.Errorf("got %+v\n%s", p.Outcomes, r.story())
		}
	})
}

// impatient sends tasks whose callers cancel them after 100 ms, as an HTTP client's time-out does.
func (r *rig) impatient(name string) {
	r.feeders.Go(func() {
		for ; r.ctx.Err() == nil; time.Sleep(25 * ms) {
			ctx, cancel := context.WithCancel(r.ctx)
			time.AfterFunc(100*ms, cancel)
			_ = r.pool.Execute(ctx, func(ctx context.Context) error { // only the shutdown refuses one
				return r.work(ctx, name, 20*ms)
			}, pool.Named(name), pool.TiedToContext())
		}
	})
}

func TestAnOutageIsSeenThoughCallersCancelAtOnce(t *testing.T) {
	scenario(t, "the whole pool", pool.Fixed(20, 100), func(r *rig) {
		r.impatient("")
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("", hang)
		r.becomes(protocol.Failing)
		r.stays(protocol.Failing, time.Minute)
		r.says("callers cancel them")
		r.slowDown("", 1)
		r.becomes(protocol.Healthy)
	})
	scenario(t, "one name", pool.Fixed(20, 100), func(r *rig) {
		r.impatient("quote")
		r.feed(traffic{name: "read", rate: 200, run: 10 * ms})
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("quote", hang)
		r.becomes(protocol.Failing)
		r.stays(protocol.Failing, time.Minute)
		r.says(`"quote"`)
	})
	scenario(t, "unless a hedge succeeds in its place", pool.Fixed(20, 100), func(r *rig) {
		r.impatient("primary")
		r.stays(protocol.Healthy, 10*second)
		r.slowDown("primary", hang)
		r.feed(traffic{name: "replica", rate: 40, run: 20 * ms})
		r.stays(protocol.Healthy, 5*time.Minute)
	})
}
