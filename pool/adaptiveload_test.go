package pool_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// arrive makes a call at each interval for d, whatever has become of the earlier ones, and waits for them all.
func arrive(d, interval time.Duration, call func(i int)) {
	var wg sync.WaitGroup
	for i := range int(d / interval) {
		wg.Go(func() { call(i) })
		time.Sleep(interval + time.Duration(i*7919%1000)) // so that no two things are due at one instant
	}
	wg.Wait()
}

// doWithin reports whether a task has succeeded in time.
func doWithin(p *pool.Pool, d time.Duration, task pool.Task, opts ...pool.Option) bool {
	ctx, cancel := context.WithTimeout(background, d)
	defer cancel()
	return p.Do(ctx, task, opts...) == nil && ctx.Err() == nil
}

func expectShare(t *testing.T, what string, got *atomic.Int64, of int, least float64) {
	t.Helper()
	if t.Logf("%s: %d of %d", what, got.Load(), of); float64(got.Load()) < least*float64(of) {
		t.Errorf("%s: %d of %d, want %.0f%%", what, got.Load(), of, 100*least)
	}
}

// untold is a ctx that does not tell its deadline.
type untold struct{ context.Context }

func (untold) Deadline() (time.Time, bool) { return time.Time{}, false }

func TestAdaptiveServesItsCapacityUnderBlock(t *testing.T) {
	for _, queue := range []int{0, 10, 60} {
		for _, tells := range []bool{true, false} {
			bubble(t, fmt.Sprintf("queue %d, deadlines told: %t", queue, tells), func(t *testing.T) {
				p, _ := newPool(t, with(pool.Adaptive(8, queue), pool.Block))
				var served atomic.Int64
				arrive(15*time.Second, 5*time.Millisecond, func(int) {
					ctx := within(t, time.Second)
					if !tells {
						ctx = untold{ctx}
					}
					if p.Do(ctx, sleeper(100*time.Millisecond)) == nil && ctx.Err() == nil {
						served.Add(1)
					}
				})
				expectShare(t, "served", &served, 15*80, 0.75)
			})
		}
	}
}

func TestAdaptiveAdmitsTheNewestBlockedCallerOnceTheOldestIsOverdue(t *testing.T) {
	for name, tt := range map[string]struct {
		wait time.Duration
		opts []pool.Option
		want []string
	}{
		"in order while there is time": {0, nil, []string{"a", "b", "untied"}},
		"overdue":                      {overdue, nil, []string{"b", "a", "untied"}},
		"InOrder":                      {overdue, []pool.Option{pool.InOrder("k")}, []string{"a", "b", "untied"}},
	} {
		bubble(t, name, func(t *testing.T) {
			b := newBacklog(t, 0)
			update(t, b, func(s *pool.Settings) { s.Rejection = pool.Block })
			var blocked sync.WaitGroup
			for _, label := range []string{"a", "b", "untied"} {
				opts := tt.opts
				if label != "untied" {
					opts = append([]pool.Option{pool.TiedToContext()}, opts...)
				}
				blocked.Go(func() { expectError(t, b.add(within(t, time.Second), label, opts...), nil) })
				synctest.Wait()
			}
			pass(tt.wait)
			b.gate.open()
			blocked.Wait()
			b.expectOrder(tt.want...)
		})
	}
}

func TestAdaptiveGivesEveryLongPollAWorker(t *testing.T) {
	for _, deadline := range []time.Duration{time.Second, 30 * time.Second} {
		bubble(t, deadline.String(), func(t *testing.T) {
			p, _ := newPool(t, pool.Adaptive(1000, 1000))
			var prompt atomic.Int64
			arrive(40*deadline, deadline/50, func(i int) {
				asked := time.Now()
				doWithin(p, deadline, func(ctx context.Context) error {
					if i >= 1000 && time.Since(asked) == 0 {
						prompt.Add(1)
					}
					return untilCancelled(ctx)
				})
			})
			expectShare(t, "polls of the second half that started at once", &prompt, 1000, 0.6)
		})
	}
}

func TestAdaptiveServesUnnamedTasksBesideADeadDependency(t *testing.T) {
	for _, dead := range []int{3, 6, 9} {
		bubble(t, fmt.Sprint(dead, " in 10"), func(t *testing.T) {
			p, _ := newPool(t, pool.Adaptive(1000, 1000))
			var served atomic.Int64
			arrive(time.Minute, 20*time.Millisecond, func(i int) {
				if i%10 < dead {
					doWithin(p, time.Second, untilCancelled)
				} else if doWithin(p, time.Second, sleeper(30*time.Millisecond)) {
					served.Add(1)
				}
			})
			expectShare(t, "served", &served, 300*(10-dead), 0.75)
		})
	}
}

func TestAdaptiveServesItsCapacityWhereEveryTaskHasItsOwnKey(t *testing.T) {
	for _, policy := range []pool.Rejection{pool.Abort, pool.Block} {
		bubble(t, policy.String(), func(t *testing.T) {
			p, _ := newPool(t, with(pool.Adaptive(8, map[pool.Rejection]int{pool.Abort: 1000, pool.Block: 10}[policy]), policy))
			var served atomic.Int64
			arrive(15*time.Second, 5*time.Millisecond, func(i int) {
				if doWithin(p, time.Second, sleeper(100*time.Millisecond), pool.Key(fmt.Sprint(i))) {
					served.Add(1)
				}
			})
			expectShare(t, "served", &served, 15*80, 0.75)
		})
	}
}

func TestAdaptiveLearnsFromSpikesWithIdleSpellsBetween(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(1000, 1000))
		var served atomic.Int64
		for spike := range 15 {
			arrive(4*time.Millisecond, 10*time.Microsecond, func(i int) {
				if doWithin(p, time.Second, sleeper(time.Duration(100+i*37%200)*time.Millisecond)) && spike >= 5 {
					served.Add(1)
				}
			})
			pass(time.Hour)
		}
		expectShare(t, "served", &served, 10*400, 0.7)
	})
}

