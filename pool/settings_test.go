package pool_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestInvalidConfigNamesTheCause(t *testing.T) {
	for cause, c := range map[string]pool.Config{
		"MaxWorkers (0) must be at least 1":       {},
		"CoreWorkers (-1) is negative":            sized(-1, 4, 0),
		"MaxWorkers (-4)":                         sized(0, -4, 0),
		"MaxWorkers (3) is below CoreWorkers (9)": sized(9, 3, 0),
		"QueueCapacity (-1) is negative":          sized(1, 1, -1),
		"KeepAlive":                               {CoreWorkers: 1, KeepAlive: -1},
		"MaxQueueWait":                            {CoreWorkers: 1, MaxQueueWait: -1},
		"Growth is unknown (7)":                   {CoreWorkers: 1, Growth: 7},
		"Rejection is unknown (-1)":               {CoreWorkers: 1, Rejection: -1},
		"one worker":                              {CoreWorkers: 2, Ordered: true},
		"out of turn":                             with(pool.Single(1), pool.CallerRuns),
		"Middleware is nil":                       {CoreWorkers: 1, Middleware: []pool.Middleware{nil}},
	} {
		_, err := pool.New("orders", c)
		expectError(t, err, pool.ErrInvalidConfig, `"orders"`, cause)
	}
	_, err := pool.New(" ", sized(1, 1, 1))
	expectError(t, err, pool.ErrInvalidConfig, "name")
	_, err = pool.NewScheduler("jobs", pool.Scheduled(1, 0))
	expectError(t, err, pool.ErrInvalidConfig, "pending tasks")
}

func TestPresetsAndDefaults(t *testing.T) {
	for name, tt := range map[string]struct {
		config           pool.Config
		core, max, queue int
	}{
		"Fixed":     {pool.Fixed(4, 10), 4, 4, 10},
		"Single":    {pool.Single(10), 1, 1, 10},
		"Cached":    {pool.Cached(50), 0, 50, 0},
		"Standard":  {pool.Standard(pool.Unbounded), 25, 200, pool.Unbounded},
		"Scheduled": {pool.Scheduled(2, 100), 2, 2, 100},
		"no max":    {pool.Config{CoreWorkers: 3}, 3, 3, 0},
	} {
		p, _ := newPool(t, tt.config)
		equal(t, name, p.Settings(), pool.Settings{
			CoreWorkers: tt.core, MaxWorkers: tt.max, QueueCapacity: tt.queue,
			KeepAlive: time.Minute, RenewalDelay: time.Second, Growth: pool.Eager, Rejection: pool.Abort,
		})
	}
}

func TestPoliciesParseAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{"caller-runs", " CallerRuns\r\n", "CALLER_RUNS", "caller runs"} {
		r, err := pool.ParseRejection(text)
		must(t, err)
		equal(t, text, r, pool.CallerRuns)
	}
	_, err := pool.ParseGrowth("lazy")
	expectError(t, err, pool.ErrInvalidConfig, `"lazy"`, "eager, queue-first")
}

func TestNoSnapshotMixesSettings(t *testing.T) {
	p, _ := newPool(t, sized(2, 4, 10))
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for range 1000 {
			if err := errors.Join(p.ResizePool(8, 16), p.ResizePool(1, 1)); err != nil {
				t.Error(err)
			}
		}
	})
	for range 1000 {
		for _, s := range []pool.Settings{p.Settings(), p.Stats().Settings} {
			if got := [2]int{s.CoreWorkers, s.MaxWorkers}; !slices.Contains([][2]int{{2, 4}, {8, 16}, {1, 1}}, got) {
				t.Fatalf("core and max = %v", got)
			}
		}
	}
}

func TestInvalidChangeChangesNothing(t *testing.T) {
	p, _ := newPool(t, sized(2, 4, 10))
	before := p.Settings()
	_, err := p.Update(func(s *pool.Settings) error {
		s.CoreWorkers, s.MaxWorkers, s.QueueCapacity = 9, 3, 50
		return nil
	})
	expectError(t, err, pool.ErrInvalidConfig, "MaxWorkers (3) is below CoreWorkers (9)")
	_, err = p.Update(func(s *pool.Settings) error { s.QueueCapacity = 50; return errBoom })
	expectError(t, err, errBoom)
	for _, err := range []error{p.ResizePool(9, 3), p.ResizePool(0, 0), p.ResizePool(-1, 4), p.ResizeQueue(-1)} {
		expectError(t, err, pool.ErrInvalidConfig)
	}
	equal(t, "settings", p.Settings(), before)

	ordered, _ := newPool(t, pool.Single(1))
	expectError(t, ordered.ResizePool(1, 1), pool.ErrInvalidConfig, "ordered")
	must(t, ordered.ResizeQueue(5))
}

