package watch

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestTheMainRouteGetsWorkersAndNoLimitWhenItIsSlowButSucceeds(t *testing.T) {
	withShop(t, func(s *shop) {
		web, k := s.pool("web", 32, 200), kiosk{shop: s}
		items := s.send(web, route{name: "item", rate: 35, run: 25 * ms, deadline: 5 * time.Second, step: k.slower(48)})
		orders := s.send(web, route{name: "order", rate: 12, run: 70 * ms, deadline: 5 * time.Second})
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.want(s.cures(time.Now(), items, orders) && s.limitedNothing(), "all served, with no limit")
	})
}

func TestARaiseHasRoomForTasksThatGoOnSlowingDown(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 4 << 8 // a load in which the figures mislead
		web := s.pool("web", 32, 200)
		items := s.send(web, route{name: "item", rate: 35, run: 25 * ms, deadline: 5 * time.Second, step: func(ctx context.Context, run time.Duration) error {
			slowdown := 1 + min(60, max(0, (time.Since(s.began)-calmTime).Seconds()))
			return work(ctx, time.Duration(slowdown*float64(run)))
		}})
		orders := s.send(web, route{name: "order", rate: 12, run: 70 * ms, deadline: 5 * time.Second})
		s.follow(80 * time.Second)
		s.want(s.cures(time.Now(), items, orders) && len(s.pressed) == 1, "all served, by one raise")
	})
}

func TestTheMainRouteIsLimitedOnlyIfWorkersFailAndOthersAreLost(t *testing.T) {
	for deadline, limited := range map[time.Duration]bool{2 * time.Second: true, time.Minute: false} {
		withShop(t, func(s *shop) {
			web, k := s.pool("web", 32, 1000), kiosk{shop: s}
			s.send(web, route{name: "item", rate: 35, run: 25 * ms, deadline: 8 * time.Second, step: func(ctx context.Context, run time.Duration) error {
				return k.slower(2*time.Duration(max(24, web.Stats().Active)))(ctx, run)
			}})
			orders := s.send(web, route{name: "order", rate: 12, run: 70 * ms, deadline: deadline})
			s.wait(2 * calmTime)
			k.broken.Store(true)
			s.follow(curedWithin)
			s.want(s.cures(time.Now(), orders) && s.limitedNothing() != limited, fmt.Sprint("the orders served, with a limit: ", limited))
		})
	}
}

func TestALimitOnASlowRouteComesWithItsCost(t *testing.T) {
	withShop(t, func(s *shop) {
		web, k := s.pool("web", 16, 100), kiosk{shop: s}
		s.send(web, route{name: "page", rate: 40, run: tick})
		s.send(web, route{name: "report", rate: 12, run: 50 * ms, step: k.slower(40)})
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.wait(3 * namedWithin / 2)
		s.says("web", `Limit the tasks named "report"`, "workers of their own")
		s.follow(2 * curedWithin)
		s.says("web", `the limit of "report" turns away`)
	})
}

func TestConnectionsThatAreHeldForLongerAreNotJustTooFew(t *testing.T) {
	for _, slower := range []bool{true, false} {
		withShop(t, func(s *shop) {
			web, db, k := s.pool("web", 32, 200), s.database("db", 6), kiosk{shop: s}
			items := s.send(web, route{name: "item", rate: 15, run: 80 * ms, step: db.do(k.slower(5))})
			orders := s.send(web, route{name: "order", rate: 10, run: 80 * ms, step: db.do(k.slower(5))})
			s.wait(2 * calmTime)
			if k.broken.Store(slower); !slower {
				items.times(5)
				orders.times(5)
			}
			s.wait(namedWithin)
			for range 60 {
				s.glance()
				advice := s.diagnosis("db").Advice
				s.want(strings.Contains(advice, "what has slowed") == slower, fmt.Sprint("a slowdown told: ", slower, ", in: ", advice))
			}
		})
	}
}

func TestACrowdOnOneRowIsNotOfferedALimitAndConnectionsByTurns(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 1 << 8 // a load in which the figures mislead
		web, db := s.pool("web", 200, 200), s.database("db", 10)
		s.send(web, route{name: "page", rate: 40, run: 20 * ms, deadline: 5 * time.Second, step: db.do(work)})
		orders := s.send(web, route{name: "order", rate: 7, run: 70 * ms, deadline: 5 * time.Second, step: db.do(oneRow())})
		s.wait(2 * calmTime)
		orders.times(3.2)
		limited := false
		for range 160 {
			offer := s.glance()
			limited = limited || offer.Patch.Limits()["order"] > 0
			s.want(!limited || offer.Patch.MaxWorkers == nil, "no raise after the limit")
		}
		s.want(limited, "a limit")
	})
}

func TestAdaptiveIsNotOfferedForLeakedConnections(t *testing.T) {
	withShop(t, func(s *shop) {
		web, db := s.pool("web", 100, 200), s.database("db", 10)
		s.send(web, route{name: "item", rate: 50, run: tick, deadline: 5 * time.Second, step: db.do(work)})
		s.wait(2 * calmTime)
		for range 10 {
			s.clients.Go(func() { _ = db.do(work)(s.Context(), time.Hour) }) // it ends with the test
			s.wait(time.Second)
		}
		s.follow(2 * curedWithin)
		s.want(len(s.pressed) == 0, "nothing to press")
		s.press(protocol.Cure{Pool: "web", Patch: protocol.Patch{Adaptive: new(true)}})
		s.wait(2 * curedWithin)
		s.never("db is healthy")
	})
}

