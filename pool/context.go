package pool

import (
	"context"
	"sync/atomic"
	"time"
)

// Each task gets a context of its own, so that one kept after its task has
// returned never shows another task's values or cancellation. The costly part,
// a context that can be cancelled, is derived only if somebody asks for it.

// taskContext is the context of a task whose submitter had nothing to pass on.
type taskContext struct {
	life   *life
	signal atomic.Pointer[signal]
}

// valueContext adds the submitter's values.
type valueContext struct {
	taskContext
	parent context.Context
}

// tiedContext adds the submitter's deadline and cancellation.
type tiedContext struct{ valueContext }

type signal struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// returned is the signal of every tied task that ended before anyone listened.
var returned = func() *signal {
	ctx, cancel := context.WithCancelCause(context.Background())
	cancel(nil)
	return &signal{ctx, cancel}
}()

// taskKey finds the innermost *taskContext.
type taskKey struct{}

// contextsPerBlock is how many valueless contexts one allocation makes.
const contextsPerBlock = 255

// newContextLocked needs the outbox lock.
func (p *Pool) newContextLocked(l *life, e *entry) context.Context {
	parent := e.ctx
	if e.hasJob {
		parent = e.job().Context
	}
	switch {
	case e.tied:
		return &tiedContext{valueContext{taskContext{life: l}, parent}}
	case parent != nil:
		// Not from a block, where a kept context would hold on to its neighbours' values.
		return &valueContext{taskContext{life: l}, parent}
	}
	o := &p.out
	if len(o.contexts) == 0 {
		o.contexts = make([]taskContext, contextsPerBlock)
	}
	c := &o.contexts[len(o.contexts)-1]
	o.contexts = o.contexts[:len(o.contexts)-1]
	c.life = l
	return c
}

// valuesOf returns a context with ctx's values, or nil if it has none. It
// unwraps the pool's own, or a task that submits its successor would build an
// endless chain of them.
func valuesOf(ctx context.Context) context.Context {
	switch c := ctx.(type) {
	case *taskContext:
		return nil
	case *valueContext:
		return c.parent
	case *tiedContext:
		return valuesOf(c.parent)
	}
	return ctx
}

// cancelContext cancels a context that newContextLocked made.
func cancelContext(ctx context.Context, cause error) {
	ctx.(interface{ listen() *signal }).listen().cancel(cause)
}

func (c *taskContext) derive(from context.Context) *signal {
	if s := c.signal.Load(); s != nil {
		return s
	}
	s := new(signal)
	s.ctx, s.cancel = context.WithCancelCause(from)
	if !c.signal.CompareAndSwap(nil, s) {
		s.cancel(nil)
	}
	return c.signal.Load()
}

func (c *taskContext) listen() *signal { return c.derive(context.Background()) }

func (c *taskContext) Deadline() (time.Time, bool) { return time.Time{}, false }

func (c *taskContext) Done() <-chan struct{} { return c.listen().ctx.Done() }

func (c *taskContext) Err() error {
	if s := c.signal.Load(); s != nil {
		return s.ctx.Err()
	}
	return nil
}

func (c *taskContext) Value(key any) any { return c.value(key, nil) }

func (c *taskContext) value(key any, parent context.Context) any {
	if key == (taskKey{}) {
		return c
	}
	// The context package finds a cancellation's cause through Value.
	if s := c.signal.Load(); s != nil {
		if v := s.ctx.Value(key); v != nil {
			return v
		}
	}
	if parent != nil {
		if v := parent.Value(key); v != nil {
			return v
		}
	}
	// With the worker's labels here, pprof.Do in a task adds to them.
	if labels := c.life.labels; labels != nil {
		return labels.Value(key)
	}
	return nil
}

func (c *valueContext) Value(key any) any { return c.value(key, c.parent) }

func (c *tiedContext) listen() *signal { return c.derive(c.parent) }

func (c *tiedContext) Deadline() (time.Time, bool) { return c.parent.Deadline() }

func (c *tiedContext) Done() <-chan struct{} { return c.listen().ctx.Done() }

func (c *tiedContext) Err() error {
	if c.signal.Load() == nil && c.parent.Err() == nil {
		return nil
	}
	return c.listen().ctx.Err()
}

// end cancels c, which unhooks it from its parent.
func (c *tiedContext) end() {
	if c.parent.Err() != nil || !c.signal.CompareAndSwap(nil, returned) {
		c.listen().cancel(nil)
	}
}
