package diagnose

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A limit within this share of the maximum is held down by it: the pool has
	// no room left to try a larger one.
	nearTheMaximum = 0.9

	// findsItsLimit is how long a pool that has been made adaptive gets before it is measured.
	findsItsLimit = sustained

	// Tasks crowd each other only if there are this many at work, and this many
	// times as many as while the pool was calm.
	fewestInCrowd, crowdRatio = 4, 2

	// Arrivals that are this many times the calm ones are a surge, or retries.
	surgeRatio = 1.25
)

// holdsItsLimit reports whether the pool is adaptive, and has had fewer workers
// than it might over the time that the rules look at.
func (e *evidence) holdsItsLimit() bool {
	a := e.pool.Adaptive
	limit := a.Settled
	if a.Age.Seconds() < sustained {
		limit = min(limit, a.Previous)
	}
	return a.Limit > 0 && float64(limit) < nearTheMaximum*float64(e.pool.Settings.MaxWorkers)
}

// keepsToTheSizeOf reports whether the pool holds its limit for a watched one that
// is full. It keeps the line there short, so few of its workers are seen to wait.
func (e *evidence) keepsToTheSizeOf(d *Dependency, part float64) bool {
	callee := d.callee()
	if callee == nil || callee.pool.Seats() == 0 || !e.holdsItsLimit() || e.long.rate(e.long.backlogged) < part*backlogShare {
		return false
	}
	there := callee.last(2 * briefly)
	return (d.Sampled || d.Share >= part*mostShare) && there.rate(there.active) >= noneToSpare*float64(callee.pool.Seats())
}

// isAdapting reports whether Adaptive has just been turned on, so that the run times are still those of the crowd.
func (e *evidence) isAdapting() bool {
	return e.isBeingTreated() && e.remedies.attempt.remedy&selfSizing != 0
}

func (e *evidence) keepsItselfTo() string {
	return "The pool keeps itself to " + human.Count(e.pool.Adaptive.Settled, "worker")
}

// adviseOnItsLimit stands in for the advice to raise a pool that holds its limit.
func (e *evidence) adviseOnItsLimit() string {
	a := e.pool.Adaptive
	if hasLeapt := float64(a.Settled) >= surgeRatio*float64(a.Previous) && a.Age.Seconds() < sustained; hasLeapt || e.resized > 0 && e.now-e.resized < 2*findsItsLimit {
		return "The pool is still finding its limit, and raises it for as long as more workers get more done. Give it a few seconds."
	}
	if e.long.rate(e.long.active) < largeShare*float64(a.Settled) {
		return "The pool sizes itself, and bursts are over before its limit can follow, so a higher maximum would change nothing. Give it a queue that holds them."
	}
	where := ", which the workers' stacks show"
	if i := slices.IndexFunc(e.dependencies, func(d Dependency) bool { return d.Contended && d.Workers >= 1 }); i >= 0 {
		where = " in " + e.dependencies[i].Call
	}
	return "The pool sizes itself, and has found that workers beyond its limit get no more done, so a higher maximum would change nothing. " +
		"Give more capacity to what the tasks wait for" + where + ", or send the pool less work."
}

// orAdaptive offers Adaptive to a pool whose tasks run out of time under a load
// that it cannot serve. If they crowd each other, no other setting is of use.
// If they only wait too long, it comes after the changes that are more modest.
func (e *evidence) orAdaptive(d protocol.Diagnosis) protocol.Diagnosis {
	fix := protocol.Patch{Adaptive: new(true)}
	if !e.mayAdapt() || e.setbackOf(fix) != nil {
		return d
	}
	const offer = "Turn Adaptive on, as a trial: the pool then "
	switch {
	case e.verdict == protocol.Downstream && e.soundName() == nil && (stillStale(e) || e.crowdEachOther()):
		d.Advice += " " + offer + "keeps that line short, and sheds the tasks that would be too late."
	case e.crowdEachOther():
		d.Advice = fmt.Sprintf("The %.0f tasks at work run out of time. They may slow each other, or what they wait for may be slow or down however few they are. "+
			"%sfinds how many get the most done, and sheds the rest.",
			e.brief.rate(e.brief.active), offer)
	case e.verdict == protocol.StaleWork && (e.withinRights(d).Fix.IsZero() || e.setbackOf(d.Fix) != nil):
		d.Advice = offer + "starts the tasks that can still finish in time, and sheds the rest."
	default:
		return d
	}
	d.Fix = fix
	return d
}

// mayAdapt reports whether Adaptive can be turned on, and load may be what ails the pool.
func (e *evidence) mayAdapt() bool {
	p := &e.pool
	ofLoad := []protocol.Verdict{protocol.Downstream, protocol.StaleWork, protocol.Failing, protocol.CPUBound, protocol.SlowTasks, protocol.Undersized}
	return !p.Settings.Adaptive && !p.Ordered && !p.Scheduler && p.Succeeded > 0 && e.canSet(protocol.SettingAdaptive) &&
		slices.Contains(ofLoad, e.verdict) && !e.tasksHang && !outagesRecur(e) && !e.stopsAndGoes() && e.hog == nil && !e.holdup.isBeingTreated() && !e.holdup.hangs()
}

// stopsAndGoes reports whether successes have lately stopped altogether, and then come faster than
// tasks arrive, as those of readers behind a write lock do. A lower limit would only slow the catching up.
func (e *evidence) stopsAndGoes() bool {
	all := e.last(maxSlots * slotLength)
	stopped, arrivals := false, all.rate(all.arrivals())
	for _, s := range e.slots {
		if stopped && s.rate(s.succeeded) >= arrivals {
			return true
		}
		stopped = stopped || s.succeeded == 0 && s.active > 0 && arrivals*s.seconds >= fewTasks
	}
	return false
}

// crowdEachOther tells tasks that are late because so many are at work from those
// of a dependency that is down. Either more of them arrive than used to, or they
// succeeded slowly before they were too late. A name that does well shows that
// the trouble is another name's own, and would lose by a lower limit.
func (e *evidence) crowdEachOther() bool {
	w := e.last(staleAfter)
	late, atWork := w.timedOut(), w.rate(w.active)
	if late.n < max(fewTasks, staleShare*w.finished) || atWork < fewestInCrowd || e.soundName() != nil {
		return false
	}
	var calmRate, calmAtWork float64
	dragged := false
	for _, d := range e.demands(nil) {
		calmRate, calmAtWork = calmRate+d.calmRate, calmAtWork+d.calmRate*d.run
		dragged = dragged || d.drags() && !d.getsNowhere()
	}
	// Tasks that the queue has left little time do not show what they would take.
	slower := late.mean() >= max(crowdRatio*ratio(calmAtWork, calmRate), w.wait.mean()/2)
	if quick := e.brief.run.succeeded; quick.n >= smallShare*e.brief.finished && quick.mean() < crowdRatio*ratio(calmAtWork, calmRate) {
		return false // a crowd would slow these too
	}
	return e.knowsItsMix() && slower && atWork >= crowdRatio*calmAtWork && (dragged || w.rate(w.arrivals()) >= surgeRatio*calmRate)
}
