package diagnose_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A shape draws a number whose mean is 1.
type shape struct {
	name string
	draw func(*rand.Rand) float64
}

var (
	constant    = shape{"constant", func(*rand.Rand) float64 { return 1 }}
	jittered    = shape{"jittered", func(r *rand.Rand) float64 { return 0.5 + r.Float64() }}
	exponential = shape{"exponential", (*rand.Rand).ExpFloat64}
	bimodal     = shape{"bimodal", func(r *rand.Rand) float64 {
		if r.IntN(10) == 0 {
			return 7.3
		}
		return 0.3
	}}
)

// traffic is one stream of tasks.
type traffic struct {
	name     string
	rate     float64
	gaps     shape // the default is constant
	burst    int   // tasks that arrive together
	run      time.Duration
	runs     shape
	deadline time.Duration
	tie      tie
}

// tie is how a task relates to its deadline.
type tie int

const (
	honours  tie = iota // tied, and stops when ctx ends
	ignores             // tied, and succeeds however late
	overruns            // tied, and runs to its end before it looks
	private             // not tied: the pool cannot see the deadline
)

// slowDown multiplies the run time of the tasks of a name that start from now
// on, and frees those that hang.
func (r *rig) slowDown(name string, factor float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.slowdowns[name] = factor
	close(r.released)
	r.released = make(chan struct{})
}

// A fault hits a share of the tasks of one name. They fail with its error or,
// if it has none, hang.
type fault struct {
	share float64
	err   func() error
}

func (r *rig) inject(name string, f fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults[name] = f
}

func (r *rig) fail(name string, share float64) {
	r.inject(name, fault{share, func() error { return errors.New("payments: 500") }})
}

// share has all tasks use one of n connections.
func (r *rig) share(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shared = make(chan struct{}, n)
}

// luckOf is a draw from 0 to 1 for the task that starts now, whoever else does.
func luckOf(run time.Duration) float64 {
	return rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), uint64(run))).Float64()
}

func (r *rig) work(ctx context.Context, name string, run time.Duration) (err error) {
	r.mu.Lock()
	factor, slowed := r.slowdowns[name]
	released, shared := r.released, r.shared
	if f := r.faults[name]; f.share > 0 && luckOf(run) < f.share {
		if f.err == nil {
			factor = hang
		} else {
			err = f.err()
		}
	}
	r.mu.Unlock()
	if shared != nil {
		time.Sleep(run % time.Microsecond) // those that start together line up in one order
		select {
		case shared <- struct{}{}:
			defer func() { <-shared }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var done <-chan time.Time
	if factor != hang {
		if slowed {
			run = time.Duration(float64(run) * factor)
		}
		done, released = time.After(run), nil
	}
	select {
	case <-done:
	case <-released:
	case <-ctx.Done():
		return ctx.Err()
	}
	return err
}

func (r *rig) submit(tr traffic, run time.Duration) {
	ctx, options := r.ctx, []pool.Option{pool.Named(tr.name)}
	// A task ends, or runs out of time, just before one that is due at that instant arrives.
	const spread = 97 * time.Nanosecond
	early := 1 + time.Duration(r.submitted.Add(1))%spread
	run -= early
	cancel := func() {}
	if tr.deadline > 0 {
		ctx, cancel = context.WithTimeout(ctx, tr.deadline-spread-early)
		if tr.tie != private {
			options = append(options, pool.TiedToContext())
		}
	}
	_ = r.pool.Execute(ctx, func(own context.Context) error { // a refusal is counted by the pool
		defer cancel()
		switch tr.tie {
		case ignores, overruns:
			own = r.ctx
		case private:
			own = ctx
		}
		err := r.work(own, tr.name, run)
		if err == nil && ctx.Err() == nil {
			r.inTime.Add(1)
		} else if tr.tie == overruns {
			return ctx.Err()
		}
		return err
	}, options...)
}

// feed starts a stream, and returns what stops it.
func (r *rig) feed(tr traffic) (stop func()) {
	r.seed++
	random := rand.New(rand.NewPCG(r.seed, 1))
	draw := func(s shape) float64 {
		if s.draw == nil {
			return 1
		}
		return s.draw(random)
	}
	var stopped atomic.Bool
	r.streams++
	start := time.Duration(r.streams) * time.Microsecond
	r.feeders.Go(func() {
		time.Sleep(start)
		burst := max(tr.burst, 1)
		for !stopped.Load() {
			for range burst {
				r.submit(tr, time.Duration(draw(tr.runs)*float64(tr.run)))
			}
			select {
			case <-time.After(time.Duration(draw(tr.gaps) * float64(burst) / tr.rate * float64(second))):
			case <-r.ctx.Done():
				return
			}
		}
	})
	return func() { stopped.Store(true) }
}

func (r *rig) batch(n int, run time.Duration) { r.batchOf("", n, run) }

func (r *rig) batchOf(name string, n int, run time.Duration) {
	for range n {
		r.submit(traffic{name: name}, run)
	}
}

// clients each submit a task and wait for it, again and again.
func (r *rig) clients(n int, run time.Duration) {
	for range n {
		r.feeders.Go(func() {
			for r.ctx.Err() == nil {
				f, err := pool.Submit(r.ctx, r.pool, func(ctx context.Context) (int, error) { return 0, r.work(ctx, "", run) })
				if err != nil {
					return
				}
				_, _ = f.Wait(r.ctx) // only the wait matters
			}
		})
	}
}

// every schedules a periodic job.
func (r *rig) every(name string, period, run time.Duration) {
	task := func(ctx context.Context) error { return r.work(ctx, name, run) }
	if _, err := r.pool.(*pool.Scheduler).ScheduleAtFixedRate(r.ctx, period, period, task, pool.Named(name)); err != nil {
		r.Fatal(err)
	}
}

// A size is a pool's workers and its tasks' run time.
type size struct {
	workers int
	run     time.Duration
}

// at is traffic that would keep this share of the workers busy.
func (s size) at(load float64) traffic {
	return traffic{rate: load * float64(s.workers) / s.run.Seconds(), run: s.run}
}

func (s size) String() string { return fmt.Sprintf("%dx%v", s.workers, s.run) }
