package diagnose

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.HungWorkers, hungWorkers, stillHung, explainHung}) }

const (
	// A task is overdue at this many times its usual run time. That rises to the
	// wary ratio if run times vary widely, or slow ones may have yet to finish,
	// and to the unsure one if such long tasks may have been there from the start,
	// or all have just slowed down.
	overdueRatio, overdueRatioWary, overdueRatioUnsure = 8, 20, 40

	// It must also outlast, by this ratio, the long tasks that keep coming back.
	outlastRatio = 1.5

	// Below this share of the workers, overdue tasks are more likely a few long
	// ones than a leak. Those whose name has never been seen to be quick may be
	// streams, so they count for less, above all while no task waits. One alone is never enough.
	largeShare                       = 0.25
	unfamiliarWeight, harmlessWeight = 0.5, 1.0 / 3
	leastWeight                      = 1.5

	// A smaller share is a leak once it has lasted for leakAge. Unnamed tasks may
	// be of any kind, so theirs must be growing. So many as manyHung are a leak
	// however large the pool.
	leakShare, leakAge     = 0.1, 15.0
	fewestLeaked, manyHung = 3, 20

	// A periodic job is hung once it has run for jobRatio times its long usual
	// run, and has either missed missedPeriods or, if it has finished before,
	// run for jobPatience.
	jobRatio, missedPeriods, jobPatience = 3, 2, 60.0
)

func hungWorkers(e *evidence) bool {
	if e.hungJob() != nil {
		return !e.turningStuck() || e.backlog() == 0
	}
	o := e.overdue()
	leak := e.leaks(o, 1) && (o.growing() || o.culprit.hasName() || o.familiar >= manyHung)
	return (e.holdsLargeShare(o, 1) || leak || e.holdsUpItsKey(o) || e.ignoredFor >= leakAge) && !e.turningStuck()
}

func stillHung(e *evidence) bool {
	const leniency = 0.7
	o := e.overdue()
	return e.hungJob() != nil || e.holdsLargeShare(o, leniency) || e.leaks(o, leniency) || e.holdsUpItsKey(o) || e.ignoredFor >= leakAge
}

// holdsUpItsKey sees the one task that is enough to stop all those of its InOrder key. Being
// one, it gets as long as a leak does, unless tasks are lost meanwhile.
func (e *evidence) holdsUpItsKey(o overdue) bool {
	return o.familiar > 0 && e.heldByOrder() && e.heldFor >= o.oldest/2 && (o.oldest >= leakAge || e.long.outOfTurn > 0)
}

// turningStuck reports whether stuck is about to take precedence.
func (e *evidence) turningStuck() bool {
	return e.stalling() && e.stalledFor() < stuckAfterWary+instant
}

// overdue sums up the tasks that have run far beyond their usual time.
type overdue struct {
	count    int
	familiar int // those whose name had a usual time before they began

	oldest       float64
	first, last  float64    // how long ago the first and the last of them became overdue
	culprit      *taskGroup // the name that has the most
	culpritCount int
}

func (e *evidence) overdue() overdue {
	o := overdue{last: math.Inf(1)}
	for _, name := range slices.Sorted(maps.Keys(e.longTasks)) {
		if slices.ContainsFunc(e.pool.Jobs, func(j protocol.Job) bool { return j.Name == name && j.Running && j.Period > 0 }) {
			continue // see hungJob
		}
		g := e.group(name)
		count, limit := 0, e.overdueAfter(g, slices.Max(e.longTasks[name]))
		for _, age := range e.longTasks[name] {
			if age >= limit {
				count++
				o.oldest, o.first, o.last = max(o.oldest, age), max(o.first, age-limit), min(o.last, age-limit)
			}
		}
		if o.count += count; e.wasQuickBefore(g, slices.Max(e.longTasks[name])) {
			o.familiar += count
		}
		if count > o.culpritCount {
			o.culprit, o.culpritCount = g, count
		}
	}
	return o
}

// wasQuickBefore reports whether g had a usual time before its oldest task began.
// Polls and streams have long tasks from their name's first few.
func (e *evidence) wasQuickBefore(g *taskGroup, oldest float64) bool {
	r := &g.runTime
	before := e.now - oldest - r.born
	return r.usual.n >= fewestRuns && (!g.hasName() || before >= 2*briefly || r.usual.n*ratio(before, e.now-r.born) >= manyRuns)
}

// overdueAfter holds a name that has never finished to the pool's usual time.
// If no task has, nothing is overdue.
func (e *evidence) overdueAfter(g *taskGroup, oldest float64) float64 {
	r, times := &g.runTime, float64(overdueRatioWary)
	if r.usual.n == 0 {
		r = &e.all.runTime
	} else if r.settled {
		times = min(times, overdueRatio*max(1, math.Sqrt(r.usual.spread())))
	}
	if r.usual.n == 0 {
		return math.Inf(1)
	}
	run := r.usual.mean()
	if r.streak.slowSlots >= fewestRuns {
		run, times = max(run, r.streak.mean(), r.streak.recent.mean(), g.lastSuccess), overdueRatioWary // they are slow, but they come back
	}
	if watchedBefore := e.now - oldest - r.born; watchedBefore < overdueRatioWary*run || r.streak.confirmed {
		times = overdueRatioUnsure
	}
	comeBack := g.longRuns.longest()
	if g.hasLongTail() && !e.pressed() { // the longest of a few says little of the longest of all
		comeBack *= overdueRatio
	}
	if e.verdict == protocol.Failing { // as they do after their retries
		comeBack = max(comeBack, g.recent.run.failed.mean(), g.recent.timedOut().mean())
	}
	return max(times*run, longRun, outlastRatio*comeBack, e.mayWaitFor(g))
}

