package watch

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (s *shop) every(period time.Duration, do func()) {
	s.clients.Go(func() {
		for work(s.Context(), period) == nil {
			do()
		}
	})
}

func (s *shop) cancelledNothing() bool {
	return !slices.ContainsFunc(s.pressed, func(c protocol.Cure) bool { return c.Cancel.OlderThan > 0 })
}

func TestReadersBehindAWriteLockAreOfferedNothing(t *testing.T) {
	withShop(t, func(s *shop) {
		var writer atomic.Pointer[chan struct{}] // takes the readers' turns once it is done
		s.send(s.pool("web", 200, 200), route{name: "read", rate: 50, run: 20 * ms, deadline: time.Second, step: func(ctx context.Context, run time.Duration) error {
			if turns := writer.Load(); turns != nil {
				takeTurn(*turns)
			}
			return work(ctx, run)
		}})
		s.wait(calmTime)
		s.every(510*ms, func() {
			turns := make(chan struct{})
			writer.Store(&turns)
			time.Sleep(1500 * ms)
			writer.Store(nil)
			for waiting := true; waiting; {
				select {
				case <-turns:
				case <-time.After(time.Microsecond):
					waiting = false
				}
			}
		})
		s.wait(namedWithin)
		for range 160 {
			s.want(s.glance().IsZero(), "no offer")
		}
		s.says("web", "behind a writer")
	})
}

func TestLongTasksAreNotCancelledWhileOthersOnlyWait(t *testing.T) {
	for _, name := range []string{"mail", "backup"} { // one that has a usual time, and a new one
		withShop(t, func(s *shop) {
			jobs := s.pool("jobs", 8, 1000)
			s.send(jobs, route{name: "mail", rate: 8, run: 400 * ms})
			s.wait(2 * calmTime)
			s.batch(jobs, map[string]int{"mail": 5, "backup": 10}[name], route{name: name, run: 40 * time.Second, step: work})
			s.follow(curedWithin)
			s.want(len(s.story) > 0 && s.cancelledNothing(), "a verdict, and no cancel")
		})
	}
}

func TestTasksThatLookedHungAreSlowOnceTheyComeBack(t *testing.T) {
	withShop(t, func(s *shop) {
		web, k := s.pool("web", 40, 200), kiosk{shop: s}
		s.send(web, route{name: "page", rate: 10, run: tick})
		s.send(web, route{name: "upload", rate: 2, run: 200 * ms, step: lasting(&k.broken, 14*time.Second)})
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.follow(curedWithin)
		s.want(strings.Contains(s.told(), "hung-workers") && s.names("web", theName("web", "upload"), protocol.SlowTasks), "a hang, then slow tasks")
		s.never("healthy")
	})
}

func TestATaskThatOutlastsItsCancelIsHung(t *testing.T) {
	withShop(t, func(s *shop) {
		s.batch(s.pool("jobs", 4, 10), 1, route{name: "import", step: func(context.Context, time.Duration) error { return work(s.Context(), time.Hour) }})
		s.want(s.staysHealthy(curedWithin), "no verdict on one long task")
		s.press(protocol.Cure{Pool: "jobs", Cancel: protocol.Overdue{Name: "import", OlderThan: time.Second}})
		s.wait(namedWithin)
		s.want(s.names("jobs", theName("jobs", "import"), protocol.HungWorkers), "the task named")
	})
}

func TestARaiseThatTurnsWaitsIntoErrorsIsTakenBack(t *testing.T) {
	withShop(t, func(s *shop) {
		const quota = 24 // a second
		var (
			mu            sync.Mutex
			second, calls int64
		)
		call := func(ctx context.Context, run time.Duration) error {
			mu.Lock()
			if now := time.Now().Unix(); now != second {
				second, calls = now, 0
			}
			calls++
			refused := calls > quota
			mu.Unlock()
			if refused {
				return errors.New("429 too many requests")
			}
			return work(ctx, run)
		}
		p := s.pool("sync", 4, 5000)
		s.every(25*ms, func() { s.batch(p, 1, route{name: "call", run: 200 * ms, step: call}) })
		s.follow(2 * curedWithin)
		s.want(len(s.pressed) == 2 && p.Settings().MaxWorkers == 4, "one raise, and the way back")
		s.says("sync", "quota")
	})
}

func TestATrialOfTheWayBackIsNotUndoneForTheWorkersThatItGivesUp(t *testing.T) {
	withShop(t, func(s *shop) {
		var (
			mu   sync.Mutex
			next time.Time
		)
		p := s.pool("sync", 8, 5000)
		calls := s.send(p, route{name: "call", rate: 10, run: 50 * ms, step: func(ctx context.Context, run time.Duration) error {
			mu.Lock()
			wait := max(0, time.Until(next))
			next = time.Now().Add(wait + 50*ms)
			mu.Unlock()
			return work(ctx, wait+run)
		}})
		s.wait(2 * calmTime)
		calls.times(3)
		s.follow(3 * curedWithin)
		s.want(len(s.pressed) == 2 && p.Settings().MaxWorkers == 8, "one raise, and one way back")
	})
}

