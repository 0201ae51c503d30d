package pool_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A twin is a context that may descend from tasks', beside one that has come the same
// way through package context alone.
type twin struct {
	ours, plain context.Context
	cancel      func(cause error) // nil if it cannot be
	finish      func()            // makes a task return
}

type contextTree struct {
	t       *testing.T
	random  *rand.Rand
	pools   []*pool.Pool
	twins   []*twin
	watches []*watch
}

// A watch is a pair of calls to context.AfterFunc.
type watch struct {
	ours, plain         atomic.Bool
	stopOurs, stopPlain func() bool
}

type numberKey int

const treeKeys = 4

func (tr *contextTree) pick() *twin {
	if tr.random.IntN(2) == 0 { // deep chains as well as wide fans
		return tr.twins[len(tr.twins)-1]
	}
	return tr.twins[tr.random.IntN(len(tr.twins))]
}

func (tr *contextTree) derive(from *twin, how func(context.Context) (context.Context, context.CancelCauseFunc)) {
	ours, cancelOurs := how(from.ours)
	plain, cancelPlain := how(from.plain)
	child := &twin{ours: ours, plain: plain}
	if cancelOurs != nil {
		child.cancel = func(cause error) { cancelOurs(cause); cancelPlain(cause) }
	}
	tr.twins = append(tr.twins, child)
}

// submit runs a task that hands out its ctx and then waits to be told to return.
func (tr *contextTree) submit(from *twin) {
	p, way := tr.pools[tr.random.IntN(len(tr.pools))], tr.random.IntN(3)
	given, release := make(chan context.Context, 1), make(chan struct{})
	task := pool.Task(func(ctx context.Context) error { given <- ctx; <-release; return nil })
	name := pool.Named(fmt.Sprint(len(tr.twins)))
	if from.plain.Err() != nil {
		expectError(tr.t, p.Execute(from.ours, task), from.plain.Err())
		return
	}
	parent := from.plain
	switch way {
	case 0:
		must(tr.t, p.Execute(from.ours, task, name))
		parent = context.WithoutCancel(parent)
	case 1:
		must(tr.t, p.Execute(from.ours, task, name, pool.TiedToContext()))
	default:
		go func() { expectError(tr.t, p.Do(from.ours, task, name), nil) }()
	}
	plain, cancel := context.WithCancelCause(parent)
	child, number := &twin{ours: <-given, plain: plain}, len(tr.twins)
	child.cancel = func(error) {
		if p.CancelTasks(fmt.Sprint(number), 0) > 0 {
			cancel(pool.ErrTaskCancelled)
		}
	}
	child.finish = func() {
		close(release)
		synctest.Wait()
		if child.finish = nil; way > 0 {
			cancel(nil)
		}
	}
	tr.twins = append(tr.twins, child)
}

func (tr *contextTree) step(n int) {
	r, at := tr.random, tr.pick()
	switch cause := fmt.Errorf("cause %d", n); r.IntN(14) {
	case 0, 1, 2:
		tr.submit(at)
	case 3:
		tr.derive(at, context.WithCancelCause)
	case 4:
		key := numberKey(r.IntN(treeKeys))
		tr.derive(at, func(ctx context.Context) (context.Context, context.CancelCauseFunc) {
			return context.WithValue(ctx, key, n), nil
		})
	case 5:
		timeout := time.Duration(1+r.IntN(5))*time.Second + time.Duration(n) // no two fall due together
		tr.derive(at, func(ctx context.Context) (context.Context, context.CancelCauseFunc) {
			ctx, cancel := context.WithTimeoutCause(ctx, timeout, cause)
			return ctx, func(error) { cancel() }
		})
	case 6:
		tr.derive(at, func(ctx context.Context) (context.Context, context.CancelCauseFunc) {
			return context.WithoutCancel(ctx), nil
		})
	case 7:
		if at = tr.twins[r.IntN(len(tr.twins))]; at.cancel != nil {
			at.cancel(cause)
		}
	case 8:
		if at = tr.twins[r.IntN(len(tr.twins))]; at.finish != nil {
			at.finish()
		}
	case 9:
		pass(time.Second)
	case 10:
		w := new(watch)
		w.stopOurs = context.AfterFunc(at.ours, func() { w.ours.Store(true) })
		w.stopPlain = context.AfterFunc(at.plain, func() { w.plain.Store(true) })
		tr.watches = append(tr.watches, w)
	case 11:
		if len(tr.watches) > 0 {
			w := tr.watches[r.IntN(len(tr.watches))]
			equal(tr.t, "stopped", w.stopOurs(), w.stopPlain())
		}
	default:
		tr.twins = append(tr.twins, &twin{ours: background, plain: background})
	}
	// With no pause, since a child has to end before its parent's cancel returns. Only
	// some are looked at, since looking is what makes a task's ctx a standard one.
	tr.compare(tr.twins[r.IntN(len(tr.twins))], r.IntN(4))
}

