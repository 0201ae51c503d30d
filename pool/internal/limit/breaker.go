package limit

import (
	"math"
	"math/bits"
	"time"
)

const (
	// The limit is divided by cutBy when collapsedShare of the latest tasks have timed out. Those are
	// mostLatest, or at a small limit fewLatest and one for every two at work.
	cutBy                 = 4.0
	collapsedShare        = 0.7
	mostLatest, fewLatest = 20, 4

	// chanceTimeOuts in a row keep their seats open, as a tight deadline alone gives that many.
	chanceTimeOuts = 2

	// Tasks that share a deadline leave together, so their number is remembered, less this share for each that ends.
	crowdFade = 0.005

	// signsOfLife tasks in a row that do not time out end a collapse, or loneTasks a partial one.
	signsOfLife = 3

	// Cuts have gained nothing if loneTimeOuts of loneTasks time out with the pool to themselves. A
	// dependency from which nothing comes gets longer: pollTime if the name has never succeeded,
	// outageTime if it stopped at once, and otherwise backlogTime, to work off abandoned calls.
	loneTimeOuts, loneTasks           = 3, 7
	pollTime, outageTime, backlogTime = 10 * time.Second, 30 * time.Second, 2 * time.Minute

	// It stopped at once if its last success took under this share of a time-out.
	quickShare = 0.125
)

// A breaker watches for time-outs, task by task.
type breaker struct {
	latest  uint32  // a bit for each task under the present limit, set if it timed out
	inTime  int     // the latest tasks in a row that did not
	crowd   float64 // tasks lately at work
	healthy float64 // tasks at work before the collapse

	inARow int // time-outs for whose seats others were waiting

	collapse collapse
	cutFrom  float64       // home before the cuts, until they are taken back
	cutAt    time.Duration // the first of the latest collapse
}

// A collapse lasts from the first cut until the time-outs stop, or the cuts are taken back.
type collapse struct {
	cuts    int
	partial bool // the cut was for tasks that hung while others succeeded
}

func (b *breaker) forget() { b.latest, b.inTime, b.inARow = 0, 0, 0 }

// withheld is the number of seats that time-outs have left empty.
func (b *breaker) withheld() int { return max(0, b.inARow-chanceTimeOuts) }

// noteRow counts a time-out, or ends the row of them. A task that was cut short does neither, while others wait.
func (b *breaker) noteRow(s *Sample, hung bool) {
	switch {
	case hung || !s.Awaited:
		b.inARow = 0
	case s.Outcome == TimedOut:
		b.inARow++
	}
}

// lateOf returns how many of the n latest tasks timed out.
func (b *breaker) lateOf(n int) int { return bits.OnesCount32(b.latest & (1<<n - 1)) }

func (b *breaker) noteUsual(usual reading) {
	if b.collapse.cuts == 0 {
		b.healthy = usual.atWork
	}
}

// watchTimeOuts takes in a task that started under the present limit, and reports whether it has changed that.
func (c *Controller) watchTimeOuts(s *Sample) (changed bool) {
	b := &c.breaker
	if s.Outcome == refused {
		return false
	}
	b.latest, b.crowd = b.latest<<1, max(float64(s.AtWork), b.crowd*(1-crowdFade))
	if s.Outcome == cutShort {
		return false
	}
	if s.Outcome != TimedOut {
		b.inTime++
		return b.collapse.cuts > 0 && (b.inTime >= loneTasks || b.inTime >= signsOfLife && !b.collapse.partial) && c.endCollapse()
	}
	b.latest, b.inTime = b.latest|1, 0
	if c.limit == 1 {
		return b.collapse.cuts > 0 && c.reviewCuts(s)
	}
	atWork := min(c.limit, nearest(b.crowd))
	latest := min(mostLatest, fewLatest+atWork/2)
	if b.collapse.cuts > 0 && c.Limit() == 1 { // they come one at a time now
		latest = fewLatest
	}
	if float64(b.lateOf(latest)) < collapsedShare*float64(latest) {
		return false
	}
	polls := !s.Proven || s.Run > longestDoubted && c.hangs.overtakenAt > s.start()-s.Run
	if b.collapse.cuts == 1 || polls {
		b.healthy = max(b.healthy, float64(atWork))
	}
	if polls { // each step down would hold them up for another deadline, so take several at once
		c.cutTo(1)
		b.collapse.cuts++
	} else {
		c.cutTo(float64(atWork) / cutBy)
	}
	return true
}

// cutTo lowers home because of time-outs.
func (c *Controller) cutTo(home float64) {
	b := &c.breaker
	if b.collapse.cuts++; b.collapse.cuts == 1 {
		b.cutFrom, b.cutAt = max(c.home, min(b.cutFrom, First)), c.now
	}
	c.startOver(home, TimingOut)
}

// endCollapse brings back half of the healthy limit after more than one cut, since the later ones were
// for the dependency's backlog. It does so once, as a dependency that has shrunk would collapse again.
func (c *Controller) endCollapse() (changed bool) {
	b := &c.breaker
	cuts := b.collapse.cuts
	if b.collapse = (collapse{}); cuts == 1 || c.home >= b.healthy/2 {
		return false
	}
	c.startOver(math.Floor(b.healthy/2), Recovered)
	b.healthy = 0
	return true
}

// reviewCuts takes in a task that timed out at a limit of 1, and takes back cuts that have gained nothing.
func (c *Controller) reviewCuts(s *Sample) (changed bool) {
	b, h, lasted := &c.breaker, &c.hangs, c.now-c.breaker.cutAt
	wasQuick := h.success.Run.Seconds() < quickShare*s.Run.Seconds()
	partial := b.collapse.partial || wasQuick && h.success.Now > b.cutAt || h.overtakenAt > b.cutAt-2*s.Run
	switch {
	case partial && (b.lateOf(loneTasks) >= loneTimeOuts || s.Run > longestDoubted), !s.Proven && lasted >= pollTime:
		c.takeBackCuts(b.cutFrom)
	case wasQuick && lasted >= outageTime, lasted >= backlogTime:
		c.takeBackCuts(min(b.cutFrom, max(b.healthy, First))) // no more than it could bear, as it may come back at any moment
	default:
		return false
	}
	h.excuse(s)
	return true
}

func (c *Controller) takeBackCuts(home float64) {
	c.breaker.collapse, c.breaker.cutFrom = collapse{}, 0
	c.startOver(home, Recovered)
}
