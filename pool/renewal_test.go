package pool_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// resources is a Local that keeps count.
type resources struct {
	*pool.Local[*resource]
	opened, closed, mostOpen atomic.Int64
}

type resource struct{ closed atomic.Bool }

func newResources() *resources {
	r := new(resources)
	r.Local = pool.NewLocal(func(context.Context) (*resource, error) {
		raise(&r.mostOpen, r.opened.Add(1)-r.closed.Load())
		return new(resource), nil
	}, func(res *resource) {
		res.closed.Store(true)
		r.closed.Add(1)
	})
	return r
}

func raise(most *atomic.Int64, n int64) {
	for old := most.Load(); n > old; old = most.Load() {
		most.CompareAndSwap(old, n)
	}
}

// use is a task that holds its worker's resource for a millisecond.
func (r *resources) use(ctx context.Context) error {
	res, err := r.Get(ctx)
	if err != nil {
		return err
	}
	if time.Sleep(time.Millisecond); res.closed.Load() {
		return errors.New("closed during a task")
	}
	return nil
}

func renew(t testing.TB, s pool.Service) <-chan struct{} {
	t.Helper()
	done, err := s.ContextStopping()
	must(t, err)
	return done
}

func TestRenewalOfIdleWorkersIsPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Fixed(4, 0)
		c.Prestart = true
		p, _ := newPool(t, c)
		start := time.Now()
		done := renew(t, p)
		pass(time.Second)
		equal(t, "pending after a second", p.Stats().RenewalPending, 2)
		<-done
		equal(t, "time taken", time.Since(start), 3*time.Second)
		equal(t, "renewed", p.Stats().Renewed, 4)
		var names []string
		for _, w := range p.Workers() {
			names = append(names, w.Name)
		}
		equalSlices(t, "workers", names, []string{"test-5", "test-6", "test-7", "test-8"})
	})
}

func TestRenewalUnderLoadLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, with(pool.Fixed(4, 8), pool.Block))
		r := newResources()
		var done <-chan struct{}
		const tasks = 14_000 // 3.5 s of work
		for i := range tasks {
			must(t, p.Execute(background, r.use))
			if i == 100 {
				done = renew(t, p)
			}
		}
		equal(t, "renewal done", isClosed(done), true)
		must(t, p.Shutdown(background))
		equal(t, "succeeded", p.Stats().Succeeded, tasks)
		equal(t, "reports", reports.count(nil), 0)
		equal(t, "opened", r.opened.Load(), 8)
		equal(t, "closed", r.closed.Load(), 8)
		equal(t, "most open at once", r.mostOpen.Load(), 4)
	})
}

func TestRenewalWaitsForARunningTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(2, 0))
		g := hold(t, p, 1)
		inTask(t, p, nothing)
		first := renew(t, p)
		pass(time.Minute)
		second := renew(t, p)
		pass(time.Minute)
		equal(t, "done while a task runs", isClosed(first) || isClosed(second), false)
		equal(t, "pending", p.Stats().RenewalPending, 1)
		equal(t, "stale", p.Workers()[0].Stale, true)
		g.open()
		<-first
		<-second
		equal(t, "renewed", p.Stats().Renewed, 3)
	})
}

func TestRenewalEdges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(4, 0))
		equal(t, "done with no workers", isClosed(renew(t, p)), true)
		hold(t, p, 4).open()
		done := renew(t, p)
		update(t, p, func(s *pool.Settings) { s.RenewalDelay = -1 })
		_, err := p.ContextStopping()
		expectError(t, err, pool.ErrRenewalOff, "RenewalDelay")
		must(t, p.Shutdown(background))
		equal(t, "done after shutdown", isClosed(done), true)
	})
}

func TestLocalTriesAFailedOpenAgain(t *testing.T) {
	p, _ := newPool(t, pool.Single(1))
	opens := 0
	l := pool.NewLocal(func(context.Context) (int, error) {
		switch opens++; opens {
		case 1:
			return 0, errBoom
		case 2:
			panic(errBoom)
		}
		return opens, nil
	}, nil)
	for _, want := range []int{0, 0, 3, 3} {
		f, err := pool.Submit(background, p, l.Get)
		must(t, err)
		got, err := f.Wait(background)
		equal(t, "value", got, want)
		equal(t, "failed", errors.Is(err, errBoom), want == 0)
	}
}

func TestLocalOpensOnceForATasksGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Single(1))
		inner := newResources()
		var opens atomic.Int64
		outer := pool.NewLocal(func(ctx context.Context) (*resource, error) {
			opens.Add(1)
			time.Sleep(time.Second)
			return inner.Get(ctx)
		}, func(res *resource) { equal(t, "inner closed first", res.closed.Load(), false) })
		inTask(t, p, func(ctx context.Context) error {
			errs := make(chan error)
			for range 2 {
				go func() { _, err := outer.Get(ctx); errs <- err }()
			}
			return errors.Join(<-errs, <-errs)
		})
		equal(t, "opens", opens.Load(), 1)
	})
}

func TestLocalOfATaskRunByItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, with(sized(1, 1, 0), pool.CallerRuns))
		r := newResources()
		inTask(t, p, func(ctx context.Context) error {
			err := errors.Join(r.use(ctx), p.Execute(ctx, r.use), r.use(ctx))
			equal(t, "opened", r.opened.Load(), 2)
			equal(t, "closed", r.closed.Load(), 1)
			return err
		})
		equal(t, "reports", reports.count(nil), 0)
	})
}

func TestLocalOutsideATask(t *testing.T) {
	p, _ := newPool(t, pool.Single(1))
	r := newResources()
	var kept context.Context
	inTask(t, p, func(ctx context.Context) error { kept = ctx; return nil })
	expectError(t, r.use(background), pool.ErrNotInTask)
	expectError(t, r.use(kept), pool.ErrNotInTask)
	equal(t, "opened", r.opened.Load(), 0)
}

func TestRenewalFollowsADelayThatIsChangedLive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Fixed(4, 0)
		c.Prestart, c.RenewalDelay = true, time.Hour
		p, _ := newPool(t, c)
		done, err := p.ContextStopping()
		must(t, err)
		update(t, p, func(s *pool.Settings) { s.RenewalDelay = time.Second })
		pass(time.Second)
		equal(t, "renewed at the shorter delay", p.Stats().Renewed, 2)
		update(t, p, func(s *pool.Settings) { s.RenewalDelay = time.Minute })
		pass(time.Minute - 1)
		equal(t, "renewed within the longer delay", p.Stats().Renewed, 2)
		pass(time.Minute + 1)
		equal(t, "done", isClosed(done), true)
	})
}
