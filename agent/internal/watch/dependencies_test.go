package watch

import (
	"context"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const tick = 50 * time.Millisecond // that a query takes

func (s *shop) waitsFor(name string) (edges []protocol.Dependency) {
	p := s.watch.named(name)
	s.watch.locked(func() { edges = p.asOf(time.Now()).WaitsFor })
	return edges
}

func (s *shop) says(pool string, words ...string) {
	s.Helper()
	d := s.diagnosis(pool)
	for _, w := range words {
		s.want(strings.Contains(d.Summary+" "+d.Advice, w), "a diagnosis that says "+w+", not "+d.Summary+" "+d.Advice)
	}
}

func TestCallsBetweenPoolsHaveTheirRatesAndWaits(t *testing.T) {
	withShop(t, func(s *shop) {
		web, render, mail := s.pool("web", 60, 100), s.pool("render", 60, 100), s.pool("mail", 60, 100)
		pages := s.send(web, route{name: "page", rate: 400, run: tick, step: func(ctx context.Context, run time.Duration) error {
			_ = mail.Execute(ctx, func(ctx context.Context) error { return work(ctx, run) }) // it has room
			return on(render, work)(ctx, run)
		}})
		s.want(s.staysHealthy(calmTime), "no verdict")
		near := func(got, want float64) bool { return math.Abs(got-want) <= 0.15*want }
		edges := s.waitsFor("web")
		if len(edges) != 2 || edges[0].Pool != "render" || !near(*edges[0].Rate, 400) || !near(edges[0].Workers, 20) ||
			edges[1].Pool != "mail" || !near(*edges[1].Rate, 400) || edges[1].Workers != 0 || len(s.waitsFor("render")) > 0 {
			t.Errorf("web waits for %+v", edges)
		}
		pages.times(0)
		if s.wait(curedWithin); *s.waitsFor("web")[0].Rate != 0 || s.waitsFor("web")[0].Workers != 0 {
			t.Errorf("an idle pool waits for %+v", s.waitsFor("web"))
		}
	})
}

func TestASoundPoolsStacksAreLeftAlone(t *testing.T) {
	withShop(t, func(s *shop) {
		s.send(s.pool("web", 50, 100), route{rate: 60, run: tick, step: s.database("db", 20).do(work)})
		for range 100 {
			s.glance()
			web := s.watch.named("web")
			s.watch.locked(func() { s.want(web.census.IsEmpty(), "no stacks") })
		}
	})
}

func TestTooFewConnectionsAreRaisedWhereTheyAre(t *testing.T) {
	withShop(t, func(s *shop) {
		pages := s.send(s.pool("web", 50, 200), route{name: "page", rate: 30, run: tick, deadline: time.Second, step: s.query("db", 4)})
		s.wait(calmTime)
		onset := time.Now()
		pages.times(4)
		s.want(s.names("web", thePool("db"), protocol.Downstream), "the database named")
		s.says("web", `of 50 workers wait in database/sql.(*DB).conn for "db"`, "connections")
		if d, edge := s.diagnosis("web"), s.waitsFor("web")[0]; !d.Fix.IsZero() || d.Cure.Pool != "db" || edge.Pool != "db" || !edge.Sampled || edge.Rate != nil {
			t.Errorf("got %+v, and the edge %+v", d, edge)
		}
		s.want(s.cures(onset, pages) && len(s.pressed) == 1 && len(s.raised()) == 1, "one press and one alert")
		s.want(s.diagnosis("web").Verdict == protocol.Healthy && s.waitsFor("web")[0].Workers == 0, "health")
	})
}

func TestACureIsWithdrawnOnceItsPoolChanges(t *testing.T) {
	withShop(t, func(s *shop) {
		db := s.database("db", 4)
		s.send(s.pool("web", 50, 200), route{rate: 120, run: tick, step: db.do(work)})
		s.want(s.names("web", thePool("db"), protocol.Downstream) && !s.glance().IsZero(), "an offer")
		s.want(db.resize(40) == nil, "a resize")
		for range 20 {
			s.want(s.glance().IsZero(), "no offer, which would lower it again")
		}
	})
}

func TestTwoDatabasesAreNotConfused(t *testing.T) {
	withShop(t, func(s *shop) {
		s.send(s.pool("web", 50, 200), route{rate: 120, run: tick, step: s.query("products", 4)})
		s.send(s.pool("api", 20, 200), route{rate: 120, run: tick, step: s.query("accounts", 4)})
		s.send(s.pool("jobs", 90, 200), route{rate: 120, run: tick, step: s.query("", 4)})
		s.query("archive", 2)
		s.wait(namedWithin)
		for name, culprit := range map[string]protocol.Culprit{
			"web": thePool("products"), "api": thePool("accounts"), "jobs": {Kind: protocol.CulpritCall, Name: "database/sql.(*DB).conn"},
		} {
			s.want(s.diagnosis(name).Culprit == culprit, name+" to blame its own database")
		}
		s.says("jobs", "have the agent watch")
	})
}

func TestWaitsOfGoroutinesThatATaskStartedCount(t *testing.T) {
	withShop(t, func(s *shop) {
		query := s.database("db", 4).do(work)
		s.send(s.pool("web", 30, 200), route{rate: 60, run: tick, step: func(ctx context.Context, run time.Duration) error {
			var both sync.WaitGroup
			both.Go(func() { _ = query(ctx, run) }) // only the wait matters
			both.Go(func() { _ = query(ctx, run) })
			both.Wait()
			return nil
		}})
		s.want(s.names("web", thePool("db"), protocol.Downstream), "the database named")
	})
}

func TestARaiseOfConnectionsThatGainedNothingIsTakenBack(t *testing.T) {
	for name, workers := range map[string]int{"the line stays": 50, "the line moves into the database": 8} {
		t.Run(name, func(t *testing.T) {
			withShop(t, func(s *shop) {
				db := s.database("db", 4)
				cores := make(chan struct{}, 4) // the database has no more
				pages := s.send(s.pool("web", workers, 200), route{rate: 40, run: tick, step: db.do(func(ctx context.Context, run time.Duration) error {
					select {
					case cores <- struct{}{}:
						defer func() { <-cores }()
						return work(ctx, run)
					case <-ctx.Done():
						return ctx.Err()
					}
				})})
				s.wait(calmTime)
				pages.times(3)
				s.follow(2 * time.Minute)
				s.want(len(s.pressed) == 2 && db.size() == 4, "one raise, taken back")
				s.says("web", "did not help")
			})
		})
	}
}

func TestALockedTableGetsNoMoreConnectionsAndNoCancel(t *testing.T) {
	for _, deadline := range []time.Duration{time.Second, time.Minute} {
		withShop(t, func(s *shop) {
			var locked atomic.Bool
			web, query := s.pool("web", 24, 200), s.database("db", 8).do(hangsWhile(&locked))
			s.send(web, route{name: "page", rate: 40, run: tick, deadline: deadline, step: query})
			s.send(web, route{name: "order", rate: 15, run: tick, deadline: deadline, step: query})
			s.send(web, route{name: "health", rate: 1, run: ms, deadline: time.Second})
			s.wait(calmTime)
			locked.Store(true)
			if s.follow(curedWithin); strings.Contains(s.told(), "Nothing shows whether") { // luck gave the pages every connection
				s.want(len(s.pressed) == 2 && len(web.NameLimits()) == 0, "one trial, taken back")
				return
			}
			s.want(s.diagnosis("web").Verdict.Unhealthy() && len(s.pressed) == 0 && len(s.raised()) == 1, "one alert, and nothing to press")
		})
	}
}

func TestAHogOfConnectionsIsLimitedForAnotherPoolsSake(t *testing.T) {
	withShop(t, func(s *shop) {
		var locked atomic.Bool
		db := s.database("db", 8)
		pages := s.send(s.pool("web", 24, 200), route{name: "page", rate: 40, run: tick, deadline: time.Second, step: db.do(work)})
		s.send(s.pool("jobs", 24, 200), route{name: "restock", rate: 10, run: tick, deadline: time.Minute, step: db.do(hangsWhile(&locked))})
		s.wait(calmTime)
		onset := time.Now()
		locked.Store(true)
		s.want(s.names("web", theName("jobs", "restock"), protocol.Downstream), "the other pool's name blamed")
		s.want(s.cures(onset, pages) && db.size() == 8, "a cure with no more connections")
	})
}

func TestANameThatWaitsForAStuckPoolIsKeptFromTheRest(t *testing.T) {
	withShop(t, func(s *shop) {
		var locked atomic.Bool
		web := s.pool("web", 20, 200)
		pages := s.send(web, route{name: "page", rate: 40, run: tick, deadline: time.Second})
		s.send(web, route{name: "pdf", rate: 10, run: tick, step: on(s.pool("render", 4, 100), hangsWhile(&locked))})
		s.wait(calmTime)
		onset := time.Now()
		locked.Store(true)
		s.want(s.names("web", thePool("render"), protocol.Downstream) && s.cures(onset, pages), "the pages back")
	})
}

func TestACallerOfAFailingPoolSharesItsAlert(t *testing.T) {
	withShop(t, func(s *shop) {
		var broken atomic.Bool
		s.send(s.pool("web", 20, 200), route{rate: 40, run: tick, step: on(s.pool("carrier", 20, 100), failsWhile(&broken))})
		s.wait(calmTime)
		broken.Store(true)
		s.want(s.names("web", thePool("carrier"), protocol.Downstream), "the failing pool named")
		s.follow(curedWithin)
		s.want(len(s.pressed) == 0 && len(s.raised()) == 1, "one alert, and nothing to press")
	})
}

func TestACallerOfAPausedPoolSaysSo(t *testing.T) {
	withShop(t, func(s *shop) {
		render := s.pool("render", 20, 100)
		s.send(s.pool("web", 20, 200), route{rate: 40, run: tick, step: on(render, work)})
		s.wait(calmTime)
		render.Pause()
		s.want(s.names("web", thePool("render"), protocol.Downstream) && s.glance().IsZero(), "the paused pool named")
		s.says("web", "which is paused", "Resume")
	})
}

func TestASourceThatCannotBeResizedGetsNoButton(t *testing.T) {
	withShop(t, func(s *shop) {
		var waiting atomic.Int64
		turns := make(chan struct{}, 4)
		s.add(source.Func("printers", func() source.Figures {
			return source.Figures{Max: new(cap(turns)), Active: new(len(turns)), Queued: new(int(waiting.Load()))}
		}, source.WaitsIn(theLock.Name)))
		s.send(s.pool("web", 30, 200), route{rate: 120, run: tick, step: func(ctx context.Context, run time.Duration) error {
			waiting.Add(1)
			takeTurn(turns)
			waiting.Add(-1)
			defer func() { <-turns }()
			return work(ctx, run)
		}})
		s.want(s.names("web", thePool("printers"), protocol.Downstream) && s.glance().IsZero(), "the source named")
		s.says("web", "Only the application")
	})
}

func TestAFanOutOnItsOwnPoolIsLimited(t *testing.T) {
	withShop(t, func(s *shop) {
		web := s.pool("web", 10, 200)
		pages := s.send(web, route{name: "page", rate: 20, run: tick, deadline: time.Second})
		boards := s.send(web, route{name: "board", rate: 2, run: tick, deadline: 5 * time.Second, step: func(ctx context.Context, run time.Duration) error {
			done := make(chan bool, 3)
			for range cap(done) {
				_ = web.Execute(ctx, func(ctx context.Context) error { // one that is refused times the board out
					done <- work(ctx, run) == nil
					return nil
				}, pool.Named("panel"), pool.TiedToContext())
			}
			for range cap(done) {
				select {
				case <-done:
				case <-ctx.Done():
				}
			}
			return ctx.Err()
		}})
		s.wait(calmTime)
		onset := time.Now()
		boards.times(100)
		s.wait(250 * time.Millisecond)
		boards.times(0.1)
		s.want(s.names("web", theName("web", "board"), protocol.Hogged) && s.cures(onset, pages, boards), "all served")
		for _, cure := range s.pressed {
			s.want(cure.Patch.Limits()["panel"] == 0, "no limit on the panels, which only catch up")
		}
	})
}

func TestAFloodThatIsLimitedStillGetsWorkDone(t *testing.T) {
	withShop(t, func(s *shop) {
		web := s.pool("web", 12, 400)
		pages := s.send(web, route{name: "page", rate: 40, run: tick, deadline: time.Second})
		exports := s.send(web, route{name: "export", rate: 1, run: 600 * time.Millisecond, deadline: 5 * time.Second})
		s.wait(calmTime)
		onset := time.Now()
		exports.times(40)
		s.want(s.cures(onset, pages), "the pages served")
		before := exports.served.Load()
		s.follow(10 * time.Second)
		s.want(exports.served.Load()-before >= 80, "most of the exports that its workers can do")
	})
}

func TestALimitThatDidNotHelpIsLifted(t *testing.T) {
	withShop(t, func(s *shop) {
		var locked, alsoLocked atomic.Bool
		web := s.pool("web", 20, 200)
		s.send(web, route{name: "page", rate: 40, run: tick, deadline: time.Second, step: hangsWhile(&alsoLocked)})
		s.send(web, route{name: "order", rate: 30, run: tick, deadline: time.Second, step: hangsWhile(&locked)})
		s.wait(calmTime)
		locked.Store(true)
		s.want(s.names("web", theName("web", "order"), protocol.Hogged), "the hog named")
		cure := s.glance()
		s.want(web.LimitName("order", cure.Patch.Limits()["order"]) == nil, "the limit set")
		alsoLocked.Store(true)
		s.follow(time.Minute)
		s.want(len(web.NameLimits()) == 0 && len(s.pressed) > 0, "the limit lifted for good")
	})
}

func TestHungTasksOfANameThatStillServesAreCancelledAndNotLimited(t *testing.T) {
	withShop(t, func(s *shop) {
		var calls atomic.Int64
		var leaking atomic.Bool
		pages := s.send(s.pool("web", 20, 200), route{name: "page", rate: 120, run: tick, step: func(ctx context.Context, run time.Duration) error {
			if leaking.Load() && calls.Add(1)%80 == 0 {
				run = time.Hour
			}
			return work(ctx, run)
		}})
		s.wait(calmTime)
		onset := time.Now()
		leaking.Store(true)
		s.want(s.cures(onset, pages) && len(s.pressed) > 0, "the pool kept going")
		for _, cure := range s.pressed {
			s.want(cure.Cancel.Name == "page" && cure.Patch.IsZero(), "only cancels")
		}
	})
}

func TestTasksThatIgnoreACancelAreNotCancelledAgain(t *testing.T) {
	withShop(t, func(s *shop) {
		var locked atomic.Bool
		web := s.pool("web", 10, 200)
		s.send(web, route{name: "page", rate: 40, run: tick})
		s.send(web, route{name: "order", rate: 10, run: tick, step: func(_ context.Context, run time.Duration) error {
			return hangsWhile(&locked)(s.Context(), run)
		}})
		s.wait(calmTime)
		locked.Store(true)
		s.follow(time.Minute)
		var cancels int
		for _, cure := range s.pressed {
			if cure.Cancel.OlderThan > 0 {
				cancels++
			}
		}
		s.want(cancels == 1, "one cancel")
	})
}

func TestAKeyThatHogsIsNamedToViewersOnly(t *testing.T) {
	withShop(t, func(s *shop) {
		web := s.pool("web", 8, 200)
		others := s.send(web, route{name: "report", key: "acme", rate: 20, run: tick, deadline: 250 * time.Millisecond})
		s.wait(calmTime)
		onset := time.Now()
		s.send(web, route{name: "report", key: "megamart", rate: 12, run: 2 * time.Second})
		s.want(s.names("web", protocol.Culprit{Kind: protocol.CulpritKey, Pool: "web", Name: "megamart"}, protocol.Hogged), "the key named")
		s.says("web", "megamart")
		s.want(s.cures(onset, others), "the others served")
		s.want(!strings.Contains(strings.Join(s.raised(), ""), "megamart"), "no key in an alert")
	})
}
