package diagnose

import "math"

const (
	usualMemory  = 600.0 // slots with a finished task: five minutes of a busy pool
	suspectRatio = 1.5   // a slot this far above the usual run time is held apart
	newNormal    = 600.0 // after this long, a slower run time becomes the usual one
	youngSlots   = 20    // a level learned from fewer may have missed a rare slow kind
	fewestRuns   = 3     // that say anything of a run time

	longestWarmUp = 300.0

	// A streak's score rises with a slow slot and falls with another.
	slowPoints, quickPoints, mostPoints = 2, 3, 12
)

// A level is a mean run time and its spread, learned from the sums of slots.
type level struct {
	timing
	slots      float64
	nn, ns, ss float64 // sums over the slots of n², n×sum and sum²
}

func (l *level) add(t timing) { l.merge(level{t, 1, t.n * t.n, t.n * t.sum, t.sum * t.sum}) }

func (l *level) merge(o level) {
	keep := math.Pow(1-1/usualMemory, o.slots)
	*l = level{l.scale(keep).plus(o.timing), l.slots*keep + o.slots, l.nn*keep + o.nn, l.ns*keep + o.ns, l.ss*keep + o.ss}
}

// spread is the variance of one task's run time over the square of the mean: 0
// if all take as long, 1 if exponential.
func (l *level) spread() float64 {
	const doubt = 2 // a few slots can agree by chance, so it starts high
	m := l.mean()
	return ratio(max(0, l.ss-2*m*l.ns+m*m*l.nn), l.n*m*m) + ratio(doubt, l.slots)
}

// A runTimeRecord follows how long a group's tasks take.
type runTimeRecord struct {
	usual   level
	born    float64 // when its first slot began
	settled bool    // usual can be compared with
	streak  streak
	warm    level // the latest slots, for as long as all are far quicker than usual
}

// A streak is a run of slots that were mostly slower than usual. It is kept
// out of the usual level until it proves to be chance.
type streak struct {
	level
	recent      timing // weighted to its end
	score       int    // 0 ends it
	slowSlots   int
	first, last float64 // when its slow slots ended
	confirmed   bool    // it is a slowdown, so it is never learned as chance
}

// add takes the slot that ended at now.
func (r *runTimeRecord) add(now float64, slot flow, longestRunning float64) {
	// Tasks that fail fast or are cut short say nothing of how long work takes.
	t := slot.run.succeeded
	for _, failed := range [...]timing{slot.run.failed, slot.timedOut()} {
		if failed.mean() >= r.usual.mean() {
			t = t.plus(failed)
		}
	}
	if t.n == 0 {
		return
	}
	if slow := r.settled && t.mean() > suspectRatio*r.usual.mean(); slow || r.streak.score > 0 {
		r.extendStreak(now, t, slow)
		return
	}
	if r.usual.n == 0 {
		r.born = now - slotLength
	}
	r.usual.add(t)
	r.forgetWarmUp(now-r.born, t)
	r.settle(now-r.born, longestRunning)
}

// forgetWarmUp keeps the slow first tasks of a new process, with its cold caches, from hiding a later slowdown.
func (r *runTimeRecord) forgetWarmUp(age float64, t timing) {
	if r.warm.add(t); age > longestWarmUp || slowRatioPressed*t.mean() > r.usual.mean() {
		r.warm = level{}
	} else if r.warm.slots >= 2*youngSlots && r.warm.n >= 2*manyRuns {
		r.usual, r.warm = r.warm, level{}
	}
}

// settle allows for the first tasks to finish being the quick ones: the mean is
// too low until the slow ones have had time to finish as well.
func (r *runTimeRecord) settle(age, longestRunning float64) {
	const (
		earliest, latest      = 2 * slotLength, 60.0
		settledAt, unsettleAt = 2.0, 1.3 // the level's age over that of the oldest running task
	)
	switch {
	case r.usual.n >= fewestRuns && age >= min(max(earliest, settledAt*longestRunning), max(latest, overdueRatioWary*r.usual.mean())):
		r.settled = true
	case age < unsettleAt*longestRunning:
		r.settled = false
	}
}

