package pool_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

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

func TestShutdownNowReachesATaskRunByItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, with(pool.Fixed(1, 0), pool.CallerRuns))
		g := hold(t, p, 1)
		go func() { expectError(t, p.Execute(background, untilCancelled), nil) }()
		synctest.Wait()
		g.open()
		must(t, p.Shutdown(background))
		p.ShutdownNow()
		synctest.Wait()
		equal(t, "reports", reports.count(pool.ErrShutdown), 1)
	})
}
