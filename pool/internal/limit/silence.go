package limit

import (
	"math"
	"time"
)

const (
	// A pool has stalled when no task has ended for stallTime, stallRuns and stallPatiences, by
	// when time-outs would have told more. The wait doubles with each stall in a row, up to mostStalls times.
	stallTime, stallRuns, stallPatiences, mostStalls = 2 * time.Second, 8, 4, 5

	// A silence was a pause if it lasted pauseRuns, and pauseGaps times the usual gap between ends.
	pauseRuns, pauseGaps = 1.5, 12

	// It may be a wave of slower tasks instead. It is, unless tasks had been succeeding for steadyTime or
	// for as long as it lasted. So is a task that is still at work resumeRuns after it.
	steadyTime, resumeRuns = 500 * time.Millisecond, 4

	// A pool that is idle for idleRuns has a light load, and not just a gap between arrivals.
	idleRuns = 4
)

// A silence is the time since a task last ended.
type silence struct {
	since       time.Duration
	stalls      int     // in it
	stalledFrom float64 // home before them

	pausedUntil time.Duration // the end of the latest that was a pause
}

// StallsAt returns when a pool whose seats have all been taken since then has stalled, unless a task ends.
func (c *Controller) StallsAt(since time.Duration) time.Duration {
	wait := max(stallTime, c.meter.runs(stallRuns), stallPatiences*c.patience.at(since))
	return max(since, c.silence.since) + wait<<min(c.silence.stalls, mostStalls)
}

// Stall doubles the limit of a pool in which tasks wait and none ends. Those at work may be long, or
// hung, or waiting for those in the queue. If they wait for processors, more would only put off their ends.
func (c *Controller) Stall(now time.Duration) {
	if c.processors > 0 {
		return
	}
	if c.silence.stalls++; c.silence.stalls == 1 {
		c.silence.stalledFrom = c.home
	}
	c.now = now
	c.startOver(leap*float64(max(c.limit, c.move.To)), Stalled)
}

// endSilence takes in a task, and reports whether it ran through a pause, of the process or of its dependency.
func (c *Controller) endSilence(s *Sample) (paused bool) {
	q, m := &c.silence, &c.meter
	idle, busy := s.start()-q.since, min(s.Now-q.since, s.Run)
	switch uncut := min(c.breaker.cutFrom, First); {
	case c.home < uncut && idle > m.runs(idleRuns) && c.now-c.breaker.cutAt > outageTime:
		c.takeBackCuts(uncut) // the load is too light to raise the limit, which the next burst would find far too low
	case c.isPause(busy, s):
		if q.stalls > 0 {
			c.moveHome(q.stalledFrom, Saturated)
		}
		q.pausedUntil, m.lastEnd = s.Now, s.Now
		c.endRound(false)
	}
	q.since, q.stalls = s.Now, 0
	return s.start() < q.pausedUntil && s.Now-q.pausedUntil < max(blockTime, m.runs(resumeRuns))
}

// isPause judges a silence that s has ended.
func (c *Controller) isPause(lasted time.Duration, s *Sample) bool {
	q, m := &c.silence, &c.meter
	usual := max(blockTime, m.runs(max(pauseRuns, pauseGaps/float64(s.AtWork))), m.mix.runOf(s.Name))
	if c.round.direction == up { // tasks that run in step end in waves, which a trial may slow down this much
		usual = duration(usual.Seconds() * math.Exp(2*c.round.step))
	}
	steady := m.mix.all.samples >= trustedTasks && c.hangs.share < rareShare && c.hangs.success.start()-q.pausedUntil > min(lasted, steadyTime)
	return lasted > usual && steady && s.Proven
}
