package diagnose

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// staleShare is the share of tasks that miss their deadline in a stale pool.
const staleShare = 0.25

func (e *exam) stale() bool {
	if !e.staleOver(e.brief, staleShare) || e.missed(*e.latest()) == 0 || e.stalling() {
		return false
	}
	// A burst that outruns its deadlines is over once they have passed, so the
	// misses must have gone on, with new tasks still coming.
	var earlier span
	for _, slot := range slices.Backward(e.slots) {
		if earlier = earlier.then(slot); earlier.covers(2*briefly) && e.missed(slot) > 0 {
			return e.missed(earlier) >= 4 && e.staleOver(earlier, staleShare) && e.brief.arrivals() > 0
		}
	}
	return false
}

func (e *exam) stillStale() bool { return e.staleOver(e.brief, staleShare/2) }

// staleOver reports whether, over s, the given share of tasks missed their
// deadlines for having waited.
func (e *exam) staleOver(s span, share float64) bool {
	missed := e.missed(s)
	return missed > 0 && missed >= share*(s.finished+s.expired) &&
		s.backlogged >= 0.7*s.seconds && s.wait.mean() >= 0.25*e.cutShort(s).mean()
}

// missed is the number of tasks whose deadline passed in the queue or soon after.
func (e *exam) missed(s span) float64 {
	n := e.cutShort(s).n
	// What MaxQueueWait drops is the cure at work.
	if limit := e.pool.Settings.MaxQueueWait.Seconds(); limit == 0 || s.wait.mean() < limit/2 {
		n += s.expired
	}
	return n
}

// cutShort is the run time of the tasks that ran out of time. A task that keeps
// its own deadline just fails, but it shows: most do, sooner than a success
// takes, behind a long wait that has stopped growing.
func (e *exam) cutShort(s span) timing {
	failed := s.run.failed
	if failed.n > 3*s.run.succeeded.n && failed.mean() < 0.95*e.lastSuccess &&
		s.leastWait >= max(0.1, e.lastSuccess) && s.refused == 0 && max(s.growth, -s.growth) <= 0.2*s.finished {
		return s.run.interrupted.plus(failed)
	}
	return s.run.interrupted
}

func (e *exam) explainStale() protocol.Diagnosis {
	s := e.brief
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("Tasks wait %s in the queue and %s miss their deadline, so %s of the %s that arrive each second succeed.",
			duration(s.wait.mean()), human.Percent(ratio(e.missed(s), s.finished+s.expired)),
			human.Number(s.rate(s.run.succeeded.n)), human.Number(s.rate(s.arrivals()))),
	}
	// If deadlines pass in the queue, the wait is the deadline, and a task that
	// starts runs past it.
	deadline := s.wait.mean()
	if e.missed(s)-e.cutShort(s).n < lossShare*s.finished {
		deadline += e.cutShort(s).mean()
	}
	// Leave a task half its time, and more if the last successes needed it.
	wait := max(min(deadline/2, 0.8*(deadline-1.25*e.lastSuccess)), deadline/20)
	if limit := e.pool.Settings.MaxQueueWait.Seconds(); limit > 0 {
		wait = min(wait, limit/2)
	}
	limit := roundWait(wait)
	if limit == e.pool.Settings.MaxQueueWait {
		d.Advice = "MaxQueueWait is as low as it usefully goes: give the tasks longer deadlines, or make them quicker."
		return d
	}
	d.Advice = fmt.Sprintf("Set MaxQueueWait to %s, so that stale tasks are dropped and the workers run those that can still finish in time.",
		human.Duration(limit))
	d.Fix.MaxQueueWait = &limit
	return d
}

// roundWait keeps one digit, as someone who typed the setting would.
func roundWait(seconds float64) time.Duration {
	ms := max(1, seconds*1000)
	unit := math.Pow(10, math.Floor(math.Log10(ms)))
	return fromSeconds(math.Floor(ms/unit+0.25) * unit / 1000)
}
