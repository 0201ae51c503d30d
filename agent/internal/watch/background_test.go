package watch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// keeps reports whether the one pool has the verdict after so long, and then no other for a minute.
func (s *shop) keeps(pool string, verdict protocol.Verdict, after time.Duration) bool {
	s.wait(after)
	return s.diagnosis(pool).Verdict == verdict && s.staysHealthy(time.Minute)
}

func failsIf(fails func(run time.Duration) bool) step {
	return func(ctx context.Context, run time.Duration) error {
		if fails(run) {
			return errors.New("connection refused")
		}
		return work(ctx, run)
	}
}

func TestADependencyThatKeepsRestartingStaysFailing(t *testing.T) {
	for _, period := range []time.Duration{8 * time.Second, 15 * time.Second} {
		withShop(t, func(s *shop) {
			var flaps atomic.Bool
			s.send(s.pool("web", 32, 100), route{rate: 30, run: 50 * ms, step: failsIf(func(time.Duration) bool {
				return flaps.Load() && time.Since(s.began)%period < 4*time.Second
			})})
			s.wait(2 * period)
			flaps.Store(true)
			s.want(s.keeps("web", protocol.Failing, 3*period), "one verdict through the pauses")
			flaps.Store(false)
			s.want(s.keeps("web", protocol.Healthy, 2*period), "health once it is over")
		})
	}
}

// restarts is a step that fails for 3 s of each minute after the first.
func (s *shop) restarts() step {
	return failsIf(func(time.Duration) bool {
		age := time.Since(s.began)
		return age > time.Minute && age%time.Minute < 3*time.Second
	})
}

func TestShortOutagesDoNotHideALackOfWorkers(t *testing.T) {
	withShop(t, func(s *shop) {
		pages := s.send(s.pool("web", 8, 50), route{rate: 20, run: 200 * ms, step: s.restarts()})
		s.wait(190 * time.Second)
		s.says("web", "a few seconds at a time")
		pages.times(4)
		s.follow(curedWithin)
		s.want(len(s.pressed) > 0 && s.pressed[0].Patch.MaxWorkers != nil, "a raise")
	})
}

func TestAStrayErrorIsNotBlamedForShortOutages(t *testing.T) {
	withShop(t, func(s *shop) {
		web := s.pool("web", 16, 50)
		s.send(web, route{name: "pay", rate: 20, run: 50 * ms, step: s.restarts()})
		s.wait(210 * time.Second)
		s.batch(web, 1, route{name: "search", step: failsIf(func(time.Duration) bool { return true })})
		s.wait(5 * time.Second)
		s.says("web", "a few seconds at a time")
		s.want(s.diagnosis("web").Culprit == theName("web", "pay"), "the route of the outages named")
	})
}

func TestASmallRouteThatFailsInPartOrCrawlsIsNamed(t *testing.T) {
	for verdict, r := range map[protocol.Verdict]func(*atomic.Bool) route{
		protocol.Failing: func(broken *atomic.Bool) route {
			return route{rate: 8, step: failsIf(func(run time.Duration) bool { return broken.Load() && run%20 < 7 })}
		},
		protocol.SlowTasks: func(broken *atomic.Bool) route { return route{rate: 1, step: lasting(broken, 3*time.Second)} },
	} {
		withShop(t, func(s *shop) {
			var broken atomic.Bool
			web, pay := s.pool("web", 64, 100), r(&broken)
			pay.name, pay.run = "pay", 50*ms
			s.send(web, pay)
			s.send(web, route{name: "list", rate: 20, run: time.Second})
			s.want(s.staysHealthy(curedWithin), "a calm start")
			broken.Store(true)
			s.want(s.keeps("web", verdict, 2*namedWithin) && s.diagnosis("web").Culprit == theName("web", "pay"), "the route named throughout")
		})
	}
}

func TestTasksThatFailAfterLongRetriesStayFailing(t *testing.T) {
	withShop(t, func(s *shop) {
		var down atomic.Bool
		s.send(s.pool("jobs", 16, 5000), route{name: "sync", rate: 10, run: 100 * ms, step: func(ctx context.Context, run time.Duration) error {
			if !down.Load() {
				return work(ctx, run)
			}
			return errors.Join(work(ctx, 15*time.Second+run), errors.New("gave up"))
		}})
		s.wait(calmTime)
		down.Store(true)
		s.want(s.keeps("jobs", protocol.Failing, 40*time.Second), "no more changes of verdict")
		s.want(!strings.Contains(s.told(), "undersized"), "no call for more workers")
	})
}

