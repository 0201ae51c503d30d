package pool

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/histogram"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A taskRow holds the totals of the tasks of one name that have ended.
type taskRow struct {
	TaskStats

	// shownBusy keeps BusySeconds from falling when a task that was counted as it ran
	// turns out not to be among the timed ones.
	shownBusy float64

	waits, runs histogram.Ranks
	failures    failures
}

func (r *taskRow) spreads(now time.Duration) (recent, overall Spread) {
	recentWait, wait := r.waits.Read(now)
	recentRun, run := r.runs.Read(now)
	return Spread{Percentiles(recentWait), Percentiles(recentRun)}, Spread{Percentiles(wait), Percentiles(run)}
}

func newTaskRow(name string) *taskRow { return &taskRow{TaskStats: TaskStats{Name: name, Limit: -1}} }

// Stats returns a snapshot of the pool.
func (p *Pool) Stats() Stats {
	p.lock()
	o, now := &p.out, p.now()
	if o.queue.Reordered() {
		p.startOwedLocked()
	}
	s := Stats{
		Settings: o.settings,
		State:    o.state,
		Ordered:  p.config.Ordered,
		Paused:   o.seats.open == 0,
		Adaptive: p.adaptiveStatsLocked(now),
		Active:   o.seats.taken + o.seats.lent + p.owedLocked(),
		Waiting:  o.seats.lent,
		Queued:   p.queuedLocked(),
		Blocked:  o.blocked.len,
		Accepted: p.in.accepted,
		Renewed:  o.renewal.renewed,
	}
	if o.queue.Reordered() && o.seats.vacant() && !o.queue.Ready() {
		s.HeldBack = s.Queued + s.Blocked
	}
	rows, names := p.tasks, len(p.in.names.ids)
	p.in.mu.Unlock() // submitters need not wait for the rest
	defer p.out.mu.Unlock()

	s.InFlight = s.Active + s.Queued
	s.Workers = max(len(o.workers), s.Active) // a worker that is owed counts as started
	o.largestWorkers, o.largestQueued = max(o.largestWorkers, s.Workers), max(o.largestQueued, s.Queued)
	s.LargestWorkers, s.LargestQueued = o.largestWorkers, o.largestQueued
	s.RenewalPending = o.renewal.latest().left
	if o.timers != nil {
		s.Scheduled, s.Skipped = o.timers.heap.Len(), o.timers.skippedBy(now)
	}
	if s.Queued > 0 {
		s.OldestQueued = max(0, now-p.oldestLocked().At)
	}
	s.Wait = o.wait.clone()
	s.Run = RunTimes[Histogram]{o.run.Succeeded.clone(), o.run.Failed.clone(), o.run.Interrupted.clone()}
	s.Tasks = p.taskStatsLocked(rows[:], names, now)
	for _, t := range s.Tasks {
		s.add(t.Outcomes)
		s.BusySeconds += t.BusySeconds
		s.LongestRunning = max(s.LongestRunning, t.LongestRunning)
	}
	s.Callers = p.callerStats()
	s.Completed = s.Succeeded + s.Failed
	if o.queue.Reordered() {
		s.Keys, s.Priorities = p.keyStatsLocked(), p.priorityStatsLocked()
	}
	return s
}

// taskStatsLocked adds the running tasks to the rows. It needs the outbox lock.
func (p *Pool) taskStatsLocked(rows []*taskRow, names int, now time.Duration) (tasks []TaskStats) {
	var running [otherName + 1]struct {
		count           int
		longest, seated time.Duration
	}
	for _, w := range p.out.workers {
		if w.busy() {
			r := &running[w.entry.Name]
			r.count, r.longest, r.seated = r.count+1, max(r.longest, w.runningLocked(now)), r.seated+w.seatedLocked(now)
		}
	}
	tasks = make([]TaskStats, 0, names)
	for id, row := range rows {
		r := running[id]
		if row == nil {
			continue
		}
		if unused := row.Outcomes == (Outcomes{}) && row.Wait.Count == 0 && r.count == 0 && row.Limit < 0; unused && (row.Name == "" || row.Other) {
			continue
		}
		row.shownBusy = max(row.shownBusy, row.BusySeconds+r.seated.Seconds())
		t := row.TaskStats
		t.Running, t.LongestRunning, t.BusySeconds = r.count, r.longest, row.shownBusy
		t.Recent, t.Overall = row.spreads(now)
		tasks = append(tasks, t)
	}
	return tasks
}

// keyStatsLocked needs the outbox lock.
func (p *Pool) keyStatsLocked() (keys []KeyStats) {
	var started []queue.Ticket
	fair := p.out.queue.Fair()
	for _, w := range p.out.workers {
		if w.busy() {
			started = append(started, w.ticket)
		}
	}
	for _, load := range fair.HeaviestKeys(MaxKeys, started) {
		keys = append(keys, KeyStats{clip(load.Key), load.AtWork, load.Queued, load.Weight})
	}
	return keys
}

// priorityStatsLocked needs the outbox lock.
func (p *Pool) priorityStatsLocked() (priorities []PriorityStats) {
	for priority := High; priority >= Low; priority-- {
		at := queue.Priority(priority)
		if queued, wait := p.out.queue.Fair().Queued(at), p.out.waitAt[at.Index()]; queued > 0 || wait.Count > 0 {
			priorities = append(priorities, PriorityStats{priority, queued, wait.clone()})
		}
	}
	return priorities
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
			info.TaskID, info.Task, info.Running = w.taskID, p.tasks[w.entry.Name].Name, w.runningLocked(now)
			info.Waiting, info.CancelRequested = w.waiting(), w.cancelRequested()
		}
		workers[i] = info
	}
	o.mu.Unlock()
	slices.SortStableFunc(workers, func(a, b WorkerInfo) int {
		return cmp.Or(cmp.Compare(b.Running, a.Running), cmp.Compare(b.TaskID, a.TaskID), a.Born.Compare(b.Born))
	})
	return workers
}

// runningLocked needs the outbox lock.
func (w *worker) runningLocked(now time.Duration) time.Duration {
	if !w.busy() {
		return 0
	}
	return max(0, now-w.started)
}
