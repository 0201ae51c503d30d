package pool

import (
	"context"
	"sync/atomic"
)

// A job is the part of a Future that the pool sees. The outbox lock guards it,
// but err and ran can be read freely once finished is set.
type job struct {
	context.Context // the submitter's, or nil; a queue entry holds the job in its place

	pool     *Pool
	queued   place   // while it is queued
	worker   *worker // while it runs
	timer    *timer  // if it was scheduled
	err      error
	done     chan struct{} // made when somebody waits
	finished atomic.Bool
	ran      bool
}

// attach makes j the job of e.
func (j *job) attach(p *Pool, e *entry) {
	j.pool, j.Context = p, e.ctx
	e.ctx, e.flags = j, e.flags|hasContext|hasJob
}

func (j *job) startLocked(w *worker) {
	if j.timer != nil {
		j.timer.startLocked()
	}
	j.queued, j.worker = place{}, w
}

func (j *job) completeLocked(err error, ran bool) {
	j.err, j.ran = err, ran
	j.Context, j.queued, j.worker = nil, place{}, nil
	j.finished.Store(true)
	if j.done != nil {
		close(j.done)
	}
}

func (j *job) doneChannel() <-chan struct{} {
	mu := &j.pool.out.mu
	mu.Lock()
	defer mu.Unlock()
	if j.done == nil {
		if j.finished.Load() {
			return closed
		}
		j.done = make(chan struct{})
	}
	return j.done
}

func (j *job) wait(ctx context.Context) error {
	if j.finished.Load() {
		return nil
	}
	return await(ctx, j.doneChannel())
}

// cancel drops j if it has not started, and otherwise cancels its context.
func (j *job) cancel(d drop, why error) (dropped bool) {
	if j.finished.Load() {
		return false
	}
	p := j.pool
	p.lock()
	defer p.unlock()
	if j.timer != nil {
		j.timer.stopped = why
	}
	switch {
	case j.finished.Load():
		return false
	case j.worker != nil:
		j.worker.cancelTask(why)
		return false
	case j.queued.chunk != nil:
		e := p.out.queue.remove(j.queued)
		p.dropLocked(&e, d, why)
	default:
		p.dropTimerLocked(j.timer, d, why)
	}
	return true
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
	o := TiedToContext()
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
// If ctx ends first, Wait returns ctx's error and leaves the task alone.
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
