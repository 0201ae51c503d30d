package pool_test

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// waysToAWorker prepare a pool of one worker, so that a call reaches it in each way that it can.
var waysToAWorker = map[string]func(*testing.T, *pool.Pool){
	"a new worker":   func(*testing.T, *pool.Pool) {},
	"an idle worker": func(t *testing.T, p *pool.Pool) { inTask(t, p, nothing); synctest.Wait() },
	"after a task":   func(t *testing.T, p *pool.Pool) { must(t, p.Execute(background, sleeper(time.Second))) },
	"after a call": func(t *testing.T, p *pool.Pool) {
		go func() { expectError(t, p.Do(background, sleeper(time.Second)), nil) }()
		synctest.Wait()
	},
}

func TestDoRunsOnItsCallersGoroutineAsAWorker(t *testing.T) {
	for way, prepare := range waysToAWorker {
		bubble(t, way, func(t *testing.T) {
			p, reports := newPool(t, pool.Fixed(1, 1))
			local := newResources()
			prepare(t, p)
			expectError(t, p.Do(background, func(ctx context.Context) error {
				equal(t, "on the test's goroutine", strings.Contains(string(debug.Stack()), "testing.tRunner"), true)
				equal(t, "listed", p.Workers()[0].Task, "call")
				must(t, local.use(ctx))
				return errBoom
			}, pool.Named("call")), errBoom)
			inTask(t, p, local.use)
			equal(t, "resources opened", local.opened.Load(), 1)
			equal(t, "failed", p.Stats().Failed, 1)
			equal(t, "reports", reports.count(nil), 0)
		})
	}
}

func TestDoPassesOnAPanicAndGoexit(t *testing.T) {
	for name, c := range map[string]pool.Config{"here": pool.Fixed(1, 1), "on a thread": {MaxWorkers: 1, QueueCapacity: 1, LockOSThread: true}} {
		for way, prepare := range waysToAWorker {
			bubble(t, name+", "+way, func(t *testing.T) {
				p, _ := newPool(t, c)
				prepare(t, p)
				for task, want := range map[*pool.Task]any{
					new(pool.Task(func(context.Context) error { panic(42) })):                    42,
					new(pool.Task(func(context.Context) error { runtime.Goexit(); return nil })): nil,
				} {
					got := make(chan any)
					go func() {
						defer func() { got <- recover() }()
						t.Errorf("Do returned %v", p.Do(background, *task))
					}()
					equal(t, "recovered", <-got, want)
				}
				equal(t, "panicked", p.Stats().Panicked, 2)
				must(t, p.Do(background, nothing))
			})
		}
	}
}

func TestDoReturnsWhenItsTaskCanNoLongerStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, reports := newPool(t, pool.Fixed(1, 1))
		hold(t, p, 1)
		var runs counter
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		began := time.Now()
		expectError(t, p.Do(ctx, runs.task), pool.ErrExpired, "deadline exceeded")
		equal(t, "waited", time.Since(began), time.Second)

		abandoned := make(chan error)
		go func() { abandoned <- p.Do(background, runs.task) }()
		synctest.Wait()
		expectError(t, p.Do(background, runs.task), pool.ErrRejected)
		equal(t, "tasks handed back", len(p.ShutdownNow()), 0)
		expectError(t, <-abandoned, pool.ErrShutdown)
		equal(t, "runs and reports", fmt.Sprint(runs.Load(), reports.count(nil)), "0 0")
	})
}

func TestDoWaitsForATaskThatOutlivesItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Config{MaxWorkers: 1, LockOSThread: true})
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		began := time.Now()
		must(t, p.Do(ctx, sleeper(time.Minute)))
		equal(t, "waited", time.Since(began), time.Minute)
	})
}

func TestWorkersThatOnlyServeCallsAreRenewedAndTimeOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Cached(1))
		local := newResources()
		must(t, p.Do(background, func(ctx context.Context) error {
			_, err := p.ContextStopping()
			must(t, err)
			return local.use(ctx)
		}))
		synctest.Wait()
		must(t, p.Do(background, local.use))
		equal(t, "resources opened and closed", fmt.Sprint(local.opened.Load(), local.closed.Load()), "2 1")
		pass(time.Minute)
		equal(t, "workers", p.Stats().Workers, 0)
	})
}

func TestTaskLearnsOfItselfFromItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 1))
		must(t, p.Execute(background, sleeper(time.Second)))
		var kept context.Context
		must(t, p.Do(background, func(ctx context.Context) error {
			kept = ctx
			info, _ := pool.TaskOf(context.WithValue(ctx, key{}, 1))
			equal(t, "the task", info, pool.TaskInfo{Pool: "test", Name: "mail", Key: "a", Priority: pool.Low, Wait: time.Second})
			return nil
		}, pool.Named("mail"), pool.Key("a"), pool.AtPriority(pool.Low)))
		for _, ctx := range []context.Context{background, kept} {
			_, ok := pool.TaskOf(ctx)
			equal(t, "in a task", ok, false)
		}
	})
}

func TestDoKeepsItsDeadlineWhileAWorkerStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Fixed(1, 1)
		c.OnWorkerStart = func(pool.Service, pool.WorkerInfo) { time.Sleep(time.Minute) }
		p, _ := newPool(t, c)
		ctx, cancel := context.WithTimeout(background, time.Second)
		defer cancel()
		began := time.Now()
		expectError(t, p.Do(ctx, nothing), context.DeadlineExceeded)
		equal(t, "it took", time.Since(began), time.Second)
	})
}

func TestPoolKnowsWhoseTasksWaitForIt(t *testing.T) {
	for way, wait := range waysToWait {
		bubble(t, way, func(t *testing.T) {
			front, _ := open(t, named("front"), pool.Fixed(3, 0))
			db, _ := newPool(t, with(pool.Fixed(1, 1), pool.Block))
			for range 3 { // one runs, one is queued and one is blocked
				must(t, front.Execute(background, func(ctx context.Context) error { return wait(ctx, db, sleeper(10*time.Second)) }))
			}
			pass(5 * time.Second)
			equalSlices(t, "callers", db.Stats().Callers, []pool.CallerStats{{Pool: "front", Calls: 3, Held: 3, HeldSeconds: 15}})
			must(t, db.Do(background, nothing))
			equal(t, "a caller from outside adds none", len(db.Stats().Callers)+len(front.Stats().Callers), 1)
			synctest.Wait()
			equalSlices(t, "callers", db.Stats().Callers, []pool.CallerStats{{Pool: "front", Calls: 3, HeldSeconds: 60}})
		})
	}
}
