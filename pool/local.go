package pool

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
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
	slot, err := l.lockSlot(ctx)
	if err != nil {
		return value, err
	}
	defer slot.unlock()
	if slot.closer != nil {
		return slot.value, nil
	}
	opened, err := l.open(ctx)
	if err != nil {
		return value, err
	}
	closer := func() {
		if l.close != nil {
			l.close(opened)
		}
	}
	if !slot.held.keep(&closer) {
		closer()
		return value, ErrNotInTask
	}
	slot.value, slot.closer = opened, &closer
	return opened, nil
}

// Discard closes the resource of the worker that runs ctx's task, if it has one, so
// that the next Get opens another. It is for a task that finds its resource broken.
func (l *Local[T]) Discard(ctx context.Context) error {
	slot, err := l.lockSlot(ctx)
	if err != nil {
		return err
	}
	defer slot.unlock()
	closer := slot.closer
	slot.value, slot.closer = *new(T), nil
	if closer != nil && slot.held.forget(closer) {
		(*closer)()
	}
	return nil
}

// A localSlot holds one worker's resource for one Local.
type localSlot[T any] struct {
	held   *locals
	turn   chan struct{} // a lock that can be given up on
	closer *func()       // nil unless the resource is open
	value  T
}

func (l *Local[T]) lockSlot(ctx context.Context) (*localSlot[T], error) {
	task := taskctx.Of(ctx)
	if task == nil || !workerOf(task).runs(task) {
		return nil, ErrNotInTask
	}
	slot := l.slotIn(&task.Owner().(*life).locals)
	select {
	case slot.turn <- struct{}{}:
	default: // another goroutine of the task is opening it
		select {
		case slot.turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return slot, nil
}

func (s *localSlot[T]) unlock() { <-s.turn }

func (l *Local[T]) slotIn(held *locals) *localSlot[T] {
	held.mu.Lock()
	defer held.mu.Unlock()
	slot, ok := held.slots[l].(*localSlot[T])
	if !ok {
		if held.slots == nil {
			held.slots = map[any]any{}
		}
		slot = &localSlot[T]{held: held, turn: make(chan struct{}, 1)}
		held.slots[l] = slot
	}
	return slot
}

// locals are the resources of one life.
type locals struct {
	mu      sync.Mutex
	slots   map[any]any // *Local[T] to *localSlot[T], for any T
	closers []*func()
	closed  bool
}

// keep adds a closer, unless the life has ended.
func (h *locals) keep(closer *func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.closers = append(h.closers, closer)
	}
	return !h.closed
}

// forget takes a closer back, unless the life has ended and used it.
func (h *locals) forget(closer *func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closers = slices.DeleteFunc(h.closers, func(other *func()) bool { return other == closer })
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
		defer l.worker.pool.callHook(*closer) // deferred, so that runtime.Goexit in one skips none
	}
}
