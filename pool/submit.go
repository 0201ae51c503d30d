package pool

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

var (
	errNoTask      = errors.New("the task or its context is nil")
	backgroundType = reflect.TypeOf(context.Background())
)

// An entry is an accepted task.
type entry = queue.Entry

// Execute hands t to the pool. If it returns nil, t runs once or its drop is
// reported to OnError. If it returns an error, t never runs: the error matches
// [ErrRejected], [ErrShutdown] or ctx's error.
//
// ctx bounds the wait for room and passes its values to the task, and nothing
// more: the task outlives it unless [TiedToContext] is given.
func (p *Pool) Execute(ctx context.Context, t Task, opts ...Option) error {
	var o options
	o.merge(opts)
	var e entry
	if err := p.prepare(ctx, t, &o, &e); err != nil {
		return err
	}
	return p.admit(ctx, &e, &o)
}

// prepare fills in the entry for a task, unless the submit is refused outright.
func (p *Pool) prepare(ctx context.Context, t Task, o *options, e *entry) error {
	if t == nil || ctx == nil {
		return &reason{p.name, errNoTask}
	}
	e.Task = t
	if o.set&setsShare != 0 {
		if p.config.Ordered {
			return p.invalid("an ordered pool runs its tasks in order of submission, so they cannot have keys or priorities")
		}
		if !o.priority.valid() {
			return &reason{p.name, fmt.Errorf("the priority is %v; use High, Normal or Low", o.priority)}
		}
		e.Share, e.Flags = o.share(), queue.Shared
	}
	tied := o.set&setTied != 0
	if reflect.TypeOf(ctx) == backgroundType { // quicker than comparing the values
		if tied {
			e.Ctx, e.Flags = ctx, e.Flags|queue.HasContext|queue.Tied
		}
		return nil
	}
	values, labelled := ctx, taskctx.Labelled(ctx)
	if labelled {
		p.noteCaller(p.waiterIn(ctx).from, 1, 0)
	}
	if tied {
		e.Flags |= queue.Tied | queue.Watched
	} else if labelled {
		values = taskctx.Values(ctx)
		labelled = values != nil && taskctx.Labelled(values)
	}
	if values != nil {
		e.Ctx, e.Flags = values, e.Flags|queue.HasContext
	}
	if labelled {
		e.Flags |= queue.Labelled
	}
	return ctx.Err()
}

// admit is the fast path: one lock, and no look at the workers while the pool
// is known to have room.
func (p *Pool) admit(ctx context.Context, e *entry, o *options) error {
	in, crowded := &p.in, false
	if !in.mu.TryLock() {
		in.mu.Lock()
		crowded = in.sampler.Saturated()
	}
	if o.name != "" {
		e.Name = p.nameLocked(o.name)
	}
	if in.queue.Pushed() >= in.admitBelow || in.limited[e.Name] || e.Has(queue.Shared) && !in.shared {
		in.mu.Unlock()
		return p.admitSlowly(ctx, e, o)
	}
	p.acceptLocked(e)
	p.enqueueLocked(e)
	if in.needWake {
		p.wakeAndUnlockInbox()
		return nil
	}
	if in.mu.Unlock(); crowded && !e.Has(queue.HasJob) {
		in.stepAside()
	}
	return nil
}

// acceptLocked counts e and notes its time. It needs the inbox lock.
func (p *Pool) acceptLocked(e *entry) {
	in := &p.in
	in.accepted++
	switch {
	case in.sampler.Pick(in.accepted):
		e.At = p.now()
		e.Weight = in.sampler.Take(e.At)
		if in.sampler.Skipping() {
			p.setAlarmLocked(e.At + clockTick)
		}
	case in.maxWait > 0:
		e.At = p.now() // a guess could drop it too soon
	default:
		e.At = in.sampler.Now + clockTick
	}
}

// enqueueLocked needs the inbox lock.
func (p *Pool) enqueueLocked(e *entry) {
	p.in.queue.Push(e)
	if e.Has(queue.Watched) {
		p.setAlarmLocked(e.At + scanInterval)
	}
	if p.in.maxWait > 0 {
		p.setAlarmLocked(p.staleAtLocked(&e.Slot))
	}
}

