package pool_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A model knows what became of every task, from the outside, and so what a
// pool's counters have to say.
type model struct {
	t       *testing.T
	service pool.Service
	tasks   []modelTask
	next    atomic.Int64

	running, mostRunning atomic.Int64
	returned             atomic.Uint64 // by ShutdownNow
	reports              reports
	local                *resources
}

type modelTask struct {
	runs    atomic.Int32
	inline  atomic.Bool // its submitter ran it
	fate    fate
	refusal error
	wait    func() error // nil if it has no Future
	cancel  func() bool
}

type fate int

const (
	succeeds fate = iota
	fails
	panics
	exits
	fates
)

const modelMaxWorkers, modelMaxQueue = 6, 12

func newModel(t *testing.T, random *rand.Rand, tasks int) *model {
	m := &model{t: t, tasks: make([]modelTask, tasks), local: newResources()}
	s := randomSettings(random)
	c := pool.Config{
		CoreWorkers: s.CoreWorkers, MaxWorkers: s.MaxWorkers, QueueCapacity: s.QueueCapacity, Growth: s.Growth,
		Rejection: s.Rejection, Prestart: random.IntN(2) == 0, OnError: m.reports.add,
	}
	if random.IntN(2) == 0 {
		m.service, _ = newPool(t, c)
	} else {
		c.QueueCapacity++
		m.service, _ = newScheduler(t, c)
	}
	return m
}

func randomSettings(r *rand.Rand) pool.Settings {
	maxWorkers := 1 + r.IntN(modelMaxWorkers)
	return pool.Settings{
		CoreWorkers: r.IntN(maxWorkers + 1), MaxWorkers: maxWorkers, QueueCapacity: r.IntN(modelMaxQueue),
		KeepAlive: time.Duration(1+r.IntN(3)) * time.Millisecond, CoreTimeout: r.IntN(2) == 0,
		Growth: pool.Growth(r.IntN(2)), Rejection: policies[r.IntN(len(policies))],
		MaxQueueWait: time.Duration(r.IntN(3)) * time.Millisecond, RenewalDelay: time.Millisecond,
	}
}

func (m *model) body(task *modelTask, slow bool) pool.Task {
	return func(ctx context.Context) error {
		task.runs.Add(1)
		if _, onWorker := workerOf(ctx); onWorker {
			raise(&m.mostRunning, m.running.Add(1))
			defer m.running.Add(-1)
		} else {
			task.inline.Store(true)
		}
		if slow {
			if err := m.local.use(context.WithoutCancel(ctx)); err != nil {
				m.t.Error(err)
			}
		}
		switch {
		case task.fate == succeeds:
			return nil
		case task.fate == panics:
			panic(errBoom)
		case task.fate == exits && !task.inline.Load():
			runtime.Goexit()
		}
		return errBoom
	}
}

// submit hands over one more task in one of the ways that there are.
func (m *model) submit(r *rand.Rand) *modelTask {
	task := &m.tasks[m.next.Add(1)-1]
	if r.IntN(3) == 0 {
		task.fate = fate(r.IntN(int(fates)))
	}
	body, ctx := m.body(task, r.IntN(3) == 0), background
	opts := []pool.Option{pool.Named(fmt.Sprint(r.IntN(4)))}
	if r.IntN(3) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(1+r.IntN(3))*time.Millisecond)
		m.t.Cleanup(cancel)
		opts = append(opts, pool.TiedToContext())
	}
	if r.IntN(8) == 0 {
		opts = append(opts, pool.WaitUpTo(time.Millisecond))
	}
	s, isScheduler := m.service.(*pool.Scheduler)
	switch way := r.IntN(3); {
	case way == 0 && isScheduler:
		f, err := s.Schedule(ctx, time.Duration(r.IntN(3))*time.Millisecond, body, opts...)
		if task.refusal = err; err == nil {
			task.wait, task.cancel = func() error { return f.Wait(background) }, f.Cancel
		}
	case way == 1:
		f, err := pool.Submit(ctx, m.service, valued(body), opts...)
		if task.refusal = err; err == nil {
			task.wait, task.cancel = func() error { return result(f) }, f.Cancel
		}
	default:
		task.refusal = m.service.Execute(ctx, body, opts...)
	}
	return task
}

