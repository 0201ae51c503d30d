package diagnose

import (
	"context"
	"strings"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A task that its caller cancels at once is no failure: another may have answered
// first, or failed. But a caller with a short time-out looks the same. It shows
// in that next to nothing beside its tasks succeeds or fails, or in that successes are missing.
//
// The other way round, a task that is cancelled late looks like a time-out. That
// it only lost a race shows in that the task which called it went on, and that it
// was no longer wanted in that its answer was not yet due.

const (
	nextToNothing = 0.02
	endsFade      = 0.3 // what a slot's weight keeps at each later one in which a task ended
)

// ends counts the latest tasks that ended by themselves, and those that were cancelled.
type ends struct{ own, cancelled float64 }

func (n *ends) add(f flow) {
	if now := (ends{f.succeeded + f.failed, f.calledOff + f.withdrawn}); now != (ends{}) {
		*n = ends{endsFade*n.own + now.own, endsFade*n.cancelled + now.cancelled}
	}
}

func (n ends) allCancelled() bool { return n.own < nextToNothing*n.cancelled }

func (n ends) someCancelled() bool { return n.cancelled > nextToNothing*n.own }

// asGivenUp counts f's cancelled tasks as having run out of time.
func (f flow) asGivenUp() flow {
	f.failed, f.expired, f.calledOff, f.withdrawn = f.failed+f.calledOff, f.expired+f.withdrawn, 0, 0
	return f
}

// asCalledOff counts f's tasks that ran out of time as no longer wanted.
func (f flow) asCalledOff() flow {
	late := min(f.timedOut().n, f.failed)
	f.failed, f.calledOff = f.failed-late, f.calledOff+late
	return f
}

// corrected returns a slot of g's tasks with its cancels counted as what they were.
func (g *taskGroup) corrected(own flow) flow {
	switch {
	case g.givenUp:
		return own.asGivenUp()
	case g.outrun:
		return own.asCalledOff()
	}
	return own
}

// isCancelledBeforeDue reports whether g's tasks are cut short no later than
// they usually end, while many succeed in their usual time. Their callers have
// changed their minds, as with each key in a type-ahead.
func (g *taskGroup) isCancelledBeforeDue(slot flow) bool {
	w, due := g.recent.plus(slot), suspectRatio*g.runTime.usual.mean()
	return w.succeeded >= smallShare*w.finished && w.run.interrupted.mean() < due && w.run.succeeded.mean() < due
}

// usualSuccesses is what g's recent successes would be at its calm rate.
func (e *evidence) usualSuccesses(g *taskGroup) float64 {
	return ratio(g.calmSuccesses, e.calmSeconds) * e.recentSeconds
}

// losesToCancels reports whether cancels have taken the place of the successes of a name that seldom had any.
// Hedges and further callers that do not wait leave the successes as they were.
func (e *evidence) losesToCancels(g *taskGroup) bool {
	cancelled, missing := g.recent.run.interrupted.n, e.usualSuccesses(g)-g.recent.succeeded
	begins := cancelled >= largeShare*g.recent.finished && missing >= cancelled/2
	lasts := e.verdict == protocol.Failing && cancelled >= smallShare*g.recent.finished && missing > 0
	return g.calmSuccesses >= max(manyRuns, (1-smallShare)*g.calmTasks) && (begins || lasts) && !e.hasStandIn(g)
}

// callersGoOn reports whether the tasks come from other pools' tasks, of which
// far fewer are interrupted than of these.
func (e *evidence) callersGoOn() bool {
	var calls, interrupted float64
	for _, caller := range e.callers {
		c := &caller.evidence
		for _, d := range c.dependencies {
			if d.callee() == e && d.Rate > 0 {
				calls, interrupted = calls+d.Rate, interrupted+c.long.run.interrupted.n
			}
		}
	}
	w := &e.long
	return calls > 0 && calls >= largeShare*w.rate(w.finished) && interrupted <= smallShare*w.run.interrupted.n
}

// learnGivenUp finds the names whose callers give up or have been served by
// another, and corrects the slot for them. It comes before the groups have learned of the slot.
func (e *evidence) learnGivenUp(slot *window) {
	callersGoOn := e.callersGoOn()
	e.all.ends.add(slot.flow)
	e.all.givenUp = e.all.ends.allCancelled()
	for i := range e.pool.Tasks {
		t := &e.pool.Tasks[i]
		g := e.moveGroup(i, t)
		own := flowOfTask(t).minus(g.totals)
		g.ends.add(own)
		if g.ends.allCancelled() && e.hasStandIn(g) {
			g.calmSuccesses /= 2 // it is not missed, and soon the stand-in will be the usual
		}
		loses := e.losesToCancels(g)
		missed := g.ends.allCancelled() && g.calmSuccesses >= max(fewTasks, largeShare*g.calmTasks) || loses && g.ends.someCancelled()
		g.outrun = (callersGoOn && e.all.recent.succeeded >= largeShare*e.all.recent.finished || !e.pressed() && !loses && g.isCancelledBeforeDue(own)) &&
			strings.Contains(t.LastError, context.Canceled.Error())
		if g.givenUp = e.all.givenUp || missed && !g.outrun; !e.all.givenUp && (g.givenUp || g.outrun) {
			slot.flow = slot.minus(own).plus(g.corrected(own))
		}
	}
	if e.all.givenUp && e.pool.State == protocol.Running {
		slot.flow = slot.asGivenUp()
	}
}

// hasStandIn reports whether another name explains why g's tasks are cancelled:
// it has begun to succeed in their place, as a hedge does, or it fails beside them.
func (e *evidence) hasStandIn(g *taskGroup) bool {
	cancelled := g.recent.calledOff + g.recent.withdrawn + g.recent.failed
	return e.most(func(other *taskGroup) float64 {
		usual := e.usualSuccesses(other)
		hedges := other.recent.succeeded >= max(2*usual, usual+cancelled/2)
		fails := other.recent.failed > smallShare*cancelled && !other.ends.someCancelled() || other.recent.run.failed.n > smallShare*cancelled
		if other == g || other.givenUp || !hedges && !fails {
			return 0
		}
		return 1
	}) != nil
}
