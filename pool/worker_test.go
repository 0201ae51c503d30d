package pool_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestPanicAndGoexitCostNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts, stops atomic.Int64
		c := sized(2, 2, 10)
		c.OnWorkerStart = func(pool.Service, pool.WorkerInfo) { starts.Add(1) }
		c.OnWorkerStop = func(pool.Service, pool.WorkerInfo) { stops.Add(1) }
		p, _ := newPool(t, c)
		for range 2 {
			panics := submit(t, p, func(context.Context) error { panic(errBoom) })
			exits := submit(t, p, func(context.Context) error { runtime.Goexit(); return nil })
			expectError(t, result(panics), errBoom, "panic: boom", "worker_test.go")
			expectError(t, result(exits), pool.ErrGoexit, "worker_test.go")
		}
		equal(t, "panicked", p.Stats().Panicked, 4)
		g := hold(t, p, 2)
		equal(t, "running", g.running.Load(), 2)
		g.open()
		must(t, p.Shutdown(background))
		equal(t, "start hooks", starts.Load(), 4)
		equal(t, "stop hooks", stops.Load(), 4)
	})
}

func TestKeepAlive(t *testing.T) {
	for _, tt := range []struct {
		name        string
		coreTimeout bool
		idle        time.Duration
		want        int
	}{
		{"just before", false, time.Minute - 1, 3},
		{"on time", false, time.Minute, 1},
		{"the core stays", false, time.Hour, 1},
		{"unless it times out", true, time.Minute, 0},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			p, _ := newPool(t, pool.Config{CoreWorkers: 1, MaxWorkers: 3, CoreTimeout: tt.coreTimeout})
			hold(t, p, 3).open()
			pass(tt.idle)
			equal(t, "workers", p.Stats().Workers, tt.want)
			inTask(t, p, nothing)
		})
	}
	bubble(t, "a trickle keeps only one", func(t *testing.T) {
		p, _ := newPool(t, pool.Cached(8))
		hold(t, p, 8).open()
		for range 61 {
			pass(time.Second)
			inTask(t, p, nothing)
		}
		equal(t, "workers", p.Stats().Workers, 1)
	})
	bubble(t, "live changes apply to idle workers", func(t *testing.T) {
		c := pool.Fixed(4, 0)
		c.Prestart = true
		p, _ := newPool(t, c)
		update(t, p, func(s *pool.Settings) { s.CoreWorkers, s.KeepAlive = 2, time.Second })
		pass(time.Second)
		equal(t, "workers", p.Stats().Workers, 2)
	})
}

func TestSlowStartHooksRunSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Cached(50)
		c.OnWorkerStart = func(pool.Service, pool.WorkerInfo) { time.Sleep(time.Second) }
		p, _ := newPool(t, c)
		g := hold(t, p, 50)
		pass(time.Second)
		equal(t, "running", g.running.Load(), 50)
	})
}

func TestStuckStartHookHoldsUpNoOtherWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(t)
		defer g.open()
		c := pool.Fixed(2, 10)
		c.Prestart = true
		c.OnWorkerStart = func(_ pool.Service, w pool.WorkerInfo) {
			if w.Name == "test-2" {
				<-g.pass
			}
		}
		p, _ := newPool(t, c)
		for range 3 {
			inTask(t, p, nothing)
		}
	})
}

func TestHooksMayCallBackPanicOrExit(t *testing.T) {
	for name, misbehave := range map[string]func(){"return": func() {}, "panic": func() { panic(errBoom) }, "Goexit": runtime.Goexit} {
		bubble(t, name, func(t *testing.T) {
			quietLog(t)
			var (
				p     *pool.Pool
				calls atomic.Int64
			)
			hook := func(s pool.Service) {
				s.Stats()
				s.Workers()
				_ = s.ResizeQueue(10) // refused only once the pool has terminated
				calls.Add(1)
				misbehave()
			}
			c := sized(1, 1, 10)
			c.OnWorkerStart = func(s pool.Service, _ pool.WorkerInfo) { hook(s) }
			c.OnWorkerStop = c.OnWorkerStart
			c.OnError = func(err error) {
				if errors.Is(err, context.Canceled) {
					hook(p)
				}
			}
			p, _ = newPool(t, c)
			must(t, p.Execute(background, func(context.Context) error { return context.Canceled }))
			inTask(t, p, nothing)
			must(t, p.Shutdown(background))
			equal(t, "calls", calls.Load(), 3)
		})
	}
}

