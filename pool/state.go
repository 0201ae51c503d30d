package pool

import (
	"context"
	"slices"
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

// Shutdown refuses new tasks with [ErrShutdown] and waits for the accepted ones
// to finish. If ctx ends first it returns ctx's error, and the pool goes on
// draining. It is safe to call more than once. It does not wait for a task that
// its submitter runs under [CallerRuns].
func (p *Pool) Shutdown(ctx context.Context) error {
	p.lock()
	if p.out.state == Running {
		p.fireTimersLocked(p.now())
		p.closeLocked(Draining)
		p.abandonTimersLocked()
	}
	p.unlock()
	return await(ctx, p.done)
}

// ShutdownNow refuses new tasks, cancels the contexts of the running ones with
// the cause [ErrShutdown], and returns the queued ones, oldest first. Their
// Futures fail with ErrShutdown. It does not wait; see [Pool.Done].
func (p *Pool) ShutdownNow() []Task {
	p.lock()
	defer p.unlock()
	o := &p.out
	for w := range o.callers { // these can outlast the pool
		w.cancelTask(p.errShutdown)
	}
	if o.state >= Stopping {
		return nil
	}
	p.closeLocked(Stopping)
	unrun := slices.Grow([]Task(nil), int(o.queue.len()))
	for o.queue.len() > 0 {
		var e entry
		o.queue.pop(&e)
		unrun = append(unrun, e.task)
		p.abandonLocked(&e)
	}
	unrun = append(unrun, p.abandonTimersLocked()...)
	for _, w := range o.workers {
		if w.busy() {
			w.cancelTask(p.errShutdown)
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
	if e.job() != nil {
		p.dropLocked(e, abandoned, p.errShutdown)
	} else {
		p.tasks[e.name].countDrop(abandoned)
	}
}

func (p *Pool) terminateLocked() {
	o := &p.out
	if o.state == Running || o.state == Terminated || o.lives > 0 || o.sweeping || o.reporters > 0 {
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
	select {
	case <-done:
		return nil
	default:
		return ctx.Err()
	}
}
