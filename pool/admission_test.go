package pool_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestSubmitAsTheWorkerExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := sized(0, 1, 10)
		c.KeepAlive = time.Millisecond
		p, _ := newPool(t, c)
		ran := make(chan struct{})
		for range 5000 {
			must(t, p.Execute(background, func(context.Context) error { ran <- struct{}{}; return nil }))
			<-ran
			time.Sleep(time.Millisecond) // wakes at the same instant as the keep-alive
		}
	})
}

func TestBlockedSubmittersAllGetThrough(t *testing.T) {
	const submitters, each = 16, 5000
	p, _ := newPool(t, with(sized(2, 2, 1), pool.Block))
	runs := make([]atomic.Int32, submitters*each)
	var wg sync.WaitGroup
	for s := range submitters {
		wg.Go(func() {
			for i := range each {
				if err := p.Execute(background, func(context.Context) error { runs[s*each+i].Add(1); return nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	must(t, p.Shutdown(background))
	for i := range runs {
		if n := runs[i].Load(); n != 1 {
			t.Fatalf("task %d ran %d times", i, n)
		}
	}
	equal(t, "largest queue", p.Stats().LargestQueued, 1)
}

func TestRacingSubmittersNeverPassMax(t *testing.T) {
	for _, growth := range []pool.Growth{pool.Eager, pool.QueueFirst} {
		bubble(t, growth.String(), func(t *testing.T) {
			c := sized(0, 4, 0)
			c.Growth = growth
			p, _ := newPool(t, c)
			g := newGate(t)
			var rejected atomic.Int64
			for range 64 {
				go func() {
					if errors.Is(p.Execute(background, g.task), pool.ErrRejected) {
						rejected.Add(1)
					}
				}()
			}
			synctest.Wait()
			equal(t, "running", g.running.Load(), 4)
			equal(t, "rejected", rejected.Load(), 60)
			equal(t, "largest workers", p.Stats().LargestWorkers, 4)
		})
	}
}

func TestWorkerIsFreeOnceItsFutureCompletes(t *testing.T) {
	p, _ := newPool(t, sized(1, 1, 0))
	for range 100_000 {
		if f, err := pool.Submit(background, p, valued(nothing)); err != nil || result(f) != nil {
			t.Fatal(err)
		}
	}
}

func TestEagerPoolGrowsBeforeItQueues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(2, 8, 4))
		g := newGate(t)
		for i := 1; i <= 12; i++ {
			must(t, p.Execute(background, g.task))
			expectLoad(t, p, min(i, 8), max(0, i-8))
		}
		expectError(t, p.Execute(background, g.task), pool.ErrRejected, `"test"`, "max 8", "capacity 4")
		synctest.Wait()
		equal(t, "running", g.running.Load(), 8)
	})
}

func TestBlockingTasksAllGetAWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Cached(500))
		for range 2 { // first on new workers, then on idle ones
			g := hold(t, p, 500)
			equal(t, "running", g.running.Load(), 500)
			g.open()
			synctest.Wait()
		}
	})
}

func TestBlockedSubmittersAreReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(sized(1, 1, 0), pool.Block))
		g := hold(t, p, 1)
		var runs counter
		ctx, cancel := context.WithCancel(background)
		errs := make(chan error)
		for _, ctx := range []context.Context{background, ctx, background} {
			go func() { errs <- p.Execute(ctx, runs.task) }()
		}
		synctest.Wait()
		equal(t, "blocked", p.Stats().Blocked, 3)
		cancel()
		expectError(t, <-errs, context.Canceled)
		expectError(t, p.Shutdown(ctx), context.Canceled)
		expectError(t, <-errs, pool.ErrShutdown)
		expectError(t, <-errs, pool.ErrShutdown)
		g.open()
		<-p.Done()
		equal(t, "runs", runs.Load(), 0)
		equal(t, "rejected", p.Stats().Rejected, 3)
	})
}

func TestBlockedSubmittersAreServedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(pool.Single(1), pool.Block))
		g := hold(t, p, 2)
		var order []int
		for i := range 5 {
			go func() {
				if err := p.Execute(background, func(context.Context) error { order = append(order, i); return nil }); err != nil {
					t.Error(err)
				}
			}()
			synctest.Wait()
		}
		g.open()
		synctest.Wait()
		equalSlices(t, "order", order, []int{0, 1, 2, 3, 4})
	})
}

func TestDiscardedTaskFailsItsFutureAtOnce(t *testing.T) {
	for policy, victim := range map[pool.Rejection]int{pool.DiscardOldest: 0, pool.Discard: 1} {
		bubble(t, policy.String(), func(t *testing.T) {
			p, reports := newPool(t, with(sized(1, 1, 1), policy))
			g := hold(t, p, 1)
			var runs [2]counter
			futures := []*pool.Future[struct{}]{submit(t, p, runs[0].task), submit(t, p, runs[1].task)}
			equal(t, "done", isClosed(futures[victim].Done()), true)
			expectError(t, result(futures[victim]), pool.ErrDiscarded, "capacity 1")
			g.open()
			must(t, p.Shutdown(background))
			equal(t, "the victim's runs", runs[victim].Load(), 0)
			equal(t, "the other's runs", runs[1-victim].Load(), 1)
			equal(t, "discarded", p.Stats().Discarded, 1)
			equal(t, "reports", reports.count(nil), 0)
		})
	}
}

func TestOwedTaskIsNeverEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := with(sized(2, 2, 0), pool.DiscardOldest)
		c.Prestart = true
		p, _ := newPool(t, c)
		g := newGate(t)
		var late counter
		must(t, errors.Join(p.Execute(background, g.task), p.Execute(background, g.task), p.Execute(background, late.task)))
		g.open()
		must(t, p.Shutdown(background))
		equal(t, "the first two's runs", g.started.Load(), 2)
		equal(t, "the newcomer's runs", late.Load(), 0)
	})
}

func TestTaskSubmitsToItsOwnFullPool(t *testing.T) {
	for policy, want := range map[pool.Rejection]error{pool.Abort: pool.ErrRejected, pool.Block: nil} {
		bubble(t, policy.String(), func(t *testing.T) {
			p, _ := newPool(t, with(sized(1, 1, 0), policy))
			expectError(t, result(submit(t, p, func(ctx context.Context) error {
				ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
				defer cancel()
				return p.Execute(ctx, nothing)
			})), want)
			inTask(t, p, nothing)
		})
	}
}

func TestRejectedTasksAreNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(1, 1, 1))
		hold(t, p, 2)
		before := liveHeap()
		for range 1_000_000 {
			payload := new([1024]byte)
			if p.Execute(background, func(context.Context) error { payload[0]++; return nil }) == nil {
				t.Fatal("a full pool took a task")
			}
		}
		equal(t, "rejected", p.Stats().Rejected, 1_000_000)
		expectHeapGrowthBelow(t, before, 5<<20)
	})
}

func TestWaitUpTo(t *testing.T) {
	for _, tt := range []struct {
		name      string
		policy    pool.Rejection
		roomAfter time.Duration
		want      error
		took      time.Duration
		runs      int64
	}{
		{"room in time", pool.Abort, time.Second, nil, time.Second, 1},
		{"no room", pool.Abort, time.Hour, pool.ErrRejected, 2 * time.Second, 0},
		{"bounds Block", pool.Block, time.Hour, pool.ErrRejected, 2 * time.Second, 0},
		{"then the caller runs it", pool.CallerRuns, time.Hour, nil, 2 * time.Second, 1},
		{"then it is discarded", pool.Discard, time.Hour, nil, 2 * time.Second, 0},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			p, _ := newPool(t, with(sized(1, 1, 0), tt.policy))
			g := hold(t, p, 1)
			time.AfterFunc(tt.roomAfter, g.open)
			var runs counter
			start := time.Now()
			expectError(t, p.Execute(background, runs.task, pool.WaitUpTo(2*time.Second)), tt.want)
			equal(t, "wait", time.Since(start), tt.took)
			g.open()
			must(t, p.Shutdown(background))
			equal(t, "runs", runs.Load(), tt.runs)
		})
	}
}

func TestBadSubmitsAreRefused(t *testing.T) {
	p, _ := newPool(t, sized(1, 1, 1))
	expectError(t, p.Execute(endedContext(), nothing), context.Canceled)
	_, submitErr := pool.Submit[int](background, p, nil)
	var noContext context.Context
	for _, err := range []error{p.Execute(background, nil), p.Execute(noContext, nothing), submitErr} {
		if err == nil || !strings.Contains(err.Error(), "nil") {
			t.Errorf("error = %v, want one about nil", err)
		}
	}
	equal(t, "accepted", p.Stats().Accepted, 0)
}

func TestOrderedPoolKeepsOrderThroughRenewalAndGoexit(t *testing.T) {
	c := with(pool.Single(16), pool.Block)
	c.RenewalDelay = time.Nanosecond
	p, _ := newPool(t, c)
	next := 0
	for i := range 3000 {
		must(t, p.Execute(background, func(context.Context) error {
			equal(t, "task", i, next)
			if next++; i%97 == 0 {
				runtime.Goexit()
			}
			return nil
		}))
		if i%50 == 0 {
			_, err := p.ContextStopping()
			must(t, err)
		}
	}
	must(t, p.Shutdown(background))
	equal(t, "runs", next, 3000)
}

func TestLongQueueIsSmallAndGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 200_000
		p, _ := newPool(t, pool.Fixed(1, pool.Unbounded))
		g := hold(t, p, 1)
		before := liveHeap()
		for range tasks {
			if err := p.Execute(background, nothing); err != nil {
				t.Fatal(err)
			}
		}
		expectHeapGrowthBelow(t, before, 64*tasks)
		g.open()
		synctest.Wait()
		expectHeapGrowthBelow(t, before, tasks)
	})
}

func TestQueueFirstPoolGrowsRatherThanTakeAPromisedWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := sized(1, 100, 0)
		c.Growth = pool.QueueFirst
		p, _ := newPool(t, c)
		for tasks := 1; tasks <= 20; tasks++ { // one more than there are idle workers
			g := hold(t, p, tasks)
			expectLoad(t, p, tasks, 0)
			g.open()
			synctest.Wait()
		}
	})
}
