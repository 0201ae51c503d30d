package pool

import (
	"context"
	"errors"
	"sync"
)

// ErrNotInTask is returned by [Local.Get] for a context that is not that of a
// running task.
var ErrNotInTask = errors.New("the context is not that of a running task")

// A Local is a resource of which each worker has its own: a connection, a cgo
// handle, a cache. A worker opens it on first use and closes it as it ends, so
// [Pool.ContextStopping] rotates it. One Local can serve several pools.
type Local[T any] struct {
	open  func(context.Context) (T, error)
	close func(T)
}

// NewLocal returns a Local. open gets the ctx of the task that first needs the
// resource, which the resource must not keep. close may be nil.
func NewLocal[T any](open func(context.Context) (T, error), close func(T)) *Local[T] {
	return &Local[T]{open: open, close: close}
}

// Get returns the resource of the worker that runs ctx's task. A failed open is
// tried again at the next Get. A task that its submitter runs, under
// [CallerRuns], gets a resource of its own, which is closed after it.
func (l *Local[T]) Get(ctx context.Context) (value T, err error) {
	task, ok := ctx.Value(taskKey{}).(ownContext)
	if !ok || !task.owner().worker.runs(task) {
		return value, ErrNotInTask
	}
	held := &task.owner().locals
	slot := l.slotIn(held)
	select {
	case slot.turn <- struct{}{}:
	default: // another goroutine of the task is opening it
		select {
		case slot.turn <- struct{}{}:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	defer func() { <-slot.turn }()
	if slot.open {
		return slot.value, nil
	}
	opened, err := l.open(ctx)
	if err != nil {
		return value, err
	}
	if l.close != nil && !held.keep(func() { l.close(opened) }) {
		l.close(opened)
		return value, ErrNotInTask
	}
	slot.value, slot.open = opened, true
	return opened, nil
}

// A localSlot holds one worker's resource for one Local.
type localSlot[T any] struct {
	turn  chan struct{} // a lock that can be given up on
	open  bool
	value T
}

func (l *Local[T]) slotIn(held *locals) *localSlot[T] {
	held.mu.Lock()
	defer held.mu.Unlock()
	slot, ok := held.slots[l].(*localSlot[T])
	if !ok {
		if held.slots == nil {
			held.slots = map[any]any{}
		}
		slot = &localSlot[T]{turn: make(chan struct{}, 1)}
		held.slots[l] = slot
	}
	return slot
}

// locals are the resources of one life.
type locals struct {
	mu      sync.Mutex
	slots   map[any]any // *Local[T] to *localSlot[T], for any T
	closers []func()
	closed  bool
}

// keep adds a closer, unless the life has ended.
func (h *locals) keep(closer func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.closers = append(h.closers, closer)
	}
	return !h.closed
}

// closeLocals closes the newest resource first, since it may use an older one.
func (l *life) closeLocals() {
	h := &l.locals
	h.mu.Lock()
	closers := h.closers
	h.slots, h.closers, h.closed = nil, nil, true
	h.mu.Unlock()
	for _, closer := range closers {
		defer l.worker.pool.callHook(closer) // deferred, so that runtime.Goexit in one skips none
	}
}

// runs reports whether ctx is that of w's running task.
func (w *worker) runs(ctx context.Context) bool {
	w.pool.out.mu.Lock()
	defer w.pool.out.mu.Unlock()
	return w.ctx == ctx
}
