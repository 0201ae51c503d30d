package pool

import (
	"context"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/limit"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// AdaptiveStats describes the limit that an [Adaptive] pool keeps. It is zero for other pools.
type AdaptiveStats struct {
	Limit int // tasks that may be at work now; it leaves Settled for moments, to try another size or while tasks time out

	// The latest lasting move was from Previous to Settled.
	Settled, Previous int
	Reason            LimitReason
	Age               time.Duration // since that move
}

// A LimitReason is why an adaptive pool last moved its limit.
type LimitReason int

// The reasons.
const (
	LimitStarted   = LimitReason(limit.Started)   // it has not moved yet
	LimitRoom      = LimitReason(limit.Room)      // up: tasks waited, and more workers got more done
	LimitSaturated = LimitReason(limit.Saturated) // down: fewer workers got as much done
	LimitTimingOut = LimitReason(limit.TimingOut) // down: most tasks ran out of time
	LimitRecovered = LimitReason(limit.Recovered) // up: a cut for time-outs was of no further use
	LimitStalled   = LimitReason(limit.Stalled)   // up: tasks waited, and none of those at work ended
	LimitCapped    = LimitReason(limit.Capped)    // down: MaxWorkers was lowered
)

func (r LimitReason) String() string {
	return word([]string{"started", "room", "saturated", "timing-out", "recovered", "stalled", "capped"}, int(r))
}

// briefWait is a wait in the queue too short for any caller to mind, so that its deadline need not be asked.
const briefWait = time.Millisecond

// Tasks are in one race if they were submitted, and have ended, within raceMargin of each other.
const raceMargin = 5 * time.Millisecond

// adaptive joins a pool to its controller. The outbox lock guards it.
type adaptive struct {
	*limit.Controller
	pool *Pool

	// epoch is the pool's, since the Unix epoch. The controller goes by the time of day,
	// which replicas have in common.
	epoch     time.Duration
	lastEnd   time.Duration // of a timed task
	fullSince time.Duration // never, unless the housekeeper is watching for a stall
	overdue   queue.Overdue // isOverdue, bound once
	lookAt    time.Duration // the next look at the processors; never while one is under way

	blockedFor time.Duration                            // the wait of the latest blocked submitter to have its turn
	winner     struct{ submitted, ended time.Duration } // the latest success
}

// applyAdaptiveLocked makes the controller follow the settings.
func (p *Pool) applyAdaptiveLocked(now time.Duration) {
	switch o := &p.out; {
	case !o.settings.Adaptive:
		o.adaptive = nil
	case o.adaptive == nil:
		a := &adaptive{pool: p, epoch: time.Duration(p.epoch.UnixNano()), fullSince: never}
		a.Controller = limit.New(max(limit.First, o.seats.taken), o.settings.MaxWorkers, a.epoch+now)
		a.overdue, o.adaptive = a.isOverdue, a
	default:
		o.adaptive.SetMost(o.settings.MaxWorkers, o.adaptive.epoch+now)
	}
}

// limitLocked is the number of seats. It needs the outbox lock.
func (p *Pool) limitLocked() int {
	if a := p.out.adaptive; a != nil {
		return a.Limit()
	}
	return p.out.settings.MaxWorkers
}

// noteRunLocked tells the controller of w's task, which stands for so many. It needs the outbox lock.
func (a *adaptive) noteRunLocked(w *worker, ended time.Duration, how ending, weight uint64) {
	p := a.pool
	a.lastEnd = max(a.lastEnd, ended)
	s := limit.Sample{
		Now: a.epoch + a.lastEnd, Run: w.seatedLocked(ended), Weight: int(weight),
		AtWork: max(1, p.out.seats.taken), Name: uint8(w.entry.Name), Proven: p.tasks[w.entry.Name].Succeeded > 0,
	}
	if ended >= a.lookAt {
		a.lookAt = never
		go a.look(s.AtWork)
	}
	switch {
	case how == succeeded:
		a.winner.submitted, a.winner.ended = w.entry.At, ended
	case how == failed, how == panicked:
		s.Outcome = limit.Failed
	case w.cancelRequested() || !a.noteEndedLocked(w.ctx, &w.entry, ended):
		return // it says nothing of the load
	default:
		s.Outcome, s.Awaited = limit.TimedOut, p.out.queue.Len()+p.out.blocked.len > 0
	}
	before := a.Limit()
	if a.Observe(s); a.Limit() != before {
		p.lockInbox()
		a.moveSeatsLocked(ended)
		p.in.mu.Unlock()
	}
}

// noteEndedLocked reports whether e's ctx, which has ended, did so because its caller gave up
// rather than for a cause of its own. It needs the outbox lock, and a may be nil.
func (a *adaptive) noteEndedLocked(ctx context.Context, e *entry, now time.Duration) (gaveUp bool) {
	if a == nil || onPurpose(ctx, patience) || a.lostRace(ctx, e, now) {
		return false
	}
	after := now - e.At
	if a.pool.out.blocked.len > 0 { // e does not know how long it was blocked
		after = max(after, a.blockedFor)
	}
	a.GaveUp(after, a.epoch+now)
	return true
}

// lostRace reports whether e was cancelled just as a task that was submitted with it succeeded. Its
// caller then has its answer, and has not run out of time.
func (a *adaptive) lostRace(ctx context.Context, e *entry, now time.Duration) bool {
	return a.winner.ended > 0 && now-a.winner.ended <= raceMargin && (e.At-a.winner.submitted).Abs() <= raceMargin && onPurpose(ctx, 0)
}

func (a *adaptive) moveSeatsLocked(now time.Duration) {
	p := a.pool
	p.settleLocked() // what the old limit promised still holds
	p.openSeatsLocked(now)
	p.restoreLocked()
	p.setAlarmLocked(a.watchLocked(now))
}

// noteStartLocked has the housekeeper watch a pool whose last seat has been taken, since
// the controller hears nothing while no task ends. It needs the outbox lock.
func (a *adaptive) noteStartLocked(now time.Duration) {
	if p := a.pool; a.fullSince == never && !p.out.seats.vacant() {
		p.lockInbox()
		p.setAlarmLocked(a.watchLocked(now))
		p.in.mu.Unlock()
	}
}

// watchLocked returns when to look for a stall, which is never unless every seat is taken.
func (a *adaptive) watchLocked(now time.Duration) time.Duration {
	o := &a.pool.out
	if o.seats.vacant() || o.seats.open == 0 || a.Limit() == o.settings.MaxWorkers {
		a.fullSince = never
		return never
	}
	a.fullSince = min(a.fullSince, now)
	return a.StallsAt(a.epoch+a.fullSince) - a.epoch
}

// checkStallLocked is the housekeeper's look at the pool.
func (a *adaptive) checkStallLocked(now time.Duration) {
	if a.watchLocked(now) > now {
		return
	}
	a.fullSince = now
	if o := &a.pool.out; o.queue.Ready() || o.blocked.len > 0 || o.settings.QueueCapacity == 0 {
		go a.stall(o.seats.taken, now)
	}
}

// look tells the controller whether the tasks at work wait for processors. It needs no lock, and takes a while.
func (a *adaptive) look(atWork int) {
	processors := awaitedProcessors(atWork)
	a.pool.out.mu.Lock()
	defer a.pool.out.mu.Unlock()
	a.SetProcessors(processors)
	a.lookAt = a.pool.now() + processorCheck
}

// stall tells the controller that no task has ended by then, unless one does during a look.
func (a *adaptive) stall(atWork int, then time.Duration) {
	a.look(atWork)
	p := a.pool
	p.lock()
	defer p.unlock()
	if now := p.now(); a.lastEnd < then && p.out.adaptive == a && p.out.state != Terminated {
		a.Stall(a.epoch + now)
		a.moveSeatsLocked(now)
	}
}

// waiter describes a queued task, which is tied to ctx, to the controller.
func (a *adaptive) waiter(ctx context.Context, task *queue.Slot, now time.Duration) limit.Waiter {
	w := limit.Waiter{Name: uint8(task.Name), Waited: now - task.At}
	if deadline, ok := ctx.Deadline(); ok {
		w.Patience = max(1, deadline.Sub(a.pool.epoch)-task.At)
	}
	return w
}

func (a *adaptive) isOverdue(ctx context.Context, task *queue.Slot) bool {
	o := &a.pool.out
	now := max(a.lastEnd, o.sampler.Now)
	return now-task.At > briefWait && a.Overdue(a.waiter(ctx, task, now), o.queue.Len()+o.blocked.len, a.epoch+now)
}

// nextBlockedLocked returns the submitter who has l's turn: the oldest or, if that is overdue, the
// newest whose task is tied to its ctx as well. If that is overdue too, as where each key has
// one submitter, it is that of the latest key to come. a may be nil.
func (a *adaptive) nextBlockedLocked(l *lane) *submitter {
	s := l.submitters.First()
	if a == nil || l.share.InOrder || !s.entry.Movable() {
		return s
	}
	if a.isOverdue(s.entry.Ctx, &s.entry.Slot) {
		for s = l.submitters.Last(); !s.entry.Movable(); {
			s = s.link.Prev()
		}
		if latest := a.pool.out.blocked.latestLike(l); latest != nil && a.isOverdue(s.entry.Ctx, &s.entry.Slot) {
			s = latest
		}
	}
	a.blockedFor = a.lastEnd - s.entry.At
	return s
}

// takeLocked moves the next task into w.entry. It needs the outbox lock, and a queue that is ready.
func (a *adaptive) takeLocked(w *worker) {
	o := &a.pool.out
	if o.queue.Reordered() && !o.flood.unsorted {
		o.queue.Fair()
	}
	w.ticket = o.queue.TakeFresh(&w.entry, a.overdue)
}

// isHopelessLocked reports whether e, which is about to start, should leave its seat to a task
// with more time. It needs the outbox lock.
func (a *adaptive) isHopelessLocked(e *entry, now time.Duration) bool {
	p := a.pool
	return now-e.At > briefWait && e.Movable() && !e.Share.InOrder && p.mayLoseTasksLocked() &&
		p.out.queue.Len() > 0 && a.Hopeless(a.waiter(e.Ctx, &e.Slot, now))
}

// shedLocked accepts e in the place of an overdue task, if there is one.
func (a *adaptive) shedLocked(e *entry) bool {
	p := a.pool
	p.settleLocked()
	place, ok := p.out.queue.Stalest(e, p.sizeLocked(e), a.overdue)
	if ok {
		p.replaceLocked(place, e, p.out.reasons.shed)
	}
	return ok
}

// adaptiveStatsLocked needs the outbox lock.
func (p *Pool) adaptiveStatsLocked(now time.Duration) AdaptiveStats {
	a := p.out.adaptive
	if a == nil {
		return AdaptiveStats{}
	}
	move := a.LastMove()
	return AdaptiveStats{a.Limit(), move.To, move.From, LimitReason(move.Reason), max(0, a.epoch+now-move.At)}
}