// partitions sends 50 events a second, in order within each of 12 keys.
func (s *shop) partitions(p *pool.Pool, run func(key int) time.Duration) {
	random := rand.New(rand.NewPCG(s.seed, 5))
	s.clients.Go(func() {
		for work(s.Context(), time.Duration(random.ExpFloat64()*float64(20*ms))) == nil {
			key := random.IntN(12)
			apply := func(ctx context.Context) error { return work(ctx, run(key)) }
			_ = p.Execute(s.Context(), apply, pool.InOrder(fmt.Sprint("part-", key)), pool.Named("apply"), pool.TiedToContext()) // the pool counts refusals
		}
	})
}

func TestAnInOrderKeyThatHangsOrOverflowsIsNotHealthy(t *testing.T) {
	for verdict, run := range map[protocol.Verdict]time.Duration{protocol.HungWorkers: time.Hour, protocol.Hogged: 2 * time.Second} {
		withShop(t, func(s *shop) {
			var bad atomic.Bool
			s.partitions(s.pool("events", 8, 60), func(key int) time.Duration {
				if key == 3 && bad.Load() {
					return run
				}
				return 40 * ms
			})
			s.want(s.staysHealthy(calmTime), "a calm start")
			bad.Store(true)
			s.follow(2 * curedWithin)
			d := s.diagnosis("events")
			s.want(d.Verdict == verdict && len(s.pressed) == 0 && strings.Contains(d.Summary+d.Advice, "InOrder"), "the order blamed, and nothing to press")
			s.want(!strings.Contains(strings.Join(s.raised(), ""), "part-3"), "no key in an alert")
		})
	}
}

func TestTheKeyThatFillsTheQueueIsNamedAndNotTheBusiest(t *testing.T) {
	withShop(t, func(s *shop) {
		events := s.pool("events", 8, 60)
		for range 5 {
			s.want(events.Execute(s.Context(), func(ctx context.Context) error { return work(ctx, time.Hour) },
				pool.Key("busy"), pool.Named("stream"), pool.TiedToContext()) == nil, "a stream")
		}
		for range 120 {
			for _, key := range []string{"part-1", "part-2"} {
				_ = events.Execute(s.Context(), func(ctx context.Context) error { return work(ctx, time.Second) }, // the pool counts refusals
					pool.InOrder(key), pool.Named("apply"), pool.TiedToContext())
			}
			s.glance()
		}
		d := s.diagnosis("events")
		s.want(d.Verdict == protocol.Hogged && strings.HasPrefix(d.Culprit.Name, "part-"), "a key in order blamed")
	})
}

func TestLongTasksAreSizedByMoreThanAFewSeconds(t *testing.T) {
	withShop(t, func(s *shop) {
		videos := s.send(s.pool("video", 8, 1000), route{rate: 0.06, run: 50 * time.Second})
		s.wait(4 * time.Minute)
		videos.times(5) // which keeps 15 busy
		s.follow(3 * time.Minute)
		s.want(len(s.pressed) > 0, "a raise")
		for _, cure := range s.pressed {
			s.want(*cure.Patch.MaxWorkers <= 45, "no more than three times the load")
		}
	})
}

func TestPausesAreNotTakenForBurstsOfArrivals(t *testing.T) {
	withShop(t, func(s *shop) {
		s.send(s.pool("web", 16, 20), route{rate: 30, run: 30 * ms, step: func(ctx context.Context, run time.Duration) error {
			const period, pause = 20 * time.Second, 4 * time.Second
			if left := period - time.Since(s.began)%period; left < pause {
				run += left
			}
			return work(ctx, run)
		}})
		s.wait(65 * time.Second)
		s.says("web", "keep stalling", "pauses")
	})
}

func TestTheLongTailsOfManyRoutesAreHealthy(t *testing.T) {
	const unlucky = 1 << 8 // a seed that gives one route several long tasks in a row
	playShop(t, unlucky, func(s *shop) {
		web := s.pool("web", 64, 100)
		for i := range 12 {
			s.send(web, route{name: fmt.Sprint("route ", i), rate: 0.6, run: time.Duration(i+3) * 100 * ms, step: func(ctx context.Context, run time.Duration) error {
				tail := math.Exp(rand.New(rand.NewPCG(uint64(run), 3)).NormFloat64())
				return work(ctx, time.Duration(tail*float64(run)))
			}})
		}
		s.want(s.staysHealthy(5*time.Minute), "no verdict")
	})
}
