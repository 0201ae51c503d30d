package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// InvokeAll submits every task and waits until all have ended. It returns their
// Futures in the same order, each complete, whether or not its task failed.
//
// If a task is refused or ctx ends, InvokeAll cancels the rest, waits for those that
// are running, and returns the error with the Futures that it has.
func InvokeAll[T any](ctx context.Context, s Service, tasks []func(context.Context) (T, error), opts ...Option) (futures []*Future[T], err error) {
	futures = make([]*Future[T], 0, len(tasks))
	for _, task := range tasks {
		f, err := Submit(ctx, s, task, opts...)
		if err != nil {
			return callOff(ctx, futures), err
		}
		futures = append(futures, f)
	}
	for _, f := range futures {
		if err := f.job.wait(ctx); err != nil {
			return callOff(ctx, futures), err
		}
	}
	return futures, nil
}

// callOff goes from the newest, so that a worker that it frees does not start a task that
// is about to be cancelled. If the tasks' ctx has ended, they count as having ended with
// it, since a deadline that passed is a loss and a Cancel is not.
func callOff[T any](ctx context.Context, futures []*Future[T]) []*Future[T] {
	for _, f := range slices.Backward(futures) {
		if ctx.Err() != nil {
			f.job.expire()
		} else {
			f.Cancel()
		}
	}
	for _, f := range futures {
		_ = f.job.wait(context.WithoutCancel(ctx)) // only a queued task can be in the caller's way, and none is left
	}
	return futures
}

var (
	errNoTasks  = errors.New("InvokeAny needs at least one task")
	errRaceOver = fmt.Errorf("%w: another task succeeded first", context.Canceled)
)

// InvokeAny returns the result of the first task to succeed, and cancels the
// rest without waiting for them. If none succeeds it returns all their errors joined,
// those of refused tasks included. If ctx ends first it returns ctx's error.
func InvokeAny[T any](ctx context.Context, s Service, tasks []func(context.Context) (T, error), opts ...Option) (value T, err error) {
	if len(tasks) == 0 {
		return value, errNoTasks
	}
	var (
		first   sync.Once
		winner  T
		members []*member
	)
	g, race := NewGroup(ctx, s, opts...)
	g.race = true
	for _, task := range tasks {
		var t Task
		if task != nil {
			t = func(ctx context.Context) error {
				v, err := task(ctx)
				if err == nil {
					first.Do(func() { winner = v })
				}
				return err
			}
		}
		members = append(members, g.start(t))
	}
	if err = g.waitForAll(race); err != nil {
		g.fail(err)
	}
	defer g.cancel(errRaceOver)
	switch {
	case errors.Is(g.firstError(), errRaceOver):
		return winner, nil
	case ctx.Err() != nil:
		return value, ctx.Err()
	case err != nil:
		return value, err
	}
	errs := make([]error, len(members))
	for i, m := range members {
		errs[i] = m.err
	}
	return value, errors.Join(errs...)
}