func TestConcurrentUpdatesAreNotLost(t *testing.T) {
	p, _ := newPool(t, sized(1, 1, 0))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 100 {
				if _, err := p.Update(func(s *pool.Settings) error { s.QueueCapacity++; runtime.Gosched(); return nil }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	equal(t, "capacity", p.Settings().QueueCapacity, 800)
}

func TestGrowingStartsQueuedTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(1, 1, 10))
		g := hold(t, p, 6)
		must(t, p.ResizePool(4, 4))
		synctest.Wait()
		equal(t, "running", g.running.Load(), 4)
		expectLoad(t, p, 4, 2)
	})
}

func TestGrowingAdmitsBlockedSubmitters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(sized(1, 1, 1), pool.Block))
		g := newGate(t)
		errs := make(chan error, 5)
		for range 5 {
			go func() { errs <- p.Execute(background, g.task) }()
		}
		synctest.Wait()
		equal(t, "blocked", p.Stats().Blocked, 3)
		must(t, errors.Join(p.ResizePool(3, 3), p.ResizeQueue(2)))
		for range 5 {
			must(t, <-errs)
		}
		synctest.Wait()
		equal(t, "running", g.running.Load(), 3)
		expectLoad(t, p, 3, 2)
	})
}

func TestShrinkingDisturbsNoTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, sized(4, 4, 10))
		first := hold(t, p, 4)
		rest := hold(t, p, 6)
		must(t, p.ResizePool(1, 1))
		expectLoad(t, p, 4, 6)
		first.open()
		for left := 5; left >= 0; left-- {
			synctest.Wait()
			expectLoad(t, p, 1, left)
			rest.pass <- struct{}{}
		}
		must(t, p.Shutdown(background))
		equal(t, "succeeded", p.Stats().Succeeded, 10)
	})
}

func TestShrinkingKeepsWhatWasOwed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Cached(8))
		g := newGate(t)
		for range 8 {
			must(t, p.Execute(background, g.task))
		}
		must(t, p.ResizePool(1, 1))
		synctest.Wait()
		equal(t, "running", g.running.Load(), 8)
	})
}

func TestShrinkingTheQueueDropsNothing(t *testing.T) {
	for policy, refusal := range map[pool.Rejection]error{pool.Abort: pool.ErrRejected, pool.Block: context.DeadlineExceeded} {
		bubble(t, policy.String(), func(t *testing.T) {
			p, _ := newPool(t, with(sized(1, 1, 10), policy))
			g := hold(t, p, 9)
			must(t, p.ResizeQueue(3))
			for queued := 8; queued >= 3; queued-- {
				expectLoad(t, p, 1, queued)
				ctx, cancel := context.WithTimeout(background, time.Second)
				expectError(t, p.Execute(ctx, nothing), refusal)
				cancel()
				g.pass <- struct{}{}
				synctest.Wait()
			}
			must(t, p.Execute(background, nothing))
			g.open()
			must(t, p.Shutdown(background))
			equal(t, "succeeded", p.Stats().Succeeded, 10)
		})
	}
}

func TestLeavingBlockReleasesSubmitters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, with(sized(1, 1, 0), pool.Block))
		hold(t, p, 1)
		errs := make(chan error)
		go func() { errs <- p.Execute(background, nothing) }()
		synctest.Wait()
		update(t, p, func(s *pool.Settings) { s.Rejection = pool.Abort })
		expectError(t, <-errs, pool.ErrRejected)
	})
}

func TestTurningEagerStartsTheBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := sized(1, 4, 10)
		c.Growth = pool.QueueFirst
		p, _ := newPool(t, c)
		g := hold(t, p, 6)
		expectLoad(t, p, 1, 5)
		update(t, p, func(s *pool.Settings) { s.Growth = pool.Eager })
		synctest.Wait()
		equal(t, "running", g.running.Load(), 4)
	})
}
