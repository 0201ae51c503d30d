package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() {
	begins := func(e *evidence) bool { return failing(e) || outagesRecur(e) && !e.verdict.Unhealthy() }
	lasts := func(e *evidence) bool { return stillFailing(e) || outagesRecur(e) }
	register(rule{protocol.Failing, begins, lasts, explainFailing})
}

const (
	// Failures go on for failingAfter, and in each of evenParts of that time
	// reach evenShare of their share in the whole. A blip does not.
	failingAfter = sustained - slotLength
	evenParts    = 3
	evenShare    = 0.6

	// Luck gives this much surprise about once in 100,000 tries. That takes five
	// failures in a row from tasks of which little is known. Those with a past
	// are tried day and night, so they need what comes once in ten million.
	beyondLuck, beyondLastingLuck = 11.5, 16

	// Failures are over once no task has ended for this many of their long gaps.
	gapsWithoutTasks = 4

	// The sentence covers at least this many tasks, if there were as many.
	tasksTold = 10
)

func failing(e *evidence) bool { return e.anyGroup(e.beganFailing) && !e.failsForWaiting() }

func stillFailing(e *evidence) bool { return e.anyGroup(e.keepsFailing) && !e.failsForWaiting() }

// outagesRecur sees outages of which each is too short for a verdict.
func outagesRecur(e *evidence) bool {
	p := e.outages.pattern()
	return p.goesOn(e.now) && p.within >= max(lossShare*p.wanted(), soundShare*p.failed)
}

func explainOutages(e *evidence) protocol.Diagnosis {
	p, g, what := e.outages.pattern(), &e.all, "tasks"
	if e.outageName != "" {
		g = e.group(e.outageName)
		what = tasksOf(g)
	}
	return protocol.Diagnosis{
		Culprit: e.culprit(g),
		Summary: fmt.Sprintf("The %s fail for a few seconds at a time: the last %d outages, up to %s apart, cost %.0f of the pool's %.0f tasks.",
			what, burstsKept, duration(math.Round(p.gap)), p.failed, p.wanted()),
		Advice: "Look for something that comes as often, such as a job that takes the connections or a lock, or a dependency that restarts.",
	}
}

func (e *evidence) anyGroup(test func(*taskGroup) bool) bool {
	for i := range e.named {
		if test(&e.named[i]) {
			return true
		}
	}
	return test(&e.all)
}

// failingShare is the share of g's tasks that must fail. One name's varies more than the pool's.
func (e *evidence) failingShare(g *taskGroup) float64 {
	if g == &e.all {
		return g.failures.highShare()
	}
	return max(g.failures.highShare(), 2*smallShare)
}

// beganFailing reports whether any stretch that ends now has failed evenly, at
// a high share, and beyond luck.
func (e *evidence) beganFailing(g *taskGroup) bool {
	r := &g.failures
	if !e.keepsFailing(g) || r.unusual[len(r.unusual)-1].failed == 0 {
		return false
	}
	surprise := beyondLuck
	if r.usual.tasks >= manyRuns {
		surprise = beyondLastingLuck
	}
	for first := range r.unusual {
		slots := r.unusual[first:]
		if len(slots) < evenParts || lengthOf(slots) < failingAfter {
			break
		}
		t := total(slots)
		if t.failed >= fewTasks && t.share() > e.failingShare(g) && t.surprise(r.expectedShare()) >= surprise && even(slots) {
			return true
		}
	}
	return false
}

func even(slots []tallySlot) bool {
	least, n := evenShare*total(slots).share(), len(slots)
	for part := range evenParts {
		if total(slots[part*n/evenParts:(part+1)*n/evenParts]).share() < least {
			return false
		}
	}
	return true
}

// keepsFailing reports whether the latest tasks still fail at half the share.
func (e *evidence) keepsFailing(g *taskGroup) bool {
	const expectedFailures = 5 // among the tasks that are looked at
	r, share := &g.failures, e.failingShare(g)
	lasted := lengthOf(r.unusual)
	if len(r.unusual) >= evenParts && g.running > 0 {
		lasted += g.recent.timedOut().mean() // those that hung until a deadline failed from their start
	}
	if lasted < failingAfter {
		return false
	}
	current := g.running > 0 && g != &e.all || e.now-r.unusual[len(r.unusual)-1].at <= sustained+gapsWithoutTasks*r.longGap()
	often := total(r.latest(briefly, expectedFailures/share)).share() >= max(share/2, (r.usual.share()+share)/2) && !recovered(r.unusual)
	// Time-outs behind a full queue are not over until the wait is.
	return current && (often || e.verdict == protocol.Failing && e.growsStaleBehindItsLimit(g))
}

// turningFailing reports whether g's very latest tasks fail, though it may be too early for a verdict.
func (e *evidence) turningFailing(g *taskGroup) bool {
	slots := g.failures.latest(instant, fewTasks)
	t := total(slots)
	return t.failed >= fewTasks && t.share() > e.failingShare(g) && e.now-slots[len(slots)-1].at < instant
}

// recovered reports whether the last slots had more successes in a row than
// the failures before them allow.
func recovered(slots []tallySlot) bool {
	const unlikely = 5.0 // as a surprise: once in 150 tries
	clean := len(slots)
	for clean > 0 && slots[clean-1].failed == 0 {
		clean--
	}
	before := total(slots[:clean])
	succeeds := (before.tasks - before.failed + 1) / (before.tasks + 2)
	return -total(slots[clean:]).tasks*math.Log(succeeds) >= unlikely
}

