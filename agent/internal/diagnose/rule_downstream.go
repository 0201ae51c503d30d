package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.Downstream, downstream, stillDownstream, explainDownstream}) }

// downstream takes the place of the verdicts that a holdup explains. Waiting for
// something else is no illness by itself.
func downstream(e *evidence) bool {
	h := e.holdup
	if h == nil || e.hogOutranksHoldup() || h.Sampled && e.usesUpTheCPU() && cpuBound(e) {
		return false
	}
	mostWait := h.Share >= mostShare
	switch e.verdict {
	case protocol.StaleWork, protocol.CPUBound, protocol.SlowTasks, protocol.Undersized, protocol.MaxUnreachable, protocol.Saturated:
		return true
	case protocol.Stuck, protocol.HungWorkers:
		return mostWait
	}
	return stale(e) || cpuBound(e) || slow(e) || undersized(e) || failing(e) && e.failsForHoldup() ||
		mostWait && (stuck(e) || hungWorkers(e) || hogged(e))
}

func stillDownstream(e *evidence) bool {
	return e.holdup != nil && !e.hogOutranksHoldup() && (stillStuck(e) || stillHung(e) || stillStale(e) || stillSlow(e) ||
		stillUndersized(e) || e.hog != nil || stillFailing(e) && e.failsForHoldup())
}

// failsForHoldup tells failures that come of waiting from those of tasks that wait as they always do.
func (e *evidence) failsForHoldup() bool {
	return e.brief.timedOut().n >= e.brief.failed/2 || e.errorsMayBeTimeouts() || e.failsWith(e.holdup.callee())
}

func explainDownstream(e *evidence) protocol.Diagnosis {
	h := e.holdup
	workers := max(e.pool.Workers, 1)
	waiting := min(workers, int(math.Ceil(h.Workers)))
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("%d of %s %s %s%s.", waiting, human.Count(workers, "worker"), waitOrWaits(waiting), h.words(), e.andSuffering()),
		Culprit: h.root(),
	}
	if e.holdsItsLimit() {
		d.Summary = fmt.Sprintf("%s, since more would only wait %s%s.", e.keepsItselfTo(), h.words(), e.andSuffering())
	}
	if e.deadLockFor() > 0 {
		d.Advice, d.Cure = e.adviseOnDeadLock()
		return d
	}
	d.Advice, d.Cure = e.adviseOnHoldup(d.Culprit)
	d.Advice = h.callee().withOtherHolders(d.Advice)

	// If nothing can be done about the holdup, those that do not need it can still be kept clear of it.
	if d.Cure.IsZero() && e.hog != nil && e.hog.of == nil && e.now-e.hog.since >= briefly && !h.isBeingTreated() {
		advice, cure := e.adviseOnHog()
		d.Advice, d.Cure = fmt.Sprintf("%s. %s %s", e.hog.words(), advice, d.Advice), cure
	} else if e.hog != nil && e.hog.of != nil && e.hog.drags() {
		d.Advice = fmt.Sprintf("%s. %s", e.hog.words(), d.Advice)
	}
	return d
}

func (d *Dependency) isBeingTreated() bool {
	return d != nil && d.callee() != nil && d.callee().isBeingTreated()
}

func (d *Dependency) hangs() bool { return d != nil && d.callee() != nil && d.callee().tasksHang }

func waitOrWaits(n int) string {
	if n == 1 {
		return "waits"
	}
	return "wait"
}

// words completes "The workers wait".
func (d *Dependency) words() string {
	callee := d.callee()
	if callee == nil {
		return "in " + d.Call
	}
	words := "for " + quoted(d.Source)
	if d.Sampled {
		words = fmt.Sprintf("in %s %s", d.Call, words)
	}
	switch p, root := &callee.pool, d.root(); {
	case root.Kind == protocol.CulpritName:
		return fmt.Sprintf("%s, which is held up by the %s in pool %s", words, tasksOf(&taskGroup{name: root.Name}), quoted(root.Pool))
	case root.Kind == protocol.CulpritCall:
		return fmt.Sprintf("%s, whose workers wait in %s", words, root.Name)
	case root.Pool != d.Source:
		return fmt.Sprintf("%s, which is held up by %s", words, quoted(root.Pool))
	case callee.verdict == protocol.Paused:
		return words + ", which is paused"
	case callee.verdict == protocol.Failing:
		return fmt.Sprintf("%s, where %s of the tasks fail", words, human.Percent(ratio(callee.brief.failed, callee.brief.finished)))
	case p.Reports(protocol.FigureActive) && p.Settings.MaxWorkers > 0 && p.Settings.MaxWorkers != protocol.Unbounded:
		return fmt.Sprintf("%s, which has %d of its %s in use", words, p.Active, human.Count(p.Seats(), callee.seat()))
	}
	return words
}

// andSuffering is andHarm for a pool that may have workers to spare.
func (e *evidence) andSuffering() string {
	w := e.brief
	switch share := ratio(w.failed, w.finished); {
	case share >= harmedShare && w.failed >= w.lost():
		return fmt.Sprintf(", and %s of the tasks fail", human.Percent(share))
	case e.harm() == "" && w.finished > 0:
		return ", and tasks take " + duration(w.run.all().mean())
	}
	return e.andHarm()
}

func (e *evidence) adviseOnHoldup(root protocol.Culprit) (string, protocol.Cure) {
	const notHere = "More workers here would only wait as well."
	h := e.holdup
	callee := h.callee()
	switch {
	case h.Connects():
		return slowToOpen + " " + notHere, protocol.Cure{}
	case callee == nil && h.IsPool():
		return "They wait for a connection. Allow more of them, or have the agent watch their pool, so that it can be resized from here. " + notHere, protocol.Cure{}
	case callee == nil && e.stopsAndGoes():
		return "They all stop there at times, and then catch up, as readers do behind a writer. Find what holds it for so long. " + notHere, protocol.Cure{}
	case callee == nil:
		return "They take turns at something that they share. Hold it for less time, or split it up; the stacks show who holds it. " + notHere, protocol.Cure{}
	case root.Pool == e.pool.Name && callee.verdict == protocol.Downstream:
		return "The two pools wait for each other. Have one of them run its part of the work itself.", protocol.Cure{}
	}

	there := h.Doctor.diagnosis
	if callee.verdict == protocol.Healthy {
		if callee.holdup != nil || callee.inLine() == 0 && !e.holdsItsLimit() && (!h.Sampled || callee.pool.Reports(protocol.FigureQueued)) {
			return fmt.Sprintf("Look at %s. %s", quoted(h.Source), notHere), protocol.Cure{}
		}
		if holder := callee.holder(); holder != nil {
			there = callee.heldBy(holder, there)
		} else {
			there = callee.vetChange(callee.adviseForCallers())
		}
	}
	if root.Pool != h.Source { // it only passes on the advice from further down
		return there.Advice, there.Offer(h.Source)
	}
	return fmt.Sprintf("%s In %s: %s", notHere, quoted(h.Source), there.Advice), there.Offer(h.Source)
}
