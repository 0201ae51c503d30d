package pool

import (
	"context"
	"runtime/debug"
	"runtime/pprof"
	"time"
)

// A worker is one of a pool's places for a running task. It keeps its place
// while renewal or runtime.Goexit replaces the goroutine, its life.
//
// The outbox lock guards the fields, but a busy worker's goroutine reads its
// task without it. A worker that is not busy is parked (it is in outbox.idle),
// is being woken, or is away in a hook and will come back to the queue unasked.
type worker struct {
	pool *Pool
	life *life
	wake chan struct{} // whoever takes the worker out of outbox.idle sends

	entry   entry
	ctx     context.Context // nil unless busy
	taskID  uint64
	started time.Duration
	tick    uint64 // outbox.ticks when the task started
	weight  uint8  // how many tasks its run time stands for; 0 if it is not timed

	retired   bool
	index     int // in outbox.workers
	idleSince time.Duration
}

func (w *worker) busy() bool { return w.ctx != nil }

func (w *worker) start() { go w.run(w.life) }

// run is a worker's goroutine.
func (w *worker) run(l *life) {
	var inTask, over bool
	defer func() {
		switch {
		case over:
			l.end()
		case inTask:
			defer l.end()
			w.replaceAfterGoexit()
		default: // a hook called runtime.Goexit
			go w.run(l)
		}
	}()
	l.begin()

	mu := &w.pool.out.mu
	mu.Lock()
	for w.nextLocked(l) {
		mu.Unlock()
		inTask = true
		err, how := w.call()
		inTask = false
		if w.weight > 0 {
			pprof.SetGoroutineLabels(l.labels) // the task may have changed them
		}
		w.finishAndLock(err, how)
	}
	over = true
	w.pool.lockInbox()
	w.pool.unlock()
}

// nextLocked makes w busy with a task that is ready to run, or reports that the
// life l is over. It needs the outbox lock, and lets go of it to wait.
func (w *worker) nextLocked(l *life) bool {
	p, o := w.pool, &w.pool.out
	for woken := false; ; {
		if o.waking == w {
			w.standByLocked()
			o.waking, woken = nil, true
		}
		switch {
		case w.retired || w.life != l:
			return false
		case w.busy():
			if w.beginLocked(false) {
				return true
			}
		case len(o.reports) > 0:
			p.lockInbox()
			p.unlock() // delivers them, and lets another worker have the queue meanwhile
			o.mu.Lock()
		case len(o.workers) > o.settings.MaxWorkers:
			p.retireLocked(w)
		case o.renewal.due && o.renewal.stale(l):
			p.lockInbox()
			p.renewLocked(w, p.now())
			p.in.mu.Unlock()
		case !woken && w.crowdedLocked():
			w.stepAsideLocked()
			woken = true
		case o.queue.len() > 0:
			o.queue.pop(&w.entry)
			w.assignLocked()
			if w.beginLocked(!woken) {
				return true
			}
		case !p.letBatchGrowLocked():
			w.restLocked()
		}
	}
}

// assignLocked makes w busy with the task in w.entry. It needs the outbox lock.
func (w *worker) assignLocked() {
	o := &w.pool.out
	o.running++
	o.taskID++
	w.taskID, w.started = o.taskID, never
	w.ctx = w.pool.newContextLocked(w.life, &w.entry)
	if j := w.entry.job(); j != nil {
		j.startLocked(w)
	}
}

// beginLocked does the bookkeeping for the start of w's task, or drops the task
// if nobody waits for it any more. It needs the outbox lock.
func (w *worker) beginLocked(mayBeStale bool) bool {
	p, o, e := w.pool, &w.pool.out, &w.entry
	w.weight = 0
	if o.sampler.pick() {
		w.weight = o.sampler.take(p.now())
		if w.weight == 1 && o.sampler.skipping() {
			p.lockInbox()
			p.setAlarmLocked(o.sampler.now + clockTick)
			p.in.mu.Unlock()
		}
	} else if e.weight > 0 {
		o.sampler.now = p.now()
	}
	now := o.sampler.now
	if e.weight > 0 {
		p.noteWaitLocked(e, now)
	}
	if e.tied() && e.ctx.Err() != nil {
		w.dropLocked(p.endedReason(e.ctx.Err()))
		return false
	}
	// A task that had a worker coming to it was never queued.
	if mayBeStale && p.staleLocked(&e.slot, now) && (!p.hasSpareWorkerLocked() || p.queuedLocked() > 0) {
		w.dropLocked(o.reasons.stale)
		return false
	}
	w.started, w.tick = now, o.ticks
	if o.blocked.len > 0 {
		p.lockInbox()
		p.admitBlockedLocked()
		p.in.mu.Unlock()
	}
	if o.waking == nil {
		p.wakeNextLocked()
	}
	return true
}

