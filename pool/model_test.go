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
	refusedOrAbandoned   atomic.Uint64 // calls that a shutdown ended
	reports              reports
	local                *resources

	shared    bool // tasks have keys and priorities, names have limits, and the pool pauses
	adaptive  bool // the pool stays adaptive, with one maximum, for long enough to move its limit
	limited   crowd
	sequences [3]sequence
}

// A sequence is the tasks of one InOrder key.
type sequence struct {
	submitting chan struct{} // a lock, so that their order of submission is known
	submitted  int
	running    atomic.Bool
	latest     atomic.Int64
}

type modelTask struct {
	limited  bool
	sequence *sequence
	number   int // in its sequence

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

const modelMaxWorkers, modelMaxQueue, modelMaxLimit = 6, 12, 2

func newModel(t *testing.T, random *rand.Rand, tasks int, shared bool) *model {
	m := &model{t: t, tasks: make([]modelTask, tasks), local: newResources(), shared: shared}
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
	for i := range m.sequences {
		m.sequences[i].submitting = make(chan struct{}, 1)
	}
	if shared {
		must(t, m.service.LimitName("0", modelMaxLimit))
	}
	return m
}

func randomSettings(r *rand.Rand) pool.Settings {
	maxWorkers := 1 + r.IntN(modelMaxWorkers)
	return pool.Settings{
		CoreWorkers: r.IntN(maxWorkers + 1), MaxWorkers: maxWorkers, QueueCapacity: r.IntN(modelMaxQueue),
		KeepAlive: time.Duration(1+r.IntN(3)) * time.Millisecond, CoreTimeout: r.IntN(2) == 0,
		Growth: pool.Growth(r.IntN(2)), Rejection: policies[r.IntN(len(policies))],
		MaxQueueWait: time.Duration(r.IntN(3)) * time.Millisecond, RenewalDelay: time.Millisecond, Adaptive: r.IntN(3) == 0,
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
		if task.limited {
			raise(&m.limited.most, m.limited.now.Add(1))
			defer m.limited.now.Add(-1)
		}
		if s := task.sequence; s != nil {
			if s.running.Swap(true) || s.latest.Swap(int64(task.number)) > int64(task.number) {
				m.t.Errorf("task %d of a sequence ran out of turn", task.number)
			}
			defer s.running.Store(false)
		}
		if n := m.running.Load(); m.adaptive {
			time.Sleep(time.Duration(n*n) * 100 * time.Microsecond) // a dependency that thrashes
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
	name, way := fmt.Sprint(r.IntN(4)), r.IntN(5)
	opts := []pool.Option{pool.Named(name)}
	if task.limited = m.shared && name == "0"; m.shared {
		opts = append(opts, pool.Key(fmt.Sprint(r.IntN(4))), pool.AtPriority(pool.Priority(r.IntN(3)-1)))[:1+r.IntN(3)]
	}
	if key := r.IntN(3 * len(m.sequences)); m.shared && key < len(m.sequences) && way > 0 {
		s := &m.sequences[key]
		s.submitting <- struct{}{}
		defer func() { <-s.submitting }()
		s.submitted++
		task.sequence, task.number, opts = s, s.submitted, append(opts, pool.InOrder(fmt.Sprint(key)))
	}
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
	switch {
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
	case way == 2 && task.fate <= fails:
		m.outcomeOfCall(task, m.service.Do(ctx, body, opts...))
	case way == 3:
		g, _ := pool.NewGroup(ctx, m.service, opts...)
		g.Go(body)
		m.outcomeOfCall(task, g.Wait())
	default:
		task.refusal = m.service.Execute(ctx, body, opts...)
	}
	return task
}

// outcomeOfCall takes the one error that says both whether a task was accepted and how it ended.
func (m *model) outcomeOfCall(task *modelTask, err error) {
	switch {
	case task.runs.Load() > 0, errors.Is(err, pool.ErrExpired), errors.Is(err, pool.ErrDiscarded):
		task.wait = func() error { return err }
	case errors.Is(err, pool.ErrShutdown):
		m.refusedOrAbandoned.Add(1)
		fallthrough
	default:
		task.refusal = err
	}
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
			if settings.QueueCapacity++; m.adaptive {
				settings.Adaptive, settings.MaxWorkers = true, modelMaxWorkers
			}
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
		case roll >= 980 && m.shared:
			m.service.Pause()
			time.Sleep(time.Millisecond)
			m.service.Resume()
		case roll >= 960 && m.shared:
			expectError(m.t, m.service.LimitName("1", r.IntN(3)-1), nil)
			expectError(m.t, m.service.LimitName("0", 1+r.IntN(modelMaxLimit)), nil)
			time.Sleep(time.Millisecond)
			expectError(m.t, m.service.LimitName("1", -1), nil)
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

func runModel(t *testing.T, seed uint64, actors, each int, mayShutDown, shared bool) {
	newModel(t, rand.New(rand.NewPCG(seed, 0)), actors*each, shared).run(seed, actors, mayShutDown)
}

func (m *model) run(seed uint64, actors int, mayShutDown bool) {
	t, each := m.t, len(m.tasks)/actors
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
	if abandoned := s.Abandoned - want.Abandoned; abandoned <= m.refusedOrAbandoned.Load() {
		want.Abandoned, want.Rejected = s.Abandoned, want.Rejected-abandoned
	}
	equal(t, "outcomes", s.Outcomes, want)
	equal(t, "a name's limit held", m.limited.most.Load() <= modelMaxLimit, true)
	equal(t, "resources closed", m.local.closed.Load(), m.local.opened.Load())
	if m.mostRunning.Load() > modelMaxWorkers || s.LargestWorkers > modelMaxWorkers || s.LargestQueued > modelMaxQueue {
		t.Errorf("a limit was passed: %d ran at once, %d workers, %d queued", m.mostRunning.Load(), s.LargestWorkers, s.LargestQueued)
	}
}

func TestModel(t *testing.T) {
	for seed := range uint64(90) {
		bubble(t, fmt.Sprint("seed ", seed), func(t *testing.T) { runModel(t, seed, 6, 120, seed%2 == 0, seed%3 > 0) })
	}
}

func TestAdaptiveModel(t *testing.T) {
	moved := false
	for seed := range uint64(6) {
		bubble(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newModel(t, rand.New(rand.NewPCG(seed, 0)), 8*600, seed%2 == 0)
			m.adaptive = true
			m.run(seed, 8, false)
			moved = moved || m.service.Stats().Adaptive.Reason != pool.LimitStarted
		})
	}
	equal(t, "a limit moved", moved, true)
}

func TestCountersMatchTheTally(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { runModel(t, 18, 10, 5000, false, false) })
}
