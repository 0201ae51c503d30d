package pool

import "time"

const (
	// scanInterval is how often queued tasks are checked for an ended context.
	// Watching each context instead would cost more than running the task.
	scanInterval = 40 * time.Millisecond

	// sweepSlice is how many entries a sweep looks at before it lets others in.
	sweepSlice = 1024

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
	for c := p.out.queue.cursor; c.seq < p.out.queue.end; {
		e := c.advance().slot()
		if e.task == nil {
			continue
		}
		if now-e.at <= d {
			break
		}
		n++
	}
	return max(0, n-owed)
}

// staleLocked reports whether e has waited longer than MaxQueueWait. It needs
// the outbox lock.
func (p *Pool) staleLocked(e *slot, now time.Duration) bool {
	limit := p.out.settings.MaxQueueWait
	return limit > 0 && now-e.at > limit
}

func (p *Pool) staleHeadLocked(now time.Duration) bool {
	return p.out.queue.len() > 0 && p.staleLocked(p.out.queue.peek(), now)
}

func (p *Pool) endedReason(err error) error { return &reason{p.name, endedInQueue{err}} }

func (p *Pool) expireHeadLocked(now time.Duration) {
	var e entry
	p.out.queue.pop(&e)
	p.expireLocked(&e, now, p.out.reasons.stale)
}

func (p *Pool) expireLocked(e *entry, now time.Duration, why error) {
	if e.weight > 0 {
		p.noteWaitLocked(e, now)
	}
	p.dropLocked(e, expired, why)
}

// expireLocked drops the task that w is about to start if nobody waits for it
// any more. MaxQueueWait spares one that had a worker coming to it, since that
// was never queued. It needs the outbox lock.
func (w *worker) expireLocked(owed bool) bool {
	p, e := w.pool, &w.entry
	var why error
	switch {
	case e.tied() && e.ctx.Err() != nil:
		why = p.endedReason(e.ctx.Err())
	case !p.staleLocked(&e.slot, p.out.sampler.now), owed, p.hasSpareWorkerLocked() && p.queuedLocked() == 0:
		return false
	default:
		why = p.out.reasons.stale
	}
	p.lockInbox()
	p.dropLocked(e, expired, why)
	p.in.mu.Unlock()
	w.freeLocked()
	return true
}

func (p *Pool) hasTiedLocked() bool {
	return p.out.queue.len() > 0 && p.in.lastTied > p.out.queue.seq
}

func (p *Pool) nextSweepLocked(now time.Duration) time.Duration {
	o, next := &p.out, never
	if o.settings.MaxQueueWait > 0 && o.queue.len() > 0 {
		next = max(p.staleAtLocked(o.queue.peek()), now+clockTick)
	}
	if p.hasTiedLocked() {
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
	var reports []error
	pause := func() {
		reports = append(reports, p.takeReportsLocked()...)
		p.unlock()
		p.lock()
	}

	for n := 1; p.staleHeadLocked(now); n++ {
		if p.owedLocked() > 0 {
			p.settleLocked()
		} else {
			p.expireHeadLocked(now)
		}
		if n%sweepSlice == 0 {
			pause()
		}
	}
	if now >= o.scanAt && p.hasTiedLocked() {
		o.scanAt = now + scanInterval
		for c, left := o.queue.cursor, p.in.lastTied-o.queue.seq; left > 0; left -= sweepSlice {
			p.scanLocked(&c, now)
			pause()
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

// scanLocked drops the tasks whose context has ended from one slice of the queue.
func (p *Pool) scanLocked(c *cursor, now time.Duration) {
	q := &p.out.queue
	if c.seq <= q.seq { // the head has overtaken c, whose chunk may be gone
		*c = q.cursor
	}
	for end := min(q.end, c.seq+sweepSlice); c.seq < end; {
		pl := c.advance()
		if s := pl.slot(); s.task == nil || !s.watched() {
			continue
		}
		if err := pl.chunk.contexts[pl.index].Err(); err != nil {
			e := q.remove(pl)
			p.expireLocked(&e, now, p.endedReason(err))
		}
	}
}
