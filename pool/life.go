package pool

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// A life is one goroutine's time as a worker: what users know as the worker's
// name, age and Local resources.
type life struct {
	worker     *worker
	id         uint64 // in order of birth
	name       string
	idLabel    string // the value of WorkerIDLabel
	born       time.Time
	labels     context.Context // with none for a submitter that runs its own task
	justLabels context.Context

	renewed bool // a renewal ends it; the outbox lock guards this

	// Only its goroutine uses these once it has started.
	hooked bool
	over   bool
	parked bool // it is born idle

	locals locals
}

// newLifeLocked gives w its next life. It needs the outbox lock.
func (w *worker) newLifeLocked() {
	p, o := w.pool, &w.pool.out
	o.lives++
	o.lastLife++
	l := &life{worker: w, id: o.lastLife, born: time.Now()}
	l.name = p.name + "-" + strconv.FormatUint(l.id, 10)
	l.idLabel = strconv.FormatUint(lastWorkerID.Add(1), 10)
	l.labels = pprof.WithLabels(context.Background(), l.labelSet(l.idLabel))
	l.justLabels = taskctx.JustLabels(l.labels)
	w.life, w.contexts = l, taskctx.NewSupply(l)
}

var lastWorkerID atomic.Uint64

func (l *life) labelSet(ids string) pprof.LabelSet {
	return pprof.Labels(PoolLabel, l.worker.pool.name, WorkerLabel, l.name, WorkerIDLabel, ids)
}

// Labels implements [taskctx.Owner].
func (l *life) Labels() context.Context { return l.labels }

// String describes the contexts of l's tasks.
func (l *life) String() string { return fmt.Sprintf("task of pool %q", l.worker.pool.name) }

// label adds l's labels to those of a submitter's ctx.
func (l *life) label(ctx context.Context) context.Context {
	own := true
	pprof.ForLabels(ctx, func(key, _ string) bool {
		own = key == PoolLabel || key == WorkerLabel || key == WorkerIDLabel
		return own
	})
	if own {
		return taskctx.WithLabelsOf(ctx, l.labels) // spares a copy of them
	}
	return pprof.WithLabels(ctx, l.labelSet(l.idLabel))
}

// labelCall is label for a task that runs on its submitter's goroutine, which goes
// on being the worker that it was.
func (l *life) labelCall(ctx context.Context) context.Context {
	ids := l.idLabel
	if outer, ok := pprof.Label(ctx, WorkerIDLabel); ok {
		ids = outer + "," + ids
	}
	return pprof.WithLabels(ctx, l.labelSet(ids))
}

func (l *life) info() WorkerInfo { return WorkerInfo{Name: l.name, ID: l.idLabel, Born: l.born} }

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
	l.closeLocals()
}
