package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.StaleWork, stale, stillStale, explainStale}) }

const (
	// staleShare of the tasks miss their deadline in a stale pool, for staleAfter.
	staleShare = 0.25
	staleAfter = 2 * briefly

	// The queue is to blame if it was there for backlogShare of the time, and
	// tasks waited for waitShare as long as they then ran.
	backlogShare = 0.7
	waitShare    = 0.25

	// A task that ran for this many times what a success needs was not short of time.
	overrunRatio = 4

	// A name is sound if this share of its tasks succeed.
	soundShare = 0.75
)

func stale(e *evidence) bool {
	if !e.staleOver(e.brief, staleShare) || e.missed(*e.latest()) == 0 || e.stalling() {
		return false
	}
	// A burst that outruns its deadlines is over once they have passed, so the
	// misses must have gone on, with new tasks still coming.
	var since window
	for _, slot := range slices.Backward(e.slots) {
		if since = since.join(slot); since.covers(staleAfter) && e.missed(slot) > 0 {
			return e.missed(since) >= fewTasks && e.staleOver(since, staleShare) && e.brief.arrivals() > 0
		}
	}
	return false
}

func stillStale(e *evidence) bool { return e.staleOver(e.brief, staleShare/2) }

// turningStale reports whether stale-work is about to take precedence.
func (e *evidence) turningStale() bool { return e.staleOver(e.last(instant), staleShare) }

// staleOver reports whether, over w, the given share of tasks missed their
// deadlines for having waited.
func (e *evidence) staleOver(w window, share float64) bool {
	missed := e.missed(w)
	return missed > 0 && missed >= share*(w.finished-w.calledOff+w.expired) &&
		w.rate(w.backlogged) >= backlogShare && w.wait.mean() >= waitShare*e.cutShort(w).mean() && !e.overrunning()
}

// missed is the number of tasks whose deadline passed in the queue or soon after.
func (e *evidence) missed(w window) float64 {
	n := e.cutShort(w).n
	// What MaxQueueWait or an adaptive pool drops is the cure at work.
	if limit := e.pool.Settings.MaxQueueWait.Seconds(); (limit == 0 || w.wait.mean() < limit/2) && !e.pool.Settings.Adaptive {
		n += max(0, w.expired-w.shed)
	}
	return n
}

// cutShort is the run time of the tasks that ran out of time. A task that keeps
// its own deadline just fails, but it shows: most do, sooner than a success
// takes, behind a long wait that has stopped growing.
func (e *evidence) cutShort(w window) timing {
	const (
		failuresPerSuccess = 3
		sooner             = 0.95
		level              = 0.2 // the backlog's change, over the tasks that passed
	)
	failed, success := w.run.failed, e.all.lastSuccess
	if failed.n > failuresPerSuccess*w.succeeded && failed.mean() < sooner*success && w.leastWait >= max(noticeableWait, success) &&
		w.refused == 0 && math.Abs(w.growth) <= level*w.finished && e.errorsMayBeTimeouts() {
		return w.timedOut().plus(failed)
	}
	return w.timedOut()
}

var timeoutWords = regexp.MustCompile(`(?i)deadline|time[d -]*out|cancel|expire|too (late|old)|stale`)

func (e *evidence) errorsMayBeTimeouts() bool {
	text := e.mostFailing().failures.commonestError()
	return text == "" || timeoutWords.MatchString(text)
}

// overrunning reports whether most of the workers' time goes to tasks that had
// all the time that they should need, and still ran out of it. They hang until
// their deadline, and the queue is their doing.
func (e *evidence) overrunning() bool {
	overrun, times := 0.0, float64(overrunRatio)
	if e.verdict == protocol.StaleWork {
		times *= 2 // its few successes are the quick ones, and say little of what a task needs
	}
	for i := range e.named {
		g := &e.named[i]
		need := g.successTime()
		if need == 0 && g.hasName() {
			need = e.all.successTime()
		}
		if late := g.recent.timedOut(); need > 0 && late.mean() >= times*need {
			overrun += late.sum
		}
	}
	return overrun > e.all.recent.run.all().sum/2
}

