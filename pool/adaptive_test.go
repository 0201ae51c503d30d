package pool_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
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

// A backlog is an adaptive pool whose one worker is held, and which notes the order of its tasks.
type backlog struct {
	*pool.Pool
	t       *testing.T
	reports *reports
	gate    *gate
	started []string // one worker writes it
}

func newBacklog(t *testing.T, queue int) *backlog {
	b := &backlog{t: t}
	b.Pool, b.reports = newPool(t, pool.Adaptive(1, queue))
	b.gate = hold(t, b, 1)
	return b
}

func (b *backlog) add(ctx context.Context, label string, opts ...pool.Option) error {
	task := func(context.Context) error { b.started = append(b.started, label); return nil }
	return b.Execute(ctx, task, append(opts, pool.Named(label))...)
}

// addAwaited adds tasks whose callers wait for a second.
func (b *backlog) addAwaited(labels string, opts ...pool.Option) {
	b.t.Helper()
	for _, label := range labels {
		must(b.t, b.add(within(b.t, time.Second), string(label), append(opts, pool.TiedToContext())...))
	}
}

func (b *backlog) expectOrder(want ...string) {
	b.t.Helper()
	b.gate.open()
	must(b.t, b.Shutdown(background))
	equalSlices(b.t, "order", b.started, want)
}

const overdue = 600 * time.Millisecond

func TestAdaptiveQueueOrder(t *testing.T) {
	for name, opts := range map[string][]pool.Option{"plain": nil, "with a key": {pool.Key("k")}} {
		bubble(t, name+": in order while there is time", func(t *testing.T) {
			b := newBacklog(t, 10)
			b.addAwaited("abc", opts...)
			pass(50 * time.Millisecond)
			b.expectOrder("a", "b", "c")
		})
		bubble(t, name+": newest first once the oldest is overdue", func(t *testing.T) {
			b := newBacklog(t, 10)
			b.addAwaited("ab", opts...)
			pass(overdue)
			b.addAwaited("cd", opts...)
			b.expectOrder("d", "c", "b", "a")
		})
		bubble(t, name+": tasks that nobody waits for keep their turns", func(t *testing.T) {
			b := newBacklog(t, 10)
			must(t, b.add(within(t, time.Second), "1", opts...))
			b.addAwaited("ab", opts...)
			must(t, b.add(background, "2", opts...))
			must(t, b.add(background, "3", opts...))
			pass(overdue)
			b.expectOrder("1", "b", "a", "2", "3")
		})
	}
	bubble(t, "InOrder tasks keep their order and their places", func(t *testing.T) {
		b := newBacklog(t, 3)
		b.addAwaited("abc", pool.InOrder("k"))
		pass(overdue)
		expectError(t, b.add(within(t, time.Second), "d", pool.TiedToContext()), pool.ErrRejected, "adaptive limit")
		b.expectOrder("a", "b", "c")
	})
	bubble(t, "with no deadline, in order until callers give up", func(t *testing.T) {
		for leaves, want := range map[bool][]string{false: {"a", "b"}, true: {"b", "a"}} {
			b := newBacklog(t, 10)
			impatient, leave := context.WithCancel(background)
			must(t, b.add(impatient, "first", pool.TiedToContext()))
			pass(time.Second)
			if leaves {
				leave()
			} else {
				t.Cleanup(leave)
				want = slices.Insert(want, 0, "first")
			}
			must(t, b.add(t.Context(), "a", pool.TiedToContext()))
			must(t, b.add(t.Context(), "b", pool.TiedToContext()))
			pass(overdue)
			b.expectOrder(want...)
		}
	})
}

func TestAdaptiveSheds(t *testing.T) {
	bubble(t, "the oldest from a full queue", func(t *testing.T) {
		b := newBacklog(t, 2)
		b.addAwaited("ab")
		expectError(t, b.add(background, "too soon"), pool.ErrRejected)
		pass(overdue)
		b.addAwaited("c")
		b.expectOrder("c", "b")
		equal(t, "discarded", b.Stats().Discarded, 1)
		equal(t, "reported", b.reports.count(pool.ErrDiscarded), 1)
	})
	bubble(t, "Low first, and then the heaviest key", func(t *testing.T) {
		b := newBacklog(t, 5)
		b.addAwaited("a", pool.Key("light"))
		b.addAwaited("xyz", pool.Key("heavy"))
		b.addAwaited("l", pool.AtPriority(pool.Low))
		pass(overdue)
		b.addAwaited("n", pool.Key("new"))
		b.addAwaited("m", pool.Key("newer"))
		var shed []string
		for _, task := range b.Stats().Tasks {
			if task.Discarded > 0 {
				shed = append(shed, task.Name)
			}
		}
		equalSlices(t, "shed", shed, []string{"x", "l"})
	})
	bubble(t, "nothing for a Low newcomer", func(t *testing.T) {
		b := newBacklog(t, 1)
		b.addAwaited("a")
		pass(overdue)
		expectError(t, b.add(background, "low", pool.AtPriority(pool.Low)), pool.ErrRejected)
	})
	for policy, wantExpired := range map[pool.Rejection]uint64{pool.Abort: 1, pool.Block: 0} {
		bubble(t, fmt.Sprint("a task with too little time left, under ", policy), func(t *testing.T) {
			p, _ := newPool(t, with(pool.Adaptive(1, 10), policy))
			task := sleeper(900 * time.Millisecond)
			inTask(t, p, task)
			must(t, p.Execute(background, task))
			late, err := pool.Submit(within(t, time.Second), p, valued(task))
			must(t, err)
			must(t, p.Execute(background, task))
			equal(t, "its Future has ErrExpired", errors.Is(result(late), pool.ErrExpired), wantExpired == 1)
			equal(t, "expired", p.Stats().Expired, wantExpired)
		})
	}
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
