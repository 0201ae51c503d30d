package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A change is measured for at least shortestMeasure once the pool has
	// settled. If it is still in doubt after longestMeasure, and after as many
	// run times as measuredRuns, it is judged on less.
	shortestMeasure = 4.0
	longestMeasure  = 30.0
	measuredRuns    = 10

	// Once a pool has been healthy for this long, the advice to go back is
	// dropped, and later what failed may be advised again.
	goBackMemory  = 60.0
	setbackMemory = 600.0
)

// A remedy is a set of the kinds of change that advice can ask for.
type remedy int

const (
	moreWorkers remedy = 1 << iota
	longerQueue
	shorterWait
	selfSizing
)

// remedySettings names the settings that remedies change.
var remedySettings = protocol.Patch{
	CoreWorkers: new(0), MaxWorkers: new(0), Growth: new(protocol.Eager), QueueCapacity: new(0), MaxQueueWait: new(fromSeconds(0)),
	Adaptive: new(false),
}

func remedyOf(from, to protocol.Settings) (r remedy) {
	if to.MaxWorkers > from.MaxWorkers || from.Growth == protocol.QueueFirst && (to.Growth == protocol.Eager || to.CoreWorkers > from.CoreWorkers) {
		r |= moreWorkers
	}
	if to.QueueCapacity > from.QueueCapacity {
		r |= longerQueue
	}
	if to.MaxQueueWait > 0 && (from.MaxQueueWait == 0 || to.MaxQueueWait < from.MaxQueueWait) {
		r |= shorterWait
	}
	if to.Adaptive && !from.Adaptive {
		r |= selfSizing
	}
	return r
}

// remedies is what has been tried on a pool. The changes are read from its
// samples, so it makes no difference who made them, or whether as a trial.
type remedies struct {
	attempt    *attempt // being measured, or found to have failed and still in force
	setbacks   []setback
	undoing    bool // the next change undoes one that did harm, and is no attempt
	limits     limitRecord
	healthyFor float64
}

// An attempt is a change that was meant to help, or the going back on one.
type attempt struct {
	remedy        remedy
	takesBack     remedy
	from, to      protocol.Settings
	madeAt        float64
	before, after window
	callers       []*evidence // if there are any, it is judged by their tasks
	outcome       outcome
	failure       string // a clause that says how it failed, once it has
}

// A setback is a remedy that failed.
type setback struct {
	remedy   remedy
	from, to protocol.Settings
	failure  string
	ceiling  float64 // the successes a second that it could not raise; 0 if it did harm instead
}

func (r *remedies) record(s setback) {
	r.forget(s.remedy)
	r.setbacks = append(r.setbacks, s)
}

func (r *remedies) forget(kind remedy) {
	r.setbacks = slices.DeleteFunc(r.setbacks, func(s setback) bool { return s.remedy&^kind == 0 })
}

func (r *remedies) harmed(from, to protocol.Settings, why string) {
	r.attempt, r.undoing = nil, true
	for _, name := range to.NameLimits.Tightened(from.NameLimits) {
		r.limits.fail(name, "had to be undone: "+why)
	}
	if kind := remedyOf(from, to); kind != 0 {
		r.record(setback{remedy: kind, from: from, to: to, failure: "had to be undone: " + why})
	}
}

func (e *evidence) learnAttempt(from, to protocol.Settings) {
	r, earlier := &e.remedies, e.remedies.attempt
	// Only the backlog's own time shows what the workers could get through.
	next := &attempt{from: from, to: to, madeAt: e.now, remedy: remedyOf(from, to), before: e.last(shortestMeasure)}
	if next.remedy == moreWorkers {
		next.before = e.last(max(shortestMeasure, e.backlogFor))
	}
	if held := e.heldCallers(); len(held) > 0 && next.remedy == moreWorkers {
		next.callers, next.before = held, next.before.withTasksOf(held)
	}
	// No setting is advised against tasks that hang or fail, so a change made
	// then says nothing about the advice.
	treatable := (e.verdict.Unhealthy() || len(next.callers) > 0) && !e.tasksHang && (e.verdict != protocol.Failing || e.failuresAreFew() || next.remedy == selfSizing)

	switch {
	case earlier != nil && earlier.outcome != promising && remedyOf(earlier.from, to)&earlier.remedy != 0: // the two count as one
		next.from, next.before, next.callers, next.remedy = earlier.from, earlier.before, earlier.callers, remedyOf(earlier.from, to)
	case earlier != nil && earlier.remedy != 0 && earlier.outcome == failed:
		next.remedy, next.takesBack, next.callers = 0, earlier.remedy, earlier.callers
		next.before = e.last(shortestMeasure).withTasksOf(next.callers)
	case next.remedy == 0 || !treatable || r.undoing:
		next = nil
	}
	r.attempt = next
}

