package pool_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// waysToWait run a task on a pool and wait for it.
var waysToWait = map[string]func(context.Context, pool.Service, pool.Task, ...pool.Option) error{
	"Do": func(ctx context.Context, s pool.Service, task pool.Task, opts ...pool.Option) error {
		return s.Do(ctx, task, opts...)
	},
	"Wait": func(ctx context.Context, s pool.Service, task pool.Task, opts ...pool.Option) error {
		f, err := pool.Submit(ctx, s, valued(task), opts...)
		if err == nil {
			if _, err = f.Wait(ctx); errors.Is(err, pool.ErrDeadlock) {
				f.Cancel()
			}
		}
		return err
	},
	"InvokeAll": func(ctx context.Context, s pool.Service, task pool.Task, opts ...pool.Option) error {
		futures, err := pool.InvokeAll(ctx, s, []func(context.Context) (struct{}, error){valued(task)}, opts...)
		if err == nil {
			err = result(futures[0])
		}
		return err
	},
	"InvokeAny": func(ctx context.Context, s pool.Service, task pool.Task, opts ...pool.Option) error {
		_, err := pool.InvokeAny(ctx, s, []func(context.Context) (struct{}, error){valued(task)}, opts...)
		return err
	},
	"Group": func(ctx context.Context, s pool.Service, task pool.Task, opts ...pool.Option) error {
		g, _ := pool.NewGroup(ctx, s, opts...)
		g.Go(task)
		return g.Wait()
	},
}

// A crowd counts the tasks that are at work.
type crowd struct{ now, most atomic.Int64 }

func (c *crowd) work(d time.Duration) {
	raise(&c.most, c.now.Add(1))
	time.Sleep(d)
	c.now.Add(-1)
}

func TestTaskThatWaitsForItsOwnPoolLendsItsSeat(t *testing.T) {
	const workers, parents, depth = 2, 6, 3
	for way, wait := range waysToWait {
		for name, c := range map[string]pool.Config{
			"a queue":     pool.Fixed(workers, 100),
			"hand-off":    with(pool.Fixed(workers, 0), pool.Block),
			"queue first": {MaxWorkers: workers, QueueCapacity: 100, Growth: pool.QueueFirst},
			"own threads": {MaxWorkers: workers, QueueCapacity: 1, Rejection: pool.Block, LockOSThread: true},
		} {
			for _, opts := range [][]pool.Option{nil, {pool.Key("a")}} {
				bubble(t, fmt.Sprint(way, ", ", name, ", keys ", len(opts)), func(t *testing.T) {
					p, _ := newPool(t, c)
					var at crowd
					var nest func(left int) pool.Task
					nest = func(left int) pool.Task {
						return func(ctx context.Context) (err error) {
							if at.work(time.Millisecond); left > 0 {
								err = errors.Join(wait(ctx, p, nest(left-1), opts...), wait(ctx, p, nest(left-1), opts...))
							}
							at.work(time.Millisecond)
							return err
						}
					}
					var wg sync.WaitGroup
					for range parents {
						wg.Go(func() { expectError(t, p.Do(background, nest(depth)), nil) })
					}
					wg.Wait()
					expectLoad(t, p, 0, 0)
					equal(t, "succeeded", p.Stats().Succeeded, parents*(1<<(depth+1)-1))
					if at.most.Load() > workers {
						t.Errorf("%d tasks were at work", at.most.Load())
					}
				})
			}
		}
	}
}

func TestWaitThatWouldBreakAnOrderFailsAtOnce(t *testing.T) {
	for way, wait := range waysToWait {
		bubble(t, way+" in an ordered pool", func(t *testing.T) {
			p, _ := newPool(t, pool.Single(10))
			err := p.Do(background, func(ctx context.Context) error { return wait(ctx, p, nothing) })
			expectError(t, err, pool.ErrDeadlock, "ordered pool")
		})
		bubble(t, way+" for its own key", func(t *testing.T) {
			p, _ := newPool(t, pool.Fixed(1, 10))
			must(t, p.Do(background, func(ctx context.Context) error {
				expectError(t, wait(ctx, p, nothing, pool.InOrder("a")), pool.ErrDeadlock, "InOrder")
				return wait(ctx, p, func(ctx context.Context) error {
					expectError(t, wait(ctx, p, nothing, pool.InOrder("a")), pool.ErrDeadlock)
					return nil
				}, pool.InOrder("b"))
			}, pool.InOrder("a")))
		})
	}
}

func TestWaitForRoomThatWouldBreakAnOrderFailsAtOnce(t *testing.T) {
	for name, c := range map[string]pool.Config{"an ordered pool": pool.Single(1), "its own key": pool.Fixed(2, 1)} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, with(c, pool.Block))
			order := pool.InOrder("a")
			if c.Ordered {
				order = pool.Named("a")
			}
			must(t, p.Do(background, func(ctx context.Context) error {
				must(t, p.Execute(ctx, nothing, order))
				err := p.Execute(ctx, nothing, order)
				expectError(t, err, pool.ErrDeadlock)
				expectError(t, err, pool.ErrRejected)
				return nil
			}, order))
		})
	}
}

