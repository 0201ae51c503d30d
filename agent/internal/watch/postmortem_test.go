package watch

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (s *shop) never(words string) {
	s.Helper()
	s.want(!strings.Contains(s.told(), words), "never "+words)
}

// slowConnector takes its time to connect while slow is set.
type slowConnector struct {
	connector
	slow *atomic.Bool
	time time.Duration
}

func (c slowConnector) Connect(ctx context.Context) (driver.Conn, error) {
	return emptyConn{}, lasting(c.slow, c.time)(ctx, 0)
}

func TestConnectionsThatAreSlowToOpenAreNotTooFew(t *testing.T) {
	for _, connections := range []int{10, 100} {
		withShop(t, func(s *shop) {
			var slow atomic.Bool
			db := sql.OpenDB(slowConnector{slow: &slow, time: time.Minute})
			db.SetMaxOpenConns(connections)
			db.SetMaxIdleConns(0)
			s.Cleanup(func() { _ = db.Close() }) // its connections cannot fail to close
			s.add(source.SQL("db", db))
			s.send(s.pool("web", 40, 100), route{name: "page", rate: 20, run: tick, deadline: 3 * time.Second, step: func(ctx context.Context, run time.Duration) error {
				conn, err := db.Conn(ctx)
				if err != nil {
					return err
				}
				return errors.Join(work(ctx, run), conn.Close())
			}})
			s.wait(calmTime)
			slow.Store(true)
			s.follow(curedWithin)
			s.says("web", "to open")
			s.never("undersized")
			s.want(db.Stats().MaxOpenConnections == connections && s.limitedNothing(), "no raise and no limit")
		})
	}
}

func TestARaiseStaysWhileQueriesGoOnSlowingDown(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 1 << 8 // a load in which the figures mislead
		web, db := s.pool("web", 40, 200), s.database("db", 10)
		s.send(web, route{name: "about", rate: 10, run: tick})
		s.send(web, route{name: "item", rate: 15, run: 30 * ms, deadline: 4 * time.Second, step: db.do(func(ctx context.Context, run time.Duration) error {
			slowdown := math.Pow(1.05, min(72, max(0, (time.Since(s.began)-calmTime).Seconds())))
			return work(ctx, time.Duration(slowdown*float64(run)))
		})})
		s.follow(2 * time.Minute)
		s.never("Go back")
		s.want(db.size() > 10, "a raise")
	})
}

func TestATrialThatWasTakenBackIsNotBlamedForWhatFollows(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 1 << 8 // a load in which the figures mislead
		db, k := s.database("db", 10), kiosk{shop: s}
		s.send(s.pool("web", 60, 200), route{rate: 15, run: 100 * ms, deadline: 4 * time.Second, step: db.do(k.slower(13))})
		s.wait(calmTime)
		s.press(protocol.Cure{Pool: "db", Patch: protocol.Patch{MaxWorkers: new(30)}})
		s.wait(time.Second)
		k.broken.Store(true)
		s.wait(curedWithin)
		s.press(protocol.Cure{Pool: "db", Patch: protocol.Patch{MaxWorkers: new(10)}})
		s.wait(2 * curedWithin)
		s.want(db.size() == 30, "the raise back in force")
	})
}

