package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

const (
	batchEvery = 20 * time.Millisecond
	meanBatch  = 20 // 1,000 tasks a second for each pool
)

var errFailed = errors.New("failed on purpose")

// A tally counts what became of a pool's tasks, without asking the pool.
type tally struct {
	accepted, rejected, ran, ranAgain, dropped, unexplained atomic.Uint64

	// late counts submits whose deadline passed before they got in. The pool
	// counts one as rejected only if it had begun to wait for room, which its
	// submitter cannot see.
	late atomic.Uint64
}

// A loadedPool is a pool and its tally.
type loadedPool struct {
	pool.Service
	tally
	resource *pool.Local[struct{}]
}

// A load is the pools of a run.
type load struct {
	pools          []*loadedPool
	opened, closed atomic.Int64 // Local resources
}

func newLoad() (*load, error) {
	l := new(load)
	resource := pool.NewLocal(
		func(context.Context) (struct{}, error) { l.opened.Add(1); return struct{}{}, nil },
		func(struct{}) { l.closed.Add(1) })
	for name, c := range map[string]pool.Config{
		"abort":          pool.Fixed(8, 200),
		"block":          {CoreWorkers: 2, MaxWorkers: 8, QueueCapacity: 50, Rejection: pool.Block},
		"caller-runs":    {MaxWorkers: 16, Rejection: pool.CallerRuns},
		"discard-oldest": {CoreWorkers: 2, MaxWorkers: 8, QueueCapacity: 100, Rejection: pool.DiscardOldest, Growth: pool.QueueFirst},
		"scheduler":      pool.Scheduled(8, 500),
	} {
		p := &loadedPool{resource: resource}
		c.KeepAlive, c.RenewalDelay, c.OnError = time.Second, 20*time.Millisecond, p.reported
		var err error
		if name == "scheduler" {
			p.Service, err = pool.NewScheduler(name, c)
		} else {
			p.Service, err = pool.New(name, c)
		}
		if err != nil {
			return nil, errors.Join(err, l.drain())
		}
		l.pools = append(l.pools, p)
	}
	return l, nil
}

func (l *load) services() (all []pool.Service) {
	for _, p := range l.pools {
		all = append(all, p.Service)
	}
	return all
}

func (l *load) names() (all []string) {
	for _, p := range l.pools {
		all = append(all, p.Name())
	}
	return all
}

func (l *load) workers() (n int) {
	for _, p := range l.pools {
		n += len(p.Workers())
	}
	return n
}

func (l *load) accepted() (n uint64) {
	for _, p := range l.pools {
		n += p.accepted.Load()
	}
	return n
}

func (l *load) drain() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	var errs []error
	for _, p := range l.pools {
		if err := p.Shutdown(ctx); err != nil {
			errs = append(errs, fmt.Errorf("pool %s did not drain: %w", p.Name(), err))
		}
	}
	return errors.Join(errs...)
}

// reported takes what OnError or a Future says of a task.
func (t *tally) reported(err error) {
	switch {
	case err == nil, errors.Is(err, errFailed):
	case errors.Is(err, pool.ErrExpired), errors.Is(err, pool.ErrDiscarded), errors.Is(err, pool.ErrShutdown):
		t.dropped.Add(1)
	default:
		t.unexplained.Add(1)
	}
}

// feed submits tasks until ctx ends.
func (p *loadedPool) feed(ctx context.Context) error {
	tick := time.NewTicker(batchEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		var waits []func() error
		for range rand.N(2 * meanBatch) {
			switch wait, err := p.submit(); {
			case errors.Is(err, pool.ErrRejected):
				p.rejected.Add(1)
			case errors.Is(err, context.DeadlineExceeded):
				p.late.Add(1)
			case err != nil:
				return err
			default:
				p.accepted.Add(1)
				if wait != nil {
					waits = append(waits, wait)
				}
			}
		}
		for _, wait := range waits {
			p.reported(wait())
		}
	}
}

