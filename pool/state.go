package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// State is where a pool is in its life. It only moves forward:
//
//	Running              → Draining    Shutdown
//	Running or Draining  → Stopping    ShutdownNow
//	Draining or Stopping → Terminated  the last worker has ended
type State int

// The states, in order.
const (
	Running    State = iota // accepts tasks
	Draining                // runs the tasks that it has accepted
	Stopping                // waits for cancelled tasks to return
	Terminated              // has no workers, and has made all its reports
)

func (s State) String() string {
	return word([]string{"running", "draining", "stopping", "terminated"}, int(s))
}

// closingTime is how long a pool with no tasks gets to end its workers, however little
// of a shutdown's deadline is left.
const closingTime = 250 * time.Millisecond

// Shutdown refuses new tasks with [ErrShutdown] and waits for the accepted ones
// to finish. If ctx ends first it returns ctx's error, and the pool goes on
// draining. A pool that has no tasks left gets 250 ms to close its workers' resources,
// even if ctx has ended. It is safe to call more than once.
//
// Called by a worker's hook, or with the ctx of one of the pool's tasks, it starts the shutdown and returns
// [ErrDeadlock].
func (p *Pool) Shutdown(ctx context.Context) error {
	who := p.withGoroutine(p.waiterIn(ctx), false)
	p.lock()
	o := &p.out
	if o.state == Running {
		p.fireTimersLocked(p.now())
		p.closeLocked(Draining)
		p.abandonTimersLocked()
		if o.queue.Reordered() {
			o.queue.Fair().Drain()
		}
		p.openSeatsLocked(p.now())
	}
	idle := o.seats.taken+o.seats.lent+o.queue.Len()+o.callers.Len() == 0
	inTask := p.workerLocked(who) != nil
	p.unlock()
	if inTask {
		return &reason{p.name, fmt.Errorf("%w: the pool drains, and terminates once this task has returned", ErrDeadlock)}
	}
	if idle {
		select {
		case <-p.done:
		case <-time.After(closingTime):
		}
	}
	return await(ctx, p.done)
}

// ShutdownAll shuts the pools down side by side, and waits for them until ctx ends. The
// error then says what each has left, and they go on draining.
func ShutdownAll(ctx context.Context, pools ...Service) error {
	var wg sync.WaitGroup
	errs := make([]error, len(pools))
	for i, s := range pools {
		wg.Go(func() {
			if err := s.Shutdown(ctx); err != nil {
				left := s.Stats()
				errs[i] = &ShutdownError{Pool: s.Name(), Running: left.Active, Queued: left.Queued, Err: err}
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

// A ShutdownError says what a pool had left when [ShutdownAll] gave up on it.
type ShutdownError struct {
	Pool            string
	Running, Queued int
	Err             error
}

func (e *ShutdownError) Error() string {
	return fmt.Sprintf("pool %q has %d running and %d queued: %v", e.Pool, e.Running, e.Queued, e.Err)
}

func (e *ShutdownError) Unwrap() error { return e.Err }

// ShutdownNow refuses new tasks, cancels the contexts of the running ones with
// the cause [ErrShutdown], and returns the queued ones, oldest first. Their
// Futures fail with ErrShutdown. Those of [Pool.Do] and of a [Group] fail likewise, and
// are not returned, since their callers go on. It does not wait; see [Pool.Done].
func (p *Pool) ShutdownNow() []Task {
	var running cancellations
	defer running.cancel()
	p.lock()
	defer p.unlock()
	o := &p.out
	if o.state >= Stopping {
		return nil
	}
	p.closeLocked(Stopping)
	unrun := slices.Grow([]Task(nil), o.queue.Len())
	for o.queue.Len() > 0 {
		e := o.queue.RemoveOldest()
		if j := jobOf(&e); j == nil || j.ties == nil || j.ties.member == nil && !j.call {
			unrun = append(unrun, e.Task)
		}
		p.abandonLocked(&e)
	}
	unrun = append(unrun, p.abandonTimersLocked()...)
	for _, w := range slices.AppendSeq(slices.Clone(o.workers), o.callers.All) {
		if w.busy() {
			running.addLocked(w, p.errShutdown)
		}
	}
	return unrun
}

// Done returns a channel that is closed when the pool has terminated.
func (p *Pool) Done() <-chan struct{} { return p.done }

func (p *Pool) closeLocked(s State) {
	p.settleLocked()
	p.out.state = s
	p.unblockLocked(func(*submitter) bool { return true })
	p.retireIdleLocked(len(p.out.idle))
}

// abandonLocked counts a task that a shutdown leaves unrun. OnError does not
// hear of it: it has a Future, or ShutdownNow returns it.
func (p *Pool) abandonLocked(e *entry) {
	if jobOf(e) != nil {
		p.dropLocked(e, abandoned, p.errShutdown)
	} else {
		p.tasks[e.Name].countDrop(abandoned)
	}
}

func (p *Pool) terminateLocked() {
	o := &p.out
	if o.state == Running || o.state == Terminated || o.lives+o.callers.Len()+o.queue.Len() > 0 || o.sweeping || o.reporters > 0 {
		return
	}
	o.state = Terminated
	if p.in.alarm != nil {
		p.in.alarm.Stop()
	}
	close(p.done)
}

// closed is a channel that is always closed.
var closed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// await waits for done. It returns ctx's error only if done is still open.
func await(ctx context.Context, done <-chan struct{}) error {
	if ctx.Done() == nil {
		<-done
		return nil
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
	if isClosed(done) {
		return nil
	}
	return ctx.Err()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
