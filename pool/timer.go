package pool

import (
	"context"
	"time"
)

// A timer is a scheduled task. It is in the heap, in the queue (job.queued), on a
// worker (job.worker) or finished. The outbox lock guards it.
type timer struct {
	job     job
	task    Task
	due     time.Duration
	id      uint64
	repeat  *repeat     // nil for a one-shot task
	stopped error       // why no further run may start
	unwatch func() bool // stops watching a tied context
	index   int32       // in the heap
	marks
}

// repeat is the state of a periodic task.
type repeat struct {
	kind                    JobKind
	queued                  bool
	period, lateness        time.Duration
	runs, failures, skipped uint64
	lastError               error
}

// timers is what a scheduler has beyond a pool.
type timers struct {
	heap           timerHeap
	periodic       map[*timer]struct{}
	oneShots       int // in the heap
	periodicQueued int
	lastID         uint64
	skipped        uint64
}

// places is how much of the queue's capacity the timers hold.
func (ts *timers) places() int { return ts.oneShots + len(ts.periodic) }

func (ts *timers) next() time.Duration {
	if len(ts.heap) == 0 {
		return never
	}
	return ts.heap[0].due
}

func (ts *timers) remove(t *timer) {
	ts.heap.remove(int(t.index))
	if t.repeat == nil {
		ts.oneShots--
	}
}

func (ts *timers) setQueued(r *repeat, queued bool) {
	if r.queued {
		ts.periodicQueued--
	}
	if r.queued = queued; queued {
		ts.periodicQueued++
	}
}

func (e *entry) timer() *timer {
	if j := e.job(); j != nil {
		return j.timer
	}
	return nil
}

func (h *head) startsWithPeriodic() bool {
	h.peek()
	return h.periodic()
}

// periodic reports whether the task at pl, which must not be a hole, is periodic.
func (pl place) periodic() bool {
	if pl.slot().flags&hasJob == 0 {
		return false
	}
	t := pl.chunk.contexts[pl.index].(*job).timer
	return t != nil && t.repeat != nil
}

// queuedPeriodicLocked is the number of periodic tasks that count as queued.
// They take no place beyond the one that they always hold.
func (p *Pool) queuedPeriodicLocked() int {
	n := p.out.timers.periodicQueued
	if n == 0 || p.queuedLocked() == 0 {
		return 0
	}
	for c, owed := p.out.queue.cursor, p.owedLocked(); owed > 0; {
		if pl := c.advance(); pl.slot().task != nil {
			owed--
			if pl.periodic() {
				n--
			}
		}
	}
	return n
}

// entry returns the queue entry for t's next run.
func (t *timer) entry() entry {
	return entry{slot{t.task, t.due, t.marks}, &t.job}
}

func (p *Pool) offerTimerLocked(t *timer, e *entry) bool {
	if p.out.timers.places()+p.queuedLocked()-p.queuedPeriodicLocked() >= p.out.settings.QueueCapacity {
		return false
	}
	p.addTimerLocked(t, e)
	return true
}

func (p *Pool) addTimerLocked(t *timer, e *entry) {
	ts := p.out.timers
	ts.lastID++
	t.id, t.task, t.marks = ts.lastID, e.task, marks{name: e.name, weight: 1, flags: e.flags}
	if t.repeat != nil {
		ts.periodic[t] = struct{}{}
	} else {
		ts.oneShots++
	}
	if t.tied() {
		ctx := t.job.Context
		t.unwatch = context.AfterFunc(ctx, func() { t.job.cancel(expired, p.endedReason(ctx.Err())) })
	}
	p.setTimerLocked(t)
}

func (p *Pool) setTimerLocked(t *timer) {
	p.in.accepted++
	p.out.timers.heap.push(t)
	p.setAlarmLocked(t.due)
}

