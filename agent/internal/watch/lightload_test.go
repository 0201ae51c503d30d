package watch

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A kiosk is a small shop under a light load, where the figures are few and noisy.
type kiosk struct {
	*shop
	web     *pool.Pool
	db      *store
	broken  atomic.Bool
	streams []*stream
}

// withKiosk gives each of three routes on a database the step that is made for its name.
func withKiosk(t *testing.T, query func(s *kiosk, name string) step, play func(*kiosk)) {
	withShop(t, func(sh *shop) {
		s := &kiosk{shop: sh, web: sh.pool("web", 20, 100), db: sh.database("db", 5)}
		for _, r := range []route{
			{name: "item", rate: 8, run: 40 * time.Millisecond},
			{name: "order", rate: 2, run: 60 * time.Millisecond},
			{name: "report", rate: 2, run: 150 * time.Millisecond},
			{name: "about", rate: 7, run: 20 * time.Millisecond},
		} {
			if r.deadline = 3 * time.Second; r.name != "about" {
				r.step = s.db.do(query(s, r.name))
			}
			s.streams = append(s.streams, s.send(s.web, r))
		}
		s.want(s.staysHealthy(2*calmTime), "a calm start")
		s.broken.Store(true)
		play(s)
	})
}

func sound(*kiosk, string) step { return work }

func (s *kiosk) slower(times time.Duration) step {
	return func(ctx context.Context, run time.Duration) error {
		if s.broken.Load() {
			run *= times
		}
		return work(ctx, run)
	}
}

func (s *shop) limitedNothing() bool {
	return !slices.ContainsFunc(s.pressed, func(c protocol.Cure) bool { return len(c.Patch.Limits()) > 0 })
}

func TestADatabaseThatSlowsDownForAllHasNoHog(t *testing.T) {
	withKiosk(t, func(s *kiosk, _ string) step { return s.slower(11) }, func(s *kiosk) {
		s.want(s.cures(time.Now(), s.streams...) && s.limitedNothing(), "all served, with no limit")
		s.want(s.db.size() > 5, "the raise kept, since it serves all that comes")
		s.want(s.names("web", protocol.Culprit{}, protocol.SlowTasks), "slow tasks, and no one name blamed")
	})
}

// slowRoute makes one name's queries take so many times as long.
func slowRoute(slow string, times time.Duration) func(*kiosk, string) step {
	return func(s *kiosk, name string) step {
		if name == slow {
			return s.slower(times)
		}
		return work
	}
}

func TestTheMainUserOfADatabaseIsNotLimitedForBeingSlow(t *testing.T) {
	withKiosk(t, slowRoute("item", 20), func(s *kiosk) {
		s.want(s.cures(time.Now(), s.streams...) && s.limitedNothing(), "all served, with no limit")
	})
}

func TestARareSlowQueryIsTheOnlyNameLimited(t *testing.T) {
	withKiosk(t, slowRoute("report", 40), func(s *kiosk) {
		s.want(s.cures(time.Now(), s.streams[:2]...), "the other routes served")
		s.want(len(s.pressed) == 1 && s.pressed[0].Patch.Limits()["report"] > 0, "one limit, on the reports")
	})
}

func TestTheWorkersOfferedForSlowTasksStayOnOffer(t *testing.T) {
	withShop(t, func(s *shop) {
		k := kiosk{shop: s}
		s.send(s.pool("mail", 3, 500), route{name: "receipt", rate: 2, run: 150 * time.Millisecond, step: k.slower(20)})
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.wait(2 * namedWithin)
		for range 100 {
			s.want(!s.glance().IsZero(), "an offer")
		}
	})
}

