package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() {
	begins := func(e *evidence) bool { return slow(e) && !e.slowForFailing() && !e.isAdapting() }
	lasts := func(e *evidence) bool {
		return stillSlow(e) && (e.verdict == protocol.SlowTasks || !e.slowForFailing() && !e.isAdapting())
	}
	register(rule{protocol.SlowTasks, begins, lasts, explainSlow})
}

const (
	// Run time has risen if it is slowRatio times the usual and slowBy more: a
	// few milliseconds may be no more than a busy machine. While work piles up,
	// less is enough, and at muchSlower any length is.
	slowRatio, slowBy               = 2.5, 0.005
	slowRatioPressed, slowByPressed = 1.9, 0.002
	muchSlower                      = 5

	// The standard errors that a rise needs, with a backlog and without. From
	// slowSigmasEarly on, it holds back the verdicts that it would explain.
	slowSigmasBacklog, slowSigmas, slowSigmasEarly = 4, 6, 2

	// A name may vary as it likes until its extra time is this share of the pool's,
	// or its tasks take a longWait and crawlRatio times their usual time.
	slowTimeShare, crawlRatio = 0.2, 10

	// A mean of longTail times the median is made by a few long tasks.
	longTail = 2

	// Tasks that come this many times as often as they did, or as seldom, may not be the same ones.
	otherTraffic = 5
)

func slow(e *evidence) bool { return e.slowest(e.slowedDown) != nil && !e.turningStale() }

func stillSlow(e *evidence) bool { return e.slowest(e.staysSlow) != nil }

// slowForFailing sees the start or the end of an outage: the time has gone to tasks
// that failed, and the latest to succeed were as quick as ever.
func (e *evidence) slowForFailing() bool {
	g := e.slowest(e.staysSlow)
	failures := g.recent.run.failed.plus(g.recent.timedOut())
	return g.lastSuccess < suspectRatio*g.runTime.usual.mean() && failures.sum > g.recent.run.succeeded.sum &&
		(e.turningFailing(g) || e.verdict.Unhealthy() && g.latest.failed == 0)
}

// slowedDown reports whether g's run time has risen for good.
func (e *evidence) slowedDown(g *taskGroup) bool {
	r, s := &g.runTime, &g.runTime.streak
	// A backlog that was there before the rise is no sign of one. After a jump in
	// the load the quick tasks finish first, and the mean dips and comes back.
	newBacklog := e.pressed() && e.verdict != protocol.Undersized && e.verdict != protocol.Saturated
	if s.last != e.now || g.givenUp || s.recent.mean() < e.mayWaitFor(g) || !risen(r, newBacklog) || !s.lasting() || e.longOnesEndTogether(g) || e.showsItsTail(g) {
		return false
	}
	if r.sigmas() < e.sigmasNeeded(s) {
		return false
	}
	extraWorkers := (s.recent.mean() - r.usual.mean()) * ratio(s.n, s.last-s.first)
	busy := min(e.brief.rate(e.brief.run.all().sum), e.brief.rate(e.brief.active)+1) // a long task's time was not all spent just now
	return g == &e.all || extraWorkers >= slowTimeShare*busy || s.recent.mean() >= max(longWait, crawlRatio*r.usual.mean())
}

func (e *evidence) sigmasNeeded(s *streak) float64 {
	switch {
	case e.backlogFor >= briefly:
		return slowSigmasBacklog
	case s.n < 2*fewTasks && len(e.named) > 1: // among several names, one will have a few tasks from its long tail in a row
		return 2 * slowSigmas
	}
	return slowSigmas
}

func (e *evidence) staysSlow(g *taskGroup) bool {
	s, usual := &g.runTime.streak, g.runTime.usual.mean()
	slowOneRuns := g.longestRunning > 2*usual && g.latest.finished == 0
	return e.slowedDown(g) || s.confirmed && s.recent.mean() >= suspectRatio*usual && (s.current(e.now) || slowOneRuns)
}

func risen(r *runTimeRecord, pressed bool) bool {
	usual, recent := r.usual.mean(), r.streak.recent.mean()
	if pressed && (min(recent, r.streak.mean()) >= slowRatioPressed*usual && recent-usual >= slowByPressed || recent > muchSlower*usual) {
		return true
	}
	return recent >= slowRatio*usual && recent-usual >= slowBy
}

// slowestName returns the name that passes the test and costs the most worker time.
func (e *evidence) slowestName(test func(*taskGroup) bool) *taskGroup {
	return e.most(func(g *taskGroup) float64 {
		if !test(g) {
			return 0
		}
		return g.runTime.extra()
	})
}

// slowest falls back on all tasks together, where no name has enough of them to tell.
func (e *evidence) slowest(test func(*taskGroup) bool) *taskGroup {
	if g := e.slowestName(test); g != nil {
		return g
	}
	if e.all.runTime.streak.confirmed && test(&e.all) && !e.mixHasShifted() && (e.stillOverloaded() || e.overloaded()) {
		return &e.all
	}
	return nil
}

