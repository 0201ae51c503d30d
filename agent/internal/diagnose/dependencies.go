package diagnose

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/agent/internal/waits"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// Workers are held up once this share of them is in line for a watched pool,
	// where more of them could only lengthen the line. A lock says nothing of
	// itself, and a pool that is ill in another way has no line: those take mostShare.
	inLineShare, mostShare = 0.25, 0.5

	// One look at the stacks may catch any lock at a bad moment.
	fewestCounts  = 3
	fewestWaiters = 1.5

	// What has been found stays found at this part of its thresholds.
	staying = 0.6
)

// A Dependency is something that the pool's workers wait for. If that is another
// pool that counts its callers, the Wait has only Workers, and Source is its name.
type Dependency struct {
	waits.Wait
	Rate    float64 // of calls, unless it is Sampled
	Sampled bool
	Doctor  *Doctor // of the Source, if it has one
}

// SeeDependencies takes whom the pool waits for, the longest wait first, the
// pools that wait for it, and all that there are. The doctors read each other's
// evidence, so no two of them may be used at once.
func (d *Doctor) SeeDependencies(on []Dependency, callers, everyone []*Doctor) {
	d.evidence.dependencies, d.evidence.callers, d.evidence.everyone = on, callers, everyone
}

// NeedsStacks reports whether the pool shows trouble that stacks might explain.
// It holds some seconds before a verdict would.
func (d *Doctor) NeedsStacks() bool {
	e := &d.evidence
	slowing := e.all.runTime.streak.slowSlots >= fewestRuns && e.all.runTime.streak.current(e.now)
	return e.pool.Active > 0 && len(e.slots) > 0 &&
		(e.verdict.Unhealthy() || e.pressed() || slowing || e.brief.timedOut().n > lossShare*e.brief.finished || e.stalledFor() >= briefly && e.quiet.growing > 1)
}

// KeepsCallersWaiting reports whether the pool has had a line for a while. Those
// in it may have workers to spare, and show no trouble of their own.
func (d *Doctor) KeepsCallersWaiting() bool { return reaches(d.evidence.backlogFor, instant) }

// Waiters is how many wait for the pool, as far as its figures tell.
func (d *Doctor) Waiters(p *protocol.Pool) float64 {
	if e := &d.evidence; !p.Reports(protocol.FigureQueued) && len(e.slots) > 0 {
		w := e.last(instant)
		return w.rate(w.wait.sum)
	}
	return float64(backlogOf(p))
}

// Cause returns the pool or the call from which this pool's trouble comes, if
// that is not the pool itself. It is known before the verdict that will say so.
func (d *Doctor) Cause() protocol.Culprit {
	e := &d.evidence
	culprit := d.diagnosis.Culprit
	if holder := e.holder(); holder != nil {
		culprit = holder.culprit(holder.hog.taskGroup)
	} else if e.holdup != nil && (e.verdict == protocol.Healthy || e.verdict == protocol.Downstream) {
		culprit = e.holdup.root()
	}
	switch {
	case culprit.Kind == protocol.CulpritCall:
		return culprit
	case culprit.Pool == "" || culprit.Pool == e.pool.Name:
		return protocol.Culprit{}
	}
	return protocol.Culprit{Kind: protocol.CulpritPool, Pool: culprit.Pool}
}

// callee is what is known of the pool that is waited for, or nil.
func (d *Dependency) callee() *evidence {
	if d.Doctor == nil {
		return nil
	}
	return &d.Doctor.evidence
}

// root is the culprit at the end of the chain that begins with d.
func (d *Dependency) root() protocol.Culprit {
	switch {
	case d.callee() == nil:
		return protocol.Culprit{Kind: protocol.CulpritCall, Name: d.Call}
	case d.callee().holder() != nil:
		holder := d.callee().holder()
		return holder.culprit(holder.hog.taskGroup)
	case d.Doctor.diagnosis.Culprit != protocol.Culprit{}:
		return d.Doctor.diagnosis.Culprit
	case d.callee().holdup != nil && d.callee().holdup.callee() != nil: // its own verdict is yet to come
		return protocol.Culprit{Kind: protocol.CulpritPool, Pool: d.callee().holdup.Source}
	}
	return protocol.Culprit{Kind: protocol.CulpritPool, Pool: d.Source}
}

