package guard

import (
	"context"
	"sync"
	"time"
)

// A Turn runs functions one at a time, on goroutines that a caller can leave
// behind. It is safe for concurrent use.
type Turn struct {
	taken chan struct{}

	mu    sync.Mutex
	began time.Time // of the function that runs, if any
	took  time.Duration
}

// NewTurn returns a turn that is free.
func NewTurn() *Turn { return &Turn{taken: make(chan struct{}, 1)} }

// Go runs f once the turn is free, unless ctx ends while it waits for that. The
// channel gets f's error, its panic or ctx's error.
func (t *Turn) Go(ctx context.Context, f func() error) <-chan error {
	return Go(func() error { return t.Run(ctx, f) })
}

// Run is Go for a caller that is itself on a goroutine which can be left behind.
func (t *Turn) Run(ctx context.Context, f func() error) error {
	if !t.take(ctx) {
		return ctx.Err()
	}
	defer t.release()
	return f()
}

func (t *Turn) take(ctx context.Context) bool {
	select {
	case t.taken <- struct{}{}:
	default:
		select {
		case t.taken <- struct{}{}:
		case <-ctx.Done():
			return false
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.began = time.Now()
	return true
}

func (t *Turn) release() {
	t.mu.Lock()
	t.began, t.took = time.Time{}, time.Since(t.began)
	t.mu.Unlock()
	<-t.taken
}

// Delay is how long the last function took or, if that is longer, how long the
// present one has taken so far.
func (t *Turn) Delay() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.began.IsZero() {
		return t.took
	}
	return max(t.took, time.Since(t.began))
}
