package pool_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestFutureWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, pool.Single(1))
		f, err := pool.Submit(background, p, func(context.Context) (int, error) { time.Sleep(time.Second); return 7, errBoom })
		must(t, err)
		_, err = f.Wait(endedContext())
		expectError(t, err, context.Canceled)
		<-f.Done()
		n, err := f.Wait(endedContext())
		equal(t, "value", n, 7)
		equal(t, "error", err, errBoom)
		equal(t, "cancelled late", f.Cancel(), false)
		equal(t, "reports", reports.count(nil), 0)
	})
}

func TestPanicKeepsItsValue(t *testing.T) {
	p, _ := newPool(t, pool.Single(1))
	failure, ok := errors.AsType[*pool.PanicError](result(submit(t, p, func(context.Context) error { panic(42) })))
	if !ok || failure.Value != 42 || !strings.Contains(string(failure.Stack), "TestPanicKeepsItsValue") {
		t.Errorf("failure = %v", failure)
	}
}

func TestCancelQueuedAndRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Single(1))
		running, queued := submit(t, p, untilCancelled), submit(t, p, untilCancelled)
		synctest.Wait()
		equal(t, "dropped", queued.Cancel(), true)
		expectError(t, result(queued), context.Canceled)
		next := submit(t, p, context.Context.Err)
		equal(t, "dropped", running.Cancel(), false)
		expectError(t, result(running), context.Canceled)
		must(t, result(next))
		equal(t, "outcomes", p.Stats().Outcomes, pool.Outcomes{Succeeded: 1, Failed: 1, Interrupted: 1, CalledOff: 1, Cancelled: 1})
	})
}

func TestCancellingBehindAStuckWorkerLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Single(3))
		g := hold(t, p, 1)
		first, second := submit(t, p, nothing), submit(t, p, nothing)
		before := liveHeap()
		for range 50_000 {
			submit(t, p, nothing).Cancel()
		}
		expectHeapGrowthBelow(t, before, 500_000)
		equal(t, "still cancellable", first.Cancel(), true)
		g.open()
		must(t, result(second))
	})
}

func TestCallerRunsContainsFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, with(sized(1, 1, 0), pool.CallerRuns))
		hold(t, p, 1)
		expectError(t, result(submit(t, p, func(context.Context) error { panic(errBoom) })), errBoom)
		go func() { t.Error(p.Execute(background, func(context.Context) error { runtime.Goexit(); return nil })) }()
		synctest.Wait()
		equal(t, "reported", reports.count(pool.ErrGoexit), 1)
		equal(t, "outcomes", p.Stats().Outcomes, pool.Outcomes{CallerRan: 2})
	})
}

type intTasks = []func(context.Context) (int, error)

func after(d time.Duration, n int, err error) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		select {
		case <-time.After(d):
			return n, err
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func TestInvokeAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(2, 1))
		futures, err := pool.InvokeAll(background, p, intTasks{after(3*time.Second, 1, nil), after(0, 2, errBoom), after(0, 3, nil)})
		must(t, err)
		for i, f := range futures {
			n, err := f.Wait(endedContext())
			equal(t, "value", n, i+1)
			equal(t, "failed", err != nil, i == 1)
		}

		slow := after(time.Hour, 0, nil)
		_, err = pool.InvokeAll(background, p, intTasks{slow, slow, slow, slow})
		expectError(t, err, pool.ErrRejected)
		synctest.Wait()
		expectLoad(t, p, 0, 0)
	})
}

func TestInvokeAny(t *testing.T) {
	slow, fails := after(time.Hour, 0, nil), after(0, 0, errBoom)
	for _, tt := range []struct {
		name   string
		policy pool.Rejection
		tasks  intTasks
		want   int
		err    error
	}{
		{"first success", pool.Abort, intTasks{slow, fails, after(time.Second, 3, nil)}, 3, nil},
		{"while blocked", pool.Block, intTasks{slow, after(time.Second, 2, nil), slow, slow, slow, slow}, 2, nil},
		{"some refused", pool.Abort, intTasks{slow, after(time.Second, 2, nil), slow, slow}, 2, nil},
		{"all fail", pool.Abort, intTasks{fails, fails}, 0, errBoom},
		{"time is up", pool.Abort, intTasks{slow, fails}, 0, context.DeadlineExceeded},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			p, _ := newPool(t, with(pool.Fixed(2, 1), tt.policy))
			ctx, cancel := context.WithTimeout(background, time.Minute)
			defer cancel()
			n, err := pool.InvokeAny(ctx, p, tt.tasks)
			equal(t, "value", n, tt.want)
			expectError(t, err, tt.err)
			synctest.Wait()
			expectLoad(t, p, 0, 0)
		})
	}
}
