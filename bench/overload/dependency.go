package overload

import (
	"context"
	"errors"
	"slices"
	"sort"
	"sync"
	"time"
)

var (
	// ErrRefused is the dependency's 429.
	ErrRefused = errors.New("overload: too many requests")
	// ErrApplication is a failure that has nothing to do with load.
	ErrApplication = errors.New("overload: application error")
)

// A dependency serves a call that takes size times the mean service time, and returns at once if ctx ends.
type dependency interface {
	call(ctx context.Context, size float64) error
}

func newDependency(s Scenario, now func() Phase) dependency {
	switch s.Model {
	case Thrash:
		return &thrasher{now: now}
	case Refuse:
		return &refuser{now: now}
	}
	q := &queuer{now: now}
	s.onPhase(func() { q.change(func() {}) })
	return q
}

type job struct {
	size float64
	done chan struct{}
}

func wait(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type queuer struct {
	now  func() Phase
	mu   sync.Mutex
	busy int
	line []job
}

func (q *queuer) call(ctx context.Context, size float64) error {
	j := job{size, make(chan struct{})}
	q.change(func() { q.line = append(q.line, j) })
	return wait(ctx, j.done)
}

// change applies f, and then starts what it can.
func (q *queuer) change(f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	f()
	for ph := q.now(); q.busy < ph.N && len(q.line) > 0; q.line = q.line[1:] {
		j := q.line[0]
		q.busy++
		time.AfterFunc(times(ph.Service, j.size), func() {
			q.change(func() { q.busy-- })
			close(j.done)
		})
	}
}

// thrasher is processor sharing. Each job's size is the value of progress at which it is done.
type thrasher struct {
	now      func() Phase
	mu       sync.Mutex
	jobs     []job   // by size
	progress float64 // mean service times that a job present throughout would have had
	speed    float64 // progress a second
	last     time.Time
	timer    *time.Timer
}

func (p *thrasher) call(ctx context.Context, size float64) error {
	j := job{done: make(chan struct{})}
	p.change(func() {
		j.size = p.progress + size
		p.jobs = slices.Insert(p.jobs, sort.Search(len(p.jobs), func(i int) bool { return p.jobs[i].size > j.size }), j)
	})
	err := wait(ctx, j.done)
	if err != nil {
		p.change(func() { p.jobs = slices.DeleteFunc(p.jobs, func(k job) bool { return k.done == j.done }) })
	}
	return err
}

func (p *thrasher) change(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.progress += p.speed * time.Since(p.last).Seconds()
	p.last = time.Now()
	f()
	for len(p.jobs) > 0 && p.jobs[0].size <= p.progress {
		close(p.jobs[0].done)
		p.jobs = p.jobs[1:]
	}
	ph := p.now()
	over := max(1, float64(len(p.jobs))/float64(ph.N))
	p.speed = 1 / ph.Service.Seconds() / over / (1 + (over-1)/2)
	if p.timer != nil {
		p.timer.Stop()
	}
	if len(p.jobs) > 0 {
		p.timer = time.AfterFunc(times(sec, (p.jobs[0].size-p.progress)/p.speed)+1, func() { p.change(func() {}) })
	}
}

type refuser struct {
	now  func() Phase
	mu   sync.Mutex
	busy int
	debt time.Duration // the cost of refusals, which the next accepted call pays
}

func (r *refuser) call(ctx context.Context, size float64) error {
	ph, done := r.now(), make(chan struct{})
	r.mu.Lock()
	if r.busy >= ph.N {
		r.debt += ph.Service / 10
		r.mu.Unlock()
		time.AfterFunc(ph.Service/10, func() { close(done) })
		if err := wait(ctx, done); err != nil {
			return err
		}
		return ErrRefused
	}
	r.busy++
	time.AfterFunc(times(ph.Service, size)+r.debt, func() {
		r.mu.Lock()
		r.busy--
		r.mu.Unlock()
		close(done)
	})
	r.debt = 0
	r.mu.Unlock()
	return wait(ctx, done)
}
