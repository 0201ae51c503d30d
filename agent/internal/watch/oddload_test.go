package watch

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// lasting is work that takes so long while on is set.
func lasting(on *atomic.Bool, long time.Duration) step {
	return func(ctx context.Context, run time.Duration) error {
		if on.Load() {
			run += long
		}
		return work(ctx, run)
	}
}

func TestLongPollsMayAllWait(t *testing.T) {
	withShop(t, func(s *shop) {
		var quiet atomic.Bool
		web := s.pool("web", 100, 100)
		s.send(web, route{name: "page", rate: 10, run: tick})
		s.send(web, route{name: "GET /inbox/poll", rate: 2, run: 300 * ms, step: lasting(&quiet, 25*time.Second)})
		s.wait(2 * calmTime)
		quiet.Store(true)
		s.want(s.staysHealthy(2*curedWithin), "no verdict")
	})
}

func TestATypeAheadIsNotFailingUntilItsAnswersAreLate(t *testing.T) {
	withShop(t, func(s *shop) {
		var late atomic.Bool
		web := s.pool("web", 40, 100)
		s.send(s.pool("browser", 40, 0), route{rate: 10, run: 600 * ms, step: func(_ context.Context, nextKey time.Duration) error {
			ctx, cancel := context.WithCancel(s.Context())
			defer time.AfterFunc(nextKey, cancel).Stop()
			defer cancel()
			answer := func(ctx context.Context) error { return lasting(&late, 300*ms)(ctx, 570*ms) }
			_ = web.Do(ctx, answer, pool.Named("suggest")) // the pool counts how it ends
			return nil
		}})
		s.want(s.staysHealthy(4*curedWithin), "no verdict")
		late.Store(true)
		s.wait(2 * namedWithin)
		s.want(s.diagnosis("web").Verdict == protocol.Failing, "failing")
	})
}

func TestABatchIsAHogOnlyIfItCostsTheRestMuch(t *testing.T) {
	for name, tt := range map[string]struct {
		config pool.Config
		tasks  int
		want   protocol.Verdict
	}{
		"it is soon done":               {pool.Fixed(8, 5000), 1000, protocol.Healthy},
		"the rest wait a little":        {pool.Config{CoreWorkers: 8, QueueCapacity: 16, Rejection: pool.Block}, 4000, protocol.Undersized},
		"the rest wait for two minutes": {pool.Fixed(8, 5000), 4800, protocol.Hogged},
	} {
		t.Run(name, func(t *testing.T) {
			withShop(t, func(s *shop) {
				mail := newPool(s.T, "mail", tt.config)
				s.add(source.Pool(mail))
				s.send(mail, route{name: "receipt", rate: 3, run: 200 * ms})
				s.wait(calmTime)
				s.batch(mail, tt.tasks, route{name: "newsletter", run: 200 * ms, step: work})
				s.wait(2 * namedWithin)
				s.want(s.diagnosis("mail").Verdict == tt.want && len(s.story) <= 1, string(tt.want)+", and no other verdict")
			})
		})
	}
}

func TestTheHolderOfALockIsCancelledAndNotItsWaiters(t *testing.T) {
	for _, holdersPool := range []string{"web", "jobs"} {
		withShop(t, func(s *shop) {
			pools := map[string]*pool.Pool{"web": s.pool("web", 20, 100), "jobs": s.pool("jobs", 2, 10)}
			locked := atMost(1, work)
			streams := []*stream{
				s.send(pools["web"], route{name: "price", rate: 10, run: 5 * ms, step: locked}),
				s.send(pools["web"], route{name: "page", rate: 20, run: tick}),
			}
			for range 6 {
				s.batch(pools[holdersPool], 1, route{name: "reload", run: tick, step: locked})
				s.wait(2 * time.Second)
			}
			s.batch(pools[holdersPool], 1, route{name: "reload", run: time.Hour, step: locked})
			s.want(s.cures(time.Now(), streams...), "all served")
			s.want(len(s.pressed) == 1 && s.pressed[0].Pool == holdersPool && s.pressed[0].Cancel.Name == "reload", "one cancel, of the holder")
		})
	}
}

func TestALockThatIsNeverReleasedGetsNoButton(t *testing.T) {
	withShop(t, func(s *shop) {
		web, locked := s.pool("web", 20, 100), atMost(1, work)
		s.send(web, route{name: "price", rate: 10, run: 5 * ms, step: locked})
		s.send(web, route{name: "page", rate: 20, run: tick})
		s.wait(calmTime)
		s.clients.Go(func() { _ = locked(s.Context(), time.Hour) }) // it ends with the test
		s.follow(curedWithin)
		s.want(len(s.pressed) == 0 && s.diagnosis("web").Culprit == theLock, "the lock named, and nothing to press")
	})
}

