package pool

import (
	"context"
	"errors"
	"runtime/pprof"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/taskctx"
)

// newContext returns the context for the task in w.entry. It needs the outbox
// lock.
func (w *worker) newContext() context.Context {
	parent := w.entry.Ctx
	if j := jobOf(&w.entry); j != nil {
		parent = j.Context
	}
	if parent == nil {
		return w.contexts.Next()
	}
	bond := taskctx.Untied
	if w.entry.Has(queue.Call) {
		bond = taskctx.Called
	} else if w.entry.Has(queue.Tied) {
		bond = taskctx.Tied
	}
	return w.contexts.Derive(parent, bond)
}

// labelledContext returns the ctx to run w's task with if its submitter's has pprof
// labels, and gives them to this goroutine, as a go statement would.
func (w *worker) labelledContext(label func(context.Context) context.Context) context.Context {
	ctx := w.ctx.(*taskctx.Lazy).Standard(label)
	pprof.SetGoroutineLabels(ctx)
	return ctx
}

func (w *worker) endContext() {
	if w.entry.Has(queue.Tied) {
		w.ctx.(*taskctx.Lazy).End()
	}
}

func workerOf(task taskctx.Context) *worker { return task.Owner().(*life).worker }

// runs reports whether task is the context of w's running task.
func (w *worker) runs(task context.Context) bool {
	w.pool.out.mu.Lock()
	defer w.pool.out.mu.Unlock()
	return w.ctx == task
}

// TaskInfo describes a running task.
type TaskInfo struct {
	Pool     string
	Name     string // see [Named]; "other" past [MaxTaskNames]
	Key      string
	Priority Priority
	Wait     time.Duration // in the queue; within 10 ms above 100,000 tasks a second
}

// TaskOf describes the running task that ctx is from. It reports false if there is none.
func TaskOf(ctx context.Context) (TaskInfo, bool) {
	task := taskctx.Of(ctx)
	if task == nil {
		return TaskInfo{}, false
	}
	w := workerOf(task)
	p, e := w.pool, &w.entry
	p.out.mu.Lock()
	defer p.out.mu.Unlock()
	if w.ctx != task {
		return TaskInfo{}, false
	}
	return TaskInfo{p.name, p.tasks[e.Name].Name, e.Share.Key, Priority(e.Share.Priority), max(0, w.started-e.At)}, true
}

// ErrTaskCancelled is the cause of a context that [Pool.CancelTask] cancelled.
var ErrTaskCancelled = errors.New("task cancelled by an operator")

// CancelTask cancels the context of the running task with this
// [WorkerInfo.TaskID]. It reports false if the task has already returned.
func (p *Pool) CancelTask(id uint64) bool {
	return p.cancelTasks(func(w *worker) bool { return w.taskID == id }) > 0
}

// CancelTasks cancels the contexts of the tasks with this name that have run for at
// least olderThan, and returns their number.
func (p *Pool) CancelTasks(name string, olderThan time.Duration) int {
	name, now := clip(name), p.now()
	return p.cancelTasks(func(w *worker) bool {
		row := p.tasks[w.entry.Name]
		return row.Name == name && !row.Other && w.runningLocked(now) >= olderThan
	})
}

func (p *Pool) cancelTasks(chosen func(*worker) bool) (n int) {
	var running cancellations
	defer running.cancel()
	p.out.mu.Lock()
	defer p.out.mu.Unlock()
	for _, w := range p.out.workers {
		if w.busy() && chosen(w) {
			running.addLocked(w, ErrTaskCancelled)
			n++
		}
	}
	return n
}

// cancellations wait for the pool's locks to be free, since cancelling a context
// takes as long as all that its task has derived from it.
type cancellations []func()

// addLocked needs the outbox lock.
func (c *cancellations) addLocked(w *worker, cause error) {
	task := w.ctx.(taskctx.Context)
	w.cancelled.Store(w.taskID)
	if w.started == never {
		task.Cancel(cause) // so that it starts cancelled
	} else {
		*c = append(*c, func() { task.Cancel(cause) })
	}
}

func (c *cancellations) cancel() {
	for _, cancel := range *c {
		cancel()
	}
}

func (w *worker) cancelRequested() bool { return w.cancelled.Load() == w.taskID }