// act submits n tasks, and does everything else that one can do in between.
func (m *model) act(r *rand.Rand, n int, mayShutDown bool) {
	for range n {
		task := m.submit(r)
		switch roll := r.IntN(1000); {
		case roll < 150 && task.cancel != nil:
			task.cancel()
		case roll < 300:
			time.Sleep(time.Duration(r.IntN(3)) * time.Millisecond)
		case roll < 340:
			settings := randomSettings(r)
			settings.QueueCapacity++
			_, err := m.service.Update(func(s *pool.Settings) error { *s = settings; return nil })
			m.allowShutdown(err)
		case roll < 350:
			_, err := m.service.ContextStopping()
			m.allowShutdown(err)
		case roll < 360:
			for _, w := range m.service.Workers() {
				m.service.CancelTask(w.TaskID)
			}
		case roll < 400:
			checkedStats(m.t, m.service)
		case roll == 400 && mayShutDown:
			m.returned.Add(uint64(len(m.service.ShutdownNow())))
		case roll == 401 && mayShutDown:
			m.allowShutdown(m.service.Shutdown(background))
		}
	}
}

func (m *model) allowShutdown(err error) {
	if err != nil {
		expectError(m.t, err, pool.ErrShutdown)
	}
}

// tally works out the counters from what each task and its submitter saw.
func (m *model) tally() (want pool.Outcomes) {
	var unexplained, failures uint64 // of tasks with no Future
	for i := range m.tasks {
		task := &m.tasks[i]
		var err error
		if task.wait != nil {
			err = task.wait()
		}
		switch runs := task.runs.Load(); {
		case runs > 1, runs == 1 && task.refusal != nil:
			m.t.Errorf("task %d ran %d times, with the refusal %v", i, runs, task.refusal)
		case task.refusal != nil:
			want.Rejected++
		case runs == 1:
			countRun(&want, task)
			if task.wait == nil && task.fate != succeeds {
				failures++
			}
			equal(m.t, "its Future failed", err != nil, task.wait != nil && task.fate != succeeds)
		case task.wait == nil:
			unexplained++
		case errors.Is(err, pool.ErrExpired):
			want.Expired++
		case errors.Is(err, pool.ErrDiscarded):
			want.Discarded++
		case errors.Is(err, pool.ErrShutdown):
			want.Abandoned++
		default:
			expectError(m.t, err, context.Canceled)
			want.Cancelled++
		}
	}
	expired, discarded := uint64(m.reports.count(pool.ErrExpired)), uint64(m.reports.count(pool.ErrDiscarded))
	equal(m.t, "reports", uint64(m.reports.count(nil)), failures+expired+discarded)
	abandoned := unexplained - expired - discarded
	if abandoned > m.returned.Load() {
		m.t.Errorf("%d tasks vanished, but ShutdownNow returned %d", abandoned, m.returned.Load())
	}
	want.Expired += expired
	want.Discarded += discarded
	want.Abandoned += abandoned
	return want
}

func countRun(want *pool.Outcomes, task *modelTask) {
	switch {
	case task.inline.Load():
		want.CallerRan++
	case task.fate == succeeds:
		want.Succeeded++
	case task.fate == fails:
		want.Failed++
	default:
		want.Failed++
		want.Panicked++
	}
}

func runModel(t *testing.T, seed uint64, actors, each int, mayShutDown bool) {
	m := newModel(t, rand.New(rand.NewPCG(seed, 0)), actors*each)
	var wg sync.WaitGroup
	for actor := range uint64(actors) {
		wg.Go(func() { m.act(rand.New(rand.NewPCG(seed, 1+actor)), each, mayShutDown) })
	}
	wg.Wait()
	pass(time.Second)
	expectLoad(t, m.service, 0, 0) // with no shutdown to push it along
	must(t, m.service.Shutdown(background))

	s, want := checkedStats(t, m.service), m.tally()
	want.Interrupted, want.CalledOff, want.Withdrawn = s.Interrupted, s.CalledOff, s.Withdrawn // whether a cancellation beat the task is the pool's to say
	equal(t, "outcomes", s.Outcomes, want)
	equal(t, "resources closed", m.local.closed.Load(), m.local.opened.Load())
	if m.mostRunning.Load() > modelMaxWorkers || s.LargestWorkers > modelMaxWorkers || s.LargestQueued > modelMaxQueue {
		t.Errorf("a limit was passed: %d ran at once, %d workers, %d queued", m.mostRunning.Load(), s.LargestWorkers, s.LargestQueued)
	}
}

func TestModel(t *testing.T) {
	for seed := range uint64(60) {
		bubble(t, fmt.Sprint("seed ", seed), func(t *testing.T) { runModel(t, seed, 6, 120, seed%2 == 0) })
	}
}

func TestCountersMatchTheTally(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { runModel(t, 18, 10, 5000, false) })
}
