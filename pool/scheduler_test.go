package pool_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// timeline notes when a task runs.
type timeline struct {
	start time.Time
	mu    sync.Mutex
	runs  []time.Duration
}

func newTimeline() *timeline { return &timeline{start: time.Now()} }

// task returns a task that notes its start and then does then, given the number
// of its run from 1.
func (l *timeline) task(then func(run int) error) pool.Task {
	return func(context.Context) error {
		l.mu.Lock()
		l.runs = append(l.runs, time.Since(l.start))
		run := len(l.runs)
		l.mu.Unlock()
		if then == nil {
			return nil
		}
		return then(run)
	}
}

func (l *timeline) expect(t *testing.T, millis ...time.Duration) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range millis {
		millis[i] *= time.Millisecond
	}
	equalSlices(t, "runs", l.runs, millis)
}

func scheduled(t testing.TB) func(*pool.ScheduledFuture, error) *pool.ScheduledFuture {
	return func(f *pool.ScheduledFuture, err error) *pool.ScheduledFuture {
		t.Helper()
		must(t, err)
		return f
	}
}

func TestMissedTicksAreSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(1, 10))
		l := newTimeline()
		f := scheduled(t)(s.ScheduleAtFixedRate(background, 0, 100*time.Millisecond, l.task(nil)))
		synctest.Wait()
		must(t, s.Execute(background, sleeper(10_050*time.Millisecond)))
		pass(5 * time.Second)
		equal(t, "waited since due", s.Stats().OldestQueued, 4900*time.Millisecond)
		pass(5050 * time.Millisecond)
		equal(t, "skipped", s.Stats().Skipped, 99)
		equal(t, "next", f.Next().Sub(l.start), 10_100*time.Millisecond)
		equal(t, "lateness", s.Jobs(1)[0].Lateness, 9950*time.Millisecond)
		pass(50 * time.Millisecond)
		l.expect(t, 0, 10_050, 10_100)
	})
}

func TestRunsNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(4, 10))
		g := newGate(t)
		scheduled(t)(s.ScheduleAtFixedRate(background, 0, 10*time.Millisecond, g.task))
		pass(10*time.Second + 5*time.Millisecond)
		equal(t, "started", g.started.Load(), 1)
		equal(t, "workers", s.Stats().Workers, 1)
		expectLoad(t, s, 1, 0)
		g.open()
		pass(5 * time.Millisecond)
		equal(t, "started", g.started.Load(), 2)
		equal(t, "skipped", s.Stats().Skipped, 1000)
	})
}

func TestPeriodicTaskGoesOnAfterFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, reports := newScheduler(t, pool.Scheduled(1, 1))
		l := newTimeline()
		scheduled(t)(s.ScheduleAtFixedRate(background, 0, time.Second, l.task(func(run int) error {
			switch run {
			case 2:
				return errBoom
			case 3:
				panic(errBoom)
			}
			return nil
		}), pool.Named("sync")))
		pass(4 * time.Second)
		l.expect(t, 0, 1000, 2000, 3000, 4000)
		equal(t, "failed", s.Stats().Failed, 2)
		equal(t, "reported", reports.count(errBoom), 2)
		equalSlices(t, "jobs", s.Jobs(10), []pool.JobInfo{{
			ID: 1, Name: "sync", Kind: pool.FixedRate, Period: time.Second,
			Next: l.start.Add(5 * time.Second), Runs: 5, Failures: 2, LastError: "panic: boom",
		}})
	})
}

func TestCancelledTimersLeaveAtOnce(t *testing.T) {
	const tasks = 100_000
	s, _ := newScheduler(t, pool.Scheduled(1, tasks))
	before := liveHeap()
	futures := make([]*pool.ScheduledFuture, tasks)
	for i := range futures {
		payload := new([1024]byte)
		futures[i] = scheduled(t)(s.Schedule(background, time.Hour, func(context.Context) error { payload[0]++; return nil }))
	}
	for i, f := range futures {
		if !f.Cancel() || !errors.Is(f.Wait(background), context.Canceled) {
			t.Fatalf("timer %d was not cancelled", i)
		}
		if i%1000 == 0 {
			equal(t, "pending", checkedStats(t, s).Scheduled, tasks-i-1)
		}
	}
	expectHeapGrowthBelow(t, before, 5<<20)
}

func TestCancelAsItFallsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(2, 1))
		for range 10_000 {
			var runs counter
			f := scheduled(t)(s.Schedule(background, time.Millisecond, runs.task))
			time.Sleep(time.Millisecond)
			dropped := f.Cancel()
			if err := f.Wait(background); dropped != errors.Is(err, context.Canceled) || dropped != (runs.Load() == 0) {
				t.Fatalf("dropped: %v, runs: %d, error: %v", dropped, runs.Load(), err)
			}
		}
	})
}

func TestShutdownEndsEveryFuture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(1, 10))
		g := newGate(t)
		var unwanted counter
		running := scheduled(t)(s.ScheduleWithFixedDelay(background, 0, time.Second, g.task))
		queued := scheduled(t)(s.ScheduleAtFixedRate(background, time.Second, time.Second, unwanted.task))
		distant := scheduled(t)(s.Schedule(background, math.MaxInt64, unwanted.task))
		pass(time.Second)
		due := scheduled(t)(s.Schedule(background, -time.Second, nothing))

		expectError(t, s.Shutdown(endedContext()), context.Canceled)
		_, err := s.Schedule(background, 0, unwanted.task)
		expectError(t, err, pool.ErrShutdown)
		expectError(t, queued.Wait(background), pool.ErrShutdown)
		expectError(t, distant.Wait(background), pool.ErrShutdown)
		g.open()
		expectError(t, running.Wait(background), pool.ErrShutdown)
		must(t, due.Wait(background))
		<-s.Done()
		equal(t, "unwanted runs", unwanted.Load(), 0)
		equal(t, "outcomes", s.Stats().Outcomes, pool.Outcomes{Succeeded: 2, Abandoned: 2, Rejected: 1})
	})
}

func TestFixedDelayCountsFromTheEndOfARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(1, 1))
		l := newTimeline()
		f := scheduled(t)(s.ScheduleWithFixedDelay(background, time.Second, 2*time.Second,
			l.task(func(int) error { time.Sleep(500 * time.Millisecond); return nil })))
		pass(6 * time.Second)
		equal(t, "dropped while it runs", f.Cancel(), false)
		expectError(t, f.Wait(background), context.Canceled)
		pass(time.Minute)
		l.expect(t, 1000, 3500, 6000)
		equal(t, "next", f.Next(), time.Time{})
		_, err := s.ScheduleWithFixedDelay(background, 0, 0, nothing)
		expectError(t, err, pool.ErrInvalidConfig, "above 0")
	})
}

func TestTimersFireAndAreListedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Single(3000))
		random, l := rand.New(rand.NewPCG(1, 2)), newTimeline()
		var futures []*pool.ScheduledFuture
		for range 3000 {
			futures = append(futures, scheduled(t)(s.Schedule(background, time.Duration(1+random.IntN(500))*time.Millisecond, l.task(nil))))
		}
		var want []time.Duration
		for _, f := range futures {
			if random.IntN(2) == 0 {
				f.Cancel()
			} else {
				want = append(want, f.Next().Sub(l.start)/time.Millisecond)
			}
		}
		slices.Sort(want)
		jobs := s.Jobs(100)
		equal(t, "jobs", len(jobs), 100)
		for i, job := range jobs {
			equal(t, "next", job.Next.Sub(l.start), want[i]*time.Millisecond)
		}
		pass(time.Second)
		l.expect(t, want...)
	})
}

func TestCapacityCountsTimers(t *testing.T) {
	for policy, want := range map[pool.Rejection]error{
		pool.Abort: pool.ErrRejected, pool.CallerRuns: pool.ErrRejected, pool.Block: context.DeadlineExceeded,
		pool.Discard: pool.ErrDiscarded, pool.DiscardOldest: pool.ErrDiscarded,
	} {
		bubble(t, policy.String(), func(t *testing.T) {
			s, _ := newScheduler(t, with(pool.Scheduled(1, 2), policy))
			g := hold(t, s, 1)
			var ticks counter
			scheduled(t)(s.ScheduleAtFixedRate(background, 0, time.Second, ticks.task))
			synctest.Wait() // its queued run must not count twice
			distant := scheduled(t)(s.Schedule(background, time.Hour, nothing))
			ctx, cancel := context.WithTimeout(background, time.Millisecond)
			defer cancel()
			f, err := s.ScheduleAtFixedRate(ctx, time.Hour, time.Hour, nothing)
			if err == nil {
				err = f.Wait(background)
			}
			expectError(t, err, want)
			g.open()
			pass(3 * time.Second)
			equal(t, "ticks while full", ticks.Load(), 4)
			distant.Cancel()
			equal(t, "pending", scheduled(t)(s.Schedule(background, time.Hour, nothing)).Next().IsZero(), false)
		})
	}
}

