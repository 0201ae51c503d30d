package pool_test

import (
	"context"
	"errors"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	background = context.Background()
	errBoom    = errors.New("boom")
)

func nothing(context.Context) error { return nil }

func sized(core, maxWorkers, queue int) pool.Config {
	return pool.Config{CoreWorkers: core, MaxWorkers: maxWorkers, QueueCapacity: queue}
}

func with(c pool.Config, policy pool.Rejection) pool.Config {
	c.Rejection = policy
	return c
}

// reports collects what a pool gives to OnError.
type reports struct {
	mu   sync.Mutex
	errs []error
}

func (r *reports) add(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.errs = append(r.errs, err)
}

// count returns the number of reports that match target, or of all if it is nil.
func (r *reports) count(target error) (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, err := range r.errs {
		if target == nil || errors.Is(err, target) {
			n++
		}
	}
	return n
}

func open[S pool.Service](t testing.TB, build func(string, pool.Config) (S, error), c pool.Config) (S, *reports) {
	t.Helper()
	r := new(reports)
	if c.OnError == nil {
		c.OnError = r.add
	}
	s, err := build("test", c)
	must(t, err)
	t.Cleanup(func() {
		s.ShutdownNow()
		<-s.Done()
		checkedStats(t, s)
	})
	return s, r
}

func newPool(t testing.TB, c pool.Config) (*pool.Pool, *reports) {
	t.Helper()
	return open(t, pool.New, c)
}

func newScheduler(t testing.TB, c pool.Config) (*pool.Scheduler, *reports) {
	t.Helper()
	return open(t, pool.NewScheduler, c)
}

// A gate holds tasks until it is opened, which the end of the test also does.
type gate struct {
	pass             chan struct{}
	open             func()
	started, running atomic.Int64
}

func newGate(t testing.TB) *gate {
	g := &gate{pass: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.pass) })
	t.Cleanup(g.open)
	return g
}

func (g *gate) task(context.Context) error {
	g.started.Add(1)
	g.running.Add(1)
	defer g.running.Add(-1)
	<-g.pass
	return nil
}

// hold submits n tasks that wait at a new gate, and lets the pool settle.
func hold(t testing.TB, p pool.Executor, n int) *gate {
	t.Helper()
	g := newGate(t)
	for range n {
		must(t, p.Execute(background, g.task))
	}
	synctest.Wait()
	return g
}

// counter is a task that counts its runs.
type counter struct{ atomic.Int64 }

func (c *counter) task(context.Context) error {
	c.Add(1)
	return nil
}

func submit(t testing.TB, s pool.Service, task pool.Task, opts ...pool.Option) *pool.Future[struct{}] {
	t.Helper()
	f, err := pool.Submit(background, s, valued(task), opts...)
	must(t, err)
	return f
}

func valued(task pool.Task) func(context.Context) (struct{}, error) {
	return func(ctx context.Context) (struct{}, error) { return struct{}{}, task(ctx) }
}

func result[T any](f *pool.Future[T]) error {
	_, err := f.Wait(background)
	return err
}

// inTask runs task on s and waits for it to succeed.
func inTask(t testing.TB, s pool.Service, task pool.Task) {
	t.Helper()
	must(t, result(submit(t, s, task)))
}

func workerOf(ctx context.Context) (name string, ok bool) { return pprof.Label(ctx, pool.WorkerLabel) }

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(background)
	cancel()
	return ctx
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// checkedStats returns s's Stats after checking the sums that always hold.
func checkedStats(t testing.TB, s pool.Service) pool.Stats {
	t.Helper()
	st := s.Stats()
	ended := st.Completed + st.Expired + st.Discarded + st.Cancelled + st.Abandoned + st.CallerRan
	switch {
	case min(st.Workers, st.Active, st.Queued, st.Blocked, st.Scheduled, st.RenewalPending) < 0,
		st.InFlight != st.Active+st.Queued,
		st.Completed != st.Succeeded+st.Failed,
		st.Panicked+st.Interrupted > st.Failed,
		st.Accepted != uint64(st.Scheduled+st.InFlight)+ended,
		st.Active > st.Workers, st.Workers > st.LargestWorkers, st.Queued > st.LargestQueued:
		t.Errorf("the figures do not add up: %+v", st)
	}
	return st
}

func expectLoad(t testing.TB, s pool.Service, active, queued int) {
	t.Helper()
	if st := checkedStats(t, s); st.Active != active || st.Queued != queued {
		t.Errorf("%d active and %d queued, want %d and %d", st.Active, st.Queued, active, queued)
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func expectHeapGrowthBelow(t testing.TB, before, limit int64) {
	t.Helper()
	if grown := liveHeap() - before; grown >= limit {
		t.Errorf("the heap grew by %d bytes, want under %d", grown, limit)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t testing.TB, err, target error, mentions ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("error = %v, want %v", err, target)
		return
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("error %q does not mention %q", err, text)
		}
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func equalSlices[T comparable](t testing.TB, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// bubble runs a subtest on a fake clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func update(t testing.TB, s pool.Service, edit func(*pool.Settings)) {
	t.Helper()
	_, err := s.Update(func(s *pool.Settings) error { edit(s); return nil })
	must(t, err)
}

// pass lets d of fake time go by, and the pool settle.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func sleeper(d time.Duration) pool.Task {
	return func(context.Context) error { time.Sleep(d); return nil }
}

func untilCancelled(ctx context.Context) error {
	<-ctx.Done()
	return context.Cause(ctx)
}

var policies = []pool.Rejection{pool.Abort, pool.Block, pool.CallerRuns, pool.Discard, pool.DiscardOldest}

// expectEnds runs f, and fails the test if it has not returned after a fake hour.
func expectEnds(t *testing.T, s pool.Service, f func()) {
	t.Helper()
	done := make(chan struct{})
	go func() { defer close(done); f() }()
	select {
	case <-done:
	case <-time.After(time.Hour):
		st := s.Stats()
		t.Errorf("deadlock: %d active, %d waiting, %d queued, %d blocked", st.Active, st.Waiting, st.Queued, st.Blocked)
		s.ShutdownNow()
		<-done
	}
}
