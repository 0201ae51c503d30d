package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// withMarket sends a web shop's five routes, of which three use its database.
// A route has its usual work unless it is among those that special returns.
func withMarket(t *testing.T, fixed bool, special func(*kiosk) map[string]step, play func(*kiosk)) {
	withShop(t, func(sh *shop) {
		s := &kiosk{shop: sh, web: sh.pool("web", 32, 100)}
		if fixed {
			s.db = s.fixedDatabase("db", 8)
		} else {
			s.db = s.database("db", 8)
		}
		for i, r := range []route{
			{name: "item", rate: 10, run: 25 * ms}, {name: "search", rate: 2, run: 120 * ms}, {name: "order", rate: 4, run: 80 * ms},
			{name: "quote", rate: 3, run: 60 * ms}, {name: "about", rate: 4, run: 5 * ms},
		} {
			if r.deadline, r.step = 3*time.Second, special(s)[r.name]; r.step == nil {
				r.step = work
			}
			if i < 3 {
				r.step = s.db.do(r.step)
			}
			s.streams = append(s.streams, s.send(s.web, r))
		}
		s.want(s.staysHealthy(2*calmTime), "a calm start")
		s.broken.Store(true)
		play(s)
	})
}

func TestRoutesThatWaitForLeakedConnectionsAreNoHogs(t *testing.T) {
	for _, fixed := range []bool{false, true} {
		withMarket(t, fixed, func(*kiosk) map[string]step { return nil }, func(s *kiosk) {
			s.clients.Go(func() {
				for work(s.Context(), 1500*ms) == nil {
					s.clients.Go(func() { _ = s.db.do(work)(s.Context(), time.Hour) }) // it ends with the test
				}
			})
			s.follow(2 * curedWithin)
			s.want(len(s.pressed) == 0 && !strings.Contains(s.told(), "hogged") && s.diagnosis("db").Verdict == protocol.HungWorkers, "the leak, and no hog")
		})
	}
}

func TestALockedTableHasNoHogThoughOtherRoutesWait(t *testing.T) {
	withMarket(t, false, func(s *kiosk) map[string]step {
		locked := hangsWhile(&s.broken)
		return map[string]step{"item": locked, "search": locked, "order": locked}
	}, func(s *kiosk) {
		s.follow(curedWithin)
		s.want(len(s.pressed) == 0 && !strings.Contains(s.told(), "hogged") && s.diagnosis("web").Culprit == thePool("db"), "the database, and no hog")
		s.broken.Store(false)
		s.wait(2 * namedWithin)
		s.want(s.diagnosis("web").Verdict == protocol.Healthy && !strings.Contains(s.told(), "slow-tasks"), "health, and no other verdict on the way")
	})
}

func TestATransactionAcrossASlowCallIsNamedAndServed(t *testing.T) {
	for _, fixed := range []bool{false, true} {
		withMarket(t, fixed, func(s *kiosk) map[string]step {
			partner := lasting(&s.broken, 2400*ms)
			return map[string]step{"order": partner, "quote": partner}
		}, func(s *kiosk) {
			savable := s.streams
			if fixed {
				savable = savable[:2]
			}
			s.want(s.cures(time.Now(), savable...), "all served that can be")
			s.want(!strings.Contains(s.told(), `"quote" hold`), "no blame for a route that has no connection")
		})
	}
}

func TestTheBusiestRouteIsLimitedOnTrialWhenItHangsAtOnce(t *testing.T) {
	for _, onDatabase := range []bool{false, true} {
		withShop(t, func(s *shop) {
			var locked atomic.Bool
			web, hanging, usual := s.pool("web", 16, 100), hangsWhile(&locked), step(work)
			if onDatabase {
				db := s.database("db", 8)
				hanging, usual = db.do(hanging), db.do(usual)
			}
			s.send(web, route{name: "item", rate: 80, run: 20 * ms, deadline: time.Minute, step: hanging})
			pages := s.send(web, route{name: "page", rate: 5, run: 20 * ms, deadline: time.Minute, step: usual})
			s.wait(calmTime)
			onset := time.Now()
			locked.Store(true)
			s.want(s.names("web", theName("web", "item"), holding...), "the route named")
			s.says("web", "Nothing shows whether")
			s.want(s.cures(onset, pages) && s.pressed[0].Patch.Limits()["item"] > 0 && s.pressed[0].Cancel.Name == "item", "a limit and a cancel")
			for range 400 {
				s.glance()
				s.want(s.diagnosis("web").Verdict.Unhealthy(), "no health while the route is down")
			}
		})
	}
}

func TestAFloodThatIsLimitedByHandKeepsOneVerdict(t *testing.T) {
	for _, run := range []time.Duration{1200 * ms, 1500 * ms} {
		withShop(t, func(s *shop) {
			web := s.pool("web", 12, 100)
			s.send(web, route{name: "page", rate: 20, run: 100 * ms, deadline: time.Second})
			exports := s.send(web, route{name: "export", rate: 0.5, run: run, deadline: 10 * time.Second})
			s.wait(calmTime)
			exports.times(30)
			s.wait(namedWithin)
			s.want(web.LimitName("export", 4) == nil, "the limit set")
			s.wait(curedWithin)
			told := len(s.story)
			s.wait(4 * curedWithin)
			s.want(len(s.story) <= told+1, "no coming and going")
		})
	}
}

