package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// InvokeAll submits every task and waits until all have ended. It returns their
// Futures in the same order, each complete, whether or not its task failed.
//
// If a task is refused or ctx ends, InvokeAll cancels the rest, waits for those that
// are running, and returns the error with the Futures that it has.
func InvokeAll[T any](ctx context.Context, s Service, tasks []func(context.Context) (T, error), opts ...Option) (futures []*Future[T], err error) {
	defer func() {
		if err == nil {
			return
		}
		cancelAll(ctx, futures)
		for _, f := range futures {
			_ = f.job.wait(context.WithoutCancel(ctx)) // only a queued task can be in the caller's way, and none is left
		}
	}()
	futures = make([]*Future[T], 0, len(tasks))
	for _, task := range tasks {
		f, err := Submit(ctx, s, task, opts...)
		if err != nil {
			return futures, err
		}
		futures = append(futures, f)
	}
	for _, f := range futures {
		if err := f.job.wait(ctx); err != nil {
			return futures, err
		}
	}
	return futures, nil
}

var (
	errNoTasks  = errors.New("InvokeAny needs at least one task")
	errRaceOver = fmt.Errorf("%w: another task succeeded first", context.Canceled)
)

// InvokeAny returns the result of the first task to succeed, and cancels the
// rest without waiting for them. If none succeeds it returns all their errors joined, those of refused
// tasks included. If ctx ends first it returns ctx's error.
func InvokeAny[T any](ctx context.Context, s Service, tasks []func(context.Context) (T, error), opts ...Option) (value T, err error) {
	if len(tasks) == 0 {
		return value, errNoTasks
	}
	// The race ends with the first success, which also frees a blocked Submit.
	race, stop := context.WithCancelCause(ctx)
	var (
		watchers sync.WaitGroup
		won      atomic.Bool
		winner   T
		futures  = make([]*Future[T], 0, len(tasks))
		errs     = make([]error, len(tasks))
	)
	defer stop(errRaceOver)
	for i := 0; i < len(tasks) && race.Err() == nil; i++ {
		f, err := Submit(race, s, tasks[i], opts...)
		if err != nil {
			errs[i] = err
			continue
		}
		futures = append(futures, f)
		watchers.Go(func() {
			v, err := f.Wait(race)
			if errs[i] = err; err == nil && won.CompareAndSwap(false, true) {
				winner = v
				stop(errRaceOver)
			}
		})
	}
	watchers.Wait()
	cancelAll(race, futures)
	switch {
	case won.Load():
		return winner, nil
	case ctx.Err() != nil:
		return value, ctx.Err()
	}
	return value, errors.Join(errs...)
}

// cancelAll goes from the newest, so that a worker that it frees does not start
// a task that is about to be cancelled. If the tasks' ctx has ended, they count as
// having ended with it, since a deadline that passed is a loss and a Cancel is not.
func cancelAll[T any](ctx context.Context, futures []*Future[T]) {
	for _, f := range slices.Backward(futures) {
		if ctx.Err() != nil {
			f.job.expire()
		} else {
			f.Cancel()
		}
	}
}
