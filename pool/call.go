package pool

import (
	"context"
	"errors"
	"runtime"
	"runtime/pprof"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// Do runs t under the pool's limit, queue and statistics, and returns when t has
// returned or can no longer start. It returns t's error, the refusal that [Pool.Execute]
// would, or the drop that [Future.Wait] would. The task is tied to ctx, and its panic
// reaches the caller with its own value.
//
// The task runs on the caller's goroutine, in the place of a worker, whose [Local]
// resources it has. Only under LockOSThread does it go to the worker's thread. Like
// [pprof.Do], Do leaves the goroutine with ctx's labels.
func (p *Pool) Do(ctx context.Context, t Task, opts ...Option) error {
	o := options{set: setTied}
	o.merge(opts)
	var e entry
	if err := p.prepare(ctx, t, &o, &e); err != nil {
		return err
	}
	if !p.config.LockOSThread {
		e.Flags |= queue.Call
	}
	var who waiter
	if e.Has(queue.Labelled) {
		who = p.waiterIn(ctx)
		p.noteCaller(who.from, 0, +1)
		defer p.noteCaller(who.from, 0, -1)
	}

	p.lock()
	if o.name != "" {
		e.Name = p.nameLocked(o.name)
	}
	held := p.workerLocked(who)
	hasSeat := p.hasSeatForCallLocked(&e, held)
	if !hasSeat && held == nil && p.inHooks.Load() > 0 {
		p.unlock()
		who = p.withGoroutine(who, true)
		p.lock()
		held = p.workerLocked(who)
	}
	if err := p.checkWaitLocked(held, sequenceOf(&e)); err != nil {
		return p.rejectAndUnlock(&e, err)
	}
	l := p.lendLocked(held, nil)
	if !hasSeat || p.config.LockOSThread || len(p.out.idle) == 0 && p.config.OnWorkerStart != nil {
		return p.callLaterAndUnlock(ctx, &e, &o, hasSeat, l)
	}
	if len(p.out.idle) == 0 {
		p.prestartLocked()
	}
	p.acceptLocked(&e)
	w := p.popIdleLocked()
	w.entry, w.ticket = e, p.ticketLocked(&e)
	w.entry.Flags &^= queue.Watched // ctx was live a moment ago
	w.assignLocked()
	p.restoreLocked()
	p.in.mu.Unlock()
	w.beginLocked(true)
	p.out.mu.Unlock()
	return w.runCall(ctx, l)
}

// hasSeatForCallLocked reports whether e can start with no wait and without passing a
// queued task, or else in the seat of lender.
func (p *Pool) hasSeatForCallLocked(e *entry, lender *worker) bool {
	o := &p.out
	if e.Has(queue.Shared) {
		p.shareLocked()
	}
	switch {
	case o.state != Running:
		return false
	case lender != nil && lender.busy() && !lender.waiting():
		return o.seats.open > 0 && o.seats.taken <= o.settings.MaxWorkers && p.mayStartLocked(e, lender)
	}
	return p.hasSpareWorkerLocked() && !o.queue.Ready() && p.mayStartLocked(e, nil) && (lender != nil || p.roomForOutsidersLocked() > 0)
}

// callLaterAndUnlock is Do for a call that has to wait for a seat, or for a worker's start hook.
func (p *Pool) callLaterAndUnlock(ctx context.Context, e *entry, o *options, hasSeat bool, l *loan) error {
	j := &job{call: true, ties: &ties{loan: l}, done: make(chan struct{})}
	j.attach(p, e)
	if hasSeat {
		p.acceptLocked(e)
		p.startLocked(e)
	}
	if p.unlock(); !hasSeat {
		if err := p.admit(ctx, e, o); err != nil {
			l.repay(ctx.Err() != nil)
			return err
		}
	}
	done := j.done
	if await(ctx, done) != nil {
		j.expire()
		<-done
	}
	if j.ties.host != nil {
		return j.ties.host.runCall(ctx, l)
	}
	l.repay(!j.ran && ctx.Err() != nil)
	if j.panicked { // on a worker's thread, or under CallerRuns
		failure, _ := errors.AsType[*PanicError](j.err)
		if failure.Value == ErrGoexit { //nolint:errorlint // a panic with an error that wraps it is a panic
			runtime.Goexit()
		}
		panic(failure.Value)
	}
	return j.err
}

// handToCallerLocked wakes the caller of w's task, to run it. Until then w's own
// goroutine waits on w.wake. It needs the outbox lock.
func (w *worker) handToCallerLocked() {
	j := jobOf(&w.entry)
	w.entry.Ctx, w.entry.Flags = nil, w.entry.Flags&^queue.HasJob
	j.ties.host = w
	j.completeLocked(result{})
}

// runCall runs w's task on this goroutine.
func (w *worker) runCall(caller context.Context, l *loan) (err error) {
	how, returned := panicked, false
	defer func() {
		var value any
		if !returned {
			value = recover()
			err, how = newPanicError(value), panicked
		}
		pprof.SetGoroutineLabels(caller)
		w.finishAndLock(err, how, l)
		w.pool.lockInbox()
		w.giveBackLocked()
		w.pool.unlock()
		l.repay(false)
		if value != nil {
			panic(value) // on top of the first panic's frames, so a trace still shows them
		}
	}()
	ctx := w.ctx
	if w.entry.Has(queue.Labelled) {
		ctx = w.labelledContext(w.life.labelCall)
	} else {
		pprof.SetGoroutineLabels(w.life.labels)
	}
	err = w.task()(ctx)
	how, returned = w.ending(err), true
	return err
}

// giveBackLocked is for a worker whose call has ended. It goes straight to the next
// caller if it can, so that its own goroutine need not wake.
func (w *worker) giveBackLocked() {
	p, o := w.pool, &w.pool.out
	leaving := o.state != Running || len(o.workers) > o.keepUpTo || o.renewal.due && o.renewal.stale(w.life)
	for !leaving && !w.busy() {
		if !p.canTakeLocked() {
			w.parkLocked()
			return
		}
		if w.takeLocked(); !w.entry.Has(queue.Call) {
			break
		}
		p.in.mu.Unlock()
		began := w.beginLocked(false)
		p.lockInbox()
		if began {
			w.handToCallerLocked()
			return
		}
	}
	w.wake <- struct{}{}
}
