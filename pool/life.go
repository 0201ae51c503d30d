package pool

import (
	"context"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"
)

// A life is one goroutine's time as a worker: what users know as the worker's
// name, age and Local resources.
type life struct {
	worker *worker
	id     uint64 // in order of birth
	name   string
	born   time.Time
	labels context.Context // nil for a submitter that runs its own task

	renewed bool // a renewal ends it; the outbox lock guards this

	// Only its goroutine uses these once it has started.
	hooked bool
	over   bool
	parked bool // it is born idle

	locals locals
	relay  relay
}

// newLifeLocked gives w its next life. It needs the outbox lock.
func (w *worker) newLifeLocked() {
	p, o := w.pool, &w.pool.out
	o.lives++
	o.lastLife++
	l := &life{worker: w, id: o.lastLife, born: time.Now()}
	l.name = p.name + "-" + strconv.FormatUint(l.id, 10)
	l.labels = pprof.WithLabels(context.Background(), pprof.Labels(PoolLabel, p.name, WorkerLabel, l.name))
	w.life, w.contextsLeft = l, 0
}

func (l *life) info() WorkerInfo { return WorkerInfo{Name: l.name, Born: l.born} }

func (l *life) begin() {
	w, p := l.worker, l.worker.pool
	pprof.SetGoroutineLabels(l.labels)
	if p.config.LockOSThread {
		// Never unlocked, so whatever the worker did to the thread ends with it.
		runtime.LockOSThread()
	}
	if hook := p.config.OnWorkerStart; hook != nil && !l.hooked {
		l.hooked = true
		p.lock()
		if p.out.waking == w {
			p.out.waking = nil // the other workers need not wait for this hook
		}
		p.unlock()
		p.callHook(func() { hook(p.service, l.info()) })
	}
	if l.parked {
		l.parked = false
		<-w.wake
	}
}

// end frees what the life held, and only then starts its successor, so that a
// renewal never has more resources open than there are workers.
func (l *life) end() {
	w, p := l.worker, l.worker.pool
	defer func() {
		p.lock()
		defer p.unlock()
		p.out.lives--
		p.out.renewal.ended(l)
		if w.life != l {
			w.start()
		}
	}()
	if hook := p.config.OnWorkerStop; hook != nil {
		defer p.callHook(func() { hook(p.service, l.info()) })
	}
	l.release()
}

func (l *life) release() {
	l.relay.unhook()
	l.closeLocals()
}
