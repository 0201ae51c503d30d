package pool

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// Stats returns a snapshot of the pool.
func (p *Pool) Stats() Stats {
	p.lock()
	o, now := &p.out, p.now()
	s := Stats{
		Settings: o.settings,
		State:    o.state,
		Ordered:  p.config.Ordered,
		Active:   o.running + p.owedLocked(),
		Queued:   p.queuedLocked(),
		Blocked:  o.blocked.len,
		Accepted: p.in.accepted,
		Renewed:  o.renewal.renewed,
	}
	rows := p.tasks
	p.in.mu.Unlock() // submitters need not wait for the rest
	defer p.out.mu.Unlock()

	s.InFlight = s.Active + s.Queued
	s.Workers = max(len(o.workers), s.Active) // a worker that is owed counts as started
	o.largestWorkers = max(o.largestWorkers, s.Workers)
	s.LargestWorkers, s.LargestQueued = o.largestWorkers, o.largestQueued
	s.RenewalPending = o.renewal.latest().left
	if o.timers != nil {
		s.Scheduled, s.Skipped = len(o.timers.heap), o.timers.skipped
	}
	if s.Queued > 0 {
		s.OldestQueued = max(0, now-o.queue.peek().at)
	}
	if o.running > 0 {
		for _, w := range o.workers {
			s.LongestRunning = max(s.LongestRunning, w.runningLocked(now))
		}
	}
	s.Wait = o.wait.clone()
	s.Run = RunTimes[Histogram]{o.run.Succeeded.clone(), o.run.Failed.clone(), o.run.Interrupted.clone()}
	for _, row := range rows {
		if row != nil && (row.Outcomes != Outcomes{} || row.Wait.Count > 0) {
			s.Tasks = append(s.Tasks, *row)
			s.add(row.Outcomes)
		}
	}
	s.Completed = s.Succeeded + s.Failed
	return s
}

// Workers lists the pool's workers, the longest running first.
func (p *Pool) Workers() []WorkerInfo {
	o := &p.out
	o.mu.Lock()
	now := p.now()
	workers := make([]WorkerInfo, len(o.workers))
	for i, w := range o.workers {
		info := w.life.info()
		info.Stale = o.renewal.stale(w.life)
		if w.busy() {
			info.TaskID, info.Task, info.Running = w.taskID, p.tasks[w.entry.name].Name, w.runningLocked(now)
		}
		workers[i] = info
	}
	o.mu.Unlock()
	slices.SortStableFunc(workers, func(a, b WorkerInfo) int {
		return cmp.Or(cmp.Compare(b.Running, a.Running), cmp.Compare(b.TaskID, a.TaskID), a.Born.Compare(b.Born))
	})
	return workers
}

// ErrTaskCancelled is the cause of a context that [Pool.CancelTask] cancelled.
var ErrTaskCancelled = errors.New("task cancelled by an operator")

// CancelTask cancels the context of the running task with this
// [WorkerInfo.TaskID]. It reports false if the task has already returned.
func (p *Pool) CancelTask(id uint64) bool {
	p.out.mu.Lock()
	defer p.out.mu.Unlock()
	for _, w := range p.out.workers {
		if w.busy() && w.taskID == id {
			w.cancelTask(ErrTaskCancelled)
			return true
		}
	}
	return false
}

// runningLocked needs the outbox lock.
func (w *worker) runningLocked(now time.Duration) time.Duration {
	if !w.busy() {
		return 0
	}
	return max(0, now-w.started)
}
