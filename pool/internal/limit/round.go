package limit

import (
	"math"
	"time"
)

const (
	// A trial multiplies or divides the limit by a step: smallStep by the timetable, promptStep
	// after a change, leap after a success, and up to longestStep down to a knee that is far off.
	smallStep   = 1.3
	promptStep  = 1.7
	leap        = 2.0
	longestStep = 4.0

	// A higher limit is kept if the slope to it is under flat, and partly if it is under gentle. A
	// lower one is kept if the slope is over steep. Home is in balance where the two average balance.
	flat    = 0.3
	gentle  = 0.6
	balance = 0.8
	steep   = 0.9

	// kneeSlope is what the slope past the knee is taken to be, to tell how far back the knee was.
	// Home goes aboveKnee times higher than a knee found from below, as too few workers cost more than too many.
	kneeSlope = 1.2
	aboveKnee = 1.15

	// A slope outside these is luck or a change, and counts only as far as them.
	leastSlope, mostSlope = -0.3, 1.6

	// A trial ends when its slope is two standard errors from the bar, or has an error
	// under precision, or has had longestTrial tasks, or as many as end in longestRuns.
	precision    = 0.22
	longestTrial = 500.0
	longestRuns  = 12.0

	// Home moves by gain of its imbalance. That is taken to be at least farOff if a higher limit got more done.
	gain   = 0.28
	farOff = 0.3

	// nearFloor is how close to the floor a cost is when the limit is no longer above the knee.
	nearFloor = 0.12

	// Above longTail, the spread of run times makes slopes look steeper than they are: seats are
	// still filling with long tasks. So a higher limit gets the benefit of the doubt.
	longTail = 1.1
)

type direction int

const (
	down direction = iota - 1
	none
	up
)

// A round is a series of trials, each of which is compared with the last limit that was kept.
type round struct {
	kind     kind
	from     reading
	bothWays bool // it goes on to try the other direction
	kept     int  // trials that became home

	tried  int // trials that did not
	slopes float64
	pays   bool // the higher limit got more done

	deepened bool // a lower limit was still refused, and from is its reading

	direction direction // of the trial under way
	step      float64   // ln of its limit over home's, or the inverse
	turn      time.Duration
	trial     tally
}

// A finding is what a trial has shown.
type finding struct {
	reading
	span, rise float64 // of ln(tasks at work) and the cost, from the lower limit to the higher
	riseDoubt  float64
	slope      float64
}

func (f finding) hasLongTail() bool { return f.spread > longTail && f.failed < failingMargin }

func (f finding) rose() bool { return f.rise > 2*f.riseDoubt }

func (c *Controller) beginRound(s slot) {
	b, t, r := &c.baseline, &c.timetable, &c.round
	*r, t.due = round{kind: s.kind, from: b.usual.read(), bothWays: b.latest.scarce(), turn: s.until}, false
	if c.processors > 0 {
		r.kind, r.turn = retreat, 0
	}
	var began bool
	switch r.kind {
	case prompt:
		t.wariness = wariness
		began = c.try(up, promptStep) || c.try(down, c.stepToKnee())
	case planned:
		t.wariness *= warinessFade
		began = c.try(up, smallStep) || c.try(down, c.stepToKnee())
	case scout:
		t.wariness *= warinessFade
		began = c.try(up, smallStep)
	case retreat:
		t.wariness = wariness
		began = c.try(down, c.stepToKnee()) || r.bothWays && c.try(up, promptStep)
	case descent:
		began = c.try(down, smallStep)
	}
	if !began {
		c.round, t.next = round{}, slot{}
	}
}

// stepToKnee is the step down that would take the cost back to its floor, were saturation all that had raised it.
// With no floor to go by, the knee may be far below.
// Tasks that wait for processors have theirs at that number. Preemption spreads their run times so
// widely that only a long step shows it.
func (c *Controller) stepToKnee() float64 {
	if c.processors > 0 {
		return min(longestStep, max(smallStep, float64(c.move.To)/float64(c.processors+1)))
	}
	if from := c.round.from; c.baseline.isRefusing(from) {
		return max(smallStep, aboveKnee*from.atWork/from.admitted)
	}
	if !c.baseline.floorSeen {
		return leap
	}
	return min(longestStep, max(smallStep, math.Exp((c.round.from.cost-c.baseline.floor)/kneeSlope)))
}

// try begins a trial, unless the limit can go no further that way.
func (c *Controller) try(d direction, step float64) bool {
	r, from := &c.round, c.move.To
	limit := min(c.most, max(from+1, nearest(float64(from)*step)))
	if d == down {
		from = min(from, nearest(r.from.atWork))
		limit = max(1, min(from-1, nearest(float64(from)/step)))
	}
	if limit == from {
		return false
	}
	r.direction, r.step, r.trial = d, math.Abs(math.Log(float64(limit)/float64(from))), tally{}
	c.setLimit(limit)
	return true
}

