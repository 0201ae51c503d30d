package pool

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// Workers are woken one at a time. Each wakes the next once it has a task, if
// more are waiting. So short tasks share a few warm workers, and tasks that
// block still all get their own.

// hasSpareWorkerLocked reports whether a worker could be woken or started. It
// needs the outbox lock.
func (p *Pool) hasSpareWorkerLocked() bool {
	o := &p.out
	return (len(o.idle) > 0 || p.staffLocked() < o.startBelow) && o.seats.vacant()
}

// wakeNextLocked is offerWakeLocked for a caller that has only the outbox lock.
func (p *Pool) wakeNextLocked() {
	switch o := &p.out; {
	case o.waking != nil || !p.hasSpareWorkerLocked():
	case o.queue.Ready():
		o.waking = p.wakeLocked()
	default:
		p.lockInbox()
		empty := !o.queue.Ready()
		p.in.needWake = empty
		p.in.mu.Unlock()
		if !empty {
			o.waking = p.wakeLocked()
		}
	}
}

// offerWakeLocked wakes a worker if a task waits, or else leaves that to the
// next submitter.
func (p *Pool) offerWakeLocked() {
	o := &p.out
	p.in.needWake = o.waking == nil && p.hasSpareWorkerLocked()
	if p.in.needWake && o.queue.Ready() {
		p.in.needWake = false
		o.waking = p.wakeLocked()
	}
}

// wakeAndUnlockInbox is for a submitter that has to wake a worker.
func (p *Pool) wakeAndUnlockInbox() {
	if !p.out.mu.TryLock() { // against the lock order, it may only try
		p.in.needWake = false
		p.in.mu.Unlock()
		p.out.mu.Lock()
		p.wakeNextLocked()
		p.out.mu.Unlock()
		return
	}
	p.readTailLocked()
	p.offerWakeLocked()
	p.release()
}

// wakeLocked sends a spare worker to the queue, which must hold a task. It
// needs the outbox lock.
func (p *Pool) wakeLocked() *worker {
	o := &p.out
	o.flood.wokenAt = o.taskID
	if w := p.popIdleLocked(); w != nil {
		w.wake <- struct{}{}
		return w
	}
	return p.startNextLocked()
}

// startNextLocked starts a worker for the next task in the queue, which it takes with it,
// since its start hook may be slow. It needs the outbox lock.
func (p *Pool) startNextLocked() *worker {
	w := p.addWorkerLocked()
	w.takeLocked()
	w.start()
	return w
}

// popIdleLocked returns the worker that parked last, or nil. It needs the outbox lock.
func (p *Pool) popIdleLocked() (w *worker) {
	o := &p.out
	if n := len(o.idle) - 1; n >= 0 {
		w, o.idle[n], o.idle = o.idle[n], nil, o.idle[:n]
	}
	return w
}

// startLocked gives an accepted task that is not in the queue to a worker.
func (p *Pool) startLocked(e *entry) { p.sendLocked(e, p.ticketLocked(e)) }

func (p *Pool) sendLocked(e *entry, ticket queue.Ticket) {
	var w *worker
	if !p.belowCoreLocked() {
		w = p.popIdleLocked()
	}
	if w != nil {
		w.wake <- struct{}{}
	} else {
		w = p.addWorkerLocked()
		w.start()
	}
	w.entry, w.ticket = *e, ticket
	w.assignLocked()
}

// canTakeLocked reports whether there is a task to start and a seat for it. It needs
// the outbox lock.
func (p *Pool) canTakeLocked() bool { return p.out.seats.vacant() && p.out.queue.Ready() }

// startOwedLocked hands every task that can start to a worker that is not away.
func (p *Pool) startOwedLocked() {
	if w := p.out.waking; w != nil && !w.retired && !w.busy() && p.canTakeLocked() {
		w.takeLocked()
	}
	for p.hasSpareWorkerLocked() && p.out.queue.Ready() {
		if w := p.wakeLocked(); !w.busy() {
			w.takeLocked()
		}
	}
}

// settleLocked hands every task that is owed a worker to one, so that what is
// left in the queue is exactly what counts as queued.
func (p *Pool) settleLocked() {
	p.startOwedLocked()
	for i := 0; i < len(p.out.workers) && p.owedLocked() > 0; i++ {
		if w := p.out.workers[i]; !w.busy() && !w.lending.inHook {
			w.takeLocked() // it is away, and will be back
		}
	}
}

// addWorkerLocked needs the outbox lock.
func (p *Pool) addWorkerLocked() *worker {
	o := &p.out
	w := &worker{pool: p, wake: make(chan struct{}, 1), index: len(o.workers)}
	w.newLifeLocked()
	o.workers = append(o.workers, w)
	o.largestWorkers, o.keepUpTo = max(o.largestWorkers, len(o.workers)), max(o.keepUpTo, len(o.workers))
	return w
}

func (p *Pool) prestartLocked() {
	w := p.addWorkerLocked()
	if p.config.OnWorkerStart == nil { // nobody should be sent to a worker that is still in its hook
		w.life.parked = true
		p.out.idle = append(p.out.idle, w)
	}
	w.start()
}

// retireLocked takes a worker that is neither busy nor parked out of the pool.
// It needs the outbox lock.
func (p *Pool) retireLocked(w *worker) {
	o := &p.out
	n := len(o.workers) - 1
	last := o.workers[n]
	o.workers[w.index], last.index = last, w.index
	o.workers[n], o.workers = nil, o.workers[:n]
	w.retired = true
}

// retireIdleLocked ends up to n idle workers, those that have idled longest.
func (p *Pool) retireIdleLocked(n int) {
	o := &p.out
	n = max(0, min(n, len(o.idle)))
	for _, w := range o.idle[:n] {
		p.retireLocked(w)
		w.wake <- struct{}{}
	}
	o.idle = slices.Delete(o.idle, 0, n)
}

// surplusLocked is the number of workers that KeepAlive may end.
func (p *Pool) surplusLocked() int {
	o := &p.out
	if o.settings.CoreTimeout {
		return len(o.idle)
	}
	return min(len(o.idle), len(o.workers)-o.settings.CoreWorkers)
}

// timeoutLocked is when KeepAlive next ends a worker.
func (p *Pool) timeoutLocked() time.Duration {
	if p.surplusLocked() <= 0 {
		return never
	}
	return later(p.out.idle[0].idleSince, p.out.settings.KeepAlive)
}

func (p *Pool) timeOutLocked(now time.Duration) {
	if p.timeoutLocked() > now {
		return
	}
	p.settleLocked()
	o, n := &p.out, 0
	for n < p.surplusLocked() && now-o.idle[n].idleSince >= o.settings.KeepAlive {
		n++
	}
	p.retireIdleLocked(n)
}
