package pool

import (
	"context"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

const (
	// scanInterval is how often queued tasks are checked for an ended context.
	// Watching each context instead would cost more than running the task.
	scanInterval = 40 * time.Millisecond

	// sweepSlice is how many entries a sweep looks at before it lets others in.
	sweepSlice = 512

	// scanBudget is how long one scan may spend on tasks that it leaves in the queue.
	// The next goes on from there, so a long queue drains as fast as a short one.
	scanBudget = scanInterval / 32

	// maxReporters is how many sweeps may be held up in OnError. Past that no
	// sweep starts, so that the queue fills rather than the heap.
	maxReporters = 16
)

// QueuedLongerThan returns the number of queued tasks that a MaxQueueWait of d
// would drop now.
func (p *Pool) QueuedLongerThan(d time.Duration) int {
	p.lock()
	owed := p.owedLocked()
	p.in.mu.Unlock()
	defer p.out.mu.Unlock()
	n, now := 0, p.now()
	for task := range p.out.queue.All {
		if now-task.At <= d {
			break
		}
		n++
	}
	return max(0, n-owed)
}

// staleLocked reports whether e has waited longer than MaxQueueWait. It needs
// the outbox lock.
func (p *Pool) staleLocked(e *queue.Slot, now time.Duration) bool {
	limit := p.out.settings.MaxQueueWait
	return limit > 0 && now-e.At > limit
}

// oldestLocked needs the outbox lock, and a task in the queue.
func (p *Pool) oldestLocked() *queue.Slot {
	task, _ := p.out.queue.Oldest()
	return task
}

func (p *Pool) staleHeadLocked(now time.Duration) bool {
	return p.out.queue.Len() > 0 && p.staleLocked(p.oldestLocked(), now)
}

func (p *Pool) endedReason(err error) error { return &reason{p.name, endedInQueue{err}} }

// endedDrop is how to count a task whose ctx ended when it had waited so long.
func endedDrop(ctx context.Context, waited time.Duration) drop {
	if onPurpose(ctx, waited) {
		return withdrawn
	}
	return expired
}

func (p *Pool) expireOldestLocked(now time.Duration) {
	e := p.out.queue.RemoveOldest()
	p.noteWaitLocked(&e, now)
	p.dropLocked(&e, expired, p.out.reasons.stale)
}

// expireEndedLocked drops a task whose ctx has ended.
func (p *Pool) expireEndedLocked(e *entry, now time.Duration) {
	p.noteWaitLocked(e, now)
	p.out.adaptive.noteEndedLocked(e.Ctx, e, now)
	p.dropLocked(e, endedDrop(e.Ctx, now-e.At), p.endedReason(e.Ctx.Err()))
}

// expireLocked drops the task that w is about to start if nobody waits for it
// any more. MaxQueueWait spares one that had a worker coming to it, since that
// was never queued. It needs the outbox lock.
func (w *worker) expireLocked(owed bool) bool {
	p, e, now := w.pool, &w.entry, w.pool.out.sampler.Now
	how, why := expired, p.out.reasons.stale
	switch {
	case e.Has(queue.Watched) && e.Ctx.Err() != nil:
		how, why = endedDrop(e.Ctx, now-e.At), p.endedReason(e.Ctx.Err())
		p.out.adaptive.noteEndedLocked(e.Ctx, e, now)
	case p.out.adaptive != nil && p.out.adaptive.isHopelessLocked(e, now):
		why = p.out.reasons.hopeless
	case !p.staleLocked(&e.Slot, now), owed, p.hasSpareWorkerLocked() && p.queuedLocked() == 0:
		return false
	}
	p.lockInbox()
	p.dropLocked(e, how, why)
	p.in.mu.Unlock()
	w.releaseLocked()
	return true
}

func (p *Pool) nextSweepLocked(now time.Duration) time.Duration {
	o, next := &p.out, never
	if o.settings.MaxQueueWait > 0 && o.queue.Len() > 0 {
		next = max(p.staleAtLocked(p.oldestLocked()), now+clockTick)
	}
	if o.queue.Watches() {
		next = min(next, max(o.scanAt, now+clockTick))
	}
	return next
}

// sweepLocked drops the queued tasks that nobody waits for any more, without
// waiting for a worker to reach them. It lets go of the locks now and then.
// It reports only when it is over, so that a slow OnError keeps no place taken.
func (p *Pool) sweepLocked(now time.Duration) {
	o := &p.out
	if o.sweeping || o.reporters == maxReporters {
		return
	}
	o.sweeping = true
	var reports []report
	yield := func() {
		reports = append(reports, p.takeReportsLocked()...)
		p.unlock()
		p.lock()
	}

	for n := 1; p.staleHeadLocked(now); n++ {
		if p.settleLocked(); p.staleHeadLocked(now) {
			p.expireOldestLocked(now)
		}
		if n%sweepSlice == 0 {
			yield()
		}
	}
	if now >= o.scanAt && o.queue.Watches() {
		o.scanAt = now + scanInterval
		for spent, atEnd := time.Duration(0), false; spent < scanBudget && !atEnd; yield() {
			began, dropped := p.now(), 0
			atEnd = o.queue.Scan(sweepSlice, func(e entry) { dropped++; p.expireEndedLocked(&e, now) })
			if dropped < sweepSlice/16 {
				spent += p.now() - began
			}
		}
	}
	o.sweeping = false
	if o.reports = append(reports, o.reports...); len(o.reports) > 0 {
		o.reporters++
		defer func() {
			p.lock()
			o.reporters--
		}()
		p.unlock()
	}
}