func TestScheduledTaskFollowsItsContextOnlyIfTied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(1, 3))
		ctx, cancel := context.WithCancel(context.WithValue(background, key{}, 1))
		plain := scheduled(t)(s.Schedule(ctx, time.Hour, func(ctx context.Context) error {
			equal(t, "value", ctx.Value(key{}), any(1))
			return ctx.Err()
		}))
		tied := scheduled(t)(s.Schedule(ctx, time.Hour, nothing, pool.TiedToContext()))
		periodic := scheduled(t)(s.ScheduleAtFixedRate(ctx, 0, time.Minute, context.Context.Err, pool.TiedToContext()))
		pass(90 * time.Second)
		cancel()
		synctest.Wait()
		equal(t, "pending", s.Stats().Scheduled, 1)
		expectError(t, tied.Wait(background), pool.ErrExpired)
		expectError(t, periodic.Wait(background), context.Canceled)
		must(t, plain.Wait(background))
		equal(t, "outcomes", s.Stats().Outcomes, pool.Outcomes{Succeeded: 3, Expired: 2, Withdrawn: 2})
		equal(t, "wait from the due time", s.Stats().Wait.Mean(), 0)
	})
}

func TestPeriodicTaskSurvivesMaxQueueWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Scheduled(1, 2)
		c.MaxQueueWait = 100 * time.Millisecond
		s, reports := newScheduler(t, c)
		must(t, s.Execute(background, sleeper(1500*time.Millisecond)))
		l := newTimeline()
		scheduled(t)(s.ScheduleAtFixedRate(background, 0, time.Second, l.task(nil)))
		pass(3 * time.Second)
		l.expect(t, 2000, 3000)
		equal(t, "reported", reports.count(pool.ErrExpired), 2)
		equal(t, "returned", len(s.ShutdownNow()), 1)
	})
}

func TestQueuedPeriodicTaskHoldsOnePlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(1, 2))
		hold(t, s, 1)
		_, err := s.ScheduleAtFixedRate(background, 0, time.Second, nothing)
		must(t, err)
		pass(time.Millisecond)
		must(t, s.Execute(background, nothing))
		expectLoad(t, s, 1, 2)
		expectError(t, s.Execute(background, nothing), pool.ErrRejected)
	})
}

func TestBlockedTimerDoesNotKeepATaskFromAFreeWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, with(pool.Scheduled(1, 1), pool.Block))
		_, err := s.Schedule(background, time.Hour, nothing)
		must(t, err)
		g := hold(t, s, 1)
		go func() {
			_, err := s.Schedule(background, time.Hour, nothing)
			expectError(t, err, pool.ErrShutdown)
		}()
		synctest.Wait()
		var runs counter
		for range 2 {
			go func() { expectError(t, s.Execute(background, runs.task), nil) }()
		}
		synctest.Wait()
		equal(t, "blocked", s.Stats().Blocked, 3)
		g.open()
		synctest.Wait()
		equal(t, "runs", runs.Load(), 2)
		equal(t, "blocked", s.Stats().Blocked, 1)
	})
}

func TestLongListOfJobsIsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const each = 1500
		s, _ := newScheduler(t, pool.Scheduled(1, 2*each))
		var periodic, once []uint64
		for i := range uint64(each) {
			_, err := s.Schedule(background, time.Hour-time.Duration(i), nothing)
			must(t, err)
			_, err = s.ScheduleAtFixedRate(background, time.Hour-time.Duration(i), time.Hour, nothing)
			must(t, err)
			once, periodic = append(once, 2*(each-i)-1), append(periodic, 2*i+2)
		}
		want := slices.Concat(periodic, once)
		for _, limit := range []int{0, 10, 2000, math.MaxInt} {
			var ids []uint64
			for _, job := range s.Jobs(limit) {
				ids = append(ids, job.ID)
			}
			equalSlices(t, "jobs", ids, want[:min(limit, len(want))])
		}
	})
}

// With -race, Go 1.26 can crash if two goroutines of a bubble each set a timer
// that is already due.
func TestTasksThatAreDueAtOnceOnSeveralSchedulers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const schedulers, each = 4, 5000
		var (
			runs counter
			wg   sync.WaitGroup
		)
		for range schedulers {
			s, _ := newScheduler(t, pool.Scheduled(1, 1))
			wg.Go(func() {
				for range each {
					if f, err := s.Schedule(background, 0, runs.task); err == nil {
						<-f.Done()
					}
				}
			})
		}
		wg.Wait()
		equal(t, "runs", runs.Load(), schedulers*each)
	})
}
