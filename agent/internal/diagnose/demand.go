package diagnose

import (
	"math"
	"slices"
)

const (
	// calmFade is what the weight of a calm slot keeps at each later one: about two minutes' worth.
	calmFade = 1 - 1.0/240

	// A pool that was calm for less than this has no usual mix of names.
	shortestCalm = briefly

	// Tasks that take this many times their usual time, by so many standard
	// errors, are held by something.
	draggingRatio, draggingSigmas = 3, 4

	// Successes that take this many times their usual time are slow ones.
	slowSuccess = 2

	// Tasks suffer if this share of them is lost or runs out of time.
	harmedShare = 0.05
)

// A demand is what the tasks of one name ask of a pool, over the last few seconds.
type demand struct {
	*taskGroup
	rate      float64 // of arrivals
	calmRate  float64
	run       float64 // that a task needs when nothing is in its way
	held      float64 // workers, without those in line
	inLine    float64 // workers that wait their turn at the holdup
	takes     float64 // the time for which each task is among the held
	slowdown  float64 // takes over run
	bystander bool    // it does not use what others are in line for
	isCertain bool    // the slowdown is more than a few long tasks

	sinceSuccess float64 // since the start of the last task that is known to have succeeded
	illFor       float64 // for how long its tasks have not come back, or not succeeded
}

// need is the number of workers that would serve the tasks, if nothing were in their way.
func (d demand) need() float64 { return d.rate * d.run }

func (d demand) isAmong(list []demand) bool {
	return slices.ContainsFunc(list, func(o demand) bool { return o.taskGroup == d.taskGroup })
}

// drags reports whether the tasks keep what they hold for far longer than they should.
func (d demand) drags() bool {
	return d.isCertain && (d.slowdown >= draggingRatio || d.slowdown >= suspectRatio && d.timesOut())
}

// hangs reports whether they drag on, and not because they succeed slowly.
func (d demand) hangs() bool { return d.drags() && !d.succeededSlowly() }

func (d demand) succeededSlowly() bool {
	return max(d.successTime(), d.slowSuccess) >= max(slowSuccess*d.run, d.takes/slowSuccess)
}

// timesOut reports whether nearly all run out of time. They were cut short, so
// they would have taken longer still.
func (d demand) timesOut() bool {
	return d.recent.succeeded < smallShare*d.recent.failed && d.recent.timedOut().n > d.recent.failed/2
}

// withSwings is enough workers for a load that keeps so many busy, and comes at random.
func withSwings(busy float64) float64 {
	const sigmas = 2
	return max(headroom*busy, busy+sigmas*math.Sqrt(busy))
}

// learnCalm takes the mix of names in a slot with no trouble as the usual one.
func (e *evidence) learnCalm(slot *window) {
	e.recentSeconds = recentFade*e.recentSeconds + slot.seconds
	if e.verdict.Unhealthy() || e.holdup != nil || e.hog != nil || slot.leastWaiting > 0 || slot.finished == 0 && e.pool.Active > 0 ||
		slot.lost()+slot.timedOut().n > lossShare*slot.finished {
		return
	}
	e.calmSeconds = calmFade*e.calmSeconds + slot.seconds
	for i := range e.named {
		g := &e.named[i]
		g.calmTasks, g.calmSuccesses = calmFade*g.calmTasks+g.latest.finished, calmFade*g.calmSuccesses+g.latest.succeeded
	}
}

func (e *evidence) knowsItsMix() bool { return e.calmSeconds >= shortestCalm }

// demands describes each name. Workers that wait at line, which may be nil, do not count as held.
func (e *evidence) demands(line *Dependency) []demand {
	const mostUnseen = 10 // beyond this, those that leave say little of those that come
	// Names are known only as tasks leave, so those that pile up are shared out likewise.
	w := e.last(2 * briefly)
	unseen := min(max(1, ratio(w.arrivals(), w.finished+w.lost())), mostUnseen)

	all := make([]demand, len(e.named))
	for i := range e.named {
		g := &e.named[i]
		d := demand{taskGroup: g, held: ratio(g.recentBusy, e.recentSeconds), calmRate: ratio(g.calmTasks, e.calmSeconds)}
		if d.rate = unseen * ratio(g.recent.finished+g.recent.lost(), e.recentSeconds); w.growth > 0 || w.finished == 0 {
			d.rate = max(d.rate, d.calmRate)
		}
		if line != nil {
			share, seen := line.ByName[g.name]
			// Tasks that get through, and are too quick to be seen in the stacks, stand in no line.
			if !seen && g.recent.succeeded <= largeShare*d.calmRate*e.recentSeconds {
				share = line.Share
			}
			d.inLine, d.held, d.bystander = share*d.held, (1-share)*d.held, share == 0
		}
		d.takes = min(d.held*e.recentSeconds/max(1, g.recent.finished), max(g.longestRunning, g.recent.run.all().mean()))

		// What was learned in a line, or from failures, is not what a task needs.
		usual := &g.runTime.usual
		if d.run = usual.mean(); usual.n == 0 || line != nil && !e.knowsItsMix() && d.takes > 0 && d.takes < d.run {
			d.run = d.takes
		}
		d.sinceSuccess, d.illFor = e.now-g.succeededAt+e.latest().seconds+2*d.run, e.illFor(g)
		if tasks := g.recent.finished + float64(g.running); d.run > 0 && usual.n >= fewestRuns {
			d.slowdown = d.takes / d.run
			d.isCertain = tasks >= fewTasks && d.slowdown-1 >= draggingSigmas*math.Sqrt(usual.spread()*(1/tasks+1/usual.n))
		}
		all[i] = d
	}
	return all
}

func (e *evidence) illFor(g *taskGroup) float64 {
	if g.calmSuccesses < 1 {
		return g.longestRunning
	}
	return max(g.longestRunning, e.now-g.succeededAt-2*e.calmSeconds/g.calmSuccesses)
}

// getsNowhere reports whether tasks that hold on for long have stopped succeeding,
// as behind a row lock. Those that are only slow succeeded slowly before they were too late.
func (d demand) getsNowhere() bool {
	failing := d.recent.succeeded <= largeShare*(d.recent.failed+float64(d.running))
	return failing && (d.totals.succeeded == 0 && d.totals.finished > 0 || d.hangs())
}

// harmed is the share of the tasks that were lost or ran out of time.
func (f flow) harmed() float64 { return ratio(f.lost()+f.timedOut().n, f.wanted()) }
