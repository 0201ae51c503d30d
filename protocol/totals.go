package protocol

import (
	"cmp"
	"math"
	"time"
)

// Totals are added across instances and subtracted across time. No difference
// falls below zero.

func plus(a, b uint64) uint64  { return a + b }
func minus(a, b uint64) uint64 { return a - min(a, b) }

func (c Counters) combine(d Counters, op func(a, b uint64) uint64) Counters {
	return Counters{
		Outcomes: c.Outcomes.combine(d.Outcomes, op),
		Accepted: op(c.Accepted, d.Accepted),
		Renewed:  op(c.Renewed, d.Renewed),
		Skipped:  op(c.Skipped, d.Skipped),
	}
}

// Add returns the counts of c and d together.
func (c Counters) Add(d Counters) Counters { return c.combine(d, plus) }

// Sub returns what c has gained since it was earlier.
func (c Counters) Sub(earlier Counters) Counters { return c.combine(earlier, minus) }

// Arrived is the number of tasks that were offered to the pool.
func (c Counters) Arrived() uint64 { return c.Accepted + c.Rejected }

// Add returns the durations of t and u together.
func (t Timing) Add(u Timing) Timing {
	return Timing{Count: t.Count + u.Count, Seconds: t.Seconds + u.Seconds}
}

// Sub returns what t has gained since it was earlier.
func (t Timing) Sub(earlier Timing) Timing {
	return Timing{Count: minus(t.Count, earlier.Count), Seconds: max(0, t.Seconds-earlier.Seconds)}
}

// Mean returns the mean duration, or 0 if there are none.
func (t Timing) Mean() time.Duration {
	if t.Count == 0 || !(t.Seconds > 0) {
		return 0
	}
	return time.Duration(min(t.Seconds/float64(t.Count)*float64(time.Second), math.MaxInt64/2))
}

// Mean returns the mean duration, or 0 if there are none.
func (h Histogram) Mean() time.Duration { return Timing{Count: h.Count(), Seconds: h.Seconds}.Mean() }

// Add returns the run times of r and o together.
func (r RunTimes) Add(o RunTimes) RunTimes {
	return RunTimes{r.Succeeded.Add(o.Succeeded), r.Failed.Add(o.Failed), r.Interrupted.Add(o.Interrupted)}
}

// Sub returns what r has gained since it was earlier.
func (r RunTimes) Sub(earlier RunTimes) RunTimes {
	return RunTimes{r.Succeeded.Sub(earlier.Succeeded), r.Failed.Sub(earlier.Failed), r.Interrupted.Sub(earlier.Interrupted)}
}

// Add returns the tasks of t and u together, under t's name. Of their
// percentiles it keeps the higher.
func (t Task) Add(u Task) Task {
	t.Outcomes = t.Outcomes.Add(u.Outcomes)
	t.BusySeconds += u.BusySeconds
	t.Running += u.Running
	t.LongestRunning = max(t.LongestRunning, u.LongestRunning)
	t.Recent, t.Overall = t.Recent.higher(u.Recent), t.Overall.higher(u.Overall)
	t.LastError = cmp.Or(t.LastError, u.LastError)
	return t.combineTimings(u, Timing.Add)
}

// Sub returns what t has gained since it was earlier. The figures of the
// instant, and the percentiles, stay as they are.
func (t Task) Sub(earlier Task) Task {
	t.BusySeconds = max(0, t.BusySeconds-earlier.BusySeconds)
	t.Outcomes = t.Outcomes.Sub(earlier.Outcomes)
	return t.combineTimings(earlier, Timing.Sub)
}

func (t Task) combineTimings(u Task, op func(a, b Timing) Timing) Task {
	t.Wait = op(t.Wait, u.Wait)
	t.RunSucceeded = op(t.RunSucceeded, u.RunSucceeded)
	t.RunFailed = op(t.RunFailed, u.RunFailed)
	t.RunInterrupted = op(t.RunInterrupted, u.RunInterrupted)
	return t
}

// RunTime is the run time of every completed task of this name.
func (t Task) RunTime() Timing { return t.RunSucceeded.Add(t.RunFailed).Add(t.RunInterrupted) }