// failsForWaiting reports whether the failures come of time lost in the queue,
// and a verdict that has the cure for that is in force or on its way.
func (e *evidence) failsForWaiting() bool {
	w := e.brief
	other := e.verdict.Unhealthy() && e.verdict != protocol.Failing
	return e.staleOver(w, 0) && e.cutShort(w).n >= w.failed/2 && (other || e.turningStale() || e.overloaded())
}

// mostFailing returns the name with the most recent failures, or else all tasks.
func (e *evidence) mostFailing() *taskGroup {
	return cmp.Or(e.most(func(g *taskGroup) float64 { return g.recent.failed }), &e.all)
}

func explainFailing(e *evidence) protocol.Diagnosis {
	if outagesRecur(e) && !failing(e) {
		return e.withOtherTrouble(explainOutages(e))
	}
	// Tell of the whole pool if it fails, unless one name does it all.
	var names []*taskGroup
	for i := range e.named {
		if g := &e.named[i]; e.keepsFailing(g) {
			names = append(names, g)
		}
	}
	subject, culprit, mostly := &e.all, e.mostFailing(), ""
	if len(names) > 0 {
		culprit = slices.MaxFunc(names, func(a, b *taskGroup) int { return cmp.Compare(a.recent.failed, b.recent.failed) })
	}
	commonest := culprit.failures.commonestError()
	rest := e.all.recent.minus(culprit.recent)
	standsOut := ratio(culprit.recent.failed, culprit.recent.finished) > farAbove*ratio(rest.failed, rest.finished) || len(names) > 0
	switch most := standsOut && culprit.recent.failed >= e.all.recent.failed/2; {
	case len(names) == 1 && most, !e.keepsFailing(&e.all):
		subject = culprit
	case !most:
		culprit = subject
	case culprit.hasName():
		mostly = ", most often " + quoted(culprit.name)
	}
	what := "tasks"
	if subject != &e.all && len(e.named) > 1 || subject.hasName() {
		what = tasksOf(subject)
	}

	r := &subject.failures
	slots := r.latest(failingAfter, tasksTold)
	t, usual := total(slots), ""
	if r.usual.tasks >= manyRuns {
		usual = fmt.Sprintf(", against a usual %s", human.Percent(r.usual.share()))
	}
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("%s of the %s fail (%.0f of %.0f in %s)%s%s%s.", human.Percent(t.share()), what,
			t.failed, t.tasks, duration(math.Round(lengthOf(slots))), usual, mostly, e.andHarm()),
		Advice:  adviseOnFailures(culprit, commonest),
		Culprit: e.culprit(culprit),
	}
	other := e.most(func(g *taskGroup) float64 {
		if t := total(g.failures.unusual); g == culprit || g.recent.failed < smallShare || t.failed < fewTasks || t.share() <= g.failures.highShare() {
			return 0
		}
		return g.recent.failed
	})
	if other != nil && culprit != &e.all {
		d.Culprit = protocol.Culprit{}
		d.Advice += fmt.Sprintf(" The %s fail too, so look first at what they share.", tasksOf(other))
	} else if culprit == &e.all && len(e.named) > 1 {
		d.Advice += " Several names fail, so look first at what they share."
	}
	if c := e.resizedDependency(2 * longestMeasure); c != nil && !e.errorsMayBeTimeouts() {
		d.Advice += fmt.Sprintf(" %s was resized %s ago. If they began to fail then, undo that: what is behind it may allow no more.", quoted(c.pool.Name), duration(math.Round(c.now-c.resized)))
	}
	if e.growsStaleBehindItsLimit(culprit) {
		d.Fix.MaxQueueWait = new(freshWaitOf(culprit))
		d.Advice = fmt.Sprintf("The %s spend their time in the queue behind their limit. Set MaxQueueWait to %s, far more than the others wait, so that those which start can finish.",
			tasksOf(culprit), human.Duration(*d.Fix.MaxQueueWait))
		return d
	}
	return e.withOtherTrouble(d)
}

// withOtherTrouble adds a verdict that the failures would hide, unless they may be its cause.
func (e *evidence) withOtherTrouble(d protocol.Diagnosis) protocol.Diagnosis {
	if !e.failuresAreFew() {
		return d
	}
	return e.alsoTell(d, protocol.CPUBound, protocol.SlowTasks, protocol.MaxUnreachable, protocol.Saturated, protocol.Undersized)
}

// failuresAreFew reports whether the failures are too small a part of the
// pool's tasks, and of its workers' time, to be the cause of other trouble.
func (e *evidence) failuresAreFew() bool {
	w := e.long
	return w.failed < largeShare*w.finished && w.run.failed.plus(w.timedOut()).sum <= largeShare*w.run.all().sum
}

func adviseOnFailures(g *taskGroup, commonestError string) string {
	tasks := "the tasks"
	if g.hasName() {
		tasks = "the " + tasksOf(g)
	}
	advice := fmt.Sprintf("Check what %s depend on, and what changed when they began to fail.", tasks)
	if late := g.recent.timedOut(); late.n > g.recent.failed/2 && (commonestError == "" || timeoutWords.MatchString(commonestError)) {
		advice = fmt.Sprintf("Check what %s wait for: they run out of time after %s.", tasks, duration(late.mean()))
	}
	if g.givenUp {
		advice += " Their callers cancel them, and none succeeds in their place."
	}
	if commonestError != "" {
		advice = fmt.Sprintf("The commonest error is %.200q. %s", commonestError, advice)
	}
	return advice
}
