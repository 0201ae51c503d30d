package pool

import (
	"time"
)

// longRun is the run time from which a task is timed even if the sampler skipped
// it, so that rare slow tasks are never missed among fast ones.
const longRun = 20 * clockTick

// noteWaitLocked needs the outbox lock.
func (p *Pool) noteWaitLocked(e *entry, now time.Duration) {
	if e.Weight == 0 {
		return
	}
	wait := max(0, now-e.At)
	row := p.tasks[e.Name]
	row.waits.Add(p.out.wait.add(wait, uint64(e.Weight)), uint32(e.Weight), now)
	if p.out.queue.Reordered() {
		p.out.waitAt[e.Share.Priority.Index()].add(wait, uint64(e.Weight))
	}
	row.Wait.add(wait, uint64(e.Weight))
}

// noteStartLocked reads the clock for a task whose wait or run is sampled. It
// needs the outbox lock.
func (w *worker) noteStartLocked(timeRun bool) {
	p, s := w.pool, &w.pool.out.sampler
	s.Now = p.now()
	p.noteWaitLocked(&w.entry, s.Now)
	if !timeRun {
		return
	}
	if a := p.out.adaptive; a != nil {
		a.noteStartLocked(s.Now)
	}
	if w.weight = s.Take(s.Now); w.weight == 1 && s.Skipping() {
		p.lockInbox()
		p.setAlarmLocked(s.Now + clockTick)
		p.in.mu.Unlock()
	}
}

// noteRunLocked times a task that was sampled, or that has outlived a tick of
// the clock. It needs the outbox lock.
func (w *worker) noteRunLocked(ended time.Duration, how ending) {
	p, weight := w.pool, uint64(w.weight)
	switch weight {
	case 0:
		ended = p.now()
	case 1: // the queue is at its longest just before a task ends
		p.lockInbox()
		p.in.mu.Unlock()
	}
	ran := ended - max(w.started, w.unlocked)
	if weight > 0 || ran >= clockTick {
		p.out.flood.note(ran, p.out.sampler.Flooded())
	}
	if ran >= longRun {
		weight = 1
	}
	if weight > 0 {
		row := p.tasks[w.entry.Name]
		row.runs.Add(p.out.run.of(how).add(ran, weight), uint32(weight), ended)
		row.Run.of(how).add(ran, weight)
		w.used = w.seatedLocked(ended) * time.Duration(weight)
		row.BusySeconds += w.used.Seconds()
		if a := p.out.adaptive; a != nil {
			a.noteRunLocked(w, ended, how, weight)
		}
	}
}
