package diagnose

import "github.com/lifeguard-pools/lifeguard/protocol"

// ratio is a/b, or 0 if there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// timing is a number of durations and their sum.
type timing struct{ n, sum float64 }

func timingOf(t protocol.Timing) timing { return timing{float64(t.Count), t.Seconds} }

func timingOfAll(h protocol.Histogram) timing { return timing{float64(h.Count()), h.Seconds} }

func (t timing) plus(o timing) timing   { return timing{t.n + o.n, t.sum + o.sum} }
func (t timing) scale(f float64) timing { return timing{t.n * f, t.sum * f} }
func (t timing) mean() float64          { return ratio(t.sum, t.n) }

// runs are run times by outcome.
type runs struct{ succeeded, failed, interrupted timing }

func (r runs) all() timing { return r.succeeded.plus(r.failed).plus(r.interrupted) }

// flow holds the figures that add up over time. A task that its own submitter
// called off is neither failed nor expired.
type flow struct {
	finished  float64 // by a worker
	succeeded float64
	failed    float64
	calledOff float64 // while it ran
	withdrawn float64 // before it started
	refused   float64 // found the pool full, whatever the policy did with them
	callerRan float64 // a part of refused
	expired   float64
	skipped   float64 // ticks of periodic jobs
	wait      timing
	run       runs
	runnable  float64 // seconds that the goroutines sampled by the runtime waited for a CPU
}

func flowOf(o protocol.Outcomes, wait timing, run runs) flow {
	return flow{
		finished:  float64(o.Completed()),
		succeeded: float64(o.Succeeded),
		failed:    float64(o.Failures()),
		calledOff: float64(o.CalledOff),
		withdrawn: float64(o.Withdrawn),
		refused:   float64(o.Rejected + o.Discarded + o.CallerRan),
		callerRan: float64(o.CallerRan),
		expired:   float64(o.Expired) - float64(o.Withdrawn),
		wait:      wait,
		run:       run,
	}
}

func flowOfPool(p *protocol.Pool, proc *protocol.Process) flow {
	f := flowOf(p.Outcomes, timingOfAll(p.Wait).plus(timingOf(p.Waits)), runs{timingOfAll(p.Run.Succeeded), timingOfAll(p.Run.Failed), timingOfAll(p.Run.Interrupted)})
	f.skipped, f.runnable = float64(p.Skipped), proc.SchedLatency.Seconds
	return f
}

func flowOfTask(t *protocol.Task) flow {
	return flowOf(t.Outcomes, timingOf(t.Wait), runs{timingOf(t.RunSucceeded), timingOf(t.RunFailed), timingOf(t.RunInterrupted)})
}

// combine adds o, times a weight, to f. No figure falls below zero.
func (f flow) combine(o flow, weight float64) flow {
	sum := func(a, b float64) float64 { return max(0, a+weight*b) }
	both := func(a, b timing) timing { return timing{sum(a.n, b.n), sum(a.sum, b.sum)} }
	return flow{
		sum(f.finished, o.finished), sum(f.succeeded, o.succeeded), sum(f.failed, o.failed), sum(f.calledOff, o.calledOff), sum(f.withdrawn, o.withdrawn),
		sum(f.refused, o.refused), sum(f.callerRan, o.callerRan), sum(f.expired, o.expired), sum(f.skipped, o.skipped), both(f.wait, o.wait),
		runs{both(f.run.succeeded, o.run.succeeded), both(f.run.failed, o.run.failed), both(f.run.interrupted, o.run.interrupted)},
		sum(f.runnable, o.runnable),
	}
}

func (f flow) plus(o flow) flow  { return f.combine(o, 1) }
func (f flow) minus(o flow) flow { return f.combine(o, -1) }

// lost is the number of tasks that no worker ran.
func (f flow) lost() float64 { return f.refused + f.expired + f.skipped }

// wanted is the number of tasks that ended while their submitter still wanted them.
func (f flow) wanted() float64 { return f.succeeded + f.failed + f.lost() }

// done is the number of tasks that succeeded, or may have where their caller ran them.
func (f flow) done() float64 { return f.succeeded + f.callerRan }

// timedOut is the run time of the tasks that were interrupted without being called off.
func (f flow) timedOut() timing {
	all := f.run.interrupted
	return all.scale(ratio(max(0, all.n-f.calledOff), all.n))
}