func TestARaiseThatHelpsInPartStaysUnderALightLoad(t *testing.T) {
	withShop(t, func(s *shop) {
		// The database has six cores, and shares them among its connections.
		db := s.database("db", 4)
		pages := s.send(s.pool("web", 30, 60), route{rate: 8, run: 250 * ms, step: db.do(func(ctx context.Context, run time.Duration) error {
			return work(ctx, run*time.Duration(max(*db.read().Active, 6))/6)
		})})
		s.wait(calmTime)
		pages.times(4)
		s.follow(2 * curedWithin)
		s.want(db.size() > 4 && !strings.Contains(s.told(), "pressed: db max 4,"), "the raise kept")
	})
}

func TestAStarvedProcessDoesNotBlameItsSources(t *testing.T) {
	var starved atomic.Bool
	wait := func() {
		if starved.Load() {
			time.Sleep(3 * longestSilence / 2)
		}
	}
	withRig(t, pool.Fixed(1, 1), func(r *rig) {
		r.must(r.watch.Add(source.Func("db", func() source.Figures { wait(); return source.Figures{} })))
		pass(time.Second)
		starved.Store(true)
		pass(time.Minute)
		starved.Store(false)
		pass(2 * longestSilence)
		r.wantAlerts("")
	}, func(c *Config) {
		c.Process = func(time.Time) protocol.Process { wait(); return protocol.Process{} }
	})
}

func TestTheBacklogOfAnOutageGetsNoWorkersForTheTimeThatTasksHung(t *testing.T) {
	withShop(t, func(s *shop) {
		var down atomic.Bool
		hooks, back := s.pool("hooks", 8, 5000), time.Now().Add(calmTime+45*time.Second)
		s.send(hooks, route{rate: 40, run: 100 * ms, step: func(ctx context.Context, run time.Duration) error {
			return lasting(&down, max(0, time.Until(back)))(ctx, run)
		}})
		s.wait(calmTime)
		down.Store(true)
		s.follow(90 * time.Second)
		s.want(s.diagnosis("hooks").Verdict == protocol.Healthy && hooks.Settings().MaxWorkers <= 32, "health, with no more workers than the backlog needs")
	})
}

func TestOneBadBackendIsNotBlamedOnTheBusiestRoute(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 1 << 8 // a load in which the rarer route's mean hides its hangs for a while
		var bad atomic.Bool
		web := s.pool("web", 30, 100)
		oneInFive := func(ctx context.Context, run time.Duration) error {
			if run%5 == 0 {
				return hangsWhile(&bad)(ctx, run)
			}
			return work(ctx, run)
		}
		s.send(web, route{name: "page", rate: 30, run: tick, deadline: 5 * time.Second, step: oneInFive})
		s.send(web, route{name: "order", rate: 10, run: tick, deadline: 5 * time.Second, step: oneInFive})
		s.wait(calmTime)
		bad.Store(true)
		s.follow(curedWithin)
		s.want(s.limitedNothing() && s.diagnosis("web").Verdict == protocol.Failing, "failing, and no limit")
	})
}

func TestTasksThatHoldAConnectionWhileTheyWaitForASecondAreToldSo(t *testing.T) {
	withShop(t, func(s *shop) {
		db := s.database("db", 6)
		orders := s.send(s.pool("web", 30, 100), route{rate: 5, run: tick, deadline: 5 * time.Second, step: db.do(func(ctx context.Context, run time.Duration) error {
			return cmp.Or(work(ctx, run), db.do(work)(ctx, run))
		})})
		s.wait(calmTime)
		orders.times(20)
		s.wait(2 * namedWithin)
		s.says("web", "waits for a second")
	})
}

func TestAJobThatLocksARowIsNamedBesideThoseWhoWait(t *testing.T) {
	withShop(t, func(s *shop) {
		var locked atomic.Bool
		web, db := s.pool("web", 30, 100), s.database("db", 10)
		s.send(web, route{name: "page", rate: 30, run: tick, deadline: 2 * time.Second, step: db.do(work)})
		s.send(web, route{name: "order", rate: 4, run: tick, deadline: time.Minute, step: db.do(hangsWhile(&locked))})
		s.wait(calmTime)
		s.batch(s.pool("jobs", 2, 10), 1, route{name: "migrate", run: time.Hour, step: db.do(work)})
		s.wait(time.Second)
		locked.Store(true)
		s.wait(3 * namedWithin / 2)
		s.says("web", `Limit the tasks named "order"`, `A task named "migrate" in pool "jobs"`)
	})
}