func TestBlockedOnErrorHoldsUpNoOtherTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := sized(2, 2, 10)
		stuck := make(chan struct{})
		defer close(stuck)
		c.OnError = func(error) { <-stuck }
		p, _ := newPool(t, c)
		must(t, p.Execute(background, func(context.Context) error { return errBoom }))
		for range 5 {
			inTask(t, p, nothing)
		}
		synctest.Wait()
		equal(t, "failed", p.Stats().Failed, 1)
	})
}

func TestOnRejectSeesEachRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seen []string
		c := sized(1, 1, 0)
		c.OnReject = func(s pool.Service, task string, err error) {
			expectError(t, err, pool.ErrRejected)
			seen = append(seen, fmt.Sprint(task, s.Stats().Rejected))
		}
		p, _ := newPool(t, c)
		hold(t, p, 1)
		expectError(t, p.Execute(background, nothing, pool.Named("mail")), pool.ErrRejected)
		equalSlices(t, "rejections", seen, []string{"mail1"})
	})
}

func TestMiddlewareWrapsOutermostFirst(t *testing.T) {
	var trace []string
	layer := func(label string) pool.Middleware {
		return func(ctx context.Context, name string, next pool.Task) error {
			trace = append(trace, label+" "+name)
			return fmt.Errorf("%s: %w", label, next(ctx))
		}
	}
	c := sized(1, 1, 1)
	c.Middleware = []pool.Middleware{layer("outer"), layer("inner")}
	p, _ := newPool(t, c)
	err := result(submit(t, p, func(context.Context) error { return errBoom }, pool.Named("mail")))
	expectError(t, err, errBoom, "outer: inner: boom")
	equalSlices(t, "trace", trace, []string{"outer mail", "inner mail"})
}

func TestWorkersAreListedAndLabelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(2, 2, 0))
		born := time.Now()
		slow := submit(t, p, func(ctx context.Context) (err error) {
			pprof.Do(ctx, pprof.Labels("tenant", "a"), func(ctx context.Context) { err = untilCancelled(ctx) })
			return err
		}, pool.Named("slow"))
		inTask(t, p, nothing)
		pass(3 * time.Second)

		workers := p.Workers()
		equalSlices(t, "workers", workers, []pool.WorkerInfo{
			{Name: "test-1", ID: workers[0].ID, Born: born, TaskID: 1, Task: "slow", Running: 3 * time.Second},
			{Name: "test-2", ID: workers[1].ID, Born: born},
		})
		equal(t, "ids differ", workers[0].ID != workers[1].ID, true)
		equal(t, "longest running", p.Stats().LongestRunning, 3*time.Second)
		var profile strings.Builder
		must(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
		equal(t, "labelled", strings.Contains(profile.String(), `{"pool":"test", "tenant":"a", "worker":"test-1", "worker_id":"`+workers[0].ID), true)

		equal(t, "cancelled", p.CancelTask(workers[0].TaskID), true)
		expectError(t, result(slow), pool.ErrTaskCancelled)
		equal(t, "cancelled again", p.CancelTask(workers[0].TaskID), false)
	})
}

// quietLog sends the default logger's output to the returned buffer.
func quietLog(t *testing.T) *strings.Builder {
	var out strings.Builder
	old := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&out, nil)))
	t.Cleanup(func() { slog.SetDefault(old) })
	return &out
}

func TestDefaultOnErrorLogsAtALimitedRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := quietLog(t)
		p, err := pool.New("mail", pool.Single(1000))
		must(t, err)
		fail := func(context.Context) error { return errBoom }
		for range 1000 {
			must(t, p.Execute(background, fail, pool.Named("send")))
		}
		pass(11 * time.Second)
		must(t, errors.Join(p.Execute(background, fail, pool.Named("send")), p.Shutdown(background)))
		equal(t, "lines", strings.Count(out.String(), `pool \"mail\": task \"send\": boom`), 11)
		equal(t, "counts the rest", strings.Contains(out.String(), "earlier_not_logged=990"), true)
	})
}
