package agent

import (
	"context"
	"sync"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
)

// maxWaiting bounds the deliveries that wait in an outlet.
const maxWaiting = 4096

// An outlet makes deliveries one at a time, in order, so that whoever hands them
// over never waits for a logger, callback or webhook. It has a goroutine only
// while it has work.
type outlet struct {
	failed func(error) // a delivery panicked
	missed func(n int) // deliveries were dropped because too many waited

	mu      sync.Mutex
	waiting []func()
	dropped int
	idle    chan struct{} // closed when the goroutine ends; nil if there is none
	closed  bool
}

func (o *outlet) send(delivery func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.closed:
	case len(o.waiting) == maxWaiting:
		o.dropped++
	default:
		o.waiting = append(o.waiting, delivery)
		if o.idle == nil {
			o.idle = make(chan struct{})
			go o.deliver()
		}
	}
}

func (o *outlet) deliver() {
	finished := false
	defer func() {
		if !finished { // a delivery called runtime.Goexit
			go o.deliver()
		}
	}()
	for delivery := o.next(); delivery != nil; delivery = o.next() {
		if err := guard.Run(delivery); err != nil {
			o.failed(err)
		}
	}
	finished = true
}

func (o *outlet) next() func() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if n := o.dropped; n > 0 {
		o.dropped = 0
		return func() { o.missed(n) }
	}
	if len(o.waiting) == 0 {
		close(o.idle)
		o.waiting, o.idle = nil, nil
		return nil
	}
	delivery := o.waiting[0]
	o.waiting = o.waiting[1:]
	return delivery
}

// drain waits for the deliveries so far. If ctx ends first, it gives up those
// that have not begun.
func (o *outlet) drain(ctx context.Context) {
	o.mu.Lock()
	idle := o.idle
	o.closed = true
	o.mu.Unlock()
	if idle == nil {
		return
	}
	select {
	case <-idle:
	case <-ctx.Done():
		o.mu.Lock()
		defer o.mu.Unlock()
		o.waiting = nil
	}
}
