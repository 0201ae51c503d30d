package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Tasks that have run for less than this are not cancelled, however quick they should be.
const youngestCancelled = 0.25

// limitRecord is what has come of the limits that were put on hogs.
type limitRecord struct {
	latest   *limitAttempt     // being measured, or found to have failed and still in force
	setbacks map[string]string // for each name, a clause that says how its limit failed
}

// A limitAttempt is judged by the tasks that it was to protect. It is meant to cost its own, and others may have the same trouble.
type limitAttempt struct {
	name          string
	from, to      int
	madeAt        float64
	settledAt     float64 // when the name was last above its limit
	before, after window
	victims       []string // in this pool; if all were in others, it is not judged
	failure       string
}

func (r *limitRecord) isOnTrial(name string) bool { return r.latest != nil && r.latest.name == name }

func (r *limitRecord) fail(name, failure string) {
	if r.setbacks == nil {
		r.setbacks = map[string]string{}
	}
	r.setbacks[name] = failure
}

func (e *evidence) learnLimits(from, to protocol.NameLimits) {
	r := &e.remedies.limits
	if a := r.latest; a != nil && to.Of(a.name) != a.to {
		r.latest = nil
	}
	if h := e.hog; h != nil && slices.Contains(to.Tightened(from), h.name) {
		before := window{seconds: e.recentSeconds}
		for _, name := range h.victims.names {
			before.flow = before.plus(e.group(name).recent)
		}
		r.latest = &limitAttempt{name: h.name, from: from.Of(h.name), to: to.Of(h.name), madeAt: e.now, settledAt: e.now, before: before, victims: h.victims.names}
	}
}

// learnLimitOutcome finds that a limit failed if the others are hardly better off.
func (e *evidence) learnLimitOutcome(slot *window) {
	const hardlyBetter = 0.7
	r := &e.remedies.limits
	if e.remedies.healthyFor > setbackMemory {
		r.setbacks = nil
	}
	a := r.latest
	if a == nil || a.failure != "" {
		return
	}
	g := e.group(a.name)
	switch anotherHog := e.hog != nil && e.hog.name != a.name; {
	case e.now-a.madeAt > longestMeasure+measuredRuns*g.runTime.usual.mean():
		r.latest = nil
		return
	case g.running > a.to || anotherHog:
		a.settledAt, a.after = e.now, window{}
		return
	case e.now-a.settledAt <= briefly:
		return
	}
	for _, name := range a.victims {
		a.after.flow = a.after.plus(e.group(name).latest)
	}
	if a.after.seconds += slot.seconds; !a.after.covers(shortestMeasure) {
		return
	}
	before, after := a.before, a.after
	suffer := after.harmed() >= max(harmedShare, hardlyBetter*before.harmed()) || after.wait.mean() >= max(noticeableWait, hardlyBetter*before.wait.mean()) ||
		after.finished == 0 && e.stalling()
	if c := compare(before, after, e.countNoise(), true); a.victims != nil && suffer && !c.rose() {
		a.failure = "did not help the other tasks: " + c.String()
		r.fail(a.name, a.failure)
	} else {
		r.latest = nil
	}
}

// uselessLimit returns the advice to take back a limit that failed.
func (e *evidence) uselessLimit() (advice string, cure protocol.Cure) {
	a := e.remedies.limits.latest
	if a == nil || a.failure == "" {
		return "", cure
	}
	back := protocol.LimitName(a.name, a.from)
	return fmt.Sprintf("Go back to %s. The limit of %d %s.", back, a.to, a.failure), e.cureHere(back, protocol.Overdue{})
}

// growsStaleBehindItsLimit sees a sound name whose tasks use up their time in the
// queue, so that the workers which it keeps achieve little.
func (e *evidence) growsStaleBehindItsLimit(g *taskGroup) bool {
	late, wait, run := g.recent.timedOut(), g.recent.wait.mean(), g.runTime.usual.mean()
	return e.isLimited(g) && e.pool.Settings.MaxQueueWait == 0 && late.n > g.recent.failed/2 && late.mean() < suspectRatio*max(run, g.successTime()) && wait > run &&
		e.all.recent.minus(g.recent).wait.mean() <= smallShare*freshWaitOf(g).Seconds()
}

