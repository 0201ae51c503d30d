package pool

import (
	"context"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/heap"
	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A timer is a scheduled task. It is in the heap, in the queue (job.queued), on a
// worker (job.worker) or finished. The outbox lock guards it.
type timer struct {
	job     job
	task    Task
	due     time.Duration
	id      uint64
	repeat  *repeat     // nil for a one-shot task
	unwatch func() bool // stops watching a tied context
	pending heap.Item[*timer]
	share   *queue.Share // nil if it has none
	queue.Marks
}

// repeat is the state of a periodic task.
type repeat struct {
	kind                    JobKind
	queued                  bool
	period, lateness        time.Duration
	runs, failures, skipped uint64
	lastError               error
	stopped                 error // why no further run may start
	fired                   list.Link[timer]
}

// timers is what a scheduler has beyond a pool.
type timers struct {
	heap           heap.Heap[*timer]
	fired          list.List[timer] // the periodic ones that are queued or running
	periodic       map[*timer]struct{}
	oneShots       int // in the heap
	periodicQueued int
	pendingByName  [otherName + 1]int // in the heap
	lastID         uint64
	skipped        uint64
}

// places is how much of the queue's capacity the timers hold.
func (ts *timers) places() int { return ts.oneShots + len(ts.periodic) }

func (ts *timers) next() time.Duration {
	if ts.heap.Len() == 0 {
		return never
	}
	return ts.first().due
}

func (ts *timers) first() *timer {
	t, _ := ts.heap.First()
	return t
}

func (ts *timers) remove(t *timer) {
	ts.heap.Remove(&t.pending)
	ts.pendingByName[t.Name]--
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

func timerOf(e *entry) *timer {
	if j := jobOf(e); j != nil {
		return j.timer
	}
	return nil
}

// queuedPeriodicLocked is the number of periodic tasks that count as queued.
// They take no place beyond the one that they always hold.
func (p *Pool) queuedPeriodicLocked() int {
	n := p.out.timers.periodicQueued
	if n == 0 || p.queuedLocked() == 0 {
		return 0
	}
	owed := p.owedLocked()
	for task := range p.out.queue.All {
		if owed--; owed < 0 {
			break
		}
		if task.Has(queue.Pinned) {
			n--
		}
	}
	return n
}

// entry returns the queue entry for t's next run.
func (t *timer) entry() entry {
	e := entry{Slot: queue.Slot{Task: t.task, At: t.due, Marks: t.Marks}, Ctx: &t.job}
	if t.share != nil {
		e.Share = *t.share
	}
	return e
}

func (p *Pool) offerTimerLocked(t *timer, e *entry) bool {
	if p.out.timers.places()+p.queuedLocked()-p.queuedPeriodicLocked() >= p.out.settings.QueueCapacity || !p.hasPlaceLocked(e) {
		return false
	}
	p.addTimerLocked(t, e)
	return true
}

func (p *Pool) addTimerLocked(t *timer, e *entry) {
	ts := p.out.timers
	ts.lastID++
	t.id, t.task, t.Marks = ts.lastID, e.Task, queue.Marks{Name: e.Name, Weight: 1, Flags: e.Flags}
	t.pending.Value = t
	if e.Has(queue.Shared) {
		t.share = new(e.Share)
	}
	if t.repeat != nil {
		t.Flags |= queue.Pinned // it would keep its place
		ts.periodic[t] = struct{}{}
	} else {
		ts.oneShots++
	}
	if t.Has(queue.Tied) {
		ctx := t.job.Context
		t.unwatch = context.AfterFunc(ctx, func() { t.job.cancel(endedDrop(ctx, 0), p.endedReason(ctx.Err())) })
	}
	p.setTimerLocked(t)
}

func (p *Pool) setTimerLocked(t *timer) {
	p.in.accepted++
	p.out.timers.pendingByName[t.Name]++
	p.out.timers.heap.Put(&t.pending, heap.Rank{Major: int64(t.due), Minor: int64(t.id)})
	p.setAlarmLocked(t.due)
}

// fireTimersLocked moves the tasks that are due to the queue, where they
// already have a place.
func (p *Pool) fireTimersLocked(now time.Duration) {
	ts := p.out.timers
	for ts != nil && ts.next() <= now {
		t := ts.first()
		ts.remove(t)
		if t.repeat != nil {
			ts.setQueued(t.repeat, true)
			ts.fired.Push(t, &t.repeat.fired)
		}
		e := t.entry()
		p.dispatchLocked(&e)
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
func (p *Pool) concludeTimerLocked(t *timer, r result) {
	err := r.err
	if t.repeat != nil && t.id != 0 { // with no id it was discarded on arrival
		if err = p.repeatLocked(t, r); err == nil {
			return
		}
		delete(p.out.timers.periodic, t)
	}
	if t.unwatch != nil {
		t.unwatch()
	}
	t.task, t.unwatch = nil, nil
	t.job.completeLocked(result{err: err, ran: r.ran})
}

// repeatLocked sets a periodic task's next run, or returns why there is none.
func (p *Pool) repeatLocked(t *timer, run result) (stopped error) {
	r, ts := t.repeat, p.out.timers
	ts.setQueued(r, false)
	switch {
	case r.stopped != nil:
	case p.out.state != Running:
		r.stopped = p.errShutdown
	case t.Has(queue.Tied) && t.job.Err() != nil:
		r.stopped = p.endedReason(t.job.Err())
	}
	if run.ran {
		r.runs++
	}
	if run.failed && (run.ran || r.stopped == nil) {
		r.failures++
		r.lastError = run.err
		p.reportLocked(t.Name, run.err)
	}
	if r.fired.Listed() {
		ts.fired.Remove(&r.fired)
		due, skipped := t.following(p.now())
		t.due, r.skipped, ts.skipped = due, r.skipped+skipped, ts.skipped+skipped
	}
	if r.stopped != nil {
		return r.stopped
	}
	t.job.queued, t.job.worker = queue.Place{}, nil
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

// missed is the number of ticks that have passed during a run that has yet to end.
func (t *timer) missed(now time.Duration) (ticks uint64) {
	if t.repeat.fired.Listed() {
		_, ticks = t.following(now)
	}
	return ticks
}

// skippedBy is the number of ticks that all periodic tasks have missed.
func (ts *timers) skippedBy(now time.Duration) uint64 {
	skipped := ts.skipped
	for t := range ts.fired.All {
		skipped += t.missed(now)
	}
	return skipped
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
	case t.repeat == nil || t.repeat.kind == FixedDelay || t.repeat.stopped != nil || p.out.state != Running:
		return time.Time{}
	default:
		due, _ = t.following(elapsed)
	}
	return now.Add(due - elapsed)
}

// dropTimerLocked ends a task that is not yet due.
func (p *Pool) dropTimerLocked(t *timer, d drop, why error) {
	p.out.timers.remove(t)
	p.tasks[t.Name].countDrop(d)
	p.concludeTimerLocked(t, result{err: why, failed: true})
}

// abandonTimersLocked ends the queued runs of periodic tasks and all tasks that
// are not yet due, and returns the latter.
func (p *Pool) abandonTimersLocked() (unrun []Task) {
	ts := p.out.timers
	if ts == nil {
		return nil
	}
	for t := range ts.periodic {
		if t.job.isQueued() {
			e := p.out.queue.Remove(t.job.queued)
			p.abandonLocked(&e)
		}
	}
	for ts.heap.Len() > 0 {
		t := ts.first()
		unrun = append(unrun, t.task)
		p.dropTimerLocked(t, abandoned, p.errShutdown)
	}
	return unrun
}
