package notify

import (
	"context"
	"sync"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
)

// maxWaiting bounds the deliveries that wait in a queue.
const maxWaiting = 4096

// A queue makes deliveries one at a time, in order, so that whoever hands them
// over never waits for a logger, callback or webhook. It has a goroutine only
// while it has work.
type queue struct {
	failed func(error) // a delivery panicked
	missed func(n int) // deliveries were dropped because too many waited

	mu      sync.Mutex
	waiting []func()
	dropped int
	idle    chan struct{} // closed when the goroutine ends; nil if there is none
	closed  bool
}

func (q *queue) send(delivery func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
	case len(q.waiting) == maxWaiting:
		q.dropped++
	default:
		q.waiting = append(q.waiting, delivery)
		if q.idle == nil {
			q.idle = make(chan struct{})
			go q.deliver()
		}
	}
}

func (q *queue) deliver() {
	finished := false
	defer func() {
		if !finished { // a delivery called runtime.Goexit
			go q.deliver()
		}
	}()
	for delivery := q.next(); delivery != nil; delivery = q.next() {
		if err := guard.Run(delivery); err != nil {
			q.failed(err)
		}
	}
	finished = true
}

func (q *queue) next() func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if n := q.dropped; n > 0 {
		q.dropped = 0
		return func() { q.missed(n) }
	}
	if len(q.waiting) == 0 {
		close(q.idle)
		q.waiting, q.idle = nil, nil
		return nil
	}
	delivery := q.waiting[0]
	q.waiting = q.waiting[1:]
	return delivery
}

// flush waits until the queue is empty or ctx ends.
func (q *queue) flush(ctx context.Context) {
	q.mu.Lock()
	idle := q.idle
	q.mu.Unlock()
	if idle == nil {
		return
	}
	select {
	case <-idle:
	case <-ctx.Done():
	}
}

// close gives up the deliveries that have not begun, and returns their number.
func (q *queue) close() (left int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	left = len(q.waiting) + q.dropped
	q.waiting, q.dropped, q.closed = nil, 0, true
	return left
}