func TestTroubleThatComesAndGoesKeepsItsVerdict(t *testing.T) {
	for verdict, times := range map[protocol.Verdict]time.Duration{protocol.SlowTasks: 8, protocol.Failing: 1000} {
		withShop(t, func(s *shop) {
			k := kiosk{shop: s}
			s.send(s.pool("web", 100, 100), route{name: "page", rate: 10, run: 40 * ms, deadline: 2 * time.Second, step: k.slower(times)})
			for range 4 {
				s.wait(20 * time.Second)
				k.broken.Store(true)
				s.wait(12 * time.Second)
				k.broken.Store(false)
			}
			s.wait(15 * time.Second)
			s.want(len(s.story) == 5 && s.diagnosis("web").Verdict == verdict, "one verdict, which stays from its third time")
			s.says("web", "comes and goes")
			s.want(s.glance().IsZero(), "no offer between its bouts")
			s.wait(curedWithin)
			s.want(s.diagnosis("web").Verdict == protocol.Healthy, "health once it stays away")
		})
	}
}

func TestAnOutageNeitherBeginsNorEndsAsSlowTasks(t *testing.T) {
	withShop(t, func(s *shop) {
		var down atomic.Bool
		s.send(s.pool("web", 200, 200), route{name: "pay", rate: 30, run: 50 * ms, deadline: 2 * time.Second, step: hangsWhile(&down)})
		s.wait(calmTime)
		down.Store(true)
		s.want(s.names("web", theName("web", "pay"), protocol.Failing), "the outage named")
		down.Store(false)
		s.wait(2 * namedWithin)
		s.never("slow-tasks")
	})
}

func TestAVeryLongTailIsSlowOnlyIfMostTasksAre(t *testing.T) {
	withShop(t, func(s *shop) {
		web, k := s.pool("web", 400, 200), kiosk{shop: s}
		s.send(web, route{name: "search", rate: 40, run: 20 * ms, step: func(ctx context.Context, run time.Duration) error {
			tail := math.Exp(2 * rand.New(rand.NewPCG(uint64(run), 1)).NormFloat64())
			return k.slower(20)(ctx, time.Duration(tail*float64(run)))
		}})
		s.want(s.staysHealthy(3*curedWithin), "no verdict")
		k.broken.Store(true)
		s.wait(curedWithin)
		s.want(strings.Contains(s.told(), "slow-tasks"), "a real slowdown seen")
	})
}

func TestRequestsThatFollowProbesOfTheSameNameMayOnlyBeAnotherKind(t *testing.T) {
	withShop(t, func(s *shop) {
		web := s.pool("web", 64, 200)
		s.send(web, route{rate: 1, run: ms})
		s.wait(curedWithin)
		s.send(web, route{rate: 40, run: 60 * ms})
		s.wait(namedWithin)
		s.says("web", "another kind of task")
	})
}

func TestTasksNearlyAsSlowAsTheirDeadlineGetConnectionsThoughSomeAreQuick(t *testing.T) {
	withShop(t, func(s *shop) {
		web, db, k := s.pool("web", 100, 200), s.database("db", 8), kiosk{shop: s}
		s.send(web, route{name: "page", rate: 12, run: 30 * ms, deadline: 3 * time.Second, step: db.do(work)})
		s.send(web, route{name: "order", rate: 8, run: 80 * ms, deadline: 3 * time.Second, step: db.do(func(ctx context.Context, run time.Duration) error {
			if run%4 == 0 {
				return work(ctx, run)
			}
			return lasting(&k.broken, 2600*ms)(ctx, run)
		})})
		s.wait(2 * calmTime)
		k.broken.Store(true)
		s.follow(curedWithin)
		s.never("Limit the")
		s.want(db.size() > 8, "a raise")
	})
}

func TestASlowWarmUpDoesNotHideALaterSlowdown(t *testing.T) {
	withShop(t, func(s *shop) {
		k := kiosk{shop: s}
		s.send(s.pool("web", 64, 200), route{name: "page", rate: 15, run: 30 * ms, step: func(ctx context.Context, run time.Duration) error {
			cold := 1 + 30*math.Exp(-time.Since(s.began).Seconds()/8)
			return k.slower(5)(ctx, time.Duration(cold*float64(run)))
		}})
		s.want(s.staysHealthy(80*time.Second), "no verdict on the warm-up")
		k.broken.Store(true)
		s.want(s.names("web", theName("web", "page"), protocol.SlowTasks), "the slowdown seen")
	})
}
