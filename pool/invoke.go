package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// InvokeAll submits every task and waits until all have ended. It returns their
// Futures in the same order, each complete, whether or not its task failed.
//
// If a task is refused or ctx ends, InvokeAll cancels the rest and returns the
// error with the Futures that it has, some of which may still be running.
func InvokeAll[T any](ctx context.Context, s Service, tasks []func(context.Context) (T, error), opts ...Option) (futures []*Future[T], err error) {
	defer func() {
		if err != nil {
			cancelAll(futures)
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

var errNoTasks = errors.New("InvokeAny needs at least one task")

// InvokeAny returns the result of the first task to succeed, and cancels the
// rest. If none succeeds it returns all their errors joined, those of refused
// tasks included. If ctx ends first it returns ctx's error.
func InvokeAny[T any](ctx context.Context, s Service, tasks []func(context.Context) (T, error), opts ...Option) (value T, err error) {
	if len(tasks) == 0 {
		return value, errNoTasks
	}
	// The race ends with the first success, which also frees a blocked Submit.
	race, stop := context.WithCancel(ctx)
	var (
		watchers sync.WaitGroup
		won      atomic.Bool
		winner   T
		futures  = make([]*Future[T], 0, len(tasks))
		errs     = make([]error, len(tasks))
	)
	defer stop()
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
				stop()
			}
		})
	}
	watchers.Wait()
	cancelAll(futures)
	switch {
	case won.Load():
		return winner, nil
	case ctx.Err() != nil:
		return value, ctx.Err()
	}
	return value, errors.Join(errs...)
}

// cancelAll goes from the newest, so that a worker that it frees does not start
// a task that is about to be cancelled.
func cancelAll[T any](futures []*Future[T]) {
	for _, f := range slices.Backward(futures) {
		f.Cancel()
	}
}