// freshWaitOf is half of what g's tasks wait now, or less if a success needs more of their time.
func freshWaitOf(g *taskGroup) time.Duration {
	wait := g.recent.wait.mean()
	return roundWait(max(smallShare*wait, min(wait/2, wait+g.recent.timedOut().mean()-g.successTime())))
}

// isShutOutByItsOwn sees a name whose limit is taken up by tasks that hang. What it
// turns away then is no excess of load, but as lost as if it had run and failed.
func (e *evidence) isShutOutByItsOwn(g *taskGroup) bool {
	usual := &g.runTime.usual
	return e.isLimited(g) && g.running > 0 && usual.n >= fewestRuns && e.now-g.succeededAt > max(longRun, overdueRatio*usual.mean())
}

func (e *evidence) isLimited(g *taskGroup) bool {
	return g != &e.all && !g.other && e.pool.Settings.NameLimits.Of(g.name) != protocol.NoLimit
}

// cureHere leaves out what the agent would refuse.
func (e *evidence) cureHere(patch protocol.Patch, cancel protocol.Overdue) protocol.Cure {
	if !e.canSet(protocol.SettingNameLimits) {
		patch = protocol.Patch{}
	}
	if !e.pool.Supports(protocol.OpCancelTasks) {
		cancel = protocol.Overdue{}
	}
	cure := protocol.Cure{Pool: e.pool.Name, Patch: patch, Cancel: cancel}
	if cure.IsZero() || e.pool.State != protocol.Running {
		return protocol.Cure{}
	}
	return cure
}

func (e *evidence) adviseOnHog() (string, protocol.Cure) {
	h, r := e.hog, &e.remedies.limits
	g, limit := e.group(h.name), e.pool.Settings.NameLimits.Of(h.name)
	tasks := "the " + tasksOf(g)
	if failure, failed := r.setbacks[h.name]; failed {
		return fmt.Sprintf("No limit is advised for %s, since an earlier one %s.", tasks, failure), protocol.Cure{}
	}

	var (
		advice string
		patch  protocol.Patch
	)
	switch {
	case limit != protocol.NoLimit && g.running > limit:
		advice = fmt.Sprintf("The limit of %d on %s holds once those that run have ended.", limit, tasks)
	case r.isOnTrial(h.name):
		advice = justChanged
	case limit != protocol.NoLimit && limit <= h.limit:
		advice = fmt.Sprintf("The limit of %d on %s is as low as it usefully goes.", limit, tasks)
	default:
		limit, patch = h.limit, protocol.LimitName(h.name, h.limit)
		advice = fmt.Sprintf("Limit %s to %s, which leaves the other tasks what they need.", tasks, human.Count(limit, "worker"))
		if h.isAlone && h.hangs() && h.luck >= seldom {
			advice += " Nothing shows whether those would hang too, as on a locked table, so make it a trial."
		}
		if !e.canSet(protocol.SettingNameLimits) {
			advice += " Only the application can set that limit."
		}
	}

	var cancel protocol.Overdue
	switch {
	case g.running <= limit:
	case e.looksHung(g) && e.isWorthACancel():
		cancel = protocol.Overdue{Name: g.name, OlderThan: roundWait(max(youngestCancelled, overdueRatio*h.run))}
		advice += fmt.Sprintf(" Cancel those that have run for over %s, since a limit does not end them. %s", human.Duration(cancel.OlderThan), mayOnlyBeLong)
	case g.totals.succeeded == 0 && g.longestRunning >= longRun:
		advice += " None has succeeded yet, so they may be meant to take this long. If not, cancel them."
	}
	switch {
	case h.hangs() || h.isCrowd || h.getsNowhere():
		advice += " Then find what they wait for, such as a lock. More workers or connections would be held in the same way."
		if s := e.suspect(h.illFor); s != nil {
			advice += " " + s.words()
		}
	case h.isBatch && !h.drags():
		advice += " The batch will take longer."
	case h.recent.finished >= 1:
		advice += fmt.Sprintf(" If all of them are wanted, they need about %.0f workers of their own.", withSwings(h.rate*max(h.run, h.takes)))
	}
	return advice, e.cureHere(patch, cancel)
}

const mayOnlyBeLong = "Nothing shows whether they would still finish, and a cancel cannot be undone."