// oneRow is work that takes turns.
func oneRow() step {
	row := make(chan struct{}, 1)
	return func(ctx context.Context, run time.Duration) error {
		select { // no stack shows this as a lock
		case row <- struct{}{}:
			defer func() { <-row }()
			return work(ctx, run)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func TestAFloodOnOneRowGetsALimitAndNoConnections(t *testing.T) {
	withShop(t, func(s *shop) {
		web, db := s.pool("web", 24, 200), s.database("db", 10)
		pages := s.send(web, route{name: "page", rate: 12, run: 30 * ms, deadline: 4 * time.Second, step: db.do(work)})
		orders := s.send(web, route{name: "order", rate: 3, run: 100 * ms, deadline: 4 * time.Second, step: db.do(oneRow())})
		s.wait(2 * calmTime)
		orders.times(7)
		s.want(s.cures(time.Now(), pages) && s.pressed[0].Patch.Limits()["order"] > 0 && db.size() == 10, "a limit, and no raise")
	})
}

func TestTasksThatAreSlowButSucceedAreNotCancelled(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 2 << 8 // a load in which the figures mislead
		k := kiosk{shop: s}
		web := s.pool("web", 24, 200)
		pages := s.send(web, route{name: "page", rate: 20, run: tick, deadline: 4 * time.Second})
		uploads := s.send(web, route{name: "upload", rate: 0.5, run: 500 * ms, step: k.slower(28)})
		s.wait(3 * calmTime)
		k.broken.Store(true)
		uploads.times(4)
		s.want(s.cures(time.Now(), pages), "the pages served")
		s.never("later ones have succeeded")
		s.want(!slices.ContainsFunc(s.pressed, func(c protocol.Cure) bool { return c.Cancel.OlderThan > 0 }), "no cancel")
	})
}

func TestAThirdOfOneRouteFailingIsSeen(t *testing.T) {
	withMarket(t, false, func(s *kiosk) map[string]step {
		return map[string]step{"order": func(ctx context.Context, run time.Duration) error {
			if run%3 == 0 {
				return failsWhile(&s.broken)(ctx, run)
			}
			return work(ctx, run)
		}}
	}, func(s *kiosk) {
		s.wait(namedWithin)
		s.want(s.names("web", theName("web", "order"), protocol.Failing), "the route named")
		told := len(s.story)
		s.wait(2 * curedWithin)
		s.want(len(s.story) <= told+2, "no coming and going")
	})
}

// stallsEvery is work that stops for the first part of each period while on is set.
func stallsEvery(on *atomic.Bool, period, part time.Duration) step {
	return func(ctx context.Context, run time.Duration) error {
		if on.Load() {
			run += max(0, part-time.Duration(time.Now().UnixNano())%period)
		}
		return work(ctx, run)
	}
}

func TestShortOutagesThatKeepComingAreFailing(t *testing.T) {
	withShop(t, func(s *shop) {
		var on atomic.Bool
		s.send(s.pool("web", 100, 100), route{name: "page", rate: 25, run: tick, deadline: time.Second, step: stallsEvery(&on, 20*time.Second, 3500*ms)})
		s.wait(calmTime)
		on.Store(true)
		s.wait(55 * time.Second)
		for range 240 {
			s.want(s.glance().IsZero() && s.diagnosis("web").Verdict == protocol.Failing, "failing throughout, and no offer")
		}
		s.says("web", "20 s apart")
		on.Store(false)
		s.wait(2 * curedWithin)
		s.want(s.diagnosis("web").Verdict == protocol.Healthy, "health once they stay away")
	})
}

func TestTheLastRouteToRecoverIsNotBlamedForAll(t *testing.T) {
	withShop(t, func(s *shop) {
		web, first, last := s.pool("web", 24, 100), kiosk{shop: s}, kiosk{shop: s}
		s.send(web, route{name: "item", rate: 20, run: tick, step: first.slower(4)})
		s.send(web, route{name: "order", rate: 20, run: tick, step: last.slower(4)})
		s.wait(2 * calmTime)
		first.broken.Store(true)
		last.broken.Store(true)
		s.wait(2 * namedWithin)
		first.broken.Store(false)
		defer time.AfterFunc(3*time.Second, func() { last.broken.Store(false) }).Stop()
		for range 80 {
			s.glance()
			s.want(s.diagnosis("web").Culprit == protocol.Culprit{}, "no culprit")
		}
	})
}

func TestARaiseThatCostSuccessesIsTakenBackBeforeAnyLimit(t *testing.T) {
	withShop(t, func(s *shop) {
		web, db := s.pool("web", 24, 200), s.database("db", 10)
		s.send(web, route{name: "about", rate: 12, run: tick, deadline: 4 * time.Second})
		items := s.send(web, route{name: "item", rate: 20, run: 150 * ms, deadline: 4 * time.Second, step: db.do(func(ctx context.Context, run time.Duration) error {
			return work(ctx, time.Duration(float64(run)*math.Pow(max(1, float64(*db.read().Active)/7), 1.5)))
		})})
		s.wait(2 * calmTime)
		items.times(2.5)
		s.want(s.names("web", thePool("db"), protocol.Downstream) && db.resize(21) == nil, "the database raised")
		s.follow(curedWithin)
		s.want(db.size() == 10 && s.pressed[0].Pool == "db", "the raise taken back first")
	})
}

func TestAHealthCheckDoesNotMakeAHogOfRoutesThatAllHang(t *testing.T) {
	withShop(t, func(s *shop) {
		var down atomic.Bool
		web := s.pool("web", 30, 100)
		for name, rate := range map[string]float64{"item": 15, "search": 8, "order": 5} {
			s.send(web, route{name: name, rate: rate, run: tick, deadline: 5 * time.Second, step: hangsWhile(&down)})
		}
		s.send(web, route{name: "ping", rate: 1, run: ms, deadline: 5 * time.Second})
		s.wait(calmTime)
		down.Store(true)
		s.follow(curedWithin)
		s.never("hogged")
		s.want(s.limitedNothing(), "no limit")
	})
}

func TestAPoolWhoseTasksHoldASharedDatabaseGetsNoWorkersThatWouldTakeTheRest(t *testing.T) {
	withShop(t, func(s *shop) {
		web, mail, db, k := s.pool("web", 24, 200), s.pool("mail", 16, 2000), s.database("db", 10), kiosk{shop: s}
		pages := s.send(web, route{name: "page", rate: 20, run: tick, deadline: 4 * time.Second, step: db.do(work)})
		s.send(mail, route{name: "receipt", rate: 3, run: 200 * ms, step: db.do(k.slower(45))})
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.wait(namedWithin)
		s.want(db.resize(20) == nil, "the database raised")
		s.wait(namedWithin)
		s.want(s.cures(time.Now(), pages) && mail.Settings().MaxWorkers < db.size(), "the pages served, and no more workers than connections")
		s.says("mail", "other pools need too")
	})
}

func TestRoutesThatAllSlowDownButSucceedGetWorkersAndNoLimit(t *testing.T) {
	withShop(t, func(s *shop) {
		web, k := s.pool("web", 24, 200), kiosk{shop: s}
		streams := []*stream{
			s.send(web, route{name: "item", rate: 20, run: 40 * ms, deadline: 4 * time.Second, step: k.slower(25)}),
			s.send(web, route{name: "search", rate: 10, run: 50 * ms, deadline: 4 * time.Second, step: k.slower(20)}),
			s.send(web, route{name: "about", rate: 6, run: tick, deadline: 4 * time.Second}),
		}
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.want(s.cures(time.Now(), streams...) && s.limitedNothing(), "all served, with no limit")
	})
}

func TestHungTasksThatFillTheirLimitAreCancelled(t *testing.T) {
	withShop(t, func(s *shop) {
		var locked atomic.Bool
		web := s.pool("web", 24, 200)
		s.want(web.LimitName("order", 12) == nil, "the limit set")
		s.send(web, route{name: "page", rate: 20, run: tick})
		s.send(web, route{name: "order", rate: 4, run: tick, step: func(ctx context.Context, run time.Duration) error {
			if run%4 == 0 {
				return hangsWhile(&locked)(ctx, run)
			}
			return work(ctx, run)
		}})
		s.wait(2 * calmTime)
		locked.Store(true)
		s.follow(2 * curedWithin)
		s.want(len(s.pressed) > 0 && s.pressed[0].Cancel.Name == "order", "a cancel")
	})
}

func TestBatchesThatKeepStepWithTheSamplesAreNoBacklog(t *testing.T) {
	withShop(t, func(s *shop) {
		flush, db := s.pool("flush", 4, 100), s.database("db", 4)
		s.clients.Go(func() {
			for time.Sleep(240 * ms); s.Context().Err() == nil; time.Sleep(shopInterval) {
				s.batch(flush, 24, route{name: "rows", run: 10 * ms, step: work})
				for range 24 {
					s.clients.Go(func() { _ = db.do(work)(s.Context(), 10*ms) })
				}
			}
		})
		s.want(s.staysHealthy(2*curedWithin), "no verdict")
	})
}
