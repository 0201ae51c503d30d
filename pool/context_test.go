package pool_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/lifeguard-pools/lifeguard/pool"
)

type key struct{}

func TestOnlyTiedTasksFollowTheirContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, sized(1, 1, 10))
		g := hold(t, p, 1)
		ctx, cancel := context.WithTimeout(context.WithValue(background, key{}, "mine"), time.Hour)
		var tied counter
		must(t, p.Execute(ctx, func(ctx context.Context) error {
			_, hasDeadline := ctx.Deadline()
			equal(t, "value", ctx.Value(key{}), any("mine"))
			equal(t, "has a deadline", hasDeadline, false)
			equal(t, "done", isClosed(ctx.Done()), false)
			return errors.Join(ctx.Err(), context.Cause(ctx))
		}))
		must(t, p.Execute(ctx, tied.task, pool.TiedToContext()))
		cancel()
		g.open()
		must(t, p.Shutdown(background))
		equal(t, "tied runs", tied.Load(), 0)
		equal(t, "succeeded", p.Stats().Succeeded, 2)
		equal(t, "expired", p.Stats().Expired, 1)
		equal(t, "reported as expired", reports.count(pool.ErrExpired), 1)
		equal(t, "reported as cancelled", reports.count(context.Canceled), 1)
	})
}

func TestKeptContextShowsNothingOfLaterTasks(t *testing.T) {
	for name, first := range map[string]context.Context{"no values": background, "values": context.WithValue(background, key{}, 1)} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, pool.Single(10))
			var kept context.Context
			must(t, p.Execute(first, func(ctx context.Context) error { kept = ctx; return nil }))
			for _, next := range []context.Context{background, context.WithValue(background, key{}, 2)} {
				must(t, p.Execute(next, untilCancelled))
				synctest.Wait()
				equal(t, "value", kept.Value(key{}), first.Value(key{}))
				equal(t, "cancelled", p.CancelTask(p.Workers()[0].TaskID), true)
				equal(t, "kept context done", isClosed(kept.Done()), false)
			}
			inTask(t, p, context.Context.Err)
		})
	}
}

func TestEveryTaskHasItsOwnCancellation(t *testing.T) {
	p, _ := newPool(t, with(pool.Single(10), pool.Block))
	kept := make([]context.Context, 1000)
	cancels := func(i int) bool { return i%13 == 0 && i > 500 }
	for i := range kept {
		must(t, p.Execute(background, func(ctx context.Context) error {
			if kept[i] = ctx; cancels(i) {
				p.CancelTask(p.Workers()[0].TaskID)
			}
			return nil
		}))
	}
	must(t, p.Shutdown(background))
	liveHeap()
	for i, ctx := range kept {
		child, cancel := context.WithCancel(ctx)
		equal(t, "done", isClosed(ctx.Done()), cancels(i))
		equal(t, "its child's cause", errors.Is(context.Cause(child), pool.ErrTaskCancelled), cancels(i))
		cancel()
	}
}

func TestTiedTaskSeesItsDeadline(t *testing.T) {
	for name, wait := range map[string]pool.Task{
		"listening": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
		"polling":   func(ctx context.Context) error { time.Sleep(2 * time.Second); return ctx.Err() },
		"through a child": func(ctx context.Context) error {
			child, cancel := context.WithCancel(ctx)
			defer cancel()
			<-child.Done()
			expectError(t, context.Cause(child), errBoom)
			return child.Err()
		},
	} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, pool.Single(1))
			want := time.Now().Add(time.Second)
			ctx, cancel := context.WithDeadlineCause(background, want, errBoom)
			defer cancel()
			f, err := pool.Submit(ctx, p, valued(func(ctx context.Context) error {
				deadline, _ := ctx.Deadline()
				equal(t, "deadline", deadline, want)
				defer func() { expectError(t, context.Cause(ctx), errBoom) }()
				return wait(ctx)
			}))
			must(t, err)
			expectError(t, result(f), context.DeadlineExceeded)
			equal(t, "interrupted", p.Stats().Interrupted, 1)
		})
	}
}

func TestTiedContextEndsWithItsTask(t *testing.T) {
	p, _ := newPool(t, pool.Single(1))
	for _, listen := range []bool{false, true} {
		var kept context.Context
		f, err := pool.Submit(context.WithValue(t.Context(), key{}, 1), p, valued(func(ctx context.Context) error {
			if kept = ctx; listen {
				ctx.Done()
			}
			return nil
		}))
		must(t, errors.Join(err, result(f)))
		expectError(t, kept.Err(), context.Canceled)
		equal(t, "done", isClosed(kept.Done()), true)
		equal(t, "value", kept.Value(key{}), any(1))
	}
}

func TestFinishedTaskIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Single(10))
		payload := new([1024]byte)
		ref, ctx := weak.Make(payload), context.WithValue(t.Context(), key{}, payload)
		listen := func(ctx context.Context) error { ctx.Done(); return nil }
		must(t, errors.Join(p.Execute(ctx, listen), p.Execute(ctx, listen, pool.TiedToContext())))
		synctest.Wait()
		liveHeap()
		equal(t, "collected", ref.Value() == nil, true)
	})
}

func TestTaskThatSubmitsItsSuccessorBuildsNoChain(t *testing.T) {
	p, _ := newPool(t, pool.Single(1))
	before, left, done := liveHeap(), 100_000, make(chan struct{})
	var again pool.Task
	again = func(ctx context.Context) error {
		if left--; left > 0 {
			return p.Execute(ctx, again)
		}
		defer close(done)
		expectHeapGrowthBelow(t, before, 1<<20)
		equal(t, "value", ctx.Value(key{}), any(1))
		return nil
	}
	must(t, p.Execute(context.WithValue(background, key{}, 1), again))
	<-done
}

// Loggers and mocks print contexts. Without a String method, fmt would read their
// fields while they are being cancelled.
func TestContextCanBePrintedWhileItIsCancelled(t *testing.T) {
	for _, opts := range [][]pool.Option{nil, {pool.TiedToContext()}} {
		for _, parent := range []context.Context{background, t.Context()} {
			p, _ := newPool(t, pool.Fixed(1, 0))
			printed := make(chan string, 1)
			must(t, p.Execute(parent, func(ctx context.Context) error {
				printed <- fmt.Sprint(ctx)
				return nil
			}, opts...))
			p.ShutdownNow()
			equal(t, "the context", <-printed, `task of pool "test"`)
		}
	}
}
