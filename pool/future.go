package pool

import (
	"context"
	"sync/atomic"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A job is the part of a Future that the pool sees. The outbox lock guards it,
// but err and ran can be read freely once finished is set.
type job struct {
	context.Context // the submitter's, or nil; a queue entry holds the job in its place

	pool     *Pool
	queued   queue.Place // while it is queued
	worker   *worker     // while it runs
	timer    *timer      // if it was scheduled
	ties     *ties       // nil if it has none
	err      error
	done     chan struct{} // made when somebody waits
	finished atomic.Bool
	ran      bool
	panicked bool
	fromTask bool // its submitter may be one
	call     bool // its submitter is in Do
}

// ties are what few jobs have, kept apart so that a Future is small.
type ties struct {
	host    *worker // the one that a call is to run as
	inOrder *string // its sequence, if it has one
	member  *member // if it is a group's
	loan    *loan   // that of a task which waits for it
}

// withTies returns j's ties, which it makes if there are none.
func (j *job) withTies() *ties {
	if j.ties == nil {
		j.ties = new(ties)
	}
	return j.ties
}

// attach makes j the job of e.
func (j *job) attach(p *Pool, e *entry) {
	j.pool, j.Context = p, e.Ctx
	if j.fromTask = e.Has(queue.Labelled); e.Share.InOrder {
		j.withTies().inOrder = sequenceOf(e)
	}
	e.Ctx, e.Flags = j, e.Flags|queue.HasContext|queue.HasJob
}

func jobOf(e *entry) *job {
	if !e.Has(queue.HasJob) {
		return nil
	}
	return e.Ctx.(*job)
}

// Moved implements [queue.Job]. A submitter calls it with only the inbox lock, but
// before anyone else can reach j.
func (j *job) Moved(to queue.Place) { j.queued = to }

func (j *job) isQueued() bool { return j.queued != queue.Place{} }

func (j *job) startLocked(w *worker) {
	if j.timer != nil {
		j.timer.startLocked()
	}
	j.queued, j.worker = queue.Place{}, w
}

func (j *job) completeLocked(r result) {
	j.err, j.ran, j.panicked = r.err, r.ran, r.panicked
	j.Context, j.queued, j.worker = nil, queue.Place{}, nil
	j.finished.Store(true)
	if j.done != nil {
		close(j.done)
	}
	if j.ties == nil {
		return
	}
	if m := j.ties.member; m != nil {
		m.leaveLocked(r)
	}
	if r.ran {
		j.ties.loan.endLocked() // so that the seat which this task gives up goes back
	}
}

func (j *job) doneChannel() <-chan struct{} {
	mu := &j.pool.out.mu
	mu.Lock()
	defer mu.Unlock()
	return j.doneLocked()
}

func (j *job) doneLocked() <-chan struct{} {
	if j.done == nil {
		if j.finished.Load() {
			return closed
		}
		j.done = make(chan struct{})
	}
	return j.done
}

// wait returns nil once j has finished.
func (j *job) wait(ctx context.Context) error {
	if j.finished.Load() {
		return nil
	}
	p := j.pool
	who := p.waiterIn(ctx)
	who = p.withGoroutine(who, who.task == nil && j.fromTask) // a task need not wait with its own ctx
	return p.wait(ctx, who, j, j.doneChannel(), func(l *loan) { j.withTies().loan = l })
}

// cancel drops j if it has not started, and otherwise cancels its context.
func (j *job) cancel(d drop, why error) (dropped bool) {
	if j.finished.Load() {
		return false
	}
	p := j.pool
	var running cancellations
	defer running.cancel()
	p.lock()
	defer p.unlock()
	if j.timer != nil && j.timer.repeat != nil {
		j.timer.repeat.stopped = why
	}
	switch {
	case j.finished.Load():
		return false
	case j.worker != nil:
		running.addLocked(j.worker, why)
		return false
	case j.isQueued():
		e := p.out.queue.Remove(j.queued)
		p.dropLocked(&e, d, why)
	default:
		p.dropTimerLocked(j.timer, d, why)
	}
	return true
}

// expire drops j, whose ctx has ended, if it has not started.
func (j *job) expire() {
	p := j.pool
	p.lock()
	defer p.unlock()
	j.expireLocked()
}

func (j *job) expireLocked() {
	switch p, w := j.pool, j.worker; {
	case j.isQueued():
		e := p.out.queue.Remove(j.queued)
		p.expireEndedLocked(&e, p.now())
	case w != nil && w.started == never: // the worker may be in a slow hook
		p.expireEndedLocked(&w.entry, p.now())
		w.releaseLocked()
	}
}

// A Future is the result of a task that may not have finished.
type Future[T any] struct {
	job   job
	value T
}

// Submit hands f to s, as [Pool.Execute] does, and returns the Future of its
// result. The task is always tied to ctx: see [TiedToContext]. Its failure or
// drop goes to the Future, not to OnError.
func Submit[T any](ctx context.Context, s Service, f func(context.Context) (T, error), opts ...Option) (*Future[T], error) {
	p, future := s.engine(), new(Future[T])
	var task Task
	if f != nil {
		task = func(ctx context.Context) (err error) {
			future.value, err = f(ctx)
			return err
		}
	}
	o := options{set: setTied}
	o.merge(opts)
	var e entry
	if err := p.prepare(ctx, task, &o, &e); err != nil {
		return nil, err
	}
	future.job.attach(p, &e)
	if err := p.admit(ctx, &e, &o); err != nil {
		return nil, err
	}
	return future, nil
}

// Wait returns what the task returned. If it panicked, the error is a
// [*PanicError]. If it never ran, the error matches [ErrExpired],
// [ErrDiscarded], [ErrShutdown] or [context.Canceled].
//
// If ctx ends first, Wait returns ctx's error and leaves the task alone. A task that
// waits for its own pool lends its seat meanwhile; see the package's doc.
func (f *Future[T]) Wait(ctx context.Context) (value T, err error) {
	if err := f.job.wait(ctx); err != nil {
		return value, err
	}
	if f.job.ran { // otherwise the caller of ShutdownNow may be running it
		value = f.value
	}
	return value, f.job.err
}

// Done returns a channel that is closed when Wait would not block.
func (f *Future[T]) Done() <-chan struct{} { return f.job.doneChannel() }

// Cancel takes a queued task out of the queue, fails its Future with
// [context.Canceled] and reports true. For a running task it cancels the
// context, and the Future gets whatever the task then returns.
func (f *Future[T]) Cancel() bool { return f.job.cancel(cancelled, context.Canceled) }
