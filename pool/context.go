package pool

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Each task gets a context of its own, so that one kept after its task has
// returned never shows another task's values or cancellation. The costly parts
// are made only if somebody asks for them.

// A valueContext has the submitter's values.
type valueContext struct {
	life   *life
	parent context.Context
	signal atomic.Pointer[signal]
}

// A tiedContext has the submitter's deadline and cancellation too.
type tiedContext struct {
	life   *life
	parent context.Context
	signal signal
}

// taskKey finds the innermost task's own context.
type taskKey struct{}

// An ownContext is a bareContext, a valueContext or a tiedContext.
type ownContext interface {
	context.Context
	owner() *life
	cancel(why context.Context)
}

// newContext returns the context for the task in w.entry. It needs the outbox
// lock.
func (w *worker) newContext() context.Context {
	parent := w.entry.ctx
	if j := w.entry.job(); j != nil {
		parent = j.Context
	}
	switch {
	case w.entry.tied():
		return &tiedContext{life: w.life, parent: parent}
	case parent != nil:
		return &valueContext{life: w.life, parent: parent}
	}
	return w.nextBareContext()
}

// valuesOf returns a context with ctx's values, or nil if it has none. It
// unwraps the pool's own, or a task that submits its successor would build an
// endless chain of them.
func valuesOf(ctx context.Context) context.Context {
	switch c := ctx.(type) {
	case *bareContext:
		return nil
	case *valueContext:
		return c.parent
	case *tiedContext:
		return valuesOf(c.parent)
	}
	return ctx
}

// cancelTask cancels the context of w's task. It needs the outbox lock.
func (w *worker) cancelTask(cause error) { w.ctx.(ownContext).cancel(endedBy(cause)) }

func lookUp(parent context.Context, c ownContext, s *signal, key any) any {
	if key == (taskKey{}) {
		return c
	}
	// context.Cause finds the cause through Value.
	if s != nil && s.ended.Load() {
		if v := s.why.Value(key); v != nil {
			return v
		}
	}
	if v := parent.Value(key); v != nil {
		return v
	}
	// With the worker's labels here, pprof.Do in a task adds to them.
	if labels := c.owner().labels; labels != nil {
		return labels.Value(key)
	}
	return nil
}

// describe keeps fmt from reading a context's fields, which would be a data race.
func describe(c ownContext) string { return fmt.Sprintf("task of pool %q", c.owner().worker.pool.name) }

func (c *valueContext) listen() *signal {
	if c.signal.Load() == nil {
		c.signal.CompareAndSwap(nil, new(signal))
	}
	return c.signal.Load()
}

func (c *valueContext) String() string              { return describe(c) }
func (c *valueContext) owner() *life                { return c.life }
func (c *valueContext) cancel(why context.Context)  { c.listen().end(why) }
func (c *valueContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *valueContext) Done() <-chan struct{}       { return c.listen().channel(func() {}) }
func (c *valueContext) Err() error                  { return c.signal.Load().err() }
func (c *valueContext) Value(key any) any {
	return lookUp(c.parent, c, c.signal.Load(), key)
}

// AfterFunc lets the context package derive from c without a goroutine.
func (c *valueContext) AfterFunc(f func()) (stop func() bool) { return c.listen().afterFunc(f) }

func (c *tiedContext) String() string              { return describe(c) }
func (c *tiedContext) owner() *life                { return c.life }
func (c *tiedContext) Deadline() (time.Time, bool) { return c.parent.Deadline() }
func (c *tiedContext) Value(key any) any           { return lookUp(c.parent, c, &c.signal, key) }

func (c *tiedContext) Done() <-chan struct{} {
	done := c.signal.channel(func() { c.life.relay.follow(c) })
	c.catchUp()
	return done
}

func (c *tiedContext) Err() error {
	c.catchUp()
	return c.signal.err()
}

// AfterFunc lets the context package derive from c without a goroutine.
func (c *tiedContext) AfterFunc(f func()) (stop func() bool) {
	c.Done()
	return c.signal.afterFunc(f)
}

// catchUp ends c if its parent has ended.
func (c *tiedContext) catchUp() {
	if c.parent.Err() != nil {
		c.signal.end(c.parent)
	}
}

func (c *tiedContext) cancel(why context.Context) {
	c.catchUp()
	c.signal.end(why)
}

// returned is why a tied task's context ends when the task does.
var returned = endedBy(nil)