// dropLocked gives up w's task as expired. It needs the outbox lock.
func (w *worker) dropLocked(why error) {
	p := w.pool
	p.lockInbox()
	p.dropLocked(&w.entry, expired, why)
	p.in.mu.Unlock()
	w.freeLocked()
}

func (w *worker) freeLocked() {
	w.pool.out.running--
	w.entry.task, w.entry.ctx, w.ctx = nil, nil, nil
}

// restLocked looks at the tail of the queue, and parks w if there is nothing
// there. It needs the outbox lock, and lets go of it to wait.
func (w *worker) restLocked() {
	p, o := w.pool, &w.pool.out
	p.lockInbox()
	if o.blocked.len > 0 {
		p.admitBlockedLocked()
	}
	o.flood.noteBatch(o.queue.len())
	switch {
	case o.queue.len() > 0:
	case o.state != Running:
		p.retireLocked(w)
		p.retireIdleLocked(len(o.idle))
	default:
		w.parkAndRelock()
		return
	}
	p.in.mu.Unlock()
}

// parkAndRelock lets go of both locks until w is woken, and returns with the
// outbox lock held.
func (w *worker) parkAndRelock() {
	p, o := w.pool, &w.pool.out
	w.idleSince = p.now()
	o.idle = append(o.idle, w)
	p.setAlarmLocked(p.timeoutLocked())
	p.publishRoomLocked()
	p.in.needWake = o.waking == nil
	relay := &w.life.relay
	p.release()
	relay.unhook()
	<-w.wake
	o.mu.Lock()
}

// call runs w's task.
func (w *worker) call() (err error, how ending) { //nolint:revive,staticcheck // the error is the task's result, not call's
	defer func() {
		if v := recover(); v != nil {
			err, how = &PanicError{Value: v, Stack: debug.Stack()}, panicked
		}
	}()
	task := w.entry.task
	if len(w.pool.config.Middleware) > 0 {
		task = w.pool.wrap(task, w.entry.name)
	}
	switch err = task(w.ctx); {
	case err == nil:
		return nil, succeeded
	case w.ctx.Err() != nil:
		return err, interrupted
	}
	return err, failed
}

func (p *Pool) wrap(task Task, id nameID) Task {
	name := p.tasks[id].Name
	for i := len(p.config.Middleware) - 1; i >= 0; i-- {
		middleware, next := p.config.Middleware[i], task
		task = func(ctx context.Context) error { return middleware(ctx, name, next) }
	}
	return task
}

func (w *worker) endContext() {
	if w.entry.tied() {
		w.ctx.(*tiedContext).cancel(returned)
	}
}

// finishAndLock counts w's task as ended, and only then completes its Future.
// It returns with the outbox lock held.
func (w *worker) finishAndLock(err error, how ending) {
	p, o, e := w.pool, &w.pool.out, &w.entry
	w.endContext()
	var ended time.Duration
	if w.weight > 0 {
		ended = p.now()
	}
	o.mu.Lock()
	if w.weight > 0 || w.tick != o.ticks {
		w.noteRunLocked(ended, how)
	}
	p.tasks[e.name].countEnding(how)
	if e.flags&hasJob != 0 || err != nil {
		if e.timer() != nil {
			p.lockInbox()
			defer p.in.mu.Unlock()
		}
		p.concludeLocked(e, err, true)
	}
	w.freeLocked()
}

func (w *worker) replaceAfterGoexit() {
	p := w.pool
	w.finishAndLock(&PanicError{Value: ErrGoexit, Stack: debug.Stack()}, panicked)
	p.lockInbox()
	w.life = p.newLifeLocked(w)
	p.unlock()
}
