package pool_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestSubmitsRacingShutdown(t *testing.T) {
	for _, policy := range policies {
		t.Run(policy.String(), func(t *testing.T) {
			for round := range 1000 {
				raceShutdown(t, policy, round%2 == 0)
			}
		})
	}
}

func raceShutdown(t *testing.T, policy pool.Rejection, now bool) {
	p, err := pool.New("test", with(sized(2, 4, 4), policy))
	must(t, err)
	var (
		wg              sync.WaitGroup
		refused, failed atomic.Uint64
	)
	for i := range 32 {
		if i == 16 {
			wg.Go(func() {
				if now {
					p.ShutdownNow()
				}
				if err := p.Shutdown(background); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Go(func() {
			var runs counter
			f, err := pool.Submit(background, p, valued(runs.task))
			if err != nil {
				refused.Add(1)
			} else if err = result(f); err != nil {
				failed.Add(1)
			}
			if (err == nil) != (runs.Load() == 1) {
				t.Errorf("a task ran %d times, with the error %v", runs.Load(), err)
			}
		})
	}
	wg.Wait()
	s := checkedStats(t, p)
	equal(t, "rejected", s.Rejected, refused.Load())
	equal(t, "dropped", s.Discarded+s.Abandoned, failed.Load())
	expectError(t, p.Execute(background, func(context.Context) error { t.Error("ran after shutdown"); return nil }), pool.ErrShutdown)
}

func TestShutdownNowFailsQueuedFutures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, sized(1, 1, 10))
		running := submit(t, p, untilCancelled)
		var (
			runs   counter
			queued []*pool.Future[struct{}]
		)
		for range 5 {
			queued = append(queued, submit(t, p, runs.task))
		}
		must(t, p.Execute(background, runs.task))
		equal(t, "returned", len(p.ShutdownNow()), 6)
		for _, f := range append(queued, running) {
			expectError(t, result(f), pool.ErrShutdown, `"test"`)
		}
		<-p.Done()
		s := p.Stats()
		equal(t, "runs", runs.Load(), 0)
		equal(t, "abandoned", s.Abandoned, 6)
		equal(t, "interrupted", s.Interrupted, 1)
		equal(t, "state", s.State, pool.Terminated)
		equal(t, "reports", reports.count(nil), 0)
	})
}

func TestShutdownNowStartsOwedTasksCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, with(pool.Cached(8), pool.CallerRuns))
		for range 8 {
			must(t, p.Execute(background, untilCancelled))
		}
		var unrun []pool.Task
		must(t, p.Execute(background, func(ctx context.Context) error { // run by this goroutine
			unrun = p.ShutdownNow()
			return untilCancelled(ctx)
		}))
		<-p.Done()
		equal(t, "unrun", len(unrun), 0)
		equal(t, "cancelled tasks", reports.count(pool.ErrShutdown), 9)
	})
}

func TestShutdownGoesOnAfterItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(1, 1, 10))
		g := hold(t, p, 4)
		expectError(t, p.Shutdown(endedContext()), context.Canceled)
		equal(t, "state", p.Stats().State, pool.Draining)
		must(t, p.ResizePool(4, 4))
		synctest.Wait()
		equal(t, "running after a resize", g.running.Load(), 4)
		g.open()
		<-p.Done()
		must(t, p.Shutdown(endedContext()))
		expectError(t, p.ResizeQueue(1), pool.ErrShutdown)
		_, err := p.ContextStopping()
		expectError(t, err, pool.ErrShutdown)
	})
}

func TestShutdownWaitsForATaskRunByItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, with(pool.Fixed(1, 0), pool.CallerRuns))
		g := hold(t, p, 1)
		go func() { expectError(t, p.Execute(background, untilCancelled), nil) }()
		synctest.Wait()
		g.open()
		ctx, cancel := context.WithTimeout(background, time.Minute)
		defer cancel()
		expectError(t, p.Shutdown(ctx), context.DeadlineExceeded)
		p.ShutdownNow()
		synctest.Wait()
		equal(t, "terminated", isClosed(p.Done()), true)
		equal(t, "reports", reports.count(pool.ErrShutdown), 1)
	})
}

func TestIdlePoolShutsDownAfterTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Fixed(2, 10)
		c.OnWorkerStop = func(pool.Service, pool.WorkerInfo) { time.Sleep(10 * time.Millisecond) }
		p, _ := newPool(t, c)
		inTask(t, p, nothing)
		must(t, p.Shutdown(endedContext()))
		equal(t, "terminated", isClosed(p.Done()), true)
	})
}

func TestShutdownFromATaskDoesNotWaitForItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(2, 10))
		expectError(t, result(submit(t, p, p.Shutdown)), pool.ErrDeadlock)
		<-p.Done()
	})
}

func TestShutdownAllSaysWhatWasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, _ := newPool(t, pool.Fixed(2, 10))
		slow, _ := newPool(t, pool.Fixed(1, 10))
		idle, _ := newScheduler(t, pool.Scheduled(1, 10))
		hold(t, stuck, 5)
		must(t, slow.Execute(background, sleeper(900*time.Millisecond)))
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		err := pool.ShutdownAll(ctx, stuck, slow, idle)
		expectError(t, err, context.DeadlineExceeded)
		equal(t, "error", err.Error(), `pool "test" has 2 running and 3 queued: context deadline exceeded`)
		equal(t, "the others terminated", isClosed(slow.Done()) && isClosed(idle.Done()), true)
	})
}
