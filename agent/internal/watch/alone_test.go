package watch

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// unwatched stands for a server's goroutines, of which the agent knows nothing.
func (s *shop) unwatched() *pool.Pool { return newPool(s.T, "server", pool.Fixed(100, 0)) }

func TestADatabaseAloneIsUndersizedThoughItsCallersGiveUpQuickly(t *testing.T) {
	withShop(t, func(s *shop) {
		lookups := s.send(s.unwatched(), route{rate: 100, run: 10 * ms, deadline: 60 * ms, step: s.database("db", 3).do(work)})
		s.want(s.staysHealthy(calmTime/4), "a calm start")
		lookups.times(4)
		s.follow(namedWithin + readingTime)
		s.want(len(s.pressed) == 1 && *s.pressed[0].Patch.MaxWorkers > 3, "a raise")
	})
}

func TestADatabaseWhoseQueriesAreAlwaysLongIsNotStuck(t *testing.T) {
	withShop(t, func(s *shop) {
		db, server := s.database("db", 2), s.unwatched()
		s.batch(server, 2, route{run: 25 * time.Second, step: db.do(work)})
		s.wait(time.Minute)
		s.batch(server, 3, route{step: db.do(func(ctx context.Context, _ time.Duration) error { return work(ctx, 11*time.Second) })})
		s.wait(time.Minute)
		s.want(!strings.Contains(s.told(), "stuck"), "no more than a wait")
	})
}

func TestAQueueThatIsFlushedByTheClockIsHealthyUntilThatStops(t *testing.T) {
	withShop(t, func(s *shop) {
		var stopped atomic.Int64 // when it was last flushed
		s.add(source.Func("metrics", func() source.Figures {
			age := time.Since(s.began)
			if at := time.Duration(stopped.Load()); at > 0 {
				age -= at
			} else {
				age %= 30 * time.Second
			}
			return source.Figures{QueueCapacity: new(100_000), Queued: new(int(50 * age.Seconds()))}
		}))
		s.want(s.keeps("metrics", protocol.Healthy, time.Minute), "no verdict once it has been flushed")
		stopped.Store(int64(time.Since(s.began)))
		s.wait(time.Minute)
		s.want(s.keeps("metrics", protocol.Undersized, 0), "a verdict for as long as it grows")
	})
}

// jobs returns a watched scheduler, and a way to give it a job that runs for longer once slow is set.
func (s *shop) jobs(workers int, slow *atomic.Bool) func(name string, period, usual, longer time.Duration) {
	c := pool.Scheduled(workers, 10)
	c.OnError = func(error) {} // the end of the test cancels a run
	cron, err := pool.NewScheduler("cron", c)
	s.want(err == nil, "a scheduler")
	s.Cleanup(func() { cron.ShutdownNow(); <-cron.Done() })
	s.add(source.Pool(cron))
	return func(name string, period, usual, longer time.Duration) {
		_, err := cron.ScheduleAtFixedRate(s.Context(), period/3, period, func(ctx context.Context) error { return lasting(slow, longer)(ctx, usual) }, pool.Named(name))
		s.want(err == nil, "a job")
	}
}

func TestAJobThatOverrunsItsPeriodIsSlow(t *testing.T) {
	withShop(t, func(s *shop) {
		var slow atomic.Bool
		s.jobs(4, &slow)("poll", 10*time.Second, 3*time.Second, 25*time.Second)
		s.want(s.staysHealthy(4*time.Minute), "a calm start")
		slow.Store(true)
		s.want(s.keeps("cron", protocol.SlowTasks, 4*time.Minute), "one verdict")
	})
}

func TestAJobThatStarvesAnotherGetsAWorker(t *testing.T) {
	withShop(t, func(s *shop) {
		var slow atomic.Bool
		add := s.jobs(1, &slow)
		add("heartbeat", time.Second, 5*ms, 5*ms)
		add("compact", 30*time.Second, 500*ms, 25*time.Second)
		s.want(s.staysHealthy(time.Minute), "a calm start")
		slow.Store(true)
		s.follow(time.Minute)
		s.want(len(s.pressed) == 1 && *s.pressed[0].Patch.MaxWorkers > 1, "a raise")
	})
}
