package pool

import "time"

// noteWaitLocked needs the outbox lock.
func (p *Pool) noteWaitLocked(e *entry, now time.Duration) {
	wait := max(0, now-e.at)
	p.out.wait.add(wait, uint64(e.weight))
	p.tasks[e.name].Wait.add(wait, uint64(e.weight))
}

// noteStartLocked reads the clock for a task whose wait or run is sampled. It
// needs the outbox lock.
func (w *worker) noteStartLocked(timeRun bool) {
	p, s := w.pool, &w.pool.out.sampler
	s.now = p.now()
	if w.entry.weight > 0 {
		p.noteWaitLocked(&w.entry, s.now)
	}
	if !timeRun {
		return
	}
	if w.weight = s.take(s.now); w.weight == 1 && s.skipping() {
		p.lockInbox()
		p.setAlarmLocked(s.now + clockTick)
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
	ran := ended - w.started
	if weight > 0 {
		p.out.flood.note(ran, weight > 1)
	}
	if ran >= longRun {
		weight = 1
	}
	if weight > 0 {
		p.out.run.of(how).add(ran, weight)
		p.tasks[w.entry.name].Run.of(how).add(ran, weight)
	}
}