// call runs a task as a proxy does, which tells no deadline and may hang up after a time.
func (s *shop) call(p *pool.Pool, name string, takes time.Duration, hangsUp bool, after time.Duration) {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	if hangsUp {
		defer time.AfterFunc(after, cancel).Stop()
	}
	_ = p.Do(ctx, func(ctx context.Context) error { return work(ctx, takes) }, pool.Named(name)) // the pool counts how it ends
}

func TestCallersWhoBeginToHangUpAreFailuresUnlessAsManyAreServed(t *testing.T) {
	for _, run := range []time.Duration{60 * ms, 600 * ms} {
		for name, tt := range map[string]struct {
			more float64
			want protocol.Verdict
			says string
		}{
			"a shorter time-out":               {1, protocol.Failing, "run out of time"},
			"further callers, who do not wait": {2, protocol.Healthy, "called off"},
		} {
			t.Run(fmt.Sprint(name, " ", run), func(t *testing.T) {
				withShop(t, func(s *shop) {
					s.seed += 2 << 8 // a load in which the figures mislead
					web, k := s.pool("web", 60, 100), kiosk{shop: s}
					s.send(web, route{name: "page", rate: 30, run: tick})
					proxy := s.pool("proxy", 100, 0)
					through := func(name string) *stream {
						return s.send(proxy, route{rate: 7, run: run, step: func(_ context.Context, takes time.Duration) error {
							s.call(web, name, takes, k.broken.Load(), run)
							return nil
						}})
					}
					orders, searches := through("order"), through("search")
					s.wait(3 * calmTime)
					k.broken.Store(true)
					orders.times(tt.more)
					searches.times(tt.more)
					s.wait(2 * namedWithin)
					for range 240 {
						s.glance()
						s.want(s.diagnosis("web").Verdict == tt.want, string(tt.want))
					}
					s.says("web", tt.says)
				})
			})
		}
	}
}

func TestAPoolIsFailingForAsLongAsManyCallersHangUp(t *testing.T) {
	for name, tt := range map[string]struct {
		hangUpEvery int64
		traffic     float64
		want        protocol.Verdict
	}{
		"few of fewer callers":    {12, 0.5, protocol.Healthy},
		"half of more callers":    {2, 1.4, protocol.Failing},
		"a third of more callers": {3, 1.15, protocol.Failing},
	} {
		t.Run(name, func(t *testing.T) {
			withShop(t, func(s *shop) {
				var calls, hangUpEvery atomic.Int64
				web := s.pool("web", 60, 100)
				s.send(web, route{name: "page", rate: 5, run: tick})
				hangUpEvery.Store(20)
				searches := s.send(s.pool("proxy", 100, 0), route{rate: 40, run: 60 * ms, step: func(_ context.Context, takes time.Duration) error {
					s.call(web, "search", takes, calls.Add(1)%hangUpEvery.Load() == 0, takes/2)
					return nil
				}})
				s.wait(3 * calmTime)
				hangUpEvery.Store(2)
				s.wait(2 * namedWithin)
				s.want(s.diagnosis("web").Verdict == protocol.Failing, "failing")
				hangUpEvery.Store(tt.hangUpEvery)
				searches.times(tt.traffic)
				s.wait(3 * namedWithin)
				s.want(s.diagnosis("web").Verdict == tt.want, string(tt.want))
				s.wait(time.Minute)
				s.want(s.diagnosis("web").Verdict == tt.want, "still "+string(tt.want))
			})
		})
	}
}

func TestWhatAdaptiveReplacedOrShedGetsNoVerdictOfItsOwn(t *testing.T) {
	for _, config := range []pool.Config{pool.Standard(1000), pool.Fixed(64, 200)} {
		withCallers(t, config, func(r *rig) {
			c := r.callers("search", crowded(50))
			c.observe(calmSpell, nil)
			c.change(func(b *backend) { b.rate = 160 })
			c.observe(calmTime, nil)
			id := r.set(protocol.Patch{Adaptive: new(true)}, 30*time.Second)
			c.never(29*time.Second, "slow-tasks or health as it begins", isAnyOf(protocol.SlowTasks, protocol.Healthy))
			c.change(func(b *backend) { b.rate = 30 })
			c.never(namedWithin, "stale-work as it ends", isAnyOf(protocol.StaleWork))
			r.wantStatus(id, protocol.Undone)
		})
	}
}

func TestAWayBackThatDidHarmIsNotOfferedAgain(t *testing.T) {
	withShop(t, func(s *shop) {
		s.seed += 6 << 8 // a load in which the figures mislead
		db, k := s.database("db", 10), kiosk{shop: s}
		items := s.send(s.pool("web", 40, 200), route{rate: 15, run: 300 * ms, deadline: 5 * time.Second, step: db.do(func(ctx context.Context, run time.Duration) error {
			crowd := max(10, *db.read().Active)
			if k.broken.Load() { // it is as slow however few use it
				crowd = max(15, crowd)
			}
			return work(ctx, run*time.Duration(crowd)/10)
		})})
		s.wait(calmTime)
		items.times(3.5)
		s.wait(2 * namedWithin)
		s.want(db.resize(20) == nil, "the database raised")
		s.wait(curedWithin)
		s.says("db", "Go back to max 10")
		k.broken.Store(true)
		s.press(s.diagnosis("db").Offer("db"))
		for range 200 {
			s.glance()
			s.want(!strings.Contains(s.diagnosis("db").Advice, "Go back"), "no second way back")
		}
		s.want(db.size() == 20, "the way back undone")
	})
}
