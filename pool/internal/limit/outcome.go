package limit

// An Outcome is how a task ended.
type Outcome uint8

// The outcomes.
const (
	Succeeded Outcome = iota
	Failed
	TimedOut // its caller gave up
	refused  // it failed too soon to have been served
	cutShort // its caller gave up before a success was to be expected
)

const (
	// A failure is a refusal if it took under refusalRuns of its name's successes. A time-out
	// that took under fairRuns had no fair chance.
	refusalRuns, fairRuns = 0.5, 1.5

	// A name is down when downTasks in a row have not succeeded, in downRuns or more.
	downTasks, downRuns = 20, 3
)

func (u *usual) isDown(s *Sample) bool {
	return u.failures >= downTasks && s.Now-u.succeededAt > max(s.Run, duration(downRuns*u.lately))
}

// outcome says what the end of a task tells of the load, which its run time does better than its error.
func (u *usual) outcome(s *Sample) Outcome {
	if s.Outcome == Succeeded {
		u.succeededAt, u.failures = s.Now, 0
		return Succeeded
	}
	u.failures++
	ran, down := s.Run.Seconds(), u.isDown(s)
	switch {
	case s.Outcome == Failed && (u.samples == 0 || ran < refusalRuns*u.lately):
		return refused
	case s.Outcome == Failed && down && ran > u.lately: // a time limit of the task's own, or of its dependency's
		return TimedOut
	case s.Outcome == TimedOut && u.samples > 0 && !down && ran < fairRuns*min(u.lately, u.mean()):
		return cutShort
	}
	return s.Outcome
}
