package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A pool that holds others up sees too little to size itself. Its line is no
// longer than they have workers, and their queues hide the rest of the demand.

// One raise is to at most this many times the size: a database has a limit of its own.
const largestRelief = 5

// adviseForCallers sizes the pool for the pools that it holds up.
func (e *evidence) adviseForCallers() (d protocol.Diagnosis) {
	size := float64(e.pool.Settings.MaxWorkers)
	var arrivals, users, served, need, inLine, holds, usual float64
	for _, c := range e.heldCallers() {
		w := c.last(2 * briefly)
		arrivals, served, inLine = arrivals+w.rate(w.arrivals()), served+w.rate(w.finished-w.timedOut().n), inLine+c.holdup.Workers
		for _, name := range c.demands(c.line()) {
			if need += name.rate * max(name.run, name.takes); !name.bystander {
				users, holds, usual = users+name.rate, holds+name.rate*name.takes, usual+name.need()
			}
		}
	}
	// Where few tasks succeed, what they take overstates the demand. It is no more
	// than if each held on from its start to its end.
	if e.pool.Reports(protocol.FigureRun) {
		need = min(need, e.uncutLoad().run*arrivals*max(1, ratio(e.brief.rate(e.brief.arrivals()), served)))
	}
	if served > 0 {
		need = min(need, size*arrivals/served)
	}
	// Callers that wait for their answers send no more than is served, and show only in the line.
	wanted := max(withSwings(need), min(blindRaise*size, size+inLine))
	wanted = math.Ceil(min(wanted, largestRelief*size))
	if e.pool.Kind == "" {
		d.Advice, d.Fix = e.adviseRaise(wanted, ", for the pools that wait for it")
		return d
	}
	purpose := fmt.Sprintf(", for the %s tasks a second that need one", human.Number(users))
	if usual > 0 && holds >= slowSuccess*usual {
		purpose = fmt.Sprintf(" only as a trial, and look for what has slowed its tasks: apart from their wait for one, they take %s instead of %s. "+
			"If that is a lock or a server at its limit, more will not help", duration(holds/users), duration(usual/users))
	}
	d.Advice, d.Fix = e.adviseSeats(wanted, purpose)
	return d
}

// withOtherHolders puts first, once, that a source is not held by the tasks that are at work, if that is so.
func (e *evidence) withOtherHolders(advice string) string {
	if e == nil || !e.isHeldByOthers() || e.whyMoreWouldBeHeld() != "" {
		return advice
	}
	look := fmt.Sprintf("The tasks at work hold few of the %ss. Look for one that is never given back, for other code that takes them, "+
		"or for a task that holds one while it waits for a second. ", e.seat())
	return look + strings.Replace(advice, look, "", 1)
}

// line is the holdup if the stacks tell which names wait for it, or else nil.
func (e *evidence) line() *Dependency {
	if e.holdup != nil && e.holdup.Sampled {
		return e.holdup
	}
	return nil
}

// withCallers puts the callers' demand in the place of advice that went by the pool's own figures.
func (e *evidence) withCallers(d protocol.Diagnosis) protocol.Diagnosis {
	short := slices.Contains([]protocol.Verdict{protocol.Undersized, protocol.StaleWork, protocol.SlowTasks}, e.verdict)
	if !short || !e.pressed() || len(e.heldCallers()) == 0 {
		return d
	}
	if relief := e.adviseForCallers(); e.pool.Kind != "" || e.canGrow() {
		d.Advice, d.Fix = relief.Advice, relief.Fix
	}
	return d
}

// canGrow reports whether a raise may be offered, and is not known to be useless.
func (e *evidence) canGrow() bool {
	size := e.pool.Settings.MaxWorkers
	if size == 0 || size == protocol.Unbounded || e.pool.Ordered || !e.canSet(protocol.SettingMax) {
		return false
	}
	n := e.allowed(protocol.SettingMax, blindRaise*float64(size))
	return n > size && e.setbackOf(protocol.Patch{MaxWorkers: &n}) == nil
}

// isBeingTreated reports whether a change to the pool has yet to show what it does.
func (e *evidence) isBeingTreated() bool {
	a := e.remedies.attempt
	return a != nil && (a.remedy != 0 || e.now-a.madeAt < briefly) && a.outcome == inDoubt
}

// withTasksOf returns w with the tasks of the callers in the place of its own. A
// pool of connections has none, so a change to it is judged by theirs.
func (w window) withTasksOf(callers []*evidence) window {
	if len(callers) == 0 {
		return w
	}
	w.flow = flow{}
	for _, c := range callers {
		theirs := c.last(w.seconds)
		w.flow = w.combine(theirs.flow, ratio(w.seconds, theirs.seconds))
	}
	return w
}

// uselessRelief returns the advice to take back a raise that was made for this
// pool's sake. The pool that was raised may look well, and so say nothing.
func (e *evidence) uselessRelief() (advice string, cure protocol.Cure) {
	for _, d := range e.dependencies {
		callee := d.callee()
		if callee == nil {
			continue
		}
		if a := callee.remedies.attempt; a != nil && a.outcome == failed && slices.Contains(a.callers, e) {
			back := callee.adviseGoingBack(a, protocol.Diagnosis{})
			return fmt.Sprintf("In %s: %s", quoted(d.Source), back.Advice), back.Offer(d.Source)
		}
	}
	return "", protocol.Cure{}
}
