package pool_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestGroupsFirstErrorCancelsTheRestAndWaitOutlastsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, pool.Fixed(3, 10))
		g, ctx := pool.NewGroup(background, p)
		g.Go(func(context.Context) error { time.Sleep(time.Second); return errBoom })
		for range 6 {
			g.Go(func(ctx context.Context) error { <-ctx.Done(); time.Sleep(time.Minute); return ctx.Err() })
		}
		began := time.Now()
		expectError(t, g.Wait(), errBoom)
		equal(t, "waited", time.Since(began), time.Second+time.Minute)
		expectError(t, context.Cause(ctx), errBoom)
		equal(t, "outcomes", p.Stats().Outcomes, pool.Outcomes{Failed: 3, Interrupted: 2, CalledOff: 2, Expired: 4, Withdrawn: 4})
		equal(t, "reports", reports.count(nil), 0)
	})
}

func TestGroupsContextEndsWithWait(t *testing.T) {
	p, _ := newPool(t, pool.Fixed(2, 10))
	g, ctx := pool.NewGroup(background, p)
	g.Go(context.Context.Err)
	must(t, g.Wait())
	expectError(t, ctx.Err(), context.Canceled)
}

func TestGroupKeepsToItsLimit(t *testing.T) {
	for _, workers := range []int{1, 10} {
		bubble(t, fmt.Sprint(workers, " workers"), func(t *testing.T) {
			p, _ := newPool(t, pool.Fixed(workers, 3))
			var at crowd
			inTask(t, p, func(ctx context.Context) error {
				g, _ := pool.NewGroup(ctx, p)
				g.SetLimit(3)
				for range 20 {
					g.Go(func(context.Context) error { at.work(time.Second); return nil })
				}
				return g.Wait()
			})
			equal(t, "at work", at.most.Load(), int64(min(workers, 3)))
			equal(t, "succeeded", p.Stats().Succeeded, 21)
		})
	}
}

func TestRefusalOrDropIsTheGroupsError(t *testing.T) {
	for policy, want := range map[pool.Rejection]error{pool.Abort: pool.ErrRejected, pool.Discard: pool.ErrDiscarded, pool.DiscardOldest: pool.ErrDiscarded} {
		bubble(t, policy.String(), func(t *testing.T) {
			p, _ := newPool(t, with(pool.Fixed(1, 1), policy))
			g, _ := pool.NewGroup(background, p)
			for range 3 {
				g.Go(untilCancelled)
			}
			expectError(t, g.Wait(), want)
			expectLoad(t, p, 0, 0)
		})
	}
}

func TestGroupFailsWithAPanicOrItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		g, _ := pool.NewGroup(background, p)
		g.Go(func(context.Context) error { panic(42) })
		failure, _ := errors.AsType[*pool.PanicError](g.Wait())
		equal(t, "value", failure.Value, any(42))

		hold(t, p, 1)
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		g, _ = pool.NewGroup(ctx, p)
		g.Go(nothing)
		expectError(t, g.Wait(), context.DeadlineExceeded)
		equal(t, "withdrawn", p.Stats().Withdrawn, 0)
	})
}

func TestGroupsTasksMayAddToItUnderBlock(t *testing.T) {
	for _, inside := range []bool{false, true} {
		bubble(t, fmt.Sprint("made in a task: ", inside), func(t *testing.T) {
			p, _ := newPool(t, with(pool.Fixed(2, 1), pool.Block))
			var pages counter
			crawl := func(ctx context.Context) error {
				g, _ := pool.NewGroup(ctx, p)
				var visit func(left int) pool.Task
				visit = func(left int) pool.Task {
					return func(ctx context.Context) error {
						for range min(left, 1) * 3 {
							g.Go(visit(left - 1))
						}
						return pages.task(ctx)
					}
				}
				g.Go(visit(3))
				return g.Wait()
			}
			if inside {
				inTask(t, p, crawl)
			} else {
				must(t, crawl(background))
			}
			equal(t, "pages", pages.Load(), 1+3+9+27)
		})
	}
}

func TestInvokeAllReturnsOnlyWhenNoneOfItsTasksRuns(t *testing.T) {
	slowToStop := valued(func(ctx context.Context) error { <-ctx.Done(); time.Sleep(time.Minute); return ctx.Err() })
	for name, tt := range map[string]struct {
		tasks int
		want  error
	}{"its deadline passes": {4, context.DeadlineExceeded}, "one is refused": {5, pool.ErrRejected}} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, pool.Fixed(2, 2))
			ctx, cancel := context.WithTimeout(background, time.Second)
			defer cancel()
			var tasks []func(context.Context) (struct{}, error)
			for range tt.tasks {
				tasks = append(tasks, slowToStop)
			}
			futures, err := pool.InvokeAll(ctx, p, tasks)
			expectError(t, err, tt.want)
			expectLoad(t, p, 0, 0)
			for _, f := range futures {
				equal(t, "complete", isClosed(f.Done()), true)
			}
		})
	}
}

func TestGroupMadeFromAnothersContextMayAddToItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(pool.Fixed(1, 1), pool.Block))
		_, ctx := pool.NewGroup(background, p)
		g, _ := pool.NewGroup(ctx, p)
		g.Go(func(context.Context) error { g.Go(nothing); g.Go(nothing); return nil })
		expectEnds(t, p, func() { _ = g.Wait() })
	})
}

func TestPlainTaskMayAddToAGroupUnderBlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(pool.Fixed(1, 1), pool.Block))
		g, _ := pool.NewGroup(background, p)
		expectEnds(t, p, func() {
			inTask(t, p, func(context.Context) error { g.Go(nothing); g.Go(nothing); return nil })
			_ = g.Wait()
		})
	})
}

func TestTaskOfAnotherGroupWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		readers, _ := newPool(t, pool.Fixed(1, 1))
		writers, _ := newPool(t, with(pool.Fixed(1, 2), pool.Block))
		read, _ := pool.NewGroup(background, readers)
		write, _ := pool.NewGroup(background, writers)
		read.Go(func(context.Context) error {
			for range 1000 {
				write.Go(sleeper(time.Second))
			}
			return nil
		})
		must(t, errors.Join(read.Wait(), write.Wait()))
		equal(t, "longest queue", writers.Stats().LargestQueued, 2)
	})
}

func TestGroupStartsNothingAfterItsFirstError(t *testing.T) {
	p, _ := newPool(t, pool.Fixed(2, 10))
	var late counter
	for range 5000 {
		g, _ := pool.NewGroup(background, p)
		g.SetLimit(1)
		g.Go(func(context.Context) error { return errBoom })
		g.Go(late.task)
		expectError(t, g.Wait(), errBoom)
	}
	equal(t, "tasks that started after the error", late.Load(), 0)
}