func (e *evidence) holdsLargeShare(o overdue, leniency float64) bool {
	workers, each := float64(e.pool.Seats()), harmlessWeight
	if e.pressed() {
		each = unfamiliarWeight
	}
	weight := float64(o.familiar) + each*float64(o.count-o.familiar)
	return o.count > 0 && weight >= max(leniency*largeShare*workers, min(leastWeight, workers))
}

func (e *evidence) leaks(o overdue, leniency float64) bool {
	return o.oldest >= leakAge && o.familiar >= fewestLeaked && float64(o.familiar) >= leniency*e.leakSize()
}

func (e *evidence) leakSize() float64 {
	return min(leakShare*float64(e.pool.Seats()), manyHung)
}

// growing reports whether tasks became overdue one after another, and the next
// would be no surprise.
func (o overdue) growing() bool { return o.first-o.last >= max(briefly, o.last) }

// hungJob returns the periodic job that has hung the longest, if any has.
func (e *evidence) hungJob() (hung *protocol.Job) {
	for i := range e.pool.Jobs {
		j := &e.pool.Jobs[i]
		if j.Period > 0 && j.RunningFor.Seconds() >= e.jobHungAfter(j) && (hung == nil || j.RunningFor > hung.RunningFor) {
			hung = j
		}
	}
	return hung
}

func (e *evidence) jobHungAfter(j *protocol.Job) float64 {
	missed := missedPeriods * j.Period.Seconds()
	if r := e.jobs[j.ID]; r.successes > 0 {
		return max(longRun, jobRatio*r.longUsualRun(), min(missed, jobPatience))
	}
	return max(stuckAfterWary, jobRatio*e.group(j.Name).runTime.usual.mean(), missed)
}

func explainHung(e *evidence) protocol.Diagnosis {
	d := e.alsoTell(e.describeHung(), protocol.Failing)
	if e.hungJob() != nil || e.overdue().count == 0 {
		return d
	}
	return e.adviseOnHung(d)
}

func (e *evidence) describeHung() protocol.Diagnosis {
	if j := e.hungJob(); j != nil {
		job := "An unnamed periodic job"
		if j.Name != "" {
			job = "The periodic job " + quoted(j.Name)
		}
		return protocol.Diagnosis{
			Summary: fmt.Sprintf("%s should run every %s, but one run has lasted %s; %s.",
				job, human.Duration(j.Period), human.Duration(j.RunningFor), usualRunOf(e.group(j.Name))),
			Advice: "It cannot run again until this run ends. Look at its worker's stack to see what it waits for, " +
				"then free that or cancel the run, and give each run a deadline.",
			Culprit: e.culprit(e.group(j.Name)),
		}
	}
	o := e.overdue()
	if o.count == 0 {
		g := e.group(slices.Min(slices.Collect(maps.Keys(e.ignoreCancel))))
		return protocol.Diagnosis{
			Summary: fmt.Sprintf("The %s that were cancelled have held %s for %s since.", tasksOf(g), human.Count(e.ignoreCancel[g.name], "worker"), duration(e.ignoredFor)),
			Advice:  "Look at their stack for the call that ignores the ctx. Only its return, or a restart, frees a worker.",
			Culprit: e.culprit(g),
		}
	}
	by := tasksOf(o.culprit)
	if o.culpritCount < o.count {
		by = fmt.Sprintf("%s (%d) and others", by, o.culpritCount)
	}
	harm := e.andHarm()
	if e.holdsUpItsKey(o) {
		harm = fmt.Sprintf(", and %d tasks wait for their turn in an InOrder key", e.pool.Held)
	}
	return protocol.Diagnosis{
		Summary: fmt.Sprintf("%d of %s %s held by %s, the oldest for %s; %s%s.", o.count, human.Count(max(e.pool.Seats(), o.count), "worker"),
			isOrAre(o.count), by, duration(o.oldest), usualRunOf(o.culprit), harm),
		Advice: fmt.Sprintf("Look at the stack of the %s to see what they wait for: until one ends, tasks that hang cannot be told from very long ones. "+
			"If they hang, free it or cancel them, and give them a deadline; more workers would hang in the same place.", tasksOf(o.culprit)) + e.mayBePolls(o.oldest),
	}
}

func usualRunOf(g *taskGroup) string {
	if g.runTime.usual.n == 0 {
		return "none has finished yet"
	}
	return "one usually takes " + duration(g.runTime.usual.mean())
}