// mixHasShifted reports whether each name takes about as long as ever. If the mean
// has risen all the same, there are more of the slow names' tasks: that is more load.
func (e *evidence) mixHasShifted() bool {
	var took, usual float64
	for i := range e.named {
		g := &e.named[i]
		run := g.recent.run.all()
		took, usual = took+run.sum, usual+run.n*g.runTime.usual.mean()
	}
	return len(e.named) > 1 && took < headroom*usual
}

// showsItsTail reports whether most tasks are as quick as ever, where the mean is not to be
// trusted: it is from too few seconds to have had the slow ones in it, or a few long ones make it.
func (e *evidence) showsItsTail(g *taskGroup) bool {
	r := &g.runTime
	usual, rise := r.usual.mean(), suspectRatio
	if r.usual.slots >= youngSlots {
		if usual = g.usualMedian.mean(); e.backlogFor >= briefly || !g.hasLongTail() {
			return false
		}
	}
	if r.streak.recent.mean() >= 2*longTail*g.median {
		rise = slowRatio
	}
	return !r.streak.confirmed && g.median > 0 && g.median < rise*usual
}

func (g *taskGroup) hasLongTail() bool {
	return g.usualMedian.n > 0 && g.runTime.usual.mean() >= longTail*g.usualMedian.mean()
}

// comeBackLate reports whether tasks that run for long enough to look hung succeed all the same.
func (e *evidence) comeBackLate(g *taskGroup) bool {
	return g.longestRunning >= longRun && g.lastSuccess >= max(longRun/2, crawlRatio*g.runTime.usual.mean(), e.mayWaitFor(g))
}

// longOnesEndTogether sees what follows a jump in the load: the quick tasks end
// first, and then the long ones. Over the whole backlog they are no slower.
func (e *evidence) longOnesEndTogether(g *taskGroup) bool {
	r := &g.runTime
	return (g == &e.all || len(e.named) == 1) && !r.streak.confirmed && r.streak.first > e.now-e.backlogFor+instant &&
		e.last(e.backlogFor).run.all().mean() < slowRatioPressed*r.usual.mean()
}

// turningSlow reports whether slow-tasks may be about to take precedence.
func (e *evidence) turningSlow() bool {
	r := &e.all.runTime
	return r.streak.current(e.now) && risen(r, true) && r.sigmas() >= slowSigmasEarly && e.now-r.streak.first < sustained+briefly &&
		!e.mixHasShifted() && !e.longOnesEndTogether(&e.all)
}

func explainSlow(e *evidence) protocol.Diagnosis {
	mayAddLoad := "More workers may only add to its load, so try any resize as a trial."
	if e.holdsItsLimit() {
		mayAddLoad = "The pool finds the number of workers that suits it."
	} else if e.long.backlogged == 0 && e.pool.Held == 0 && e.long.harmed() < lossShare {
		mayAddLoad = "The workers keep up, so no setting needs to change."
	}
	g := e.slowest(e.staysSlow)
	subject, what := "Tasks", "they depend"
	if g.hasName() {
		subject, what = "Tasks named "+quoted(g.name), quoted(g.name)+" depends"
	}
	now, usual := g.runTime.streak.recent.mean(), g.runTime.usual.mean()
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("%s take %s, %s times their earlier %s%s.", subject, duration(now), human.Number(ratio(now, usual)), duration(usual), e.andHarm()+e.heldWords()),
		Culprit: e.culprit(g),
		Advice:  fmt.Sprintf("Check what %s on. %s", what, mayAddLoad) + e.mayBePolls(now),
	}
	r := &g.runTime
	if more := ratio(ratio(r.streak.n, r.streak.slots), ratio(r.usual.n, r.usual.slots)); e.long.backlogged == 0 && max(more, ratio(1, more)) >= otherTraffic {
		d.Summary += " Their number has changed greatly too, so they may only be another kind of task."
		d.Advice = "If quick and slow kinds share a name, such as probes and requests, give each its own. Otherwise: " + d.Advice
	} else if r.usual.n < manyRuns && e.long.backlogged == 0 {
		d.Summary += fmt.Sprintf(" That is from only %.0f tasks, which may have been quick by luck.", r.usual.n)
	}
	// A cause that they share adds as much time to both, or as large a part. One may recover a little sooner.
	other := e.most(func(o *taskGroup) float64 {
		s := o.wasSlow
		if o == g || e.now-s.at > sustained || s.by < slowBy || farLess*s.by < now-usual && farLess*s.times < ratio(now, usual) {
			return 0
		}
		return s.by
	})
	if other != nil && g != &e.all {
		d.Culprit = protocol.Culprit{}
		d.Advice = fmt.Sprintf("The %s have slowed down too, so check what they share. %s", tasksOf(other), mayAddLoad)
	}
	// Tasks that are slow but succeed gain from more workers, unless they slow each other. A trial tells which.
	if w := e.long; (e.overloaded() || e.stillOverloaded()) && e.pressed() && !e.holdsItsLimit() && w.succeeded >= soundShare*w.finished {
		// They may slow down further, and would soon use up a small raise.
		l := e.load()
		advice, fix := e.adviseRaise(max(e.workersNeeded(l), blindRaise*e.workers()), fmt.Sprintf(": the load keeps %s busy, and may come to need more", human.Number(l.busy())))
		d.Advice, d.Fix = d.Advice+" "+advice, fix
	}
	return d
}
