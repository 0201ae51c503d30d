package pool

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// A pool has MaxWorkers seats, and a task is at work only while it holds one. A task
// that waits for its own pool keeps its worker but lends its seat, so that another
// worker can stand in. Afterwards it takes the next seat that is free, ahead of the
// queue.

// seats is guarded by the outbox lock.
type seats struct {
	taken     int
	open      int               // tasks start while fewer are taken; 0 in a paused pool
	lent      int               // by tasks that have yet to get one back
	returning list.List[worker] // those of them whose wait is over
	inOnError int               // workers, with no seat to lend, whose OnError waits for the pool
}

func (s *seats) vacant() bool { return s.taken < s.open }

// staffLocked is the number of workers that are not waiting for the pool. It needs
// the outbox lock.
func (p *Pool) staffLocked() int {
	return len(p.out.workers) - p.out.seats.lent - p.out.seats.inOnError
}

// freeLocked is the number of tasks that could start now, on workers that exist
// or that the growth order would start. It needs the outbox lock.
func (p *Pool) freeLocked() int {
	o := &p.out
	return max(0, min(max(p.staffLocked(), o.startBelow), o.seats.open)-o.seats.taken)
}

// openSeatsLocked makes the seats follow the settings and the state, and fills them.
func (p *Pool) openSeatsLocked(now time.Duration) {
	o := &p.out
	if o.seats.open = o.settings.MaxWorkers; o.paused && o.state == Running {
		o.seats.open = 0
	}
	p.reseatLocked()
	for p.freeLocked() > 0 && p.staleHeadLocked(now) {
		p.expireOldestLocked(now) // new workers are not for tasks that are past their time
	}
	p.settleLocked()
}

// lending is what a worker knows of its task's seat.
type lending struct {
	loans     int           // waits under way, since a task may have several goroutines
	seated    chan struct{} // nil while it has its seat; closed when it has it again
	returning list.Link[worker]
	since     time.Duration
	lentFor   time.Duration // before since
}

// A loan lasts for one wait. The nil loan is that of a caller from outside the pool.
type loan struct {
	pool   *Pool
	lender *worker // nil for a worker that is in OnError
	taskID uint64
	ended  bool
}

// mayLend reports whether a wait may hold up one of p's workers.
func (p *Pool) mayLend(waiter taskctx.Context) bool { return waiter != nil || p.inOnError.Load() > 0 }

// lenderLocked returns the worker that runs waiter, or nil if that has returned.
func lenderLocked(waiter taskctx.Context) *worker {
	if waiter != nil && workerOf(waiter).ctx == waiter {
		return workerOf(waiter)
	}
	return nil
}

// checkWaitLocked refuses a wait, made with ctx, that only a break of order could end.
// It is for a task in a sequence or, with nil, for any other or for room.
func (p *Pool) checkWaitLocked(ctx context.Context, sequence *string) error {
	if !p.config.Ordered && sequence == nil {
		return nil
	}
	for task := range p.tasksIn(ctx) {
		switch w := lenderLocked(task); {
		case w == nil:
			return nil
		case p.config.Ordered:
			return &reason{p.name, fmt.Errorf("%w: an ordered pool starts no task until this one has returned", ErrDeadlock)}
		case w.entry.Share.InOrder && w.entry.Share.Sequence == *sequence:
			return &reason{p.name, fmt.Errorf("%w: no other task of its InOrder key starts until it has returned", ErrDeadlock)}
		}
	}
	return nil
}

// lendLocked frees the seat of the task that is about to wait. If that is for a job
// in the queue, the job gets the seat: depth first, a tree of tasks needs only as many
// stand-ins as it is deep.
func (p *Pool) lendLocked(waiter taskctx.Context, awaited *job) *loan {
	o, w := &p.out, lenderLocked(waiter)
	if w == nil {
		if p.inOnError.Load() == 0 || !calledFrom((*Pool).unlockInOnError) {
			return nil
		}
		o.seats.inOnError++
		return &loan{pool: p}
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
		w.ticket.Pause()
		o.seats.taken--
		o.seats.lent++
		if awaited != nil && awaited.isQueued() && o.seats.vacant() {
			p.startEarlyLocked(awaited)
		}
	}
	return &loan{pool: p, lender: w, taskID: w.taskID}
}

// lendAndUnlock lets go of the outbox lock, and waits for done or the end of ctx. The
// end of the awaited job, if there is one, closes done.
func (p *Pool) lendAndUnlock(ctx context.Context, waiter taskctx.Context, awaited *job, done <-chan struct{}) error {
	if !p.mayLend(waiter) || isClosed(done) {
		p.out.mu.Unlock()
		return await(ctx, done)
	}
	p.lockInbox()
	var sequence *string
	if awaited != nil {
		sequence = awaited.inOrder
	}
	if err := p.checkWaitLocked(ctx, sequence); err != nil {
		p.unlock()
		return err
	}
	l := p.lendLocked(waiter, awaited)
	if awaited != nil && l != nil {
		awaited.loan = l
	}
	p.unlock()
	defer l.repay()
	return await(ctx, done)
}

func (p *Pool) startEarlyLocked(j *job) {
	var e entry
	if ticket, ok := p.out.queue.TakeEarly(&j.queued, &e); ok {
		p.sendLocked(&e, ticket)
	}
}

// current reports whether the task that made l has yet to return.
func (l *loan) current() bool {
	return l.lender != nil && l.lender.busy() && l.lender.taskID == l.taskID
}

// endLocked puts the lender in line for a seat. It needs the outbox lock.
func (l *loan) endLocked() {
	if l == nil || l.ended {
		return
	}
	l.ended = true
	if w, seats := l.lender, &l.pool.out.seats; w == nil {
		seats.inOnError--
	} else if l.current() {
		if w.lending.loans--; w.lending.loans == 0 {
			seats.returning.Push(w, &w.lending.returning)
		}
	}
}

// repay ends l, and returns when its task may go on.
func (l *loan) repay() {
	if l == nil {
		return
	}
	p, seated := l.pool, closed
	p.lock()
	if !l.ended {
		p.startOwedLocked() // they were promised the free seats first
		l.endLocked()
	}
	if l.current() && l.lender.lending.returning.Listed() {
		seated = l.lender.lending.seated
	}
	p.unlock()
	<-seated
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
			w.endLendingLocked()
			w.ticket.Resume()
			o.seats.taken++
			return true
		}
	}
	return false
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
	if p.out.queue.Forget(&w.ticket); seated {
		w.ticket.Pause()
		p.out.seats.taken--
	} else { // it has returned while a goroutine of its own waits
		w.endLendingLocked()
	}
	w.ticket.End(w.used)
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

// unlockInOnError is unlock for a worker with reports to deliver. OnError has no ctx
// to tell the pool that it is a worker that waits, so the pool looks for this
// method on the stack.
//
//go:noinline
func (p *Pool) unlockInOnError() {
	p.inOnError.Add(1)
	defer p.inOnError.Add(-1)
	p.unlock()
}

// calledFrom reports whether a method is on the caller's stack.
func calledFrom[M func(*Pool) | func(*member, context.Context) error](method M) bool {
	const deepest = 256 // calls between that method and the pool
	var callers [deepest]uintptr
	entry := reflect.ValueOf(method).Pointer()
	for _, pc := range callers[:runtime.Callers(0, callers[:])] {
		if runtime.FuncForPC(pc-1).Entry() == entry {
			return true
		}
	}
	return false
}
