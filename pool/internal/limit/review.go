package limit

import (
	"math"
	"time"
)

const (
	// A judgement of time-outs stands for reviewTime. Where tasks are long it stands for reviewRuns
	// of them, so that the few which it takes to check it are a small share.
	reviewTime, reviewRuns = 30 * time.Second, 30

	// A dependency is down if loneTimeOuts of its tasks time out with the pool to themselves.
	loneTimeOuts = 2

	// Tasks that run for over longestDoubted before their callers leave are likelier to be streams than
	// victims of the load, and the others would wait too long behind them.
	longestDoubted = 5 * time.Second

	// A load is light if it takes under lightShare of the seats.
	lightShare = 0.4
)

// A review checks what the breaker has made of time-outs. A name whose dependency is overloaded
// needs a low limit, and one whose dependency is down must not hold the other names to that. They
// look alike until the limit is 1.
type review struct {
	cutFrom  float64       // home before the cuts, until they are taken back or outgrown
	calmFrom time.Duration // no earlier than the collapse's last time-out
	worked   float64       // seconds that tasks have run since

	works        [math.MaxUint8 + 1]bool // by name: it has succeeded since the latest cut
	anyWorks     bool
	lone         int // time-outs of the other names, at a limit of 1
	excusedUntil time.Duration

	countedFrom   time.Duration
	ended, passed int // tasks since then, and those that timed out while another name succeeded
}

// cutTo lowers home because of time-outs.
func (c *Controller) cutTo(home float64) {
	c.review = review{cutFrom: max(c.review.cutFrom, c.home), calmFrom: c.now, countedFrom: c.now}
	c.startOver(home, TimingOut)
}

// reconsider takes in every task that ends.
func (c *Controller) reconsider(s *Sample, stray bool) {
	r := &c.review
	r.ended++
	r.worked += s.Run.Seconds() * float64(s.Weight)
	switch {
	case s.Outcome == Succeeded:
		r.works[s.Name], r.anyWorks = true, true
		c.pardon()
	case stray:
		if s.Name != c.breaker.success.Name && s.Run <= longestDoubted {
			c.doubtStray(s)
		}
	case s.Outcome == TimedOut && c.meter.isFresh(s):
		if c.breaker.cuts > 0 {
			r.calmFrom, r.worked = c.now, 0
		}
		if c.limit == 1 && !r.works[s.Name] {
			c.excuse(s)
		}
	}
}

// pardon takes back the cuts, as far as First, once the load has been too light to raise the
// limit. The next burst would find that far too low.
func (c *Controller) pardon() {
	r := &c.review
	calm := c.now - r.calmFrom
	if r.cutFrom == 0 || calm < max(reviewTime, c.meter.runs(idleRuns)) {
		return
	}
	switch home := min(r.cutFrom, First); {
	case c.home >= home:
		r.cutFrom = 0
	case r.worked/calm.Seconds() < lightShare*c.home:
		r.cutFrom, c.breaker.cuts = 0, 0
		c.startOver(home, Recovered)
	}
	r.calmFrom, r.worked = c.now, 0
}

// excuse takes back the cuts if they have not helped the name of s, and hold up names that work.
func (c *Controller) excuse(s *Sample) {
	r := &c.review
	if r.lone++; r.lone < loneTimeOuts || r.cutFrom <= c.home || !r.anyWorks {
		return
	}
	home := r.cutFrom
	*r, c.breaker.cuts = review{excusedUntil: c.now + reviewAfter(s), countedFrom: c.now}, 0
	c.startOver(home, Recovered)
}

// doubtStray tries a limit of 1 if most tasks have long been timing out beside another name's successes.
func (c *Controller) doubtStray(s *Sample) {
	r := &c.review
	if r.passed++; c.now-r.countedFrom < reviewAfter(s) {
		return
	}
	if float64(r.passed) < collapsedShare*float64(r.ended) || r.passed < mostLatest {
		r.countedFrom, r.ended, r.passed = c.now, 0, 0
		return
	}
	c.cutTo(1)
	r.anyWorks = true
}

func reviewAfter(s *Sample) time.Duration { return max(reviewTime, reviewRuns*s.Run) }