// burst sends size tasks with a deadline of a second, rests for a minute, and returns how many were served.
func burst(p *pool.Pool, size int, gap time.Duration, task func(i int) pool.Task) *atomic.Int64 {
	var served atomic.Int64
	arrive(time.Duration(size)*gap, gap, func(i int) {
		if doWithin(p, time.Second, task(i)) {
			served.Add(1)
		}
	})
	pass(time.Minute)
	return &served
}

// bursts sends n bursts of tasks that take a little over run, and returns how many of the last were served.
func bursts(p *pool.Pool, n, size int, run time.Duration) (served *atomic.Int64) {
	for nth := range n {
		served = burst(p, size, time.Microsecond, func(i int) pool.Task {
			return sleeper(run + time.Duration((i+nth)*137%100)*time.Millisecond)
		})
	}
	return served
}

func TestAdaptiveGrowsForBurstsWhoseExcessNeverGetsASeat(t *testing.T) {
	for name, tt := range map[string]struct{ queue, spread int }{
		"rejected":             {0, 100},
		"too late to start":    {1000, 100},
		"cut short by waiting": {1000, 700},
	} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, pool.Adaptive(1000, tt.queue))
			for nth := range 15 {
				served := burst(p, 100, 10*time.Microsecond, func(i int) pool.Task {
					return sleeper(time.Duration(600-tt.spread/2+(i+nth)*137%tt.spread) * time.Millisecond)
				})
				least := 0.2 // the first limit
				if nth >= 10 {
					least = 0.95
				}
				expectShare(t, fmt.Sprint("burst ", nth), served, 100, least)
			}
		})
	}
}

func TestAdaptiveSoonUsesARaisedMaxForBursts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(20, 0))
		bursts(p, 130, 100, 550*time.Millisecond)
		must(t, p.ResizePool(0, 1000))
		expectShare(t, "served", bursts(p, 10, 100, 550*time.Millisecond), 100, 0.95)
	})
}

func TestAdaptiveForgetsTheRunTimeOfTasksThatHungForHours(t *testing.T) {
	for hung := 1; hung <= 6; hung++ {
		bubble(t, fmt.Sprint(hung, " bursts hang"), func(t *testing.T) {
			p, _ := newPool(t, pool.Adaptive(1000, 1000))
			bursts(p, 20, 100, 550*time.Millisecond)
			bursts(p, hung, 100, time.Hour)
			expectShare(t, "served", bursts(p, 10, 100, 550*time.Millisecond), 100, 0.95)
		})
	}
}

func TestQuickTasksBetweenBurstsDoNotSlowAdaptivesGrowth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(1000, 1000))
		var served atomic.Int64
		for range 15 {
			served.Add(bursts(p, 1, 100, 550*time.Millisecond).Load())
			arrive(time.Minute, 500*time.Millisecond, func(int) { doWithin(p, time.Second, sleeper(time.Millisecond), pool.Named("ping")) })
		}
		expectShare(t, "served", &served, 15*100, 0.8)
	})
}

func TestAdaptiveSeldomTriesMoreOnBurstsThatMoreWouldSink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(1000, 0))
		var atOnce, served atomic.Int64
		crowded := func(i int) pool.Task {
			return func(ctx context.Context) error {
				atOnce.Add(1)
				defer atOnce.Add(-1)
				time.Sleep(10 * time.Millisecond)
				crowd := time.Duration(atOnce.Load())
				return sleeper(crowd*crowd*2*time.Millisecond + time.Duration(i)*time.Millisecond)(ctx)
			}
		}
		for range 200 {
			served.Add(burst(p, 50, 20*time.Microsecond, crowded).Load())
		}
		expectShare(t, "served", &served, 200*20, 0.9)

		// Once a higher limit has paid, it is eager again.
		for i := 0; i < 80 && p.Stats().Adaptive.Limit <= 30; i++ {
			bursts(p, 1, 26, 550*time.Millisecond)
		}
		bursts(p, 3, 26, 550*time.Millisecond)
		expectShare(t, "served with room", bursts(p, 10, 100, 550*time.Millisecond), 100, 0.95)
	})
}

func TestAdaptiveCutsItsLimitForTimeOutsOfTheTasksOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Adaptive(1000, 1000))
		var served atomic.Int64
		var abandoned sync.WaitGroup
		database := backend(3, 100*time.Millisecond)
		query := func(context.Context) error {
			done := make(chan error, 1)
			abandoned.Go(func() { done <- database(background) })
			select {
			case err := <-done:
				return err
			case <-time.After(400 * time.Millisecond):
				return errBoom
			}
		}
		arrive(time.Minute, 15*time.Millisecond, func(int) {
			if doWithin(p, 5*time.Second, query) {
				served.Add(1)
			}
		})
		abandoned.Wait()
		expectShare(t, "served", &served, 60*30, 0.6)
	})
}

func TestAdaptiveBatchKeepsToWhatItsDependencyAdmits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(pool.Adaptive(1000, 50), pool.Block))
		var calls, served atomic.Int64
		work := backend(1000, 100*time.Millisecond)
		for range 8000 {
			must(t, p.Execute(background, func(ctx context.Context) error {
				if calls.Add(1) > 5 {
					calls.Add(-1)
					time.Sleep(2 * time.Millisecond)
					return errBoom
				}
				defer calls.Add(-1)
				served.Add(1)
				return work(ctx)
			}))
		}
		must(t, p.Shutdown(background))
		expectShare(t, "admitted", &served, 8000, 0.25)
	})
}
