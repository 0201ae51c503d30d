package pool

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Errors to match with [errors.Is]. The errors returned wrap them, and name the
// pool and the limit.
var (
	ErrRejected      = errors.New("task rejected")
	ErrShutdown      = errors.New("shut down")
	ErrDiscarded     = errors.New("task discarded")
	ErrExpired       = errors.New("task expired")
	ErrInvalidConfig = errors.New("invalid settings")
	ErrRenewalOff    = errors.New("renewal is off")
	ErrDeadlock      = errors.New("the task would wait for itself")
	ErrGoexit        = errors.New("runtime.Goexit was called") // the Value of a PanicError
)

// A TaskError tells OnError which task failed or was dropped.
type TaskError struct {
	Pool string
	Task string // "" for an unnamed task, and for a hook
	Err  error  // what the task returned, a *PanicError, or why it was dropped
}

func (e *TaskError) Error() string {
	where := fmt.Sprintf("pool %q", e.Pool)
	if e.Task != "" {
		where += fmt.Sprintf(": task %q", e.Task)
	}
	if r, ok := e.Err.(*reason); ok && r.pool == e.Pool { //nolint:errorlint // only a bare reason would repeat the pool's name
		return where + ": " + r.err.Error()
	}
	return fmt.Sprintf("%s: %v", where, e.Err)
}

func (e *TaskError) Unwrap() error { return e.Err }

// A PanicError is the failure of a task or hook that panicked or called
// [runtime.Goexit].
type PanicError struct {
	Value any
	Stack []byte
}

// newPanicError takes what recover returned, which is nil for runtime.Goexit.
func newPanicError(v any) *PanicError {
	if v == nil {
		v = ErrGoexit
	}
	return &PanicError{Value: v, Stack: debug.Stack()}
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v\n\n%s", e.Value, e.Stack) }

// Unwrap returns Value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// A reason says why a pool refused or dropped a task.
type reason struct {
	pool string
	err  error
}

func (r *reason) Error() string { return fmt.Sprintf("pool %q: %v", r.pool, r.err) }
func (r *reason) Unwrap() error { return r.err }

// reasons are made once for each change of settings, so that shedding load
// costs no formatting.
type reasons struct {
	rejected, discarded, displaced, stale error
	shed, hopeless                        error // in an adaptive pool
}

func newReasons(pool string, s Settings) reasons {
	full := fmt.Sprintf("no worker is free (max %d) and the queue is full (capacity %d)", s.MaxWorkers, s.QueueCapacity)
	if s.Adaptive {
		full = fmt.Sprintf("the pool is at its adaptive limit (max %d) and the queue is full (capacity %d)", s.MaxWorkers, s.QueueCapacity)
	}
	return reasons{
		shed:      &reason{pool, fmt.Errorf("%w: %s, and a task with more time left took its place", ErrDiscarded, full)},
		hopeless:  &reason{pool, fmt.Errorf("%w: it waited until too little of its deadline was left to run it", ErrExpired)},
		rejected:  &reason{pool, fmt.Errorf("%w: %s", ErrRejected, full)},
		discarded: &reason{pool, fmt.Errorf("%w: %s", ErrDiscarded, full)},
		displaced: &reason{pool, fmt.Errorf("%w: %s, and a task with a higher priority or a smaller share took its place", ErrDiscarded, full)},
		stale:     &reason{pool, fmt.Errorf("%w: it waited longer than MaxQueueWait (%v)", ErrExpired, s.MaxQueueWait)},
	}
}

// endedInQueue is the error of a tied task's context that ended before it ran.
type endedInQueue struct{ err error }

func (e endedInQueue) Error() string {
	return fmt.Sprintf("%v: its context ended before it started: %v", ErrExpired, e.err)
}

func (e endedInQueue) Unwrap() []error { return []error{ErrExpired, e.err} }
