package pool

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"runtime"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// A waiter is what is known of a caller that is about to wait for the pool. Mostly its ctx
// says whether it is one of the pool's tasks. A hook has no ctx, and neither has [Group.Go],
// so those are known by their goroutine, which takes microseconds to find out.
type waiter struct {
	task      taskctx.Context // nil if its ctx is from none of the pool's tasks
	from      *Pool           // of the task that its ctx is from, which may be another
	goroutine string          // "" if it was not asked
}

func (w waiter) mayBeInside() bool { return w.task != nil || w.goroutine != "" }

// withGoroutine adds the caller's goroutine to w, if that is asked for or a hook is running.
func (p *Pool) withGoroutine(w waiter, ask bool) waiter {
	if w.goroutine == "" && (ask || p.inHooks.Load() > 0) {
		w.goroutine = thisGoroutine()
	}
	return w
}

func thisGoroutine() string {
	var trace [32]byte // "goroutine 18 [running]:"
	name, _, _ := bytes.Cut(trace[:runtime.Stack(trace[:], false)], []byte("["))
	return string(name)
}

// waiterIn finds the task of p that a call made with ctx holds up: the one that ctx is from,
// or one on whose goroutine that runs.
func (p *Pool) waiterIn(ctx context.Context) (who waiter) {
	for task := taskctx.Of(ctx); task != nil; task = taskctx.Of(ctx) {
		w := workerOf(task)
		if who.from = cmp.Or(who.from, w.pool); w.pool == p && w.host == nil {
			who.task = task
			break
		}
		if ctx = w.host; ctx == nil {
			if ctx = taskctx.Caller(task); ctx == nil {
				break
			}
		}
	}
	return who
}

// workerLocked returns the worker that the waiter holds up, or nil. It needs the outbox lock.
func (p *Pool) workerLocked(who waiter) (held *worker) {
	if who.task != nil && workerOf(who.task).ctx == who.task {
		held = workerOf(who.task)
	}
	if who.goroutine == "" {
		return held
	}
	for _, w := range p.out.workers {
		if w.goroutine == who.goroutine && (held == nil || !w.waiting()) {
			return w
		}
	}
	return held
}

// checkWaitLocked refuses a wait by w, which may be nil, that only a break of order could
// end. It is a wait for a task of this sequence or, with nil, of none.
func (p *Pool) checkWaitLocked(w *worker, sequence *string) error {
	if w != nil && w.busy() && p.config.Ordered {
		return &reason{p.name, fmt.Errorf("%w: an ordered pool starts no task until this one has returned", ErrDeadlock)}
	}
	for ; w != nil && sequence != nil; w = p.waitingParentLocked(w) {
		if w.entry.Share.InOrder && w.entry.Share.Sequence == *sequence {
			return &reason{p.name, fmt.Errorf("%w: no other task of its InOrder key starts until it has returned", ErrDeadlock)}
		}
	}
	return nil
}

// waitingParentLocked returns the worker whose task submitted w's and waits, or nil.
func (p *Pool) waitingParentLocked(w *worker) *worker {
	if !w.busy() || !w.entry.Has(queue.Tied) {
		return nil
	}
	if parent := p.workerLocked(p.waiterIn(w.ctx.(*taskctx.Lazy).Parent())); parent != nil && parent.waiting() {
		return parent
	}
	return nil
}
