package pool

// A drop is a way for an accepted task to end without running.
type drop int

const (
	expired drop = iota
	discarded
	cancelled
	abandoned
)

func (o *Outcomes) countDrop(d drop) {
	switch d {
	case expired:
		o.Expired++
	case discarded:
		o.Discarded++
	case cancelled:
		o.Cancelled++
	case abandoned:
		o.Abandoned++
	}
}

func (o *Outcomes) add(more Outcomes) {
	o.Succeeded += more.Succeeded
	o.Failed += more.Failed
	o.Panicked += more.Panicked
	o.Interrupted += more.Interrupted
	o.Rejected += more.Rejected
	o.Expired += more.Expired
	o.Discarded += more.Discarded
	o.Cancelled += more.Cancelled
	o.Abandoned += more.Abandoned
	o.CallerRan += more.CallerRan
}

// An ending is how a task's run ended.
type ending uint8

const (
	succeeded ending = iota
	failed
	panicked
	interrupted
)

func (o *Outcomes) countEnding(e ending) {
	if e == succeeded {
		o.Succeeded++
		return
	}
	o.Failed++
	switch e {
	case panicked:
		o.Panicked++
	case interrupted:
		o.Interrupted++
	}
}

func (r *RunTimes[T]) of(e ending) *T {
	switch e {
	case succeeded:
		return &r.Succeeded
	case interrupted:
		return &r.Interrupted
	}
	return &r.Failed
}

// dropLocked counts and reports a task that will not run.
func (p *Pool) dropLocked(e *entry, d drop, why error) {
	p.tasks[e.name].countDrop(d)
	p.concludeLocked(e, why, false)
}

// concludeLocked sends a task's result to its Future or else, if it is an
// error, to OnError. It needs the outbox lock, and both for a scheduled task.
func (p *Pool) concludeLocked(e *entry, err error, ran bool) {
	j := e.job()
	switch {
	case j == nil:
		if err != nil {
			p.reportLocked(e.name, err)
		}
	case j.timer != nil:
		p.concludeTimerLocked(j.timer, err, ran)
	default:
		j.completeLocked(err, ran)
	}
}