func TestLeakedConnectionsGetNoRaiseAndNoLimit(t *testing.T) {
	withKiosk(t, sound, func(s *kiosk) {
		s.clients.Go(func() {
			for work(s.Context(), 700*time.Millisecond) == nil {
				s.clients.Go(func() { _ = s.db.do(work)(s.Context(), time.Hour) }) // it ends with the test
			}
		})
		s.follow(2 * curedWithin)
		s.want(s.diagnosis("web").Culprit == thePool("db") && len(s.pressed) == 0 && !strings.Contains(s.told(), "undersized"), "the leak named, and nothing to press")
		s.says("web", "never given back")
	})
}

func TestAFloodKeepsTheConnectionsThatNobodyElseUses(t *testing.T) {
	withKiosk(t, sound, func(s *kiosk) {
		stats := s.send(s.web, route{name: "stats", rate: 3, run: 250 * time.Millisecond, deadline: 3 * time.Second, step: s.fixedDatabase("stats", 2).do(work)})
		s.wait(calmTime)
		stats.times(5)
		s.want(s.cures(time.Now(), s.streams...), "the other routes served")
		s.want(!slices.ContainsFunc(s.pressed, func(c protocol.Cure) bool { return c.Patch.Limits()["stats"] == 1 }), "both connections left to the flood")
	})
}

func TestRoutesThatFailTogetherAreNotBlamedOnTheBusiest(t *testing.T) {
	withKiosk(t, func(s *kiosk, _ string) step { return failsWhile(&s.broken) }, func(s *kiosk) {
		s.want(s.names("web", protocol.Culprit{}, protocol.Failing) && strings.Contains(s.diagnosis("web").Advice, "what they share"), "no culprit")
	})
}

func TestABackfillThatTakesTheDatabaseIsLimited(t *testing.T) {
	for name, c := range map[string]pool.Config{"queued at once": pool.Fixed(30, 5000), "fed as there is room": {CoreWorkers: 30, QueueCapacity: 10, Rejection: pool.Block}} {
		t.Run(name, func(t *testing.T) {
			withKiosk(t, sound, func(s *kiosk) {
				backfill := newPool(s.T, "backfill", c)
				s.add(source.Pool(backfill))
				s.batch(backfill, 3000, route{name: "migrate", run: time.Second, step: s.db.do(work)})
				s.want(s.cures(time.Now(), s.streams...), "the shop served")
				s.want(len(s.pressed) == 1 && s.pressed[0].Patch.Limits()["migrate"] > 0, "one limit, on the backfill")
			})
		})
	}
}

func TestMoreOfANameThatWasAlwaysSlowIsNoSlowdown(t *testing.T) {
	withShop(t, func(s *shop) {
		web := s.pool("web", 20, 2000)
		s.send(web, route{name: "page", key: "b", rate: 15, run: 40 * time.Millisecond})
		searches := s.send(web, route{name: "search", key: "a", rate: 4, run: 600 * time.Millisecond})
		s.wait(2 * calmTime)
		searches.times(12)
		s.wait(namedWithin)
		s.want(s.diagnosis("web").Fix.MaxWorkers != nil && !strings.Contains(s.told(), "slow-tasks"), "more workers, and no slowdown")
	})
}

func TestTheLosersOfSlowRacesAreNoFailures(t *testing.T) {
	withShop(t, func(s *shop) {
		web, replicas := s.pool("web", 20, 100), s.pool("replicas", 20, 100)
		var down atomic.Bool
		s.send(web, route{name: "search", rate: 5, run: 400 * time.Millisecond, deadline: time.Second, step: func(ctx context.Context, run time.Duration) error {
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			answers := make(chan error, 2)
			for name, run := range map[string]time.Duration{"primary": run, "backup": 410 * time.Millisecond} {
				go func() {
					answers <- replicas.Do(ctx, func(ctx context.Context) error { return hangsWhile(&down)(ctx, run) }, pool.Named(name))
				}()
			}
			return <-answers
		}})
		s.want(s.staysHealthy(2*curedWithin), "no verdict")
		down.Store(true)
		s.wait(namedWithin)
		s.want(s.diagnosis("replicas").Verdict == protocol.Failing, "failing once neither answers")
	})
}
