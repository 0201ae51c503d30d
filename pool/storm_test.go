package pool_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A storm is a tree of nested waits on a pool whose settings keep changing.
type storm struct {
	t        *testing.T
	s        *pool.Scheduler
	shares   bool // otherwise the queue stays in order of arrival
	all, db  crowd
	sequence [3]crowd
}

const stormWorkers, stormLimit = 4, 2

func (st *storm) task(r *rand.Rand, depth int) (pool.Task, []pool.Option) {
	r = rand.New(rand.NewPCG(r.Uint64(), 0))
	var opts []pool.Option
	crowds := []*crowd{&st.all}
	if st.shares && r.IntN(4) == 0 {
		opts = append(opts, pool.Key(fmt.Sprint(r.IntN(3))), pool.AtPriority(pool.Priority(r.IntN(3)-1)))
	}
	if st.shares && r.IntN(4) == 0 {
		opts, crowds = append(opts, pool.Named("db")), append(crowds, &st.db)
	}
	if key := r.IntN(12); st.shares && depth == 0 && key < len(st.sequence) {
		opts, crowds = append(opts, pool.InOrder(fmt.Sprint(key))), append(crowds, &st.sequence[key])
	}
	if r.IntN(8) == 0 {
		opts = append(opts, pool.WaitUpTo(time.Millisecond))
	}
	work := func() {
		for _, c := range crowds {
			raise(&c.most, c.now.Add(1))
			defer c.now.Add(-1)
		}
		time.Sleep(time.Duration(r.IntN(3)) * time.Millisecond)
	}
	var runs atomic.Int64
	return func(ctx context.Context) error {
		if runs.Add(1) > 1 {
			st.t.Error("a task ran twice")
		}
		work()
		for range min(depth, 2) {
			st.call(ctx, r, depth-1)
			work()
		}
		if r.IntN(10) == 0 {
			return errBoom
		}
		return nil
	}, opts
}

func (st *storm) call(ctx context.Context, r *rand.Rand, depth int) {
	if r.IntN(5) == 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Duration(r.IntN(10))*time.Millisecond)
		defer cancel()
	}
	task, opts := st.task(r, depth)
	switch way := r.IntN(7); way {
	case 5:
		_ = st.s.Execute(ctx, task, opts...)
	case 6:
		if f, err := st.s.Schedule(ctx, time.Millisecond, task, opts...); err == nil {
			_ = f.Wait(ctx)
		}
	default:
		_ = waysToWait[[]string{"Do", "Wait", "InvokeAll", "InvokeAny", "Group"}[way]](ctx, st.s, task, opts...)
	}
}

func (st *storm) change(r *rand.Rand, policies []pool.Rejection) {
	switch s := st.s; r.IntN(8) {
	case 0:
		s.Pause()
		time.Sleep(time.Millisecond)
		s.Resume()
	case 1:
		_, _ = s.ContextStopping()
	case 2:
		if st.shares {
			must(st.t, s.LimitName("db", 1+r.IntN(stormLimit)))
		}
	case 3:
		s.CancelTasks("db", time.Millisecond)
	default:
		update(st.t, s, func(s *pool.Settings) {
			s.MaxWorkers = 1 + r.IntN(stormWorkers)
			s.CoreWorkers, s.QueueCapacity = r.IntN(s.MaxWorkers+1), 1+r.IntN(8)
			s.Growth, s.Rejection = pool.Growth(r.IntN(2)), policies[r.IntN(len(policies))]
			s.MaxQueueWait = time.Duration(r.IntN(2)*r.IntN(20)) * time.Millisecond
		})
	}
}

func TestNestedWaitsSurviveLiveChanges(t *testing.T) {
	for seed := range uint64(100) {
		bubble(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			c := pool.Config{MaxWorkers: stormWorkers, QueueCapacity: 8, KeepAlive: 3 * time.Millisecond, RenewalDelay: time.Millisecond}
			if c.LockOSThread = seed%7 == 0; seed%3 == 0 {
				c.OnWorkerStart = func(pool.Service, pool.WorkerInfo) { time.Sleep(time.Millisecond) }
				c.OnWorkerStop = c.OnWorkerStart
				c.OnError = func(error) { time.Sleep(time.Millisecond) }
			}
			s, _ := newScheduler(t, c)
			st, allowed := &storm{t: t, s: s, shares: seed%2 == 1}, []pool.Rejection{pool.Abort, pool.Block, pool.Block, pool.Discard, pool.DiscardOldest}
			if st.shares {
				must(t, s.LimitName("db", stormLimit))
			}
			callerRuns := seed%5 == 0
			if callerRuns {
				allowed = policies
			}
			var callers sync.WaitGroup
			for range 6 {
				r := rand.New(rand.NewPCG(r.Uint64(), 0))
				callers.Go(func() {
					for range 4 {
						st.call(background, r, 3)
					}
				})
			}
			for range r.IntN(60) {
				time.Sleep(time.Duration(r.IntN(4)) * time.Millisecond)
				st.change(r, allowed)
				if r.IntN(4) == 0 {
					checkedStats(t, s)
				}
			}
			expectEnds(t, s, func() {
				switch r.IntN(4) {
				case 0:
					s.ShutdownNow()
				case 1:
					_ = s.Shutdown(background)
				}
				callers.Wait()
				_ = s.Shutdown(background)
			})
			expectLoad(t, s, 0, 0)
			if most := st.all.most.Load(); most > stormWorkers && !callerRuns {
				t.Errorf("%d tasks were at work", most)
			}
			if most := st.db.most.Load(); most > stormLimit {
				t.Errorf("%d tasks of the limited name were at work", most)
			}
			for key := range st.sequence {
				if most := st.sequence[key].most.Load(); most > 1 {
					t.Errorf("%d tasks of one InOrder key were at work", most)
				}
			}
		})
	}
}
