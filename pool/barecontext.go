package pool

import (
	"context"
	"sync/atomic"
	"time"
	"unsafe"
)

// A bareContext is the context of a task whose submitter had nothing to pass on.
// All that such a context needs is an address of its own, so it is one byte of a
// contextBlock, and holds its own index there. Anything larger made the garbage
// collector the main cost of a small task.
type bareContext uint8

// A contextBlock holds the bare contexts of one worker's next tasks.
type contextBlock struct {
	life      *life
	listeners atomic.Pointer[listener]
	contexts  [blockContexts]bareContext
}

// A listener is the signal of a bare context that has been asked for one.
type listener struct {
	of     bareContext
	count  uint8 // of listeners from this one on
	next   *listener
	signal signal
}

const (
	blockContexts = 240

	// blockListeners is how many signals of finished tasks a worker holds on to.
	blockListeners = 4
)

var freshContexts = func() (contexts [blockContexts]bareContext) {
	for i := range contexts {
		contexts[i] = bareContext(i)
	}
	return contexts
}()

// nextBareContext needs the outbox lock.
func (w *worker) nextBareContext() *bareContext {
	if w.contextsLeft == 0 || w.contexts.listeners.Load() != nil {
		w.checkContextBlock()
	}
	w.contextsLeft--
	return &w.contexts.contexts[w.contextsLeft]
}

func (w *worker) checkContextBlock() {
	if w.contextsLeft == 0 || w.contexts.listeners.Load().count >= blockListeners {
		w.contexts, w.contextsLeft = &contextBlock{life: w.life, contexts: freshContexts}, blockContexts
	}
}

func (c *bareContext) block() *contextBlock {
	return (*contextBlock)(unsafe.Add(unsafe.Pointer(c), -int(*c)-int(unsafe.Offsetof(contextBlock{}.contexts))))
}

// find returns c's signal among l and the listeners after it, or nil.
func (c *bareContext) find(l *listener) *signal {
	for ; l != nil; l = l.next {
		if l.of == *c {
			return &l.signal
		}
	}
	return nil
}

func (c *bareContext) signal() *signal { return c.find(c.block().listeners.Load()) }

func (c *bareContext) listen() *signal {
	for listeners := &c.block().listeners; ; {
		first := listeners.Load()
		if s := c.find(first); s != nil {
			return s
		}
		l := &listener{of: *c, count: 1, next: first}
		if first != nil {
			l.count += first.count
		}
		listeners.CompareAndSwap(first, l)
	}
}

func (c *bareContext) String() string              { return describe(c) }
func (c *bareContext) owner() *life                { return c.block().life }
func (c *bareContext) cancel(why context.Context)  { c.listen().end(why) }
func (c *bareContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *bareContext) Done() <-chan struct{}       { return c.listen().channel(func() {}) }
func (c *bareContext) Err() error                  { return c.signal().err() }
func (c *bareContext) Value(key any) any           { return lookUp(context.Background(), c, c.signal(), key) }

// AfterFunc lets the context package derive from c without a goroutine.
func (c *bareContext) AfterFunc(f func()) (stop func() bool) { return c.listen().afterFunc(f) }
