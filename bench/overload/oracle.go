package overload

import (
	"context"
	"math"
	"sync"
	"time"
)

// oracle knows each phase's N and service times, but not the size of any one request. It keeps exactly N calls in
// flight, serves the newest first, and passes over a request that has waited and is now less than 90% likely to finish.
// It is a reference rather than a proof: a contender can pass it by a little.
type oracle struct {
	now      func() Phase
	p90      float64 // in mean service times
	deadline time.Duration
	mu       sync.Mutex
	busy     int
	line     []*ticket
}

type ticket struct {
	since    time.Time
	turn     chan struct{}
	admitted bool
}

func newOracle(s Scenario, now func() Phase) *oracle {
	o := &oracle{now: now, p90: math.Exp(1.2816*s.Sigma - s.Sigma*s.Sigma/2), deadline: s.Deadline}
	s.onPhase(func() { o.change(func() {}) })
	return o
}

func (o *oracle) do(ctx context.Context, work func(context.Context) error) error {
	k := &ticket{since: time.Now(), turn: make(chan struct{})}
	o.change(func() { o.line = append(o.line, k) })
	defer o.change(func() {
		if k.admitted {
			o.busy--
		}
	})
	if err := wait(ctx, k.turn); err != nil {
		return err
	}
	return work(ctx)
}

func (o *oracle) change(f func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f()
	for ph := o.now(); o.busy < ph.N && len(o.line) > 0; o.line = o.line[:len(o.line)-1] {
		k := o.line[len(o.line)-1]
		if time.Since(k.since) <= max(0, o.deadline-times(ph.Service, o.p90)) {
			k.admitted = true
			o.busy++
			close(k.turn)
		}
	}
}