func (tr *contextTree) compare(at *twin, aspect int) {
	switch aspect {
	case 0:
		equal(tr.t, "Err", at.ours.Err(), at.plain.Err())
	case 1:
		equal(tr.t, "Cause", context.Cause(at.ours), context.Cause(at.plain))
	case 2:
		equal(tr.t, "Done", isClosed(at.ours.Done()), isClosed(at.plain.Done()))
	default:
		ours, _ := at.ours.Deadline()
		plain, _ := at.plain.Deadline()
		equal(tr.t, "Deadline", ours, plain)
		for key := range numberKey(treeKeys) {
			equal(tr.t, "Value", at.ours.Value(key), at.plain.Value(key))
		}
	}
}

func TestTaskContextsBehaveAsPlainOnes(t *testing.T) {
	const steps = 60
	for seed := range uint64(300) {
		bubble(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			tr := &contextTree{t: t, random: rand.New(rand.NewPCG(seed, 0)), twins: []*twin{{ours: background, plain: background}}}
			for range 2 {
				p, _ := newPool(t, pool.Cached(steps))
				tr.pools = append(tr.pools, p)
			}
			for n := range steps {
				tr.step(n)
			}
			synctest.Wait()
			for _, w := range tr.watches {
				equal(t, "AfterFunc ran", w.ours.Load(), w.plain.Load())
			}
			for _, at := range tr.twins {
				for aspect := range 4 {
					tr.compare(at, aspect)
				}
			}
			for _, at := range tr.twins {
				if at.finish != nil {
					at.finish()
				}
			}
		})
	}
}

// A countingContext counts the calls that reach it.
type countingContext struct {
	context.Context
	calls *atomic.Int64
}

func (c countingContext) Err() error        { c.calls.Add(1); return c.Context.Err() }
func (c countingContext) Value(key any) any { c.calls.Add(1); return c.Context.Value(key) }

func TestCancellingNestedTasksCostsInProportionToTheirDepth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const depth = 200
		p, _ := newPool(t, pool.Fixed(2, 10))
		root, cancel := context.WithCancelCause(background)
		var nest func(left int) pool.Task
		nest = func(left int) pool.Task {
			if left == 0 {
				return untilCancelled
			}
			return func(ctx context.Context) error {
				f, err := pool.Submit(ctx, p, valued(nest(left-1)))
				if err == nil {
					_, err = f.Wait(context.WithoutCancel(ctx))
				}
				return err
			}
		}
		var calls atomic.Int64
		f, err := pool.Submit(countingContext{root, &calls}, p, valued(nest(depth)))
		must(t, err)
		synctest.Wait()
		calls.Store(0)
		cancel(errBoom)
		expectError(t, result(f), errBoom)
		if calls.Load() > depth {
			t.Errorf("the root was asked %d times", calls.Load())
		}
	})
}

// A goroutine that was left would fail the bubble.
func TestDerivedContextsCostNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		for _, parent := range []context.Context{background, context.WithValue(background, key{}, 1)} {
			must(t, p.Execute(parent, func(ctx context.Context) error {
				context.AfterFunc(context.WithValue(ctx, key{}, 2), func() { t.Error("an untied ctx ended") })
				return nil
			}))
		}
		must(t, p.Shutdown(background))
	})
}

// stackProbe is the root of a chain, and notes how deep the stack is when it is asked.
type stackProbe struct {
	context.Context
	depth *int
}

func (c stackProbe) Value(k any) any {
	if k == (key{}) {
		*c.depth = runtime.Callers(0, make([]uintptr, 1000))
	}
	return c.Context.Value(k)
}

func TestLongChainOfTasksCostsAValueNoStack(t *testing.T) {
	c := pool.Single(1)
	c.Middleware = []pool.Middleware{func(ctx context.Context, _ string, next pool.Task) error {
		return next(context.WithValue(ctx, numberKey(0), 1))
	}}
	p, _ := newPool(t, c)
	depth, left, done := 0, 2000, make(chan error)
	var again pool.Task
	again = func(ctx context.Context) error {
		if left--; left > 0 {
			return p.Execute(ctx, again)
		}
		ctx.Value(key{})
		close(done)
		return nil
	}
	must(t, errors.Join(p.Execute(stackProbe{background, &depth}, again), <-done))
	if depth == 0 || depth > 30 {
		t.Errorf("the root was asked from %d calls deep", depth)
	}
}
