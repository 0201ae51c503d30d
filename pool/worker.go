package pool

import (
	"context"
	"runtime/pprof"
	"slices"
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

	contexts     *contextBlock
	contextsLeft uint8

	retired   bool
	index     int // in outbox.workers
	idleSince time.Duration
}

func (w *worker) busy() bool { return w.ctx != nil }

func (w *worker) start() { go w.run(w.life) }

// run is a worker's goroutine.
func (w *worker) run(l *life) {
	defer func() {
		if l.over {
			l.end()
		} else { // a hook called runtime.Goexit
			go w.run(l)
		}
	}()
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
		w.finishAndLock(newPanicError(v), panicked)
		if v == nil { // runtime.Goexit cannot be stopped
			p.lockInbox()
			l.over = true
			w.newLifeLocked()
			p.unlock()
		}
	}()
	for w.nextLocked(l) {
		o.mu.Unlock()
		inTask = true
		err := w.task()(w.ctx)
		inTask = false
		if err != nil || w.weight > 0 || w.entry.flags&(hasJob|isTied) != 0 {
			w.finishAndLock(err, w.ending(err))
			continue
		}
		if !o.mu.TryLock() {
			o.lockSoon()
		}
		if w.tick != o.ticks {
			w.noteRunLocked(0, succeeded)
		}
		p.tasks[w.entry.name].Succeeded++
		w.freeLocked()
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
		case len(o.workers) > o.settings.MaxWorkers:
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
		case o.queue.len() == 0:
			if !p.letBatchGrowLocked() {
				w.restLocked()
			}
			continue
		default:
			w.takeLocked()
		}

		w.weight = 0
		if timed := o.sampler.pick(); timed || w.entry.weight > 0 {
			w.noteStartLocked(timed)
		}
		if (w.entry.tied() || o.settings.MaxQueueWait > 0) && w.expireLocked(woken) {
			woken = false
			continue
		}
		w.started, w.tick = o.sampler.now, o.ticks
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
}

// takeLocked makes w busy with the oldest task in the queue. It needs the
// outbox lock.
func (w *worker) takeLocked() {
	q := &w.pool.out.queue
	if !q.ready() {
		q.peek()
	}
	q.moveTo(&w.entry)
	q.step()
	w.assignLocked()
}

// assignLocked makes w busy with the task in w.entry. It needs the outbox lock.
func (w *worker) assignLocked() {
	o := &w.pool.out
	o.running++
	o.taskID++
	w.taskID, w.started = o.taskID, never
	if w.entry.flags == 0 {
		w.ctx = w.nextBareContext()
		return
	}
	w.ctx = w.newContext()
	if j := w.entry.job(); j != nil {
		j.startLocked(w)
	}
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

// task returns w's task inside the pool's middleware.
func (w *worker) task() Task {
	if len(w.pool.config.Middleware) == 0 {
		return w.entry.task
	}
	return w.wrappedTask()
}

func (w *worker) wrappedTask() Task {
	p, task := w.pool, w.entry.task
	name := p.tasks[w.entry.name].Name
	for _, middleware := range slices.Backward(p.config.Middleware) {
		next := task
		task = func(ctx context.Context) error { return middleware(ctx, name, next) }
	}
	return task
}

func (w *worker) ending(err error) ending {
	switch {
	case err == nil:
		return succeeded
	case w.ctx.Err() != nil:
		return interrupted
	}
	return failed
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
		pprof.SetGoroutineLabels(w.life.labels) // the task may have changed them
	}
	o.lockSoon()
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
