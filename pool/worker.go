package pool

import (
	"context"
	"runtime/pprof"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// A worker runs one task at a time, in one of the pool's seats. It stays while
// renewal or runtime.Goexit replaces its goroutine, its life.
//
// The outbox lock guards the fields, but the goroutine that runs a busy worker's
// task reads the task without it. A worker that is not busy is parked (it is in
// outbox.idle), is being woken, or is away in a hook and will come back to the queue
// unasked.
type worker struct {
	pool *Pool
	life *life
	wake chan struct{} // whoever takes the worker out of outbox.idle sends

	entry    entry
	ctx      context.Context // a taskctx.Context; nil unless busy
	taskID   uint64
	started  time.Duration
	unlocked time.Duration // a later start, for a task of a sample; only its goroutine uses this
	tick     uint64        // outbox.ticks when the task started
	changes  uint64        // outbox.changes when nextLocked last chose a task for it
	weight   uint8         // how many tasks its run time stands for; 0 if it is not timed
	contexts taskctx.Supply

	ticket    queue.Ticket
	used      time.Duration // what the task's key is charged for it
	lending   lending
	cancelled atomic.Uint64 // the latest taskID that was cancelled through the pool

	retired   bool
	goroutine string // its life's; see waiter
	index     int    // in outbox.workers
	idleSince time.Duration

	// For a submitter that runs its own task under CallerRuns:
	caller list.Link[worker]
	host   context.Context // the ctx that it submitted with
}

func (w *worker) busy() bool { return w.ctx != nil }

func (w *worker) start() { go w.run(w.life) }

// run is a worker's goroutine. The agent knows one by this frame, or by runCall's.
func (w *worker) run(l *life) {
	defer func() {
		if l.over {
			l.end()
		} else { // a hook called runtime.Goexit
			go w.run(l)
		}
	}()
	goroutine := thisGoroutine()
	w.pool.out.mu.Lock()
	w.goroutine = goroutine
	w.pool.out.mu.Unlock()
	l.begin()
	w.pool.out.mu.Lock()
	for !l.over {
		w.serveLocked(l)
	}
	w.pool.lockInbox()
	w.pool.unlock()
}

// serveLocked runs tasks until the life l is over or a task panics. It needs
// the outbox lock, and lets go of it for each task.
func (w *worker) serveLocked(l *life) {
	p, o := w.pool, &w.pool.out
	inTask := false
	defer func() {
		if !inTask {
			return
		}
		v := recover()
		pprof.SetGoroutineLabels(l.labels)
		w.finishAndLock(newPanicError(v), panicked, nil)
		if v == nil { // runtime.Goexit cannot be stopped
			p.lockInbox()
			l.over = true
			w.newLifeLocked()
			p.unlock()
		}
	}()
	for carryOn := false; carryOn || w.nextLocked(l); {
		carryOn = false
		if w.entry.Has(queue.Call) {
			w.handToCallerLocked()
			o.mu.Unlock()
			<-w.wake
			o.mu.Lock()
			continue
		}
		o.mu.Unlock()
		inTask = true
		if w.weight > 1 { // in a flood, letting go of the lock can take longer than the task
			w.unlocked = p.now()
		}
		ctx := w.ctx
		if w.entry.Has(queue.Labelled) {
			ctx = w.labelledContext(l.label)
		}
		err := w.task()(ctx)
		pprof.SetGoroutineLabels(l.justLabels) // the task may have changed them
		if err != nil || w.weight > 0 || w.entry.Has(queue.HasJob|queue.Tied) {
			how := w.ending(err)
			inTask = false
			w.finishAndLock(err, how, nil)
			continue
		}
		inTask = false
		if !o.mu.TryLock() {
			o.lockSoon()
		}
		p.tasks[w.entry.Name].Succeeded++
		if carryOn = w.carryOnLocked(); carryOn {
			continue
		}
		if w.tick != o.ticks {
			w.noteRunLocked(0, succeeded)
		}
		w.releaseLocked()
	}
	l.over = true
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
			woken = true
		case len(o.reports) > 0:
			p.lockInbox()
			p.unlock() // delivers them, and lets another worker have the queue meanwhile
			o.mu.Lock()
			continue
		case len(o.workers) > o.keepUpTo:
			p.retireLocked(w)
			continue
		case o.renewal.due && o.renewal.stale(l):
			p.lockInbox()
			p.renewLocked(w, p.now())
			p.in.mu.Unlock()
			continue
		case !woken && w.crowdedLocked():
			w.stepAsideLocked()
			woken = true
			continue
		case o.queue.Reordered() && w.takeInFloodLocked():
			w.assignLocked()
		case !o.seats.vacant() || !o.queue.Ready():
			w.restLocked()
			continue
		default:
			if o.queue.Reordered() && !o.flood.unsorted { // a task may have arrived that goes first
				p.lockInbox()
				p.in.mu.Unlock()
			}
			w.takeLocked()
			w.changes = o.changes
		}
		if w.beginLocked(woken) {
			if o.blocked.len > 0 {
				p.lockInbox()
				p.admitBlockedLocked()
				p.in.mu.Unlock()
			}
			if o.waking == nil && p.hasSpareWorkerLocked() {
				p.wakeNextLocked()
			}
			return true
		}
		woken = false
	}
}