// fireTimersLocked moves the tasks that are due to the queue, where they
// already have a place.
func (p *Pool) fireTimersLocked(now time.Duration) {
	ts := p.out.timers
	for ts != nil && ts.next() <= now {
		t := ts.heap[0].timer
		ts.remove(t)
		if t.repeat != nil {
			ts.setQueued(t.repeat, true)
		}
		e := t.entry()
		p.dispatchLocked(&e, false)
	}
}

// startLocked needs the outbox lock.
func (t *timer) startLocked() {
	if r, p := t.repeat, t.job.pool; r != nil {
		p.out.timers.setQueued(r, false)
		r.lateness = p.now() - t.due
	}
}

// concludeTimerLocked ends one run of t, whether it ran or was dropped.
func (p *Pool) concludeTimerLocked(t *timer, err error, ran bool) {
	if t.repeat != nil && t.id != 0 { // with no id it was discarded on arrival
		if err = p.repeatLocked(t, err, ran); err == nil {
			return
		}
		delete(p.out.timers.periodic, t)
	}
	if t.unwatch != nil {
		t.unwatch()
	}
	t.task, t.unwatch = nil, nil
	t.job.completeLocked(err, ran)
}

// repeatLocked sets a periodic task's next run, or returns why there is none.
func (p *Pool) repeatLocked(t *timer, err error, ran bool) (stopped error) {
	r, ts := t.repeat, p.out.timers
	ts.setQueued(r, false)
	switch {
	case t.stopped != nil:
	case p.out.state != Running:
		t.stopped = p.errShutdown
	case t.tied() && t.job.Err() != nil:
		t.stopped = p.endedReason(t.job.Err())
	}
	if ran {
		r.runs++
	}
	if err != nil && (ran || t.stopped == nil) {
		r.failures++
		r.lastError = err
		p.reportLocked(t.name, err)
	}
	if t.stopped != nil {
		return t.stopped
	}
	var skipped uint64
	t.due, skipped = t.following(p.now())
	r.skipped += skipped
	ts.skipped += skipped
	t.job.queued, t.job.worker = place{}, nil
	p.setTimerLocked(t)
	return nil
}

// following returns when a periodic task is next due if its run ends at now,
// and how many ticks that skips.
func (t *timer) following(now time.Duration) (due time.Duration, skipped uint64) {
	period := t.repeat.period
	if t.repeat.kind == FixedDelay {
		return later(now, period), 0
	}
	missed := max(0, now-t.due-1) / period
	return later(t.due+missed*period, period), uint64(missed)
}

// nextLocked needs the outbox lock. It works from now rather than the pool's
// epoch, because the wall clock may have been set since then.
func (t *timer) nextLocked(now time.Time) time.Time {
	p, due := t.job.pool, t.due
	elapsed := now.Sub(p.epoch)
	switch {
	case t.job.finished.Load():
		return time.Time{}
	case t.job.worker == nil:
	case t.repeat == nil || t.repeat.kind == FixedDelay || t.stopped != nil || p.out.state != Running:
		return time.Time{}
	default:
		due, _ = t.following(elapsed)
	}
	return now.Add(due - elapsed)
}

// dropTimerLocked ends a task that is not yet due.
func (p *Pool) dropTimerLocked(t *timer, d drop, why error) {
	p.out.timers.remove(t)
	p.tasks[t.name].countDrop(d)
	p.concludeTimerLocked(t, why, false)
}

// abandonTimersLocked ends the queued runs of periodic tasks and all tasks that
// are not yet due, and returns the latter.
func (p *Pool) abandonTimersLocked() (unrun []Task) {
	ts := p.out.timers
	if ts == nil {
		return nil
	}
	for t := range ts.periodic {
		if t.job.queued.chunk != nil {
			e := p.out.queue.remove(t.job.queued)
			p.abandonLocked(&e)
		}
	}
	for len(ts.heap) > 0 {
		t := ts.heap[0].timer
		unrun = append(unrun, t.task)
		p.dropTimerLocked(t, abandoned, p.errShutdown)
	}
	return unrun
}