func (r *runTimeRecord) extendStreak(now float64, t timing, slow bool) {
	s := &r.streak
	r.warm = level{}
	s.add(t)
	s.recent = s.recent.scale(recentFade).plus(t)
	switch {
	case !slow && t.n > fewestRuns && !s.confirmed && r.usual.slots < youngSlots:
		s.score = 0 // several tasks at the usual speed show that the slow ones are a rare kind
	case !slow:
		s.score -= quickPoints
	default:
		s.last, s.score = now, min(s.score+slowPoints, mostPoints)
		if s.slowSlots++; s.slowSlots == 1 {
			s.first = now
			if t.mean() > 2*suspectRatio*r.usual.mean() {
				s.score += slowPoints // a real slowdown's second task may be quick by luck
			}
		}
	}

	learnedFromTooLittle := !s.confirmed && s.slots > max(2*r.usual.slots, youngSlots)
	switch {
	case s.score <= 0 || learnedFromTooLittle:
		if !s.confirmed {
			r.usual.merge(s.level)
		}
		*s = streak{}
	case s.slots > usualMemory/2 && now-s.first > newNormal:
		r.usual, *s = s.level, streak{}
	}
}

// A slowness is when a name last looked slow, if not yet enough for a verdict, and how much.
type slowness struct{ at, by, times float64 }

// confirmSlowdowns marks the streaks that must not be learned as chance.
func (e *evidence) confirmSlowdowns() {
	for i := range e.named {
		g := &e.named[i]
		r := &g.runTime
		onlyLookedHung := e.verdict.Unhealthy() && r.streak.score > 0 && e.comeBackLate(g) && g.longRuns.longest() > 0 && g.median >= longRun/2
		if r.streak.confirmed = r.streak.confirmed || onlyLookedHung || e.slowedDown(g); r.streak.current(e.now) && r.streak.slowSlots >= fewestRuns && risen(r, true) {
			g.wasSlow = slowness{e.now, r.streak.recent.mean() - r.usual.mean(), ratio(r.streak.recent.mean(), r.usual.mean())}
		}
	}
	if e.slowedDown(&e.all) && (e.pressed() || e.slowestName(e.slowedDown) != nil) {
		e.all.runTime.streak.confirmed = true
	}
}

// lasting reports whether the streak is more than a passing pause. It must
// outlast its own tasks: when new tasks hang, all that finishes for a while is
// the long ones that had started before.
func (s *streak) lasting() bool {
	const (
		shortest, shortestOfRun  = 2.5, 0.8 // from its first slow slot to its last
		shortestSinceStart       = 4.5      // from when its first task started
		fewestSlots, fewestTasks = 3, 8     // either will do
	)
	seen, run := s.last-s.first, s.recent.mean()
	return seen >= max(shortest, shortestOfRun*run) && seen+run >= shortestSinceStart && (s.slowSlots >= fewestSlots || s.n >= fewestTasks)
}

// current reports whether a slow task has finished lately.
func (s *streak) current(now float64) bool {
	gap := ratio(s.last-s.first, float64(s.slowSlots))
	return s.score > 0 && now-s.last <= briefly+max(s.recent.mean(), 2*gap)
}

// sigmas is how many standard errors the streak lies above the usual run time.
func (r *runTimeRecord) sigmas() float64 {
	const doubt = 20 // a few tasks may all have missed a rare slow kind
	s := &r.streak
	spread := max(r.usual.spread(), s.spread()) + doubt/r.usual.n
	chance := math.Sqrt(spread * (1/s.n + 1/r.usual.n))
	return ratio(ratio(min(s.recent.mean(), s.mean()), r.usual.mean())-1, chance)
}

// extra is the worker time that the streak's latest tasks took beyond the usual.
func (r *runTimeRecord) extra() float64 {
	return r.streak.recent.sum - r.streak.recent.n*r.usual.mean()
}

// expected is the best guess at the next task's run time.
func (r *runTimeRecord) expected() float64 {
	const likely = 3 // sigmas
	if s := &r.streak; s.score > 0 && s.lasting() && r.sigmas() >= likely {
		return s.recent.mean()
	}
	return r.usual.plus(r.streak.timing).mean()
}
