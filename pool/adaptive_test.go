package pool_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// backend returns a task that takes about d of a dependency which serves so many calls at once.
func backend(calls int, d time.Duration) pool.Task {
	var mu sync.Mutex
	random, slots := rand.New(rand.NewPCG(1, 2)), make(chan struct{}, calls)
	return func(context.Context) error {
		mu.Lock()
		took := d/2 + time.Duration(random.Int64N(int64(d)))
		mu.Unlock()
		slots <- struct{}{}
		time.Sleep(took)
		<-slots
		return nil
	}
}

// keepCalling has so many callers each call again and again, for d.
func keepCalling(d time.Duration, callers int, call func(i int)) {
	var wg sync.WaitGroup
	end := time.Now().Add(d)
	for range callers {
		wg.Go(func() {
			for i := 0; time.Now().Before(end); i++ {
				call(i)
			}
		})
	}
	wg.Wait()
}

func expectLimit(t *testing.T, s pool.Service, least, most int) {
	t.Helper()
	if a := checkedStats(t, s).Adaptive; a.Settled < least || a.Settled > most {
		t.Errorf("the limit is %+v, want it from %d to %d", a, least, most)
	}
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(background, d)
	t.Cleanup(cancel)
	return ctx
}

func TestAdaptiveBatchFindsTheDependencysSizeAndLosesNothing(t *testing.T) {
	for _, size := range []int{3, 60} {
		bubble(t, fmt.Sprint(size), func(t *testing.T) {
			p, reports := newPool(t, with(pool.Adaptive(1000, 50), pool.Block))
			task, tasks, began := backend(size, 100*time.Millisecond), size*200, time.Now()
			for range tasks {
				must(t, p.Execute(background, task))
			}
			expectLimit(t, p, size*2/3, size*4)
			must(t, p.Shutdown(background))
			equal(t, "succeeded", p.Stats().Succeeded, uint64(tasks))
			equal(t, "reports", reports.count(nil), 0)
			if took, best := time.Since(began), 20*time.Second; took > best*5/4 {
				t.Errorf("the batch took %v, and could have taken %v", took, best)
			}
		})
	}
}

func TestAdaptiveNeverPassesMaxWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(50, 100))
		keepCalling(3*time.Second, 100, func(int) { expectError(t, p.Do(background, sleeper(100*time.Millisecond)), nil) })
		s := checkedStats(t, p)
		equal(t, "the most workers", s.LargestWorkers, 50)
		equal(t, "reason", s.Adaptive.Reason, pool.LimitRoom)

		must(t, p.ResizePool(0, 8))
		pass(time.Second)
		equal(t, "after a shrink", p.Stats().Adaptive,
			pool.AdaptiveStats{Limit: 8, Settled: 8, Previous: 50, Reason: pool.LimitCapped, Age: time.Second})
	})
}

func TestAdaptiveGoesOnAndOffInARunningPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(0, 100, 100))
		g := hold(t, p, 30)
		update(t, p, func(s *pool.Settings) { s.Adaptive = true })
		equal(t, "it starts from the tasks at work", p.Stats().Adaptive.Limit, 30)
		for range 10 {
			must(t, p.Execute(background, g.task))
		}
		synctest.Wait()
		expectLoad(t, p, 30, 10)

		update(t, p, func(s *pool.Settings) { s.Adaptive = false })
		synctest.Wait()
		expectLoad(t, p, 40, 0)
		equal(t, "stats", p.Stats().Adaptive, pool.AdaptiveStats{})
	})
}

func TestOrderedPoolCannotBeAdaptive(t *testing.T) {
	c := pool.Single(1)
	c.Adaptive = true
	_, err := pool.New("test", c)
	expectError(t, err, pool.ErrInvalidConfig, "cannot be adaptive")
}

func TestAdaptiveMakesRoomForTasksThatWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(100, 100))
		g := hold(t, p, 70)
		expectLoad(t, p, 20, 50)
		pass(time.Minute)
		equal(t, "started", g.started.Load(), 70)
		equal(t, "reason", p.Stats().Adaptive.Reason, pool.LimitStalled)
	})
}