// learnOutcome measures the latest attempt, and forgets what no longer applies.
func (e *evidence) learnOutcome(slot *window) {
	r := &e.remedies
	if r.healthyFor += slot.seconds; e.verdict.Unhealthy() || len(e.heldCallers()) > 0 {
		r.healthyFor = 0
	}
	r.setbacks = slices.DeleteFunc(r.setbacks, func(s setback) bool {
		return r.healthyFor > setbackMemory || e.outgrew(s)
	})

	a := r.attempt
	switch {
	case a == nil:
	case a.outcome == failed:
		if r.healthyFor > goBackMemory || a.remedy != 0 && len(r.setbacks) == 0 {
			r.attempt = nil
		}
	case e.tasksHang || e.pool.State != protocol.Running:
		r.attempt = nil // whatever follows is not the change's doing
	case a.remedy&selfSizing != 0 && e.now-a.madeAt < findsItsLimit:
	case e.now-a.madeAt > instant+2*a.before.run.all().mean(): // the tasks from before are gone
		a.after = a.after.join(slot.withTasksOf(a.callers))
		if a.after.covers(shortestMeasure) {
			e.conclude(a)
		}
	}
}

// outgrew reports whether far more tasks succeed than the bottleneck let
// through when s was tried, which shows that it has gone.
func (e *evidence) outgrew(s setback) bool {
	const farMore, sigmas = 1.5, 3
	ceiling := farMore * s.ceiling * e.long.seconds
	return ceiling > 0 && e.long.covers(sustained) && e.long.done() > ceiling+sigmas*math.Sqrt(e.countNoise()*ceiling)
}

// countNoise is the variance of the tasks that finish in a while over their mean.
func (e *evidence) countNoise() float64 {
	const most = 5 // beyond this, the spread is more likely that of a changing run time
	return min(max(e.all.runTime.usual.spread(), 1), most)
}

func (e *evidence) conclude(a *attempt) {
	if !e.pool.CountsTasks() && len(a.callers) == 0 {
		e.concludeByWaits(a)
		return
	}
	r := &e.remedies
	c := compare(a.before, a.after, e.countNoise(), a.after.seconds >= longestMeasure+measuredRuns*a.before.run.all().mean())
	switch {
	case a.takesBack != 0:
		a.outcome = c.ofGoingBack()
	case a.remedy == selfSizing && c.hopeless(): // an outage tells nothing of it, and it will be needed when that ends
		r.attempt = nil
		return
	case a.remedy&moreWorkers != 0:
		a.outcome = c.ofMoreWorkers()
	default:
		a.outcome = c.ofAnotherQueue()
	}
	switch {
	case a.outcome == helped:
		r.attempt = nil
		r.forget(a.remedy)
	case a.outcome == failed && a.takesBack != 0: // the remedy was of use after all
		a.failure = "cost successes: " + c.String()
		r.forget(a.takesBack)
	case a.outcome == failed:
		a.failure = "did not help: " + c.String()
		if breaksTasks(c.before, c.after) {
			a.failure = fmt.Sprintf("was followed by errors in %s of the tasks, as when a quota is passed", human.Percent(ratio(c.after.failed, c.after.wanted())))
		}
		r.record(setback{a.remedy, a.from, a.to, a.failure, max(c.was, c.is)})
	case c.final:
		r.attempt = nil
	}
}
