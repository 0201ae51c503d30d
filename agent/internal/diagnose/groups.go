package diagnose

import "github.com/lifeguard-pools/lifeguard/protocol"

const (
	recentFade  = 0.8 // what a slot's weight keeps at each later one
	successFade = 0.5 // likewise, at each later one that had a success

	slowSuccessFade = 0.95 // to half in 7 s

	// manyRuns tasks give a mean run time that can be used by itself.
	manyRuns = 30
)

// A taskGroup is what has been learned of the tasks that share a name, or of
// all the tasks of a pool.
type taskGroup struct {
	name    string
	other   bool // it stands for all names past the pool's cap
	listens bool // its name says that its tasks wait on purpose
	running int

	longestRunning float64
	median         float64 // of the last few seconds' run times, or 0 if unknown
	usualMedian    timing
	busy           float64 // worker time in total
	recentBusy     float64 // weighted as recent is
	calmTasks      float64 // that finished while the pool had no trouble; see learnCalm
	calmSuccesses  float64
	ends           ends
	givenUp        bool // its tasks are cancelled by callers who wanted them; see learnGivenUp
	outrun         bool // they are cancelled by callers who have their answer
	succeededAt    float64
	wasSlow        slowness

	latest      flow
	totals      flow
	recent      flow    // weighted to the last few seconds
	successes   timing  // weighted to the latest, however long ago they were
	lastSuccess float64 // mean run time in the last slot that had one
	slowSuccess float64 // the highest of those lately: quick successes may come in between

	runTime  runTimeRecord
	failures failureRecord
	longRuns longRuns
}

// hasName reports whether the application gave these tasks one name.
func (g *taskGroup) hasName() bool { return g.name != "" && !g.other }

// successTime is how long a success has lately needed, or 0 if there was none.
func (g *taskGroup) successTime() float64 { return max(g.lastSuccess, g.successes.mean()) }

// learnThePast takes what the pool did before its first sample as its earlier level.
func (e *evidence) learnThePast() {
	const longestOverMean = 10 // beyond this, slow tasks may have yet to finish
	e.learnGroups(e.totals)
	e.all.recent = flow{} // it is not known to be recent
	for i := range e.named {
		e.named[i].recent, e.named[i].recentBusy = flow{}, 0
	}
	if all := e.totals.run.all(); all.n >= manyRuns && e.pool.LongestRunning.Seconds() <= longestOverMean*all.mean() {
		e.all.runTime.settled = true
		for i := range e.named {
			r := &e.named[i].runTime
			r.settled = r.usual.n >= manyRuns
		}
	}
}

func (e *evidence) learnGroups(slot flow) {
	p := &e.pool
	longestSuccess := p.Run.Succeeded.Sub(e.succeeded).Quantile(1).Seconds()
	e.succeeded = p.Run.Succeeded
	for i := range p.Tasks {
		t := &p.Tasks[i]
		g, totals := e.moveGroup(i, t), flowOfTask(t)
		own := g.corrected(totals.minus(g.totals))
		g.totals, g.running = totals, t.Running
		g.learnMedian(t.Recent.Run.P50)
		g.busy, g.recentBusy = t.BusySeconds, recentFade*g.recentBusy+max(0, t.BusySeconds-g.busy)
		e.learnGroup(g, own, t.LongestRunning.Seconds(), e.errorOfSlot(t))
		g.longRuns.add(e.now, min(longestSuccess, own.run.succeeded.sum), t.LongestRunning.Seconds())
	}
	e.named, e.errors = e.named[:len(p.Tasks)], p.Errors
	e.all.running = p.Active
	e.learnGroup(&e.all, slot, p.LongestRunning.Seconds(), "")
}

func (g *taskGroup) learnMedian(bucket int) {
	if g.median = 0; bucket > 0 {
		g.median = protocol.BucketMiddle(bucket).Seconds()
	}
	if g.median > 0 && g.runTime.streak.score == 0 {
		g.usualMedian = g.usualMedian.scale(1 - 1/usualMemory).plus(timing{1, g.median})
	}
}

// errorOfSlot is t's commonest error in the latest slot or, where errors are not counted, its last.
func (e *evidence) errorOfSlot(t *protocol.Task) string {
	text, most := t.LastError, uint64(0)
	for _, kind := range e.pool.Errors {
		if kind.Task == t.Name && kind.Other == t.Other && kind.Since(e.errors) > most {
			text, most = kind.Text, kind.Since(e.errors)
		}
	}
	return text
}

func (e *evidence) learnGroup(g *taskGroup, slot flow, longestRunning float64, errorText string) {
	g.latest, g.recent, g.longestRunning = slot, slot.combine(g.recent, recentFade), longestRunning
	g.slowSuccess = max(slowSuccessFade*g.slowSuccess, slot.run.succeeded.mean())
	if s := slot.run.succeeded; s.n > 0 {
		if g.successes.n == 0 {
			g.runTime = runTimeRecord{} // it was learned from failures, for want of better
		}
		g.successes, g.lastSuccess, g.succeededAt = g.successes.scale(successFade).plus(s), s.mean(), e.now
	}
	failed := slot.failed
	if e.isShutOutByItsOwn(g) {
		failed += slot.lost()
	}
	g.failures.add(e.now, tally{slot.succeeded + failed, failed}, errorText, e.verdict.Info().Severity == protocol.SeverityCritical)

	// Tasks that hung would spoil the usual run time for minutes. Those that
	// have none yet may just be long ones, as are those that keep coming back.
	if !e.tasksHang || g.longRuns.longest() > 0 {
		g.runTime.add(e.now, slot, longestRunning)
	} else if g.runTime.usual.n == 0 && g.hasName() {
		g.runTime.add(e.now, flow{run: runs{succeeded: slot.run.succeeded}}, longestRunning)
	}
}

// moveGroup brings t's group to index i, where it nearly always is already.
func (e *evidence) moveGroup(i int, t *protocol.Task) *taskGroup {
	j := i
	for j < len(e.named) && (e.named[j].name != t.Name || e.named[j].other != t.Other) {
		j++
	}
	if j == len(e.named) {
		e.named = append(e.named, taskGroup{name: t.Name, other: t.Other, listens: listenerWords.MatchString(t.Name)})
	}
	if j != i {
		e.named[i], e.named[j] = e.named[j], e.named[i]
	}
	return &e.named[i]
}

// group returns the tasks of a name. Nothing is known of one that the pool does not list.
func (e *evidence) group(name string) *taskGroup {
	for i := range e.named {
		if e.named[i].name == name {
			return &e.named[i]
		}
	}
	return &taskGroup{name: name}
}

// most returns the name that scores highest, or nil if none is above zero.
func (e *evidence) most(score func(*taskGroup) float64) (best *taskGroup) {
	var highest float64
	for i := range e.named {
		if s := score(&e.named[i]); s > highest {
			best, highest = &e.named[i], s
		}
	}
	return best
}
