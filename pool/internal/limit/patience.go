package limit

import "time"

// A Waiter is a queued task whose caller may give up on it.
type Waiter struct {
	Name     uint8
	Waited   time.Duration
	Patience time.Duration // from its submit to its deadline; 0 if it tells none
}

// Patience knows how long callers wait, and from that which of their tasks are worth starting.
type Patience struct {
	usual  time.Duration // after which callers have lately given up
	seenAt time.Duration
}

// GaveUp takes in a caller that gave up after waiting so long.
func (p *Patience) GaveUp(after, now time.Duration) {
	if p.learnt(now) == 0 {
		p.usual = after
	}
	p.usual += (after - p.usual) / 8
	p.seenAt = now
}

func (p *Patience) learnt(now time.Duration) time.Duration {
	if now-p.seenAt > 30*p.usual {
		return 0
	}
	return p.usual
}

var (
	lateShare  = 0.2
	drainShare = 0.1
	hopeless   = 1.3
)

// Overdue reports whether a newer task should start in the place of the oldest, w.
func (c *Controller) Overdue(w Waiter, queued int, now time.Duration) bool {
	if w.Patience == 0 {
		if w.Patience = c.learnt(now); w.Waited > 2*w.Patience {
			return false
		}
	}
	slack := float64(max(w.Patience-2*c.mix.runOf(w.Name), w.Patience/8))
	drain := float64(duration(c.run)) * float64(queued) / float64(c.limit)
	return float64(w.Waited) > lateShare*slack && (drain > drainShare*slack || float64(w.Waited) > slack/2)
}

// Hopeless reports whether w has waited until too little of its time is left to run it.
func (c *Controller) Hopeless(w Waiter) bool {
	return w.Patience > 0 && w.Waited > w.Patience/4 && float64(w.Patience-w.Waited) < hopeless*float64(c.mix.runOf(w.Name))
}
