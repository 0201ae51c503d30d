package pool_test

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestEndedTiedTasksFreeTheirPlaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 6000 // several slices of a sweep
		p, reports := newPool(t, sized(1, 1, tasks))
		g := hold(t, p, 1)
		ctx, cancel := context.WithCancel(background)
		var order []int
		for i := range tasks {
			own := ctx
			if i%10 == 0 {
				own = t.Context()
			}
			must(t, p.Execute(own, func(context.Context) error { order = append(order, i); return nil }, pool.TiedToContext()))
		}
		pass(time.Minute)
		cancel()
		pass(100 * time.Millisecond)
		expectLoad(t, p, 1, tasks/10)
		equal(t, "reports", reports.count(pool.ErrExpired), tasks-tasks/10)
		g.open()
		must(t, p.Shutdown(background))
		equal(t, "runs", len(order), tasks/10)
		equal(t, "in order", slices.IsSorted(order), true)
	})
}

func TestMaxQueueWaitDropsStaleTasksBehindStuckWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := sized(1, 1, 10)
		c.MaxQueueWait = time.Second
		p, _ := newPool(t, c)
		g := hold(t, p, 1)
		old := submit(t, p, nothing)
		pass(time.Second)
		young := submit(t, p, nothing)
		expectLoad(t, p, 1, 2)
		pass(20 * time.Millisecond)
		expectLoad(t, p, 1, 1)
		expectError(t, result(old), pool.ErrExpired, "MaxQueueWait (1s)")
		g.open()
		must(t, result(young))
	})
}

func TestMaxQueueWaitSetLiveKnowsEveryTasksAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const burst = 20_000 // enough that most are not timed
		p, reports := newPool(t, pool.Fixed(1, pool.Unbounded))
		g := hold(t, p, 1+burst)
		pass(10 * time.Second)
		hold(t, p, burst).open()
		pass(time.Second)
		equal(t, "oldest", p.Stats().OldestQueued, 11*time.Second)
		equal(t, "would be dropped", p.QueuedLongerThan(2*time.Second), burst)
		update(t, p, func(s *pool.Settings) { s.MaxQueueWait, s.MaxWorkers = 2*time.Second, 4 })
		synctest.Wait()
		equal(t, "old tasks started", g.started.Load(), 1)
		equal(t, "expired", reports.count(pool.ErrExpired), burst)
		equal(t, "succeeded", p.Stats().Succeeded, burst)
	})
}

func TestMaxQueueWaitSparesTasksThatHadAWorker(t *testing.T) {
	c := pool.Fixed(1, 0)
	c.MaxQueueWait = time.Nanosecond
	p, _ := newPool(t, c)
	for range 2000 {
		inTask(t, p, nothing)
	}
}

// The dependency slows down until every task spends its deadline in the queue.
func TestOverloadDrill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(10, 1000))
		var latency atomic.Int64
		call := func(ctx context.Context) error {
			select {
			case <-time.After(time.Duration(latency.Load())):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		successesIn := func(seconds int) uint64 {
			before := p.Stats().Succeeded
			for range 100 * seconds {
				ctx, cancel := context.WithTimeout(background, time.Second)
				t.Cleanup(cancel)
				must(t, p.Execute(ctx, call, pool.TiedToContext()))
				time.Sleep(10 * time.Millisecond)
			}
			return p.Stats().Succeeded - before
		}
		latency.Store(int64(20 * time.Millisecond))
		healthy := successesIn(1)
		latency.Store(int64(200 * time.Millisecond))
		successesIn(5)
		collapsed := successesIn(1)
		update(t, p, func(s *pool.Settings) { s.MaxQueueWait = 500 * time.Millisecond })
		successesIn(1)
		recovered := successesIn(1)
		t.Logf("successes a second: %d healthy, %d collapsed, %d recovered", healthy, collapsed, recovered)
		if healthy < 95 || collapsed > 2 || recovered < 45 {
			t.Fail()
		}
		equal(t, "largest workers", p.Stats().LargestWorkers, 10)
	})
}

func TestSlowOnErrorKeepsNoEndedTaskQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rounds, each = 3, 3000
		var onError *gate
		c := pool.Fixed(1, each)
		c.OnError = func(error) { _ = onError.task(background) }
		p, _ := newPool(t, c)
		onError = newGate(t)
		g := hold(t, p, 1)
		for range rounds {
			ctx, cancel := context.WithCancel(background)
			for range each {
				must(t, p.Execute(ctx, nothing, pool.TiedToContext()))
			}
			cancel()
			pass(100 * time.Millisecond)
			expectLoad(t, p, 1, 0)
		}
		g.open()
		p.ShutdownNow()
		synctest.Wait()
		equal(t, "terminated with reports to make", isClosed(p.Done()), false)
		onError.open()
		<-p.Done()
		equal(t, "reports", onError.started.Load(), rounds*each)
	})
}

func TestStuckOnErrorPilesUpNoGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 100
		var onError *gate
		c := pool.Fixed(1, tasks)
		c.MaxQueueWait, c.OnError = time.Millisecond, func(error) { _ = onError.task(background) }
		p, _ := newPool(t, c)
		onError = newGate(t)
		hold(t, p, 1)
		for range tasks {
			must(t, p.Execute(background, nothing))
			pass(time.Second)
		}
		equal(t, "calls under way", onError.running.Load(), 16)
		onError.open()
		pass(time.Second)
		equal(t, "reports", onError.started.Load(), tasks)
	})
}

func TestOnErrorThatExitsLosesNoOtherReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls counter
		c := pool.Fixed(1, 5)
		c.MaxQueueWait, c.OnError = time.Second, func(error) { calls.Add(1); runtime.Goexit() }
		p, _ := newPool(t, c)
		hold(t, p, 6)
		pass(2 * time.Second)
		equal(t, "reports", calls.Load(), 5)
	})
}

// A costlyContext takes a microsecond to say whether it has ended, while costly is set.
type costlyContext struct {
	context.Context
	costly *atomic.Bool
	asked  *atomic.Int64
}

func (c costlyContext) Err() error {
	if c.costly.Load() {
		c.asked.Add(1)
		time.Sleep(time.Microsecond)
	}
	return c.Context.Err()
}

func TestLongQueueOfTiedTasksIsCheckedInASmallShareOfTheTime(t *testing.T) {
	for name, opt := range map[string]pool.Option{"in order of arrival": pool.Named("a"), "in a fair order": pool.Key("a")} {
		bubble(t, name, func(t *testing.T) {
			const tasks = 30_000
			p, _ := newPool(t, pool.Fixed(1, pool.Unbounded))
			hold(t, p, 1)
			live := costlyContext{t.Context(), new(atomic.Bool), new(atomic.Int64)}
			for range tasks {
				must(t, p.Execute(live, nothing, pool.TiedToContext(), opt))
			}
			last, cancel := context.WithCancel(background)
			must(t, p.Execute(last, nothing, pool.TiedToContext(), opt))
			pass(time.Second)
			live.costly.Store(true)
			cancel()
			pass(2 * time.Second)
			live.costly.Store(false)
			pass(time.Millisecond)
			if spent := time.Duration(live.asked.Load()) * time.Microsecond; spent > 100*time.Millisecond {
				t.Errorf("checking took %v of 2 s", spent)
			}
			expectLoad(t, p, 1, tasks)
		})
	}
}