// submit submits a task in one of the ways that there are. If the task has a
// Future, wait returns its error.
func (p *loadedPool) submit() (wait func() error, err error) {
	ctx, task, name := context.Background(), p.newTask(), pool.Named(fmt.Sprint("task-", rand.N(6)))
	scheduler, _ := p.Service.(*pool.Scheduler)
	switch kind := rand.N(200); {
	case kind == 0:
		f, err := pool.Submit(ctx, p.Service, func(ctx context.Context) (struct{}, error) { return struct{}{}, task(ctx) }, name)
		return func() error { return within(func(ctx context.Context) error { _, err := f.Wait(ctx); return err }) }, err
	case kind < 10 && scheduler != nil:
		f, err := scheduler.Schedule(ctx, rand.N(batchEvery), task, name)
		return func() error { return within(f.Wait) }, err
	case kind < 30:
		ctx, cancel := context.WithTimeout(ctx, 30*time.Millisecond)
		context.AfterFunc(ctx, cancel)
		return nil, p.Execute(ctx, task, name, pool.TiedToContext())
	}
	return nil, p.Execute(ctx, task, name)
}

// within keeps a Future that never completes from hanging the run.
func within(wait func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return wait(ctx)
}

func (p *loadedPool) newTask() pool.Task {
	var started atomic.Bool
	return func(ctx context.Context) error {
		if started.Swap(true) {
			p.ranAgain.Add(1)
		}
		p.ran.Add(1)
		if _, err := p.resource.Get(ctx); err != nil {
			return err
		}
		time.Sleep(rand.N(4 * time.Millisecond))
		if rand.N(50) == 0 {
			return errFailed
		}
		return nil
	}
}

// check compares the tally of a drained pool with itself and with its Stats.
func (t *tally) check(s pool.Stats) error {
	accepted, ran, dropped := t.accepted.Load(), t.ran.Load(), t.dropped.Load()
	switch {
	case t.ranAgain.Load() > 0:
		return fmt.Errorf("%d tasks ran twice", t.ranAgain.Load())
	case t.unexplained.Load() > 0:
		return fmt.Errorf("%d tasks ended with an unexpected error", t.unexplained.Load())
	case accepted != ran+dropped:
		return fmt.Errorf("%d tasks were accepted, but %d ran and %d were reported as dropped", accepted, ran, dropped)
	case s.Accepted != accepted || s.Rejected < t.rejected.Load() || s.Rejected > t.rejected.Load()+t.late.Load() || s.Completed+s.CallerRan != ran:
		return fmt.Errorf("it counts %d accepted, %d rejected and %d run, where there were %d, %d and %d",
			s.Accepted, s.Rejected, s.Completed+s.CallerRan, accepted, t.rejected.Load(), ran)
	case ran == 0:
		return errors.New("no task ran")
	}
	return nil
}

func (l *load) report(out io.Writer) error {
	var errs []error
	var ran, dropped, rejected, renewed uint64
	for _, p := range l.pools {
		s := p.Stats()
		if err := p.check(s); err != nil {
			errs = append(errs, fmt.Errorf("pool %s: %w", p.Name(), err))
		}
		ran, dropped, rejected, renewed = ran+p.ran.Load(), dropped+p.dropped.Load(), rejected+p.rejected.Load(), renewed+s.Renewed
	}
	fmt.Fprintf(out, "Tasks:      %d accepted, of which %d ran and %d were dropped and reported; %d rejected\n", l.accepted(), ran, dropped, rejected)
	fmt.Fprintf(out, "Workers:    %d renewed; %d resources opened and %d closed\n", renewed, l.opened.Load(), l.closed.Load())
	if l.opened.Load() != l.closed.Load() {
		errs = append(errs, errors.New("a worker's resource was not closed exactly once"))
	}
	return errors.Join(errs...)
}
