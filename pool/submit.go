package pool

import (
	"context"
	"errors"
	"reflect"
	"time"
)

var (
	errNoTask      = errors.New("the task or its context is nil")
	backgroundType = reflect.TypeOf(context.Background())
)

// Execute hands t to the pool. If it returns nil, t runs once or its drop is
// reported to OnError. If it returns an error, t never runs: the error matches
// [ErrRejected], [ErrShutdown] or ctx's error.
//
// ctx bounds the wait for room and passes its values to the task, and nothing
// more: the task outlives it unless [TiedToContext] is given.
func (p *Pool) Execute(ctx context.Context, t Task, opts ...Option) error {
	var o Option
	o.merge(opts)
	var e entry
	if err := p.prepare(ctx, t, &o, &e); err != nil {
		return err
	}
	return p.admit(ctx, &e, &o)
}

// prepare fills in the entry for a task, unless the submit is refused outright.
func (p *Pool) prepare(ctx context.Context, t Task, o *Option, e *entry) error {
	if t == nil || ctx == nil {
		return &reason{p.name, errNoTask}
	}
	e.task = t
	switch {
	case o.set&setTied != 0:
		e.ctx, e.flags = ctx, hasContext|isTied
		if reflect.TypeOf(ctx) != backgroundType {
			e.flags |= canEnd
		}
	case reflect.TypeOf(ctx) == backgroundType: // quicker than comparing the values
		return nil
	default:
		if e.ctx = valuesOf(ctx); e.ctx != nil {
			e.flags = hasContext
		}
	}
	return ctx.Err()
}

// admit is the fast path: one lock, and no look at the workers while the pool
// is known to have room.
func (p *Pool) admit(ctx context.Context, e *entry, o *Option) error {
	in := &p.in
	in.mu.Lock()
	if o.name != "" {
		e.name = p.nameLocked(o.name)
	}
	if in.queue.seq >= in.admitBelow {
		in.mu.Unlock()
		return p.admitSlowly(ctx, e, o)
	}
	p.acceptLocked(e)
	p.enqueueLocked(e)
	if !in.needWake {
		in.mu.Unlock()
		return nil
	}
	in.needWake = false
	in.mu.Unlock()

	p.out.mu.Lock()
	p.wakeNextLocked()
	p.out.mu.Unlock()
	return nil
}

// acceptLocked counts e and notes its time. It needs the inbox lock.
func (p *Pool) acceptLocked(e *entry) {
	in := &p.in
	in.accepted++
	switch {
	case in.sampler.pick():
		e.at = p.now()
		e.weight = in.sampler.take(e.at)
		if in.sampler.skipping() {
			p.setAlarmLocked(e.at + clockTick)
		}
	case in.maxWait > 0:
		e.at = p.now() // a guess could drop it too soon
	default:
		e.at = in.sampler.now + clockTick
	}
}

// enqueueLocked needs the inbox lock.
func (p *Pool) enqueueLocked(e *entry) {
	p.placeLocked(e)
	if e.watched() {
		p.setAlarmLocked(e.at + scanInterval)
	}
	if p.in.maxWait > 0 {
		p.setAlarmLocked(p.staleAtLocked(&e.slot))
	}
}

// admitSlowly decides with a full view of the pool.
func (p *Pool) admitSlowly(ctx context.Context, e *entry, o *Option) error {
	timed, waited := o.set&setWait != 0, false
	for {
		p.lock()
		switch {
		case p.out.state != Running:
			return p.rejectAndUnlock(e, p.errShutdown)
		case p.offerLocked(e):
			p.unlock()
			return nil
		case timed && (waited || o.wait <= 0), !timed && p.out.settings.Rejection != Block:
			return p.overflowAndUnlock(e)
		}
		admitted, err := p.blockAndUnlock(ctx, e, timed, o.wait)
		if admitted {
			return nil
		}
		if err != nil {
			p.lock()
			return p.rejectAndUnlock(e, err)
		}
		waited = true
	}
}

// offerLocked accepts e if there is room for it.
func (p *Pool) offerLocked(e *entry) bool {
	o := &p.out
	if t := e.timer(); t != nil {
		return p.offerTimerLocked(t, e)
	}
	room := p.roomLocked() > 0
	grow := !room && o.settings.Growth == QueueFirst && len(o.workers) < o.settings.MaxWorkers
	if !room && !grow && !p.belowCoreLocked() {
		return false
	}
	p.acceptLocked(e)
	p.dispatchLocked(e, grow)
	return true
}

// dispatchLocked gives an accepted task to a new worker or to the queue.
func (p *Pool) dispatchLocked(e *entry, grow bool) {
	if !grow && !p.belowCoreLocked() {
		p.enqueueLocked(e)
		p.readTailLocked()
		return
	}
	w := p.addWorkerLocked()
	w.entry = *e
	w.assignLocked()
	w.start()
}

// belowCoreLocked needs the outbox lock.
func (p *Pool) belowCoreLocked() bool {
	return len(p.out.workers) < max(p.out.settings.CoreWorkers, 1)
}

// freeLocked is the number of tasks that could start now, on workers that exist
// or that the growth order would start. It needs the outbox lock.
func (p *Pool) freeLocked() int64 {
	o := &p.out
	seats := min(max(len(o.workers), o.startBelow), o.settings.MaxWorkers)
	return int64(max(0, seats-o.running))
}

// owedLocked is the number of tasks at the head of the queue that have a worker
// coming to them. They count as active.
func (p *Pool) owedLocked() int { return int(min(p.out.queue.len(), p.freeLocked())) }

// queuedLocked is the number of tasks that wait for another to finish.
func (p *Pool) queuedLocked() int { return int(max(0, p.out.queue.len()-p.freeLocked())) }

// roomLocked is the number of tasks that the queue would take.
func (p *Pool) roomLocked() int64 {
	o := &p.out
	capacity := o.settings.QueueCapacity
	if o.timers != nil {
		capacity = max(0, capacity-o.timers.places()) + p.queuedPeriodicLocked()
	}
	return p.freeLocked() + int64(capacity) - o.queue.len()
}

// publishRoomLocked tells the fast path how many tasks it may admit. Workers
// only ever make more room, so the figure stays safe until the next slow path.
func (p *Pool) publishRoomLocked() {
	p.in.admitBelow = 0
	if p.out.state == Running && !p.belowCoreLocked() {
		p.in.admitBelow = p.in.queue.seq + p.roomLocked()
	}
}

// staleAtLocked is the first time at which e has waited too long. It needs
// either lock, and MaxQueueWait on.
func (p *Pool) staleAtLocked(e *slot) time.Duration {
	return later(e.at+1, p.out.settings.MaxQueueWait)
}