// looksHung reports whether tasks of a name are far beyond a time that they are known to
// take, and have not been asked to stop. Those of a name that has none may just be long.
func (e *evidence) looksHung(g *taskGroup) bool {
	ages := e.longTasks[g.name]
	if len(ages) == 0 || e.ignoreCancel[g.name] >= len(ages) || g.runTime.usual.n < fewestRuns {
		return false
	}
	oldest := slices.Max(ages)
	return oldest >= max(e.overdueAfter(g, oldest), overdueRatio*g.lastSuccess)
}

// isWorthACancel reports whether waiting any longer costs work too. Until it
// does, tasks that are only long or held up for a while get the time to finish.
func (e *evidence) isWorthACancel() bool {
	costs := func(e *evidence) bool {
		return e.all.recent.harmed() >= harmedShare || e.anyGroup(func(g *taskGroup) bool { return g.recent.lost() >= 1 }) ||
			max(e.pool.OldestQueued.Seconds(), e.heldFor, e.stalledFor()) >= leakAge
	}
	return costs(e) || e.holdup != nil && (e.pool.LongestRunning.Seconds() >= leakAge || slices.ContainsFunc(e.neighbours(), costs))
}

// adviseOnHung adds what can be done about tasks that do not come back. Where all
// hang, as on a locked table, a cancel would lose them and let the next ones hang.
func (e *evidence) adviseOnHung(d protocol.Diagnosis) protocol.Diagnosis {
	leaking := e.leaking()
	switch {
	case e.deadLockFor() > 0:
		d.Culprit, d.Fix = e.holdup.root(), protocol.Patch{}
		d.Advice, d.Cure = e.adviseOnDeadLock()
	case leaking != nil:
		d.Culprit = e.culprit(leaking)
		oldest := slices.Max(e.longTasks[leaking.name])
		cancel := protocol.Overdue{Name: leaking.name, OlderThan: fromSeconds(e.overdueAfter(leaking, oldest)).Round(fromSeconds(1))}
		inTheWay := e.pressed() || e.brief.backlogged > 0 || e.pool.Held > 0 && e.isLimited(leaking) || e.holdup != nil
		if inTheWay && (e.overdue().growing() || e.isWorthACancel()) && d.Fix.IsZero() {
			d.Cure = e.cureHere(protocol.Patch{}, cancel)
			d.Advice = fmt.Sprintf("Cancel the %s that have run for over %s: later ones have succeeded. %s", tasksOf(leaking), human.Duration(cancel.OlderThan), mayOnlyBeLong)
		}
	case e.hog != nil:
		advice, cure := e.adviseOnHog()
		d.Summary = fmt.Sprintf("%s %s.", d.Summary, e.hog.words())
		d.Culprit, d.Advice, d.Fix, d.Cure = e.culprit(e.hog.taskGroup), advice+" Their stacks show where they are.", protocol.Patch{}, cure
	default:
		d.Culprit = e.culprit(e.overdue().culprit)
	}
	return d
}

// leaking returns a name of which only some tasks hang: others began after them,
// and succeeded. A limit would let the hung ones shut out the sound.
func (e *evidence) leaking() *taskGroup {
	for _, name := range slices.Sorted(maps.Keys(e.longTasks)) {
		g := e.group(name)
		if began := e.now - slices.Max(e.longTasks[name]); e.looksHung(g) && g.succeededAt-began >= briefly+overdueRatio*g.runTime.usual.mean() && e.overdue().culprit == g {
			return g
		}
	}
	return nil
}

// stillRuns reports whether a cure's cancel would find a task.
func (e *evidence) stillRuns(cure protocol.Cure) bool {
	for _, doctor := range e.everyone {
		if doctor.evidence.pool.Name == cure.Pool {
			e = &doctor.evidence
		}
	}
	return e.group(cure.Cancel.Name).longestRunning >= cure.Cancel.OlderThan.Seconds()
}

// cancelledOf counts, by name, the long tasks that go on though they were cancelled.
func cancelledOf(workers []protocol.Worker) map[string]int {
	byName := map[string]int{}
	for _, w := range workers {
		if w.CancelRequested && w.Running.Seconds() >= longRun && !w.Waiting {
			byName[w.Task]++
		}
	}
	return byName
}