func TestTaskLendsItsSeatHoweverItComesToWait(t *testing.T) {
	for name, wait := range map[string]func(ctx context.Context, s *pool.Scheduler, other *pool.Pool) error{
		"without its ctx": func(ctx context.Context, s *pool.Scheduler, _ *pool.Pool) error {
			f, err := pool.Submit(ctx, s, valued(nothing))
			return errors.Join(err, result(f))
		},
		"through another pool": func(ctx context.Context, s *pool.Scheduler, other *pool.Pool) error {
			return other.Do(ctx, func(ctx context.Context) error { return s.Do(ctx, nothing) })
		},
		"for a timer": func(ctx context.Context, s *pool.Scheduler, _ *pool.Pool) error {
			f, err := s.Schedule(ctx, time.Second, nothing)
			return errors.Join(err, f.Wait(ctx))
		},
		"in goroutines of its own": func(ctx context.Context, s *pool.Scheduler, _ *pool.Pool) error {
			var wg sync.WaitGroup
			errs := make([]error, 5)
			for i := range errs {
				wg.Go(func() { errs[i] = s.Do(ctx, sleeper(time.Duration(i))) })
			}
			wg.Wait()
			return errors.Join(errs...)
		},
		"under a limit on its name": func(ctx context.Context, s *pool.Scheduler, _ *pool.Pool) error {
			return errors.Join(s.LimitName("", 1), waysToWait["Wait"](ctx, s, nothing), s.Do(ctx, nothing))
		},
	} {
		bubble(t, name, func(t *testing.T) {
			s, _ := newScheduler(t, pool.Scheduled(1, 10))
			other, _ := newPool(t, pool.Fixed(1, 1))
			inTask(t, s, func(ctx context.Context) error { return wait(ctx, s, other) })
			expectLoad(t, s, 0, 0)
		})
	}
}

func TestTaskMayReturnWhileItsGoroutineWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		g, called := newGate(t), make(chan error)
		must(t, p.Execute(background, func(ctx context.Context) error {
			go func() { called <- p.Do(ctx, g.task) }()
			return sleeper(time.Second)(ctx)
		}))
		pass(time.Minute)
		next := hold(t, p, 1)
		expectLoad(t, p, 1, 1)
		g.open()
		must(t, <-called)
		next.open()
	})
}

func TestWaitingTaskIsShownAndNotCountedAsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		f := submit(t, p, func(ctx context.Context) error { return waysToWait["Wait"](ctx, p, sleeper(10*time.Second)) })
		pass(4 * time.Second)
		s, workers := checkedStats(t, p), p.Workers()
		equal(t, "active, waiting and busy", fmt.Sprint(s.Active, s.Waiting, s.BusySeconds), "2 1 4")
		equal(t, "one worker waits", workers[0].Waiting != workers[1].Waiting, true)
		must(t, result(f))
		equal(t, "busy", p.Stats().BusySeconds, 10)
	})
}

func TestTreeOfTasksNeedsFewStandIns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, depth, fan = 2, 4, 6
		p, _ := newPool(t, pool.Fixed(workers, pool.Unbounded))
		var leaves counter
		var grow func(left int) pool.Task
		grow = func(left int) pool.Task {
			if left == 0 {
				return leaves.task
			}
			return func(ctx context.Context) error {
				g, _ := pool.NewGroup(ctx, p)
				for range fan {
					g.Go(grow(left - 1))
				}
				return g.Wait()
			}
		}
		inTask(t, p, grow(depth))
		equal(t, "leaves", leaves.Load(), fan*fan*fan*fan)
		if most := p.Stats().LargestWorkers; most > 60 { // breadth first takes 260
			t.Errorf("it took %d workers", most)
		}
		pass(2 * time.Minute)
		equal(t, "workers once the stand-ins have idled", p.Stats().Workers, workers)
	})
}

func TestOnErrorMayWaitForItsOwnPool(t *testing.T) {
	const tasks = 300
	for name, c := range map[string]pool.Config{"fixed": pool.Fixed(4, 10), "ordered": pool.Single(3), "hand-off": pool.Cached(2)} {
		for way, retry := range map[string]func(*pool.Pool, pool.Task) error{
			"Execute": func(p *pool.Pool, task pool.Task) error { return p.Execute(background, task) },
			"Do":      func(p *pool.Pool, task pool.Task) error { return p.Do(background, task) },
		} {
			bubble(t, name+" "+way, func(t *testing.T) {
				var (
					p       *pool.Pool
					retries counter
					at      crowd
				)
				c := with(c, pool.Block)
				c.OnError = func(error) { expectError(t, retry(p, retries.task), nil) }
				p, _ = newPool(t, c)
				for range tasks {
					must(t, p.Execute(background, func(context.Context) error { at.work(time.Millisecond); return errBoom }))
				}
				pass(time.Second)
				equal(t, "retries", retries.Load(), tasks)
				equal(t, "at work", at.most.Load() <= int64(c.MaxWorkers), true)
			})
		}
	}
}

