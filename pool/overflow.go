package pool

import (
	"context"
	"fmt"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// overflowAndUnlock applies the rejection policy to a task that has no room.
func (p *Pool) overflowAndUnlock(ctx context.Context, e *entry) error {
	o := &p.out
	switch o.settings.Rejection {
	case CallerRuns:
		if timerOf(e) == nil && !p.blocksLocked(e) { // the caller cannot run a task that is not yet due
			p.runInCallerAndUnlock(ctx, e)
			return nil
		}
	case DiscardOldest:
		if place, ok := p.oldestLikeLocked(e); ok {
			p.replaceLocked(place, e, o.reasons.discarded)
			p.unlock()
			return nil
		}
		fallthrough
	case Discard:
		p.in.accepted++
		p.dropLocked(e, discarded, p.whyFullLocked(e, ErrDiscarded, o.reasons.discarded))
		p.unlock()
		return nil
	}
	return p.rejectAndUnlock(e, p.whyFullLocked(e, ErrRejected, o.reasons.rejected))
}

// whyFullLocked gives the reason that there is no room for e, if it is not the usual.
func (p *Pool) whyFullLocked(e *entry, fate, usual error) error {
	switch row := p.tasks[e.Name]; {
	case !p.hasPlaceLocked(e):
		return &reason{p.name, fmt.Errorf("%w: %q is limited to %d workers, and has its share of the queue", fate, row.Name, row.Limit)}
	case p.roomLocked() > 0 && p.leavesRoomLocked(e):
		return &reason{p.name, fmt.Errorf("%w: its key or priority has its share of the queue, and the rest is kept for others", fate)}
	case p.out.paused:
		return &reason{p.name, fmt.Errorf("%w: the pool is paused and its queue is full (capacity %d)", fate, p.out.settings.QueueCapacity)}
	case !p.mayStartLocked(e, nil):
		return &reason{p.name, fmt.Errorf("%w: it has to wait for its turn and the queue is full (capacity %d)", fate, p.out.settings.QueueCapacity)}
	}
	return usual
}

// oldestLikeLocked finds the task that DiscardOldest drops for e.
func (p *Pool) oldestLikeLocked(e *entry) (queue.Place, bool) {
	q := &p.out.queue
	if p.settleLocked(); q.Reordered() {
		return q.Fair().OldestLike(e, p.sizeLocked(e))
	}
	if q.Len() == 0 {
		return queue.Place{}, false
	}
	oldest, place := q.Oldest()
	return place, !oldest.Has(queue.Pinned)
}

// replaceLocked discards a queued task, and accepts e in its stead.
func (p *Pool) replaceLocked(place queue.Place, e *entry, why error) {
	old := p.out.queue.Remove(place)
	p.dropLocked(&old, discarded, why)
	if t := timerOf(e); t != nil {
		p.addTimerLocked(t, e)
		return
	}
	p.acceptLocked(e)
	p.dispatchLocked(e)
}

func (p *Pool) rejectAndUnlock(e *entry, err error) error {
	row := p.tasks[e.Name]
	row.Rejected++
	p.unlock()
	if hook := p.config.OnReject; hook != nil {
		p.callHook(func() { hook(p.service, row.Name, err) })
	}
	return err
}

// runInCallerAndUnlock makes the submitter a worker, with no seat, for one task, so
// that the task has a context and Local resources like any other.
func (p *Pool) runInCallerAndUnlock(ctx context.Context, e *entry) {
	o := &p.out
	o.taskID++
	w := &worker{pool: p, entry: *e, host: ctx, taskID: o.taskID}
	w.life = &life{worker: w, labels: ctx}
	w.contexts = taskctx.NewSupply(w.life)
	w.ctx = w.newContext()
	o.callers.Push(w, &w.caller)
	p.in.accepted++
	p.tasks[e.Name].CallerRan++
	p.unlock()

	r, returned := result{ran: true, failed: true}, false
	defer func() {
		if !returned {
			r.err, r.panicked = newPanicError(recover()), true
		}
		w.endContext()
		w.life.closeLocals()
		p.lock()
		o.callers.Remove(&w.caller)
		p.concludeLocked(&w.entry, r)
		w.entry, w.ctx = entry{}, nil
		p.unlock()
	}()
	r.err = w.task()(w.ctx)
	r.failed, returned = w.ending(r.err) != succeeded, true
}