func TestAdaptiveStaysPutWhilePausedIdleOrQuiet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(100, 100))
		p.Pause()
		must(t, p.Execute(background, nothing))
		pass(time.Hour)
		p.Resume()
		task := backend(100, 300*time.Millisecond)
		keepCalling(time.Minute, 2, func(int) { expectError(t, p.Do(background, task), nil) })
		pass(24 * time.Hour)
		inTask(t, p, task)
		a := p.Stats().Adaptive
		equal(t, "stats", a, pool.AdaptiveStats{Limit: 20, Settled: 20, Previous: 20, Reason: pool.LimitStarted, Age: a.Age})
	})
}

func TestAdaptiveIsNotMisledByAMixOfNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(1000, 1000))
		slow, quick := backend(40, 400*time.Millisecond), backend(1000, 2*time.Millisecond)
		var turn atomic.Int64
		keepCalling(30*time.Second, 300, func(int) {
			if turn.Add(1)%4 == 0 {
				expectError(t, p.Do(background, slow, pool.Named("slow")), nil)
			} else {
				expectError(t, p.Do(background, quick, pool.Named("quick")), nil)
			}
		})
		expectLimit(t, p, 28, 130)
	})
}

func TestAdaptiveCutsItsLimitInAnOutageAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(40, 1000))
		call := func(task pool.Task) func(int) {
			return func(int) { _ = p.Do(within(t, 500*time.Millisecond), task) } // the counters tell
		}
		keepCalling(3*time.Second, 50, call(sleeper(100*time.Millisecond)))
		keepCalling(10*time.Second, 50, call(untilCancelled))
		expectLimit(t, p, 1, 3)
		equal(t, "reason", p.Stats().Adaptive.Reason, pool.LimitTimingOut)
		keepCalling(5*time.Second, 50, call(sleeper(100*time.Millisecond)))
		expectLimit(t, p, 30, 40)
	})
}

func TestLosersOfARaceDoNotCutAnAdaptiveLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(100, 100))
		for range 20 {
			ctx, cancel := context.WithCancel(background)
			for range 9 {
				must(t, p.Execute(ctx, untilCancelled, pool.TiedToContext()))
			}
			must(t, p.Do(ctx, sleeper(time.Second)))
			cancel()
			pass(time.Second)
			equal(t, "reason", p.Stats().Adaptive.Reason, pool.LimitStarted)
		}
	})
}

func TestNothingRunsWhileAnAdaptivePoolIsIdle(t *testing.T) {
	goroutinesMade := func() uint64 { // one for each turn of the housekeeper
		sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(100, 1000))
		keepCalling(time.Second, 200, func(int) { expectError(t, p.Do(background, sleeper(100*time.Millisecond)), nil) })
		pass(time.Hour)
		before := goroutinesMade()
		pass(1000 * time.Hour)
		if made := goroutinesMade() - before; made > 500 { // the runtime may make some of its own
			t.Errorf("%d goroutines ran in 1,000 idle hours", made)
		}
	})
}

func TestAdaptiveLendsSeatsAtAnyLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(200, 1000))
		leaf := backend(2, 20*time.Millisecond)
		parent := func(ctx context.Context) error {
			g, _ := pool.NewGroup(ctx, p)
			g.Go(leaf)
			g.Go(func(ctx context.Context) error { return p.Do(ctx, leaf) })
			return g.Wait()
		}
		expectEnds(t, p, func() {
			keepCalling(10*time.Second, 30, func(int) { expectError(t, p.Do(background, parent), nil) })
		})
		if done := p.Stats().Succeeded / 4; done < 400 {
			t.Errorf("%d calls were done, of a possible 500", done)
		}
	})
}

func TestAdaptiveSchedulerRunsEveryJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, reports := newScheduler(t, pool.Adaptive(100, 1000))
		task := backend(50, time.Second)
		for range 1000 {
			_, err := s.Schedule(background, time.Second, task)
			must(t, err)
		}
		pass(35 * time.Second) // 50 s at the first limit
		equal(t, "succeeded", s.Stats().Succeeded, 1000)
		equal(t, "reports", reports.count(nil), 0)
	})
}