// admitSlowly decides with a full view of the pool.
func (p *Pool) admitSlowly(ctx context.Context, e *entry, o *options) error {
	who := p.waiterIn(ctx)
	timed, waited := o.set&setWait != 0, false
	for {
		p.lock()
		if e.Has(queue.Shared) {
			p.shareLocked()
		}
		held := p.workerLocked(who)
		switch {
		case p.out.state != Running:
			return p.rejectAndUnlock(e, p.errShutdown)
		case p.offerLocked(e, held != nil), p.displaceLocked(e):
			p.unlock()
			return nil
		}
		waits := timed && !waited && o.wait > 0 || !timed && p.blocksLocked(e)
		if (waits || p.out.seats.lent > 0) && who.goroutine == "" && (o.set&setGroup != 0 || p.inHooks.Load() > 0) {
			p.unlock()
			who = p.withGoroutine(who, true)
			continue
		}
		if !waits {
			return p.overflowAndUnlock(ctx, e)
		}
		from := who.from
		if j := jobOf(e); j != nil && j.call {
			from = nil // Do counts the whole call
		}
		p.noteCaller(from, 0, +1)
		admitted, err := p.blockAndUnlock(ctx, e, o, held)
		p.noteCaller(from, 0, -1)
		if admitted {
			return nil
		}
		if policyDecides := timed && errors.Is(err, ErrDeadlock); err != nil && !policyDecides {
			p.lock()
			return p.rejectAndUnlock(e, err)
		}
		waited = true
	}
}

// offerLocked accepts e if there is room for it. Its submitter is inside if it holds up one
// of the pool's workers.
func (p *Pool) offerLocked(e *entry, inside bool) bool {
	o := &p.out
	if o.queue.Reordered() || o.settings.Growth == QueueFirst && p.roomLocked() <= 0 {
		p.startOwedLocked() // so that e takes no idle worker that a queued task counts on
	}
	if t := timerOf(e); t != nil {
		return p.offerTimerLocked(t, e)
	}
	grows := o.settings.Growth == QueueFirst && o.adaptive == nil && p.staffLocked() < o.settings.MaxWorkers && o.seats.vacant()
	switch {
	case !inside && p.roomForOutsidersLocked() <= 0:
		return false
	case p.startsAtOnceLocked(e):
	case p.roomLocked() > 0 && p.hasPlaceLocked(e) && !p.leavesRoomLocked(e), p.hasWorkerComingLocked(e):
		p.acceptLocked(e)
		p.enqueueLocked(e)
		p.readTailLocked()
		return true
	case grows && p.mayStartLocked(e, nil):
	case grows && p.hasPlaceLocked(e) && p.roomLocked() == 0 && o.queue.Ready():
		p.startNextLocked() // e cannot start, but can have the place of a task that can
		return p.offerLocked(e, inside)
	default:
		return false
	}
	p.acceptLocked(e)
	p.startLocked(e)
	return true
}

// startsAtOnceLocked reports whether e goes straight to a worker. In order of
// arrival that is only to a new one, since the queue is the quicker way to the others.
func (p *Pool) startsAtOnceLocked(e *entry) bool {
	if p.out.queue.Reordered() {
		return p.hasSpareWorkerLocked() && !p.out.queue.Ready() && p.mayStartLocked(e, nil)
	}
	return p.belowCoreLocked()
}

// dispatchLocked gives an accepted task to a worker or, room or not, to the queue.
func (p *Pool) dispatchLocked(e *entry) {
	if p.startsAtOnceLocked(e) {
		p.startLocked(e)
		return
	}
	p.enqueueLocked(e)
	p.readTailLocked()
}

// belowCoreLocked reports whether a task gets a new worker though others are idle.
// It needs the outbox lock.
func (p *Pool) belowCoreLocked() bool {
	o := &p.out
	return len(o.workers) < min(max(o.settings.CoreWorkers, 1), o.seats.open) && o.seats.vacant()
}

// owedLocked is the number of tasks at the head of the queue that have a worker
// coming to them. They count as active. In a fair order none does, since it cannot
// tell ahead how many tasks will be able to start; startOwedLocked finds out.
func (p *Pool) owedLocked() int { return min(p.out.queue.Len(), p.promisedLocked()) }

func (p *Pool) promisedLocked() int {
	if p.out.queue.Reordered() {
		return 0
	}
	return p.freeSeatsLocked()
}

// queuedLocked is the number of tasks that wait for another to finish.
func (p *Pool) queuedLocked() int { return p.out.queue.Len() - p.owedLocked() }

// roomLocked is the number of tasks that the queue would take.
func (p *Pool) roomLocked() int64 {
	o := &p.out
	capacity := o.settings.QueueCapacity
	if o.timers != nil {
		capacity = max(0, capacity-o.timers.places()) + p.queuedPeriodicLocked()
	}
	return int64(capacity) + int64(p.promisedLocked()-o.queue.Len())
}

// publishRoomLocked tells the fast path how many tasks it may admit. Workers
// only ever make more room, so the figure stays safe until the next slow path.
func (p *Pool) publishRoomLocked() {
	p.in.admitBelow = 0
	if o := &p.out; o.state == Running && !o.queue.Contested() && (o.queue.Reordered() || !p.belowCoreLocked()) {
		p.in.admitBelow = p.in.queue.Pushed() + min(p.roomLocked(), p.roomForOutsidersLocked())
	}
}

// staleAtLocked is the first time at which e has waited too long. It needs
// either lock, and MaxQueueWait on.
func (p *Pool) staleAtLocked(e *queue.Slot) time.Duration {
	return later(e.At+1, p.out.settings.MaxQueueWait)
}
