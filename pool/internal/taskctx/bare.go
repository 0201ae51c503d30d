package taskctx

import (
	"context"
	"sync/atomic"
	"time"
	"unsafe"
)

// A Bare is the context of a task whose submitter had nothing to pass on. All that
// it needs is an address of its own, so it is one byte of a block, and holds its
// own index there. Anything larger makes the garbage collector the main cost of a
// small task.
type Bare uint8

// A block holds the bare contexts of one owner's next tasks.
type block struct {
	owner     Owner
	listeners atomic.Pointer[listener]
	contexts  [blockContexts]Bare
}

// A listener holds the standard context of a Bare that has needed one.
type listener struct {
	*standard
	of    Bare
	count uint8 // of listeners from this one on
	next  *listener
}

const (
	blockContexts = 232 // a block is 256 bytes

	// blockListeners is how many standard contexts of finished tasks an owner keeps alive.
	blockListeners = 4
)

var freshContexts = func() (contexts [blockContexts]Bare) {
	for i := range contexts {
		contexts[i] = Bare(i)
	}
	return contexts
}()

// A Supply hands out one owner's contexts. It is not safe for concurrent use.
type Supply struct {
	kinds *[bonds]kind
	block *block
	left  uint8
}

// NewSupply returns the supply for owner's tasks.
func NewSupply(owner Owner) Supply {
	return Supply{kinds: &[bonds]kind{{owner, Untied}, {owner, Tied}, {owner, Called}}}
}

// Next returns a bare context that no task has had.
func (s *Supply) Next() *Bare {
	if s.left == 0 || s.block.listeners.Load() != nil {
		s.refill()
	}
	s.left--
	return &s.block.contexts[s.left]
}

func (s *Supply) refill() {
	if s.left == 0 || s.block.listeners.Load().count >= blockListeners {
		s.block, s.left = &block{owner: s.kinds[Untied].owner, contexts: freshContexts}, blockContexts
	}
}

func (c *Bare) block() *block {
	return (*block)(unsafe.Add(unsafe.Pointer(c), -int(*c)-int(unsafe.Offsetof(block{}.contexts))))
}

// find returns c's standard context among l and the listeners after it, or nil.
func (c *Bare) find(l *listener) *standard {
	for ; l != nil; l = l.next {
		if l.of == *c {
			return l.standard
		}
	}
	return nil
}

func (c *Bare) listen() *standard {
	for listeners := &c.block().listeners; ; {
		first := listeners.Load()
		if s := c.find(first); s != nil {
			return s
		}
		l := &listener{standard: newStandard(context.Background()), of: *c, count: 1, next: first}
		if first != nil {
			l.count += first.count
		}
		listeners.CompareAndSwap(first, l)
	}
}

// Owner returns who runs the task.
func (c *Bare) Owner() Owner { return c.block().owner }

// Cancel ends the context, unless it has ended.
func (c *Bare) Cancel(cause error) { c.listen().cancel(cause) }

func (c *Bare) String() string { return c.Owner().String() }

// Deadline implements [context.Context].
func (c *Bare) Deadline() (deadline time.Time, ok bool) { return deadline, false }

// Done implements [context.Context].
func (c *Bare) Done() <-chan struct{} { return c.listen().Done() }

// Err implements [context.Context].
func (c *Bare) Err() error {
	if s := c.find(c.block().listeners.Load()); s != nil {
		return s.Err()
	}
	return nil
}

// Value implements [context.Context].
func (c *Bare) Value(key any) any {
	switch key {
	case selfKey{}:
		return c
	case cancelKey:
		return c.listen().Value(key)
	case labelsKey:
		return c.Owner().Labels().Value(key)
	}
	return nil
}