// soundName returns a name whose tasks succeed in spite of their wait, if any do.
func (e *evidence) soundName() *taskGroup {
	const fewest = 2
	return e.most(func(g *taskGroup) float64 {
		if g.recent.succeeded < max(fewest, soundShare*g.recent.wanted()) || g.recent.wanted() >= e.all.recent.wanted() {
			return 0
		}
		return g.recent.succeeded
	})
}

// quickOnesSucceed reports whether many tasks succeed, in far less time than
// the others get. A limit on the wait would drop them to give those yet more.
func (e *evidence) quickOnesSucceed() bool {
	const many, farLess = 0.2, 0.55
	w := e.last(staleAfter)
	return e.brief.succeeded >= many*e.brief.finished && w.run.succeeded.mean() < farLess*w.timedOut().mean()
}

func explainStale(e *evidence) protocol.Diagnosis {
	w := e.brief
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("Tasks wait %s in the queue and %s miss their deadline, so %s of the %s that arrive each second succeed.",
			duration(w.wait.mean()), human.Percent(ratio(e.missed(w), w.finished-w.calledOff+w.expired)),
			human.Number(w.rate(w.succeeded)), human.Number(w.rate(max(w.arrivals(), w.wanted())))),
	}
	limit := e.freshWait()
	fix := protocol.Patch{MaxQueueWait: &limit}
	switch sound := e.soundName(); {
	case e.pool.Settings.Adaptive && w.timedOut().n > 0: // it knows their deadlines, and needs no limit on the wait
		d.Advice, d.Fix = e.adviseWorkers(e.uncutLoad())
	case limit == e.pool.Settings.MaxQueueWait:
		d.Advice = "MaxQueueWait is as low as it usefully goes: give the tasks longer deadlines, or make them quicker."
	case sound != nil:
		d.Advice, d.Fix = e.adviseWorkers(e.uncutLoad())
		d.Advice += fmt.Sprintf(" A limit on the wait would also drop the %s, which succeed.", tasksOf(sound))
	case e.quickOnesSucceed() || e.setbackOf(fix) != nil:
		d.Advice, d.Fix = e.adviseWorkers(e.uncutLoad())
	default:
		d.Advice = fmt.Sprintf("Set MaxQueueWait to %s, so that stale tasks are dropped and the workers run those that can still finish in time.",
			human.Duration(limit))
		d.Fix = fix
	}
	return d
}

// freshWait is the longest wait that leaves a task half its time, or more if
// the last successes needed it.
func (e *evidence) freshWait() time.Duration {
	const (
		runMargin, waitMargin = 1.25, 0.8
		leastPart             = 0.05 // of the deadline
	)
	// If deadlines pass in the queue, the wait is the deadline, and a task that
	// starts runs past it.
	w := e.brief
	deadline, cut := w.wait.mean(), e.cutShort(w)
	if e.missed(w)-cut.n < lossShare*w.finished {
		deadline += cut.mean()
	}
	wait := max(min(deadline/2, waitMargin*(deadline-runMargin*e.all.lastSuccess)), leastPart*deadline)
	if limit := e.pool.Settings.MaxQueueWait.Seconds(); limit > 0 {
		wait = min(wait, limit/2)
	}
	return roundWait(wait)
}

// uncutLoad is the load if every task had the time to succeed.
func (e *evidence) uncutLoad() load {
	var need timing
	for i := range e.named {
		g := &e.named[i]
		need = need.plus(timing{1, max(g.successTime(), g.recent.timedOut().mean())}.scale(g.recent.wanted()))
	}
	l := e.load()
	l.run = max(l.run, need.mean())
	return l
}

// roundWait keeps one digit, as someone who typed the setting would, and
// mostly rounds down.
func roundWait(seconds float64) time.Duration {
	const shortest, roundUpFrom = 0.001, 0.75
	seconds = max(shortest, seconds)
	unit := math.Pow10(int(math.Floor(math.Log10(seconds))))
	return fromSeconds(math.Floor(seconds/unit+1-roundUpFrom) * unit)
}