func TestTaskThatDoesNotWaitKeepsItsSeat(t *testing.T) {
	bubble(t, "an outsider waits for its Future", func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		var at crowd
		futures := make(chan *pool.Future[struct{}], 1)
		must(t, p.Execute(background, func(ctx context.Context) error {
			f, err := pool.Submit(ctx, p, valued(func(context.Context) error { at.work(time.Second); return nil }))
			futures <- f
			at.work(time.Minute)
			return err
		}))
		must(t, result(<-futures))
		pass(time.Hour)
		equal(t, "most at work", at.most.Load(), 1)
	})
	bubble(t, "its child in another pool calls back", func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		other, _ := newPool(t, pool.Fixed(1, 10))
		var at crowd
		must(t, p.Execute(background, func(ctx context.Context) error {
			_, err := pool.Submit(ctx, other, valued(func(ctx context.Context) error {
				return p.Do(ctx, func(context.Context) error { at.work(time.Second); return nil })
			}))
			at.work(time.Minute)
			return err
		}))
		pass(time.Hour)
		equal(t, "most at work", at.most.Load(), 1)
	})
}

func TestPipelineBackIntoAnOrderedPoolIsNoDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Single(10))
		other, _ := newPool(t, pool.Fixed(1, 10))
		futures := make(chan *pool.Future[struct{}], 1)
		must(t, p.Execute(background, func(ctx context.Context) error {
			f, err := pool.Submit(ctx, other, valued(func(ctx context.Context) error {
				back, err := pool.Submit(ctx, p, valued(nothing))
				if err == nil {
					_, err = back.Wait(ctx)
				}
				return err
			}))
			futures <- f
			time.Sleep(time.Second) // it never waits for f
			return err
		}))
		expectError(t, result(<-futures), nil)
		pass(time.Minute)
	})
}

func TestTaskCanTimeOutAWaitAndCancelItsChild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		expectEnds(t, p, func() {
			_ = result(submit(t, p, func(ctx context.Context) error {
				f, err := pool.Submit(ctx, p, valued(untilCancelled))
				if err != nil {
					return err
				}
				defer f.Cancel()
				brief, cancel := context.WithTimeout(ctx, time.Second)
				defer cancel()
				_, err = f.Wait(brief)
				return err
			}))
		})
	})
}

func TestTwoKeysThatFillTheQueueDoNotDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(pool.Fixed(4, 2), pool.Block))
		var ended sync.WaitGroup
		for _, key := range []string{"a", "b"} {
			ended.Add(1)
			must(t, p.Execute(background, func(ctx context.Context) error {
				defer ended.Done()
				time.Sleep(time.Second)
				return p.Execute(ctx, nothing, pool.InOrder(key))
			}, pool.InOrder(key)))
			must(t, p.Execute(background, nothing, pool.InOrder(key)))
		}
		expectEnds(t, p, ended.Wait)
	})
}

func TestLendingKeepsBackPressure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(pool.Fixed(4, 4), pool.Block))
		must(t, p.LimitName("db", 1))
		var ended sync.WaitGroup
		for range 500 {
			ended.Add(1)
			must(t, p.Execute(background, func(ctx context.Context) error {
				defer ended.Done()
				return p.Do(ctx, sleeper(time.Second), pool.Named("db"))
			}))
		}
		ended.Wait()
		if most := p.Stats().LargestWorkers; most > 50 {
			t.Errorf("a pool of 4 workers and 4 places had %d workers", most)
		}
	})
}

func TestSeatGoesBackToTheTaskThatWaited(t *testing.T) {
	for way, wait := range map[string]func(context.Context, *pool.Pool) error{
		"InvokeAny": func(ctx context.Context, p *pool.Pool) error {
			task := valued(sleeper(time.Second))
			_, err := pool.InvokeAny(ctx, p, []func(context.Context) (struct{}, error){task, task})
			return err
		},
		"Do": func(ctx context.Context, p *pool.Pool) error { return p.Do(ctx, sleeper(time.Second)) },
	} {
		bubble(t, way, func(t *testing.T) {
			p, _ := newPool(t, pool.Config{MaxWorkers: 1, QueueCapacity: 10, LockOSThread: way == "Do"})
			began := time.Now()
			f := submit(t, p, func(ctx context.Context) error { time.Sleep(time.Second); return wait(ctx, p) })
			must(t, p.Execute(background, sleeper(time.Hour)))
			must(t, result(f))
			equal(t, "it took", time.Since(began), 2*time.Second)
		})
	}
}

func TestOnErrorMayCallInvokeAny(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p *pool.Pool
		c, done := pool.Fixed(1, 10), make(chan struct{})
		c.OnError = func(error) { _ = waysToWait["InvokeAny"](background, p, nothing); close(done) }
		p, _ = newPool(t, c)
		must(t, p.Execute(background, func(context.Context) error { return errBoom }))
		select {
		case <-done:
		case <-time.After(time.Hour):
			t.Error("deadlock")
			must(t, p.ResizePool(2, 2))
			<-done
		}
	})
}