// carryOnLocked is a short cut through releaseLocked and nextLocked, for a worker in a flood of
// plain tasks. It holds while nothing else has happened to the pool, so that nextLocked would
// decide as it did. It needs the outbox lock.
func (w *worker) carryOnLocked() bool {
	o := &w.pool.out
	if w.changes != o.changes || w.taskID != o.taskID || o.blocked.len+o.seats.lent > 0 || w.lending.lentFor > 0 || o.settings.MaxQueueWait > 0 ||
		o.queue.Reordered() || !o.queue.PopPlain(&w.entry) {
		return false
	}
	o.taskID++
	if w.taskID = o.taskID; w.entry.Flags == 0 {
		w.ctx = w.contexts.Next()
	} else {
		w.ctx = w.contexts.Derive(w.entry.Ctx, taskctx.Untied)
	}
	if timed := o.sampler.Pick(w.taskID); timed || w.entry.Weight > 0 {
		w.noteStartLocked(timed)
	}
	w.started = o.sampler.Now
	return true
}

// takeLocked makes w busy with the next task in the queue. It needs the outbox lock.
func (w *worker) takeLocked() {
	switch o := &w.pool.out; {
	case o.adaptive != nil:
		o.adaptive.takeLocked(w)
	case o.queue.Reordered():
		w.takeFairlyLocked()
	default:
		o.queue.Pop(&w.entry)
	}
	w.assignLocked()
}

// assignLocked gives w a seat for the task in w.entry. It needs the outbox lock.
func (w *worker) assignLocked() {
	o := &w.pool.out
	o.seats.taken++
	o.taskID++
	w.taskID, w.started = o.taskID, never
	if !w.entry.Has(queue.HasContext) {
		w.ctx = w.contexts.Next()
		return
	}
	w.ctx = w.newContext()
	if j := jobOf(&w.entry); j != nil {
		j.startLocked(w)
	}
}

// beginLocked starts the clock for w's task, or drops it and reports false if nobody
// waits for it any more. It needs the outbox lock.
func (w *worker) beginLocked(owed bool) bool {
	o := &w.pool.out
	w.weight = 0
	if timed := o.sampler.Pick(w.taskID); timed || w.entry.Weight > 0 {
		w.noteStartLocked(timed)
	}
	if (w.entry.Has(queue.Watched) || o.settings.MaxQueueWait > 0) && w.expireLocked(owed) {
		return false
	}
	w.started, w.tick = o.sampler.Now, o.ticks
	return true
}

// releaseLocked takes w's task and its seat from it. It needs the outbox lock.
func (w *worker) releaseLocked() {
	if o := &w.pool.out; o.seats.lent > 0 || w.lending.lentFor > 0 || o.queue.Reordered() {
		w.leaveSeatLocked()
	} else {
		o.seats.taken--
	}
	w.entry.Task, w.entry.Ctx, w.ctx = nil, nil, nil
}

// restLocked looks at the tail of the queue, and parks w if there is nothing
// for it there. It needs the outbox lock, and lets go of it to wait.
func (w *worker) restLocked() {
	p, o := w.pool, &w.pool.out
	p.lockInbox()
	if o.blocked.len > 0 {
		p.admitBlockedLocked()
	}
	switch {
	case w.busy(), p.canTakeLocked():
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
	w.parkLocked()
	p.publishRoomLocked()
	p.in.needWake = o.waking == nil
	p.release()
	<-w.wake
	o.mu.Lock()
}

func (w *worker) parkLocked() {
	p := w.pool
	p.out.idle = append(p.out.idle, w)
	p.setAlarmLocked(p.timeoutLocked())
}

// task returns w's task inside the pool's middleware.
func (w *worker) task() Task {
	if len(w.pool.config.Middleware) == 0 {
		return w.entry.Task
	}
	return w.wrappedTask()
}

func (w *worker) wrappedTask() Task {
	p, task := w.pool, Task(w.entry.Task)
	name := p.tasks[w.entry.Name].Name
	for _, middleware := range slices.Backward(p.config.Middleware) {
		next := task
		task = func(ctx context.Context) error { return middleware(ctx, name, next) }
	}
	return task
}

// finishAndLock counts w's task as ended, and only then completes its Future. Its
// seat goes back to the lender of l, if there is one. It returns with the outbox lock
// held.
func (w *worker) finishAndLock(err error, how ending, l *loan) {
	p, o, e := w.pool, &w.pool.out, &w.entry
	w.endContext()
	ended := w.started
	if w.weight > 0 {
		ended = p.now()
	}
	o.lockSoon()
	if w.weight > 0 || w.tick != o.ticks {
		w.noteRunLocked(ended, how)
	}
	w.idleSince = max(ended, o.sampler.Now)
	row := p.tasks[e.Name]
	row.countEnding(how)
	if how != succeeded && how != calledOff {
		p.noteFailureLocked(row, err, how)
	}
	if e.Has(queue.HasJob) || err != nil {
		if timerOf(e) != nil {
			p.lockInbox()
			defer p.in.mu.Unlock()
		}
		p.concludeLocked(e, result{err: err, failed: how != succeeded, ran: true, panicked: how == panicked})
	}
	l.endLocked()
	w.releaseLocked()
}
