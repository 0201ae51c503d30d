package pool

import (
	"context"
	"sync"
	"sync/atomic"
)

// A signal is the cancellation of one task's context. It takes one allocation
// where context.WithCancel takes four and a place in its parent's map.
type signal struct {
	ended atomic.Bool

	mu        sync.Mutex
	why       context.Context // an ended context, with the error and cause; fixed once ended is set
	done      chan struct{}
	followers map[*func()]struct{}
}

// endedBy returns a cancelled context with the given cause.
func endedBy(cause error) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	cancel(cause)
	return ctx
}

// end cancels s for the same reason as why, unless it has already ended.
func (s *signal) end(why context.Context) {
	s.mu.Lock()
	if !s.ended.Load() {
		s.why = why
		s.ended.Store(true)
		if s.done != nil {
			close(s.done)
		}
		if s.followers != nil {
			for f := range s.followers {
				go (*f)()
			}
			s.followers = nil
		}
	}
	s.mu.Unlock()
}

func (s *signal) err() error {
	if s == nil || !s.ended.Load() {
		return nil
	}
	s.mu.Lock() // waits for done to be closed
	defer s.mu.Unlock()
	return s.why.Err()
}

// channel returns the Done channel. If it has to make one, it calls first while
// s cannot end.
func (s *signal) channel(first func()) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done == nil {
		if s.ended.Load() {
			return closed
		}
		s.done = make(chan struct{})
		first()
	}
	return s.done
}

func (s *signal) afterFunc(f func()) (stop func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended.Load() {
		go f()
	} else {
		if s.followers == nil {
			s.followers = map[*func()]struct{}{}
		}
		s.followers[&f] = struct{}{}
	}
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, waiting := s.followers[&f]
		delete(s.followers, &f)
		return waiting
	}
}

// A relay passes the end of a submitter's context on to a worker's tied task.
// It stays hooked up between tasks, since those in a row often come from one
// request.
type relay struct {
	task atomic.Pointer[tiedContext]

	// A running task's signal orders the uses of these.
	from <-chan struct{}
	stop func() bool
}

// follow is called for a running task, with its signal locked.
func (r *relay) follow(c *tiedContext) {
	from := c.parent.Done()
	if from == nil {
		return
	}
	if from != r.from {
		r.unhook()
		r.from = from
		r.stop = context.AfterFunc(c.parent, func() {
			if c := r.task.Load(); c != nil {
				c.catchUp()
			}
		})
	}
	r.task.Store(c)
}

// unhook is called between tasks, or by follow.
func (r *relay) unhook() {
	if r.stop != nil {
		r.stop()
		r.from, r.stop = nil, nil
		r.task.Store(nil)
	}
}