// learnHoldup finds the dependency that sets the pool's pace, if one does.
func (e *evidence) learnHoldup() {
	earlier := e.holdup
	e.holdup = nil
	for _, d := range e.dependencies {
		part := 1.0
		if earlier != nil && earlier.Place == d.Place {
			part = staying
		}
		if !d.Sampled {
			d.Share = min(1, ratio(d.Workers, e.brief.rate(e.brief.active)))
		}
		if e.isHeldUpBy(&d, part) {
			e.holdup = &d
			return
		}
	}
	if earlier != nil && slices.Contains(e.everyone, earlier.Doctor) && e.keepsToTheSizeOf(earlier, staying) {
		e.holdup, earlier.Workers = earlier, 0 // its limit is just that size, so that none wait there
	} else if earlier != nil && e.verdict == protocol.Downstream { // the run times from its time are no sign of slow tasks now
		e.all.runTime.streak = streak{}
		for i := range e.named {
			e.named[i].runTime.streak = streak{}
		}
	}
}

func (e *evidence) isHeldUpBy(d *Dependency, part float64) bool {
	callee := d.callee()
	switch {
	case !d.Sampled && callee != nil && callee.verdict == protocol.Paused:
		return d.Share >= part*mostShare
	case e.keepsToTheSizeOf(d, part):
		return true
	case !d.Sampled:
		return callee != nil && (d.Share*callee.inLine() >= part*inLineShare || d.Share >= part*mostShare && e.suffersWith(callee))
	case !d.Contended || d.Workers < part*fewestWaiters:
		return false
	case callee != nil: // its own count of its waiters is a second witness
		return d.Share >= part*inLineShare && (d.Counts > 1 || reaches(callee.backlogFor, briefly)) && callee.mayHaveLine()
	}
	return d.Share >= part*mostShare && d.Counts >= fewestCounts
}

// mayHaveLine goes by the pool's own figures, which are newer than any stacks.
func (e *evidence) mayHaveLine() bool {
	return e.last(instant).backlogged > 0 || !e.pool.Reports(protocol.FigureQueued)
}

// inLine is the share of a pool's tasks that stand in a line that does not clear.
func (e *evidence) inLine() float64 {
	if w := e.brief; w.rate(w.backlogged) >= backlogShare && (reaches(e.backlogFor, briefly) || w.blocked > 0) {
		return ratio(w.waiting, w.waiting+w.active)
	}
	return 0
}

// suffersWith reports whether a pool that is called is ill, or about to be
// called so, in a way that shows in this one.
func (e *evidence) suffersWith(callee *evidence) bool {
	slower := func(e *evidence) bool {
		return e.all.runTime.streak.current(e.now) && risen(&e.all.runTime, e.pressed()) || e.totals.finished > 0 && e.stalling() || e.overdue().count > 0
	}
	return slower(e) && (callee.verdict.Unhealthy() || callee.holdup != nil || slower(callee)) || e.failsWith(callee) ||
		callee.verdict == protocol.Stuck || callee.verdict == protocol.Downstream || callee.verdict == protocol.CPUBound
}

// failsWith reports whether the failures of a pool that is called are enough to explain this one's.
func (e *evidence) failsWith(callee *evidence) bool {
	return callee != nil && e.brief.failed > lossShare*e.brief.finished && callee.brief.failed+callee.brief.lost() >= mostShare*e.brief.failed
}

// resizedDependency returns a pool that the workers wait for, and whose size changed within so long.
func (e *evidence) resizedDependency(within float64) *evidence {
	for _, d := range e.dependencies {
		if c := d.callee(); c != nil && c.resized > 0 && c.now-c.resized < within {
			return c
		}
	}
	return nil
}

// scarceSharedSource returns a source that this pool and others have had to wait for, and that has
// little room left. So much of it is in use that this pool's tasks may be what holds it.
func (e *evidence) scarceSharedSource() *evidence {
	for _, d := range e.dependencies {
		if c := d.callee(); c != nil && d.Sampled && len(c.callers) > 1 &&
			c.brief.rate(c.brief.active) >= max(restFits*float64(c.pool.Seats()), soundShare*float64(e.pool.Active)) {
			return c
		}
	}
	return nil
}

// heldCallers are the pools whose pace this one sets.
func (e *evidence) heldCallers() (held []*evidence) {
	for _, caller := range e.callers {
		if c := &caller.evidence; c.holdup != nil && c.holdup.callee() == e {
			held = append(held, c)
		}
	}
	return held
}

// neighbours are the other pools that stand in the same line as this one.
func (e *evidence) neighbours() []*evidence {
	if e.holdup == nil || e.holdup.callee() == nil {
		return nil
	}
	return slices.DeleteFunc(e.holdup.callee().heldCallers(), func(c *evidence) bool { return c == e })
}