// judge takes in a block from a trial, and acts on the trial if it has shown enough.
func (c *Controller) judge(block tally) {
	r := &c.round
	r.trial.merge(&block, math.Inf(1))
	f := finding{reading: r.trial.read()}
	span, rise, doubt := f.since(r.from)
	f.span, f.rise, f.riseDoubt = max(span*float64(r.direction), r.step/2), rise*float64(r.direction), doubt
	f.slope = f.rise / f.span
	if c.judgeRefusals(f.reading) || !r.isOver(f, c.now) {
		return
	}
	if r.turn = 0; r.direction == up {
		c.judgeUp(f)
	} else {
		c.judgeDown(f)
	}
}

// bar is the slope that decides whether the trial's limit is kept.
func (r *round) bar() float64 {
	switch {
	case r.direction == up:
		return flat
	case r.kept > 0 || r.isLong():
		return balance
	}
	return steep
}

func (r *round) isLong() bool { return r.step > math.Log(smallStep*smallStep) }

func (r *round) isOver(f finding, now time.Duration) bool {
	if f.tasks*(1-r.from.failed) < fewBlockTasks { // too few successes were to be expected
		return f.tasks >= longestTrial
	}
	isClear := math.Abs(f.slope-r.bar())*f.span > 2*f.riseDoubt
	if r.direction == up && now < r.turn { // other replicas are still measuring
		return isClear && (f.slope < flat || r.kind == scout)
	}
	return isClear || f.doubt <= precision*f.span || f.tasks >= min(longestTrial, max(2*blockTasks, longestRuns*f.atWork))
}

func (c *Controller) judgeUp(f finding) {
	r, t := &c.round, &c.timetable
	switch {
	case f.slope < flat || f.hasLongTail() && f.slope < balance:
		c.moveHome(float64(c.limit), Room)
		r.kept, t.scoutIn, t.vainScouts = r.kept+1, 0, 0
		r.from.atWork = f.atWork // the cost stays, so that small rises cannot add up
		c.baseline.floor, c.baseline.floorSeen = r.from.cost, true
		if !f.brims() || !c.try(up, leap) {
			c.endRound(true)
		}
	case r.kept == 0 && r.kind == scout:
		c.endRound(false)
	case r.kept > 0, r.tried == 0 && f.slope < gentle:
		knee := f.atWork * math.Exp(-f.rise/kneeSlope)
		c.moveHome(min(max(knee, c.home), float64(c.limit)), Room)
		t.due = r.kept == 0 && r.kind != planned
		c.endRound(true)
	default:
		if r.pays = f.slope < balance; r.pays {
			c.turnBack(f, smallStep)
		} else {
			c.turnBack(f, c.stepToKnee())
		}
	}
}

func (c *Controller) judgeDown(f finding) {
	r, b := &c.round, &c.baseline
	switch {
	case f.slope > r.bar() && f.rose() && f.scarce():
		home, atKnee := float64(c.limit), b.floorSeen && math.Abs(f.cost-b.floor) < nearFloor
		if atKnee { // or below it, where the cost is the same
			home = min(home*math.Sqrt(aboveKnee), c.home)
		}
		c.moveHome(home, Saturated)
		r.kept++
		r.from, b.floor = f.reading, min(b.floor, f.cost+f.doubt)
		if atKnee || !c.try(down, c.stepToKnee()) {
			c.endRound(true)
		}
	case r.kept > 0, r.isLong() && f.slope > flat && f.rose():
		knee := float64(c.limit) * math.Exp(f.span-f.rise) // where this cost gives the successes that were lost
		b.floor, b.floorSeen = f.cost+f.doubt, f.slope < (flat+gentle)/2
		c.moveHome(min(knee*aboveKnee, c.home), Saturated)
		c.endRound(true)
	default:
		b.floor, b.floorSeen = f.cost+f.doubt, f.slope < steep
		b.background = min(f.failed, r.from.failed)
		c.turnBack(f, promptStep)
	}
}

// turnBack follows a trial that was not kept with one the other way, or the second such with a small move.
func (c *Controller) turnBack(f finding, step float64) {
	r, t := &c.round, &c.timetable
	r.tried++
	r.slopes += min(max(f.slope, leastSlope), mostSlope)
	switch {
	case !r.bothWays:
	case r.tried == 2:
		lean := (2*balance - r.slopes) * math.Log(smallStep)
		if r.pays && lean > 0 {
			lean = max(lean, farOff) // the curve may have no sharp knee, and the balance be far away
		}
		why := Room
		if lean < 0 {
			why = Saturated
		}
		c.moveHome(c.home*math.Exp(gain*lean), why)
		t.due = r.slopes < 2*flat || f.hasLongTail() && r.slopes < 2*balance
	case c.try(-r.direction, step):
		return
	}
	c.endRound(false)
}

func (c *Controller) endRound(movedFar bool) {
	if b := &c.baseline; movedFar {
		b.forget()
	} else {
		b.usual.merge(&tally{}, memory/4)
	}
	c.round = round{}
	c.setLimit(c.move.To)
}
