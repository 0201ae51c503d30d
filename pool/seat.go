package pool

import (
	"context"
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A pool has MaxWorkers seats, and a task is at work only while it holds one. A task
// that waits for its own pool keeps its worker but lends its seat, so that another
// worker can stand in. Afterwards it takes the next seat that is free, ahead of the
// queue.

// seats is guarded by the outbox lock.
type seats struct {
	open      int               // tasks start while fewer are taken; 0 in a paused pool
	lent      int               // by tasks that have yet to get one back
	returning list.List[worker] // those of them whose wait is over
	inHooks   int               // workers, with no seat to lend, whose hook waits for the pool
	taken     int
}

func (s *seats) vacant() bool { return s.taken < s.open }

// staffLocked is the number of workers that are not waiting for the pool. It needs
// the outbox lock.
func (p *Pool) staffLocked() int {
	return len(p.out.workers) - p.out.seats.lent - p.out.seats.inHooks
}

// freeSeatsLocked is the number of tasks that could start now, on workers that exist
// or that the growth order would start. It needs the outbox lock.
func (p *Pool) freeSeatsLocked() int {
	o := &p.out
	return max(0, min(max(p.staffLocked(), o.startBelow), o.seats.open)-o.seats.taken)
}

// roomForOutsidersLocked keeps lent seats from undoing the pool's bounds: to a submitter from
// outside, a task that waits still takes up a place. The pool's own tasks, whose submits the
// waiting ones may depend on, get all the room that there is.
func (p *Pool) roomForOutsidersLocked() int64 {
	o := &p.out
	if o.seats.lent+o.seats.inHooks == 0 {
		return math.MaxInt64
	}
	return int64(o.settings.QueueCapacity) + int64(max(0, o.seats.open-o.seats.taken)-o.queue.Len()-o.seats.lent-o.seats.inHooks)
}

// openSeatsLocked makes the seats follow the settings and the state, and fills them.
func (p *Pool) openSeatsLocked(now time.Duration) {
	o := &p.out
	if o.seats.open = p.limitLocked(); o.paused && o.state == Running {
		o.seats.open = 0
	}
	p.reseatLocked()
	for p.freeSeatsLocked() > 0 && p.staleHeadLocked(now) {
		p.expireOldestLocked(now) // new workers are not for tasks that are past their time
	}
	p.settleLocked()
}

// lending is what a worker knows of its task's seat.
type lending struct {
	loans     int           // waits under way, since a task may have several goroutines
	seated    chan struct{} // nil while it has its seat; closed when it has it again
	returning list.Link[worker]
	inHook    bool // it has no task, and waits in a hook
	since     time.Duration
	lentFor   time.Duration // before since
}

// A loan lasts for one wait. The nil loan is that of a caller from outside the pool.
type loan struct {
	lender *worker
	taskID uint64 // 0 if the lender waits in a hook
	ended  bool
}

// wait waits for done or the end of ctx, and lends the waiter's seat meanwhile. The awaited
// job, which may be nil, leads to done. Whoever closes done ends the loan that book is given.
func (p *Pool) wait(ctx context.Context, who waiter, awaited *job, done <-chan struct{}, book func(*loan)) error {
	p.noteCaller(who.from, 0, +1)
	defer p.noteCaller(who.from, 0, -1)
	if !who.mayBeInside() {
		return await(ctx, done)
	}
	p.lock()
	held := p.workerLocked(who)
	if held == nil || isClosed(done) {
		p.release()
		return await(ctx, done)
	}
	var sequence *string
	if awaited != nil && awaited.ties != nil {
		sequence = awaited.ties.inOrder
	}
	if err := p.checkWaitLocked(held, sequence); err != nil {
		p.release()
		return err
	}
	l := p.lendLocked(held, awaited)
	book(l)
	p.unlock()
	err := await(ctx, done)
	l.repay(err != nil)
	return err
}

// lendLocked frees the seat of w, which is about to wait and may be nil. If that is for a job
// in the queue, the job gets the seat: depth first, a tree of tasks needs only as many
// stand-ins as it is deep.
func (p *Pool) lendLocked(w *worker, awaited *job) *loan {
	o := &p.out
	switch {
	case w == nil, w.lending.inHook:
		return nil
	case !w.busy():
		w.lending.inHook = true
		o.seats.inHooks++
		return &loan{lender: w}
	}
	w.lending.loans++
	switch {
	case w.lending.returning.Listed(): // another of its goroutines goes on, while this one waits
		close(w.lending.seated)
		w.lending.seated = make(chan struct{})
		o.seats.returning.Remove(&w.lending.returning)
	case w.lending.seated == nil:
		w.lending.seated, w.lending.since = make(chan struct{}), p.now()
		if o.queue.Reordered() {
			o.queue.Fair() // brings w.ticket up to date
		}
		w.ticket.Suspend()
		o.seats.taken--
		o.seats.lent++
		if awaited != nil && awaited.isQueued() && o.seats.vacant() {
			p.startEarlyLocked(awaited)
		}
	}
	return &loan{lender: w, taskID: w.taskID}
}

func (p *Pool) startEarlyLocked(j *job) {
	var e entry
	if ticket, ok := p.out.queue.TakeEarly(&j.queued, &e); ok {
		p.sendLocked(&e, ticket)
	}
}

// current reports whether the task that made l has yet to return.
func (l *loan) current() bool {
	return l.lender.busy() && l.lender.taskID == l.taskID
}

// endLocked puts the lender in line for a seat. It needs the outbox lock.
func (l *loan) endLocked() {
	if l == nil || l.ended {
		return
	}
	l.ended = true
	if w, seats := l.lender, &l.lender.pool.out.seats; l.taskID == 0 {
		w.lending.inHook = false
		seats.inHooks--
	} else if l.current() {
		if w.lending.loans--; w.lending.loans == 0 {
			seats.returning.Push(w, &w.lending.returning)
		}
	}
}

// seatPatience is how long a task that has given up on a wait goes on waiting for a seat.
const seatPatience = 100 * time.Millisecond

// repay ends l, and returns when its task may go on. One that gave up on its wait soon goes
// on in any case, above the maximum as after a shrink: what it waited for may hold its seat
// until it is told to stop.
func (l *loan) repay(gaveUp bool) {
	if l == nil {
		return
	}
	w, p, seated := l.lender, l.lender.pool, closed
	p.lock()
	if !l.ended {
		p.startOwedLocked() // they were promised the free seats first
		l.endLocked()
	}
	if l.current() && w.lending.returning.Listed() {
		seated = w.lending.seated
	}
	p.unlock()
	if !gaveUp {
		<-seated
		return
	}
	select {
	case <-seated:
	case <-time.After(seatPatience):
		p.lock()
		if !isClosed(seated) {
			w.reseatLocked()
		}
		p.unlock()
	}
}

// reseatLocked gives the free seats to the tasks that want theirs back.
func (p *Pool) reseatLocked() {
	for more := p.out.seats.returning.Len() > 0; more; {
		more = p.reseatOneLocked()
	}
}

// reseatOneLocked needs the outbox lock.
func (p *Pool) reseatOneLocked() bool {
	o := &p.out
	if o.seats.taken >= o.settings.MaxWorkers {
		return false
	}
	for w := range o.seats.returning.All {
		if w.ticket.MayResume() {
			w.reseatLocked()
			return true
		}
	}
	return false
}

func (w *worker) reseatLocked() {
	w.endLendingLocked()
	w.ticket.Resume()
	w.pool.out.seats.taken++
}

func (w *worker) endLendingLocked() {
	seats := &w.pool.out.seats
	if w.lending.returning.Listed() {
		seats.returning.Remove(&w.lending.returning)
	}
	seats.lent--
	close(w.lending.seated)
	w.lending = lending{lentFor: w.lending.lentFor + w.pool.now() - w.lending.since}
}

// leaveSeatLocked gives up what w's task held. It needs the outbox lock.
func (w *worker) leaveSeatLocked() {
	p, seated := w.pool, !w.waiting()
	if p.out.queue.Forget(&w.ticket) { // it was alone, and so has lent nothing
		p.out.seats.taken--
		w.used, w.entry.Share = 0, queue.Share{}
		return
	}
	w.ticket.End(w.used, seated)
	if seated {
		p.out.seats.taken--
	} else { // it has returned while a goroutine of its own waits
		w.endLendingLocked()
	}
	w.ticket, w.used, w.entry.Share, w.lending.lentFor = queue.Ticket{}, 0, queue.Share{}, 0
	if seated && p.out.seats.returning.Len() > 0 {
		p.reseatOneLocked()
	}
}

func (w *worker) waiting() bool { return w.lending.seated != nil }

// seatedLocked is how long w's task has held a seat. It needs the outbox lock.
func (w *worker) seatedLocked(now time.Duration) time.Duration {
	if w.waiting() {
		now = w.lending.since
	}
	return max(0, w.runningLocked(now)-w.lending.lentFor)
}
