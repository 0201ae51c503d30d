package pool_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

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

func TestAdaptivePoolBelowItsCoreLetsNoNewcomerPassTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := with(pool.Adaptive(30, 1), pool.Block)
		c.CoreWorkers = 30
		p, _ := newPool(t, c)
		hold(t, p, 19)
		must(t, p.Execute(background, func(context.Context) error { time.Sleep(time.Millisecond); return errBoom }))
		queued, blocked := newGate(t), newGate(t)
		must(t, p.Execute(background, queued.task))
		must(t, p.Execute(background, blocked.task)) // it gets in while the failure is reported
		synctest.Wait()
		equal(t, "the queued task started", queued.started.Load(), 1)
		equal(t, "the newcomer started", blocked.started.Load(), 0)
	})
}
