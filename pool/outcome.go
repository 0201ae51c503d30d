package pool

import (
	"context"
	"errors"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A drop is a way for an accepted task to end without running.
type drop int

const (
	expired drop = iota
	withdrawn
	discarded
	cancelled
	abandoned
)

func (o *Outcomes) countDrop(d drop) {
	switch d {
	case expired:
		o.Expired++
	case withdrawn:
		o.Expired++
		o.Withdrawn++
	case discarded:
		o.Discarded++
	case cancelled:
		o.Cancelled++
	case abandoned:
		o.Abandoned++
	}
}

func (o *Outcomes) add(more Outcomes) {
	o.Succeeded += more.Succeeded
	o.Failed += more.Failed
	o.Panicked += more.Panicked
	o.Interrupted += more.Interrupted
	o.Rejected += more.Rejected
	o.Expired += more.Expired
	o.Discarded += more.Discarded
	o.Cancelled += more.Cancelled
	o.Abandoned += more.Abandoned
	o.CallerRan += more.CallerRan
	o.Withdrawn += more.Withdrawn
	o.CalledOff += more.CalledOff
}

// An ending is how a task's run ended.
type ending uint8

const (
	succeeded ending = iota
	failed
	panicked
	interrupted
	calledOff
)

func (o *Outcomes) countEnding(e ending) {
	if e == succeeded {
		o.Succeeded++
		return
	}
	o.Failed++
	switch e {
	case panicked:
		o.Panicked++
	case interrupted:
		o.Interrupted++
	case calledOff:
		o.Interrupted++
		o.CalledOff++
	}
}

func (r *RunTimes[T]) of(e ending) *T {
	switch e {
	case succeeded:
		return &r.Succeeded
	case interrupted, calledOff:
		return &r.Interrupted
	}
	return &r.Failed
}

// patience is the least that a caller is taken to wait before it gives up.
const patience = 200 * time.Millisecond

// onPurpose reports whether a task's ctx, which has ended, was cancelled for a
// reason other than the time that the task took. See [Outcomes].
func onPurpose(ctx context.Context, age time.Duration) bool {
	return errors.Is(ctx.Err(), context.Canceled) && !errors.Is(context.Cause(ctx), context.DeadlineExceeded) &&
		(age < patience || hasOwnCause(ctx))
}

func hasOwnCause(ctx context.Context) bool {
	return context.Cause(ctx) != context.Canceled //nolint:errorlint // one that wraps it is a cause of its own
}

// ending judges what w's task has returned. It runs the application's code.
func (w *worker) ending(err error) ending {
	p, ctx := w.pool, w.ctx
	switch isFailure := p.config.IsFailure; {
	case err == nil, isFailure != nil && !isFailure(err):
		return succeeded
	case ctx.Err() == nil:
		return failed
	case !onPurpose(ctx, p.now()-w.entry.At) && !w.cancelRequested():
		return interrupted
	case hasOwnCause(ctx) && !errors.Is(context.Cause(ctx), err), errors.Is(err, context.Canceled):
		return calledOff
	}
	return interrupted // its error is its own, and may be why its siblings were cancelled
}

// dropLocked counts and reports a task that will not run.
func (p *Pool) dropLocked(e *entry, d drop, why error) {
	p.tasks[e.Name].countDrop(d)
	p.concludeLocked(e, result{err: why, failed: true})
}

// A result is what became of a task.
type result struct {
	err      error
	failed   bool // err is not one that IsFailure excuses
	ran      bool
	panicked bool
}

// concludeLocked sends a task's result to its Future or else, if it is a failure,
// to OnError. It needs the outbox lock, and both for a scheduled task.
func (p *Pool) concludeLocked(e *entry, r result) {
	switch j := jobOf(e); {
	case j != nil && j.timer != nil:
		p.concludeTimerLocked(j.timer, r)
	case j != nil:
		j.completeLocked(r)
	case r.failed && !e.Has(queue.Call):
		p.reportLocked(e.Name, r.err)
	}
}
