package pool

import (
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A pool's queue is in order of arrival until a task has a key or a priority, or a name
// gets a limit. From then on it is in a fair order, which package queue describes.

// LimitName lets at most so many tasks with this name be at work, and gives them the
// same share of the queue. Those that run or are queued stay. With 0 none starts and new
// ones are refused, and a negative number lifts the limit. A shutdown drains them.
//
// It fails with [ErrInvalidConfig] in an ordered pool, and for a name past [MaxTaskNames].
func (p *Pool) LimitName(name string, workers int) error {
	if p.config.Ordered && workers >= 0 {
		return p.invalid("an ordered pool runs one task at a time, so it cannot limit a name")
	}
	p.lock()
	defer p.unlock()
	id, known := p.in.names.ids[clip(name)]
	if workers < 0 && (!known || !p.in.limited[id]) {
		return nil
	}
	if id = p.nameLocked(name); id == otherName {
		return p.invalid("%.80q cannot be limited: the pool has %d names already, and counts the rest together", name, MaxTaskNames)
	}
	p.shareLocked()
	p.in.limited[id], p.tasks[id].Limit = workers >= 0, max(-1, workers)
	p.out.queue.Fair().Limit(id, workers)
	p.applyLocked(p.out.settings)
	return nil
}

// NameLimits returns the limits that [Pool.LimitName] has set.
func (p *Pool) NameLimits() map[string]int {
	p.lock()
	defer p.release()
	limits := map[string]int{}
	for id, limited := range p.in.limited {
		if limited {
			limits[p.tasks[id].Name] = p.tasks[id].Limit
		}
	}
	return limits
}

// Paused reports whether [Pool.Pause] is in force.
func (p *Pool) Paused() bool {
	p.out.mu.Lock()
	defer p.out.mu.Unlock()
	return p.out.seats.open == 0
}

// Pause makes the pool start no task until [Pool.Resume]. It goes on accepting them, and
// those that run go on. A shutdown drains a paused pool.
func (p *Pool) Pause() { p.setPaused(true) }

// Resume ends a pause.
func (p *Pool) Resume() { p.setPaused(false) }

func (p *Pool) setPaused(paused bool) {
	p.lock()
	defer p.unlock()
	p.out.paused = paused
	p.applyLocked(p.out.settings)
}

// shareLocked puts the queue in a fair order, if it is not.
func (p *Pool) shareLocked() {
	o := &p.out
	if o.queue.Reordered() {
		return
	}
	p.settleLocked()
	fair := queue.NewFair()
	o.queue.Reorder(fair)
	p.in.shared = true
	for _, w := range o.workers {
		if w.busy() {
			if w.ticket = fair.Start(&w.entry); w.waiting() {
				w.ticket.Suspend()
			}
		}
	}
	if o.state != Running {
		fair.Drain()
	}
}

// takeFairlyLocked moves the next task into w.entry. In a flood it chooses among those that
// happen to be sorted: sorting tiny tasks would keep an urgent one waiting longer than
// running them does. It needs the outbox lock, and a queue that is ready.
func (w *worker) takeFairlyLocked() {
	if o := &w.pool.out; !o.flood.unsorted {
		o.queue.Fair()
	}
	w.ticket = w.pool.out.queue.Take(&w.entry)
}

// takeInFloodLocked moves the oldest task into w.entry if w is a lone worker in a flood.
// It needs the outbox lock.
func (w *worker) takeInFloodLocked() bool {
	o := &w.pool.out
	return o.flood.unsorted && o.seats.taken+o.seats.lent == 0 && o.seats.vacant() && o.queue.TakeAlone(&w.entry, &w.ticket)
}

// mayStartLocked reports whether e, which is not queued, could start without breaking an
// order or a limit, in the seat of lender if that is not nil.
func (p *Pool) mayStartLocked(e *entry, lender *worker) bool {
	if !p.out.queue.Reordered() {
		return true
	}
	var lent queue.Ticket
	fair := p.out.queue.Fair()
	if lender != nil {
		lent = lender.ticket
	}
	return fair.MayStart(e, lent)
}

// hasWorkerComingLocked reports whether e would go to a worker that is on its way back
// to a queue in a fair order, and so needs no place there.
func (p *Pool) hasWorkerComingLocked(e *entry) bool {
	q := &p.out.queue
	free := p.freeSeatsLocked()
	return q.Reordered() && free > 0 && (q.Len() < free || !q.Ready()) && p.mayStartLocked(e, nil)
}

// ticketLocked counts e, which is not queued, as started.
func (p *Pool) ticketLocked(e *entry) (t queue.Ticket) {
	if p.out.queue.Reordered() {
		t = p.out.queue.Fair().Start(e)
	}
	return t
}

func (p *Pool) sizeLocked(e *entry) queue.Size {
	s := queue.Size{Workers: p.out.settings.MaxWorkers, Queue: p.out.settings.QueueCapacity}
	if ts := p.out.timers; ts != nil {
		s.Pending = ts.pendingByName[e.Name]
	}
	return s
}

// hasPlaceLocked reports whether e's name holds less than its share of the queue.
func (p *Pool) hasPlaceLocked(e *entry) bool {
	return !p.in.limited[e.Name] || p.out.queue.Fair().HasPlace(e.Name, p.sizeLocked(e))
}

// leavesRoomLocked reports whether e has to leave the queue's free places to others.
func (p *Pool) leavesRoomLocked(e *entry) bool {
	return p.out.queue.Contested() && p.mayLoseTasksLocked() && p.out.queue.Fair().LeavesRoom(e, p.roomLocked())
}

// displaceLocked accepts e in the place of a task with less right to it, if the policy
// lets the pool lose tasks.
func (p *Pool) displaceLocked(e *entry) bool {
	o := &p.out
	switch {
	case !p.mayLoseTasksLocked() || timerOf(e) != nil:
		return false
	case o.adaptive != nil && o.adaptive.shedLocked(e):
		return true
	case !o.queue.Reordered():
		return false
	}
	place, ok := o.queue.Fair().Displaced(e, p.sizeLocked(e))
	if ok {
		p.replaceLocked(place, e, o.reasons.displaced)
	} else if p.roomLocked() <= 0 && p.hasPlaceLocked(e) {
		o.queue.Fair().CrowdOut(e)
	}
	return ok
}

// mayLoseTasksLocked needs the outbox lock.
func (p *Pool) mayLoseTasksLocked() bool {
	return p.out.settings.Rejection != Block && p.out.settings.Rejection != CallerRuns
}

// sequenceOf returns the InOrder key of e, or nil.
func sequenceOf(e *entry) *string {
	if !e.Share.InOrder {
		return nil
	}
	return new(e.Share.Sequence)
}
