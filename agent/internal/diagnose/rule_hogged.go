package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.Hogged, hogged, stillHogged, explainHogged}) }

// hogged takes the place of the verdicts that a hog explains. Without one of
// them, the hog has to outlast a burst.
func hogged(e *evidence) bool {
	if holder := e.holder(); holder != nil {
		return holder.verdict.Unhealthy() || keepsWaiting(e)
	}
	if e.orderOverflows() { // and has for longer than a burst
		return e.brief.outOfTurn > 0 && e.long.outOfTurn > e.last(sustained-instant).outOfTurn
	}
	if e.hog == nil && !e.keyHog.othersSuffer(1) || e.usesUpTheCPU() && cpuBound(e) {
		return false
	}
	if e.hog == nil {
		return reaches(e.now-e.keyHog.since, briefly) && (stale(e) || slow(e) || undersized(e))
	}
	lasted := e.now - e.hog.since
	outlasts := reaches(lasted, sustained) || e.hog.of != nil && e.hog.drags() && reaches(lasted, staleAfter)
	return e.hog.seen == e.now && (outlasts || lasted > 0 && (stale(e) || failing(e) || cpuBound(e) || slow(e) || undersized(e)))
}

func stillHogged(e *evidence) bool {
	if e.holder() != nil || e.orderOverflows() {
		return true
	}
	shortOfCPU := e.usesUpTheCPU() && stillCPUBound(e)
	return !shortOfCPU && (e.hog != nil || e.keyHog.othersSuffer(staying) && e.stillOverloaded())
}

// holder returns the pool whose hog holds this source, if more of the source would not help.
func (e *evidence) holder() *evidence {
	for _, caller := range e.heldCallers() {
		if caller.hogOutranksHoldup() {
			return caller
		}
	}
	return nil
}

// hogOutranksHoldup reports whether a hog holds what the workers are in line
// for. Tasks that succeed, if only many or only slow, are not limited while there can
// be more of that. A batch or a crowd would take that too.
func (e *evidence) hogOutranksHoldup() bool {
	h := e.hog
	if h == nil || h.of == nil {
		return false
	}
	callee := h.of.callee()
	return h.hangs() || h.getsNowhere() || h.isBatch || h.isCrowd || callee == nil || !callee.canGrow()
}

func explainHogged(e *evidence) protocol.Diagnosis {
	if holder := e.holder(); holder != nil {
		return protocol.Diagnosis{
			Summary: fmt.Sprintf("%s from pool %s, with %.0f waiting.", holder.hog.words(), quoted(holder.pool.Name), e.brief.rate(e.brief.waiting)),
		}
	}
	if e.orderOverflows() {
		return explainOrder(e)
	}
	if e.hog == nil {
		return explainKeyHog(e)
	}
	d := protocol.Diagnosis{Summary: fmt.Sprintf("%s, and %s.", e.hog.words(), e.victimWords()), Culprit: e.culprit(e.hog.taskGroup)}
	d.Advice, d.Cure = e.adviseOnHog()
	return d
}

// words is a clause that can begin a sentence.
func (h *hog) words() string {
	what := human.Count(int(h.capacity), "worker")
	switch {
	case h.of == nil:
	case h.of.callee() != nil:
		what = fmt.Sprintf("the %s of %s", human.Count(int(h.capacity), h.of.callee().seat()), quoted(h.of.Source))
	default:
		what = fmt.Sprintf("the %.0f places that workers wait for in %s", h.capacity, h.of.Call)
	}
	why := fmt.Sprintf("%s arrive a second and take %s each", human.Number(h.rate), duration(h.takes))
	switch {
	case h.drags():
		why = fmt.Sprintf("each for %s instead of %s", duration(h.takes), duration(h.run))
	case h.isBatch && h.recent.finished >= 1:
		why = "a batch, at " + duration(h.takes) + " each"
	case h.recent.finished < 1:
		why = "the oldest for " + duration(h.longestRunning)
	case h.calmRate > 0:
		why = fmt.Sprintf("%s arrive a second instead of %s", human.Number(h.rate), human.Number(h.calmRate))
	}
	return fmt.Sprintf("The %s hold %.0f of %s (%s)", tasksOf(h.taskGroup), math.Min(h.held, h.capacity), what, why)
}

func (e *evidence) victimWords() string {
	v, who := &e.hog.victims, "the tasks of other pools"
	if v.first != nil {
		who = "the other tasks"
		if v.first.hasName() {
			who += ", such as " + quoted(v.first.name) + ","
		}
	}
	switch {
	case v.wanted() <= 1:
		return who + " do not get through"
	case v.harmed() >= harmedShare:
		return fmt.Sprintf("%s of %s are lost or run out of time", human.Percent(min(1, v.harmed())), who)
	}
	return fmt.Sprintf("%s wait %s", who, duration(v.delay(e.recentSeconds)))
}

// heldBy gives a source the culprit and the cure of the pool whose hog holds it, whatever its own verdict.
func (e *evidence) heldBy(holder *evidence, d protocol.Diagnosis) protocol.Diagnosis {
	advice, cure := holder.adviseOnHog()
	d.Advice = fmt.Sprintf("In %s: %s", quoted(holder.pool.Name), advice)
	d.Culprit, d.Fix, d.Cure = holder.culprit(holder.hog.taskGroup), protocol.Patch{}, cure
	return d
}

// explainKeyHog offers workers, since no setting limits a key. Each that is
// added makes one come free sooner, and that goes to the other keys first.
func explainKeyHog(e *evidence) protocol.Diagnosis {
	k := e.keyHog
	rest := int(math.Ceil(k.restQueued))
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("One key holds %.0f of %s and has %.0f tasks queued, and %s of other keys %s for its tasks to end, which take %s each.",
			k.running, human.Count(e.pool.Seats(), "worker"), k.queued, human.Count(rest, "task"), waitOrWaits(rest), duration(e.lastRun)),
		Culprit: protocol.Culprit{Kind: protocol.CulpritKey, Pool: e.pool.Name, Name: k.key},
	}
	d.Advice, d.Fix = e.adviseWorkers(e.load())
	d.Advice = fmt.Sprintf("The key is %s. Ask its owner to send less, or give its tasks a name of their own and limit that. %s", quoted(k.key), d.Advice)
	return d
}

func (e *evidence) culprit(g *taskGroup) protocol.Culprit {
	if g == nil || g == &e.all || g.other || g.name == "" && len(e.named) < 2 && e.hog == nil {
		return protocol.Culprit{}
	}
	return protocol.Culprit{Kind: protocol.CulpritName, Pool: e.pool.Name, Name: g.name}
}