func TestAPoolIsNotHealthyBetweenTwoTroubles(t *testing.T) {
	withCallers(t, pool.Standard(1000), func(r *rig) {
		c := r.callers("search", crowded(50))
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.rate = 160 })
		id := r.set(c.soon("Adaptive", offersAdaptive).Fix, 40*time.Second)
		c.observe(39*time.Second, nil)
		c.never(20*time.Second, "health as the trial ends", isAnyOf(protocol.Healthy))
		r.wantStatus(id, protocol.Undone)
	})
}

func TestPollsAndStreamsNeedNoTellingName(t *testing.T) {
	// Most polls are answered early, until all goes quiet.
	poll := func(oneIn time.Duration) func(*atomic.Bool) step {
		return func(quiet *atomic.Bool) step {
			return func(ctx context.Context, run time.Duration) error {
				if quiet.Load() || run%oneIn == 0 {
					run = 25 * time.Second
				}
				return work(ctx, run)
			}
		}
	}
	// Some of a stream's clients leave at once.
	stream := func(*atomic.Bool) step {
		return func(ctx context.Context, run time.Duration) error {
			return work(ctx, cmp.Or(run%4*50*time.Second, run))
		}
	}
	for name, tt := range map[string]struct {
		rate float64
		step func(*atomic.Bool) step
	}{"GET /messages": {2, poll(8)}, "GET /jobs/next": {2.5, poll(2)}, "GET /events": {0.6, stream}} {
		t.Run(name, func(t *testing.T) {
			withShop(t, func(s *shop) {
				var quiet atomic.Bool
				web := s.pool("web", 100, 100)
				s.send(web, route{name: "page", rate: 10, run: tick})
				s.send(web, route{name: name, rate: tt.rate, run: 300 * ms, step: tt.step(&quiet)})
				s.want(s.staysHealthy(4*curedWithin), "no verdict")
				quiet.Store(true)
				s.want(s.staysHealthy(4*curedWithin), "no verdict when all wait")
			})
		})
	}
}

func TestTasksThatWaitForTheFirstTimeMayBePollsOrHung(t *testing.T) {
	withShop(t, func(s *shop) {
		var quiet atomic.Bool
		web := s.pool("web", 100, 100)
		s.send(web, route{name: "GET /messages", rate: 2, run: 300 * ms, step: lasting(&quiet, 25*time.Second)})
		s.send(web, route{name: "page", rate: 10, run: tick})
		s.wait(2 * calmTime)
		quiet.Store(true)
		s.follow(22 * time.Second)
		s.says("web", "long polls")
		s.want(len(s.pressed) == 0, "nothing to press")
	})
}

func TestADeployThatSlowsEveryRouteBlamesNone(t *testing.T) {
	withMarket(t, false, func(s *kiosk) map[string]step {
		slower := s.slower(3)
		return map[string]step{"item": slower, "search": slower, "order": slower, "quote": slower, "about": slower}
	}, func(s *kiosk) {
		for range 100 {
			s.want(s.glance().IsZero() && s.diagnosis("web").Culprit == protocol.Culprit{}, "no culprit and no offer")
		}
		s.says("web", "slowed down too", "keep up")
		s.want(!slices.ContainsFunc(s.story, func(line string) bool { return !strings.Contains(line, "slow-tasks") }), "no other verdict")
	})
}

func TestADatabaseThatSlowsDownForAllHasNoHogThoughItCannotGrow(t *testing.T) {
	withMarket(t, true, func(s *kiosk) map[string]step {
		return map[string]step{"item": s.slower(14), "search": s.slower(14), "order": s.slower(14)}
	}, func(s *kiosk) {
		s.follow(2 * curedWithin)
		s.want(s.limitedNothing() && s.diagnosis("web").Culprit == thePool("db"), "the database, and no limit")
	})
}

func TestADatabaseThatIsDownIsNotBlamedOnItsBusiestRouteEvenAtFirst(t *testing.T) {
	withMarket(t, false, func(s *kiosk) map[string]step {
		down := failsWhile(&s.broken)
		return map[string]step{"item": down, "search": down, "order": down}
	}, func(s *kiosk) {
		for range 60 {
			s.glance()
			s.want(s.diagnosis("web").Culprit == protocol.Culprit{}, "no culprit")
		}
		s.says("web", "what they share")
	})
}

func TestFailuresThatFollowARaiseOfConnectionsPointToIt(t *testing.T) {
	withShop(t, func(s *shop) {
		db := s.database("db", 8)
		pages := s.send(s.pool("web", 32, 100), route{rate: 20, run: 120 * ms, step: db.do(func(ctx context.Context, run time.Duration) error {
			if *db.read().Active > 9 {
				return errors.New("too many connections")
			}
			return work(ctx, run)
		})})
		s.wait(calmTime)
		pages.times(5)
		s.want(s.names("web", thePool("db"), protocol.Downstream) && db.resize(16) == nil, "the database raised")
		s.wait(2 * namedWithin)
		s.says("web", `"db" was resized`)
	})
}

func TestALimitIsNotTakenBackBecauseAnotherRouteHangsToo(t *testing.T) {
	withMarket(t, false, func(s *kiosk) map[string]step {
		return map[string]step{"order": hangsWhile(&s.broken), "quote": hangsWhile(&s.broken)}
	}, func(s *kiosk) {
		s.want(s.cures(time.Now(), s.streams[:2]...), "the other routes served")
		s.want(len(s.pressed) == 1 && s.pressed[0].Patch.Limits()["order"] > 0, "one limit, on the orders")
	})
}
