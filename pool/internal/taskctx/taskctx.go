// Package taskctx gives each task a context of its own, so that cancelling one
// never reaches another, at little cost to tasks that do not use it.
//
// It has no cancellation of its own. Once a task asks for Done, or is cancelled, a
// context from [context.WithCancelCause] answers for it, and the contexts that the
// task derives attach themselves to that one.
package taskctx

import (
	"context"
	"runtime/pprof"
	"sync/atomic"
	"time"
)

// An Owner runs tasks.
type Owner interface {
	// Labels returns a context with the pprof labels of the owner's goroutine.
	Labels() context.Context
	// String describes the owner's tasks.
	String() string
}

// A Context is one task's: a [*Bare] or a [*Lazy].
type Context interface {
	context.Context
	Owner() Owner
	Cancel(cause error)
}

type selfKey struct{}

// Of returns the context of the innermost task that ctx derives from, or nil.
func Of(ctx context.Context) Context {
	c, _ := ctx.Value(selfKey{}).(Context)
	return c
}

// The keys under which package context finds a cancellable context, and package
// pprof a context's labels. They are private, so a spy finds them out.
var (
	cancelKey = keyAskedBy(func(ctx context.Context) { _ = context.Cause(ctx) })
	labelsKey = keyAskedBy(func(ctx context.Context) { pprof.Label(ctx, "") })
)

type spy struct {
	context.Context
	key any
}

func (s *spy) Value(key any) any { s.key = key; return nil }

func keyAskedBy(ask func(context.Context)) any {
	s := &spy{Context: returned}
	ask(s)
	return s.key
}

// Labelled reports whether ctx has pprof labels, as a worker's task's always has.
func Labelled(ctx context.Context) bool { return ctx.Value(labelsKey) != nil }

// WithLabelsOf returns ctx with the very labels of from, in place of its own.
func WithLabelsOf(ctx, from context.Context) context.Context {
	return context.WithValue(ctx, labelsKey, from.Value(labelsKey))
}

// JustLabels returns ctx in a form that is good only for [pprof.SetGoroutineLabels], and
// makes that call cheap enough to follow every task.
func JustLabels(ctx context.Context) context.Context { return &justLabels{ctx, ctx.Value(labelsKey)} }

type justLabels struct {
	context.Context
	labels any
}

func (c *justLabels) Value(any) any { return c.labels }

// A standard is the context of package context that answers for a task's.
type standard struct {
	context.Context
	cancel context.CancelCauseFunc
}

func newStandard(parent context.Context) *standard {
	ctx, cancel := context.WithCancelCause(parent)
	return &standard{ctx, cancel}
}

// returned answers for every tied context that was not in use when its task returned.
var returned = func() *standard {
	s := newStandard(context.Background())
	s.cancel(nil)
	return s
}()

// A Lazy has its submitter's values and, if it is tied, the submitter's deadline
// and cancellation.
type Lazy struct {
	*kind
	parent   context.Context
	standard atomic.Pointer[standard]
}

// A kind is what many Lazy contexts have in common.
type kind struct {
	owner Owner
	bond  Bond
}

// A Bond is how a task stands to its submitter.
type Bond uint8

// The bonds.
const (
	Untied Bond = iota
	Tied
	Called // it is tied, and runs on its submitter's goroutine
	bonds
)

func (k *kind) tied() bool { return k.bond != Untied }

// Derive returns the context for a task that was submitted with parent.
func (s *Supply) Derive(parent context.Context, bond Bond) *Lazy {
	return &Lazy{kind: &s.kinds[bond], parent: parent}
}

// Caller returns the submitter's context if the task runs on that goroutine, or else nil.
func Caller(task Context) context.Context {
	if c, ok := task.(*Lazy); ok && c.bond == Called {
		return c.parent
	}
	return nil
}

// Values returns a context with the values of ctx, or nil if there are none. It
// unwraps the contexts of tasks, or one that submits its successor would build an
// endless chain of them.
func Values(ctx context.Context) context.Context {
	for {
		switch c := Of(ctx).(type) {
		case *Bare:
			if ctx == c {
				return nil
			}
		case *Lazy:
			if s := c.standard.Load(); ctx == c || s != nil && ctx == s.Context {
				ctx = c.parent
				continue
			}
		}
		return ctx
	}
}

// Standard returns c built from the types of package context alone, with label
// applied to it. That is for a task whose submitter was a task too: package context
// walks a chain of its own types in a loop, but any other type costs it stack.
func (c *Lazy) Standard(label func(context.Context) context.Context) context.Context {
	parent := c.parent
	if !c.tied() {
		parent = context.WithoutCancel(parent)
	}
	if s := newStandard(context.WithValue(label(parent), selfKey{}, c)); c.adopt(s) == s {
		return s.Context
	}
	return c // it was cancelled before it started
}

// adopt makes s answer for c unless another does, and returns the one that does.
func (c *Lazy) adopt(s *standard) *standard {
	if !c.standard.CompareAndSwap(nil, s) {
		s.cancel(nil)
	}
	return c.standard.Load()
}

func (c *Lazy) listen() *standard {
	if s := c.standard.Load(); s != nil {
		return s
	}
	if c.tied() {
		return c.adopt(newStandard(c.parent))
	}
	return c.adopt(newStandard(context.Background()))
}

// Parent returns the submitter's context.
func (c *Lazy) Parent() context.Context { return c.parent }

// End cancels a tied context whose task has returned.
func (c *Lazy) End() {
	if c.Err() == nil && !c.standard.CompareAndSwap(nil, returned) {
		c.Cancel(nil)
	}
}

// Owner returns who runs the task.
func (c *Lazy) Owner() Owner { return c.owner }

// Cancel ends the context, unless it has ended.
func (c *Lazy) Cancel(cause error) { c.listen().cancel(cause) }

// String keeps fmt from reading the fields, which would be a data race.
func (c *Lazy) String() string { return c.owner.String() }

// Done implements [context.Context].
func (c *Lazy) Done() <-chan struct{} { return c.listen().Done() }

// Deadline implements [context.Context].
func (c *Lazy) Deadline() (deadline time.Time, ok bool) {
	if !c.tied() {
		return deadline, false
	}
	return c.parent.Deadline()
}

// Err implements [context.Context].
func (c *Lazy) Err() error {
	if c.standard.Load() == nil && (!c.tied() || c.parent.Err() == nil) {
		return nil
	}
	return c.listen().Err()
}

// Value implements [context.Context].
func (c *Lazy) Value(key any) any {
	switch key {
	case selfKey{}:
		return c
	case cancelKey:
		return c.listen().Value(key)
	case labelsKey:
		return c.owner.Labels().Value(key)
	}
	return c.parent.Value(key)
}
