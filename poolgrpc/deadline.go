package poolgrpc

import (
	"context"
	"errors"
	"time"
)

// A cancel in the last 1/lateShare of a call's time is taken for its deadline. The
// two differ by the network's jitter, which has to be small beside any useful timeout.
const lateShare = 5

// withDeadlineCause returns a context that ends with ctx, and whose cause is
// [context.DeadlineExceeded] if the client has run out of time.
//
// A client whose deadline passes resets its stream, and that often reaches the server
// just before the server's copy of the deadline. The pool would take such a call to be
// withdrawn on purpose, and a service that misses every deadline would look healthy.
func withDeadlineCause(ctx context.Context) (_ context.Context, release func()) {
	deadline, ok := ctx.Deadline()
	if !ok || ctx.Err() != nil {
		return ctx, func() {}
	}
	margin := time.Until(deadline) / lateShare
	detached, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	timed, stopTimer := context.WithDeadline(detached, deadline)
	unfollow := context.AfterFunc(ctx, func() {
		switch left := time.Until(deadline); {
		case left > margin:
			cancel(context.Cause(ctx))
		case left > 0: // or else timed ends by itself
			cancel(context.DeadlineExceeded)
		}
	})
	return timed, func() {
		unfollow()
		stopTimer()
		cancel(nil)
	}
}

func timedOut(ctx context.Context) bool {
	return errors.Is(context.Cause(ctx), context.DeadlineExceeded)
}
