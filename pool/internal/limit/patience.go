package limit

import "time"

const (
	// A task's slack is its caller's patience less slackRuns run times, and at least leastSlack of it.
	slackRuns  = 2
	leastSlack = 0.125

	// A task is overdue once it has waited lateShare of its slack. While the whole queue could be
	// served within lastShare of that, it is not until it has waited as long.
	lateShare = 0.2
	lastShare = 0.5

	// Order of arrival is tried again after firstRetry patiences of going without, and then
	// after retryGrowth times as long each time.
	firstRetry, retryGrowth = 3, 4

	// A task is hopeless if it has waited waitedShare of its caller's patience, and has
	// less than hopelessRuns run times left.
	waitedShare  = 0.25
	hopelessRuns = 1.0

	// The usual patience is the mean of about patienceMemory callers'. It is forgotten when
	// none has given up for patienceLife times as long.
	patienceMemory, patienceLife = 8, 30
)

// A Waiter is a queued task whose caller may give up on it.
type Waiter struct {
	Name     uint8
	Waited   time.Duration
	Patience time.Duration // from its submit to its deadline; 0 if it tells none
}

// patience is how long callers have lately waited before they gave up. It stands in
// for the deadlines that they do not tell, as an HTTP client does not.
type patience struct {
	usual, seenAt time.Duration
}

func (p *patience) at(now time.Duration) time.Duration {
	if now-p.seenAt > patienceLife*p.usual {
		return 0
	}
	return p.usual
}

// GaveUp takes in a caller that gave up after waiting so long.
func (c *Controller) GaveUp(after, now time.Duration) {
	p := &c.patience
	if p.at(now) == 0 {
		p.usual = after
	}
	p.usual, p.seenAt = p.usual+(after-p.usual)/patienceMemory, now
}

// Overdue reports whether a newer task should start in the place of w, the oldest of so many.
func (c *Controller) Overdue(w Waiter, queued int, now time.Duration) bool {
	if w.Patience == 0 {
		if w.Patience = c.patience.at(now); w.Waited > 2*w.Patience {
			return false // its caller is not one of those that give up, and must not wait for ever
		}
	}
	slack := max(float64(w.Patience-slackRuns*c.meter.mix.runOf(w.Name)), leastSlack*float64(w.Patience))
	run := c.meter.mix.all.lately + c.hangs.share*w.Patience.Seconds()
	waited, drain := float64(w.Waited), float64(duration(run*float64(queued)/float64(c.limit)))
	if drain > lastShare*slack {
		if waited <= lateShare*slack {
			return false
		}
		if now-c.overloadedAt > w.Patience { // the load has risen, which a pool that was full already cannot tell by its cost
			c.timetable.due = true
		}
		c.overloadedAt = now
		return true
	}
	return waited > lastShare*slack && !c.retry.isOn(w.Patience, 2*time.Duration(drain), now)
}

// A retry serves a short queue in order for a while, though its oldest task is overdue. If the
// callers are a fixed number that call again and again, newest first would starve some of them for
// ever after one hiccup, where order of arrival has time for all.
type retry struct {
	asked, from, until time.Duration
	wait               time.Duration // between the last two
}

func (r *retry) isOn(patience, lasts, now time.Duration) bool {
	if now-r.asked > max(r.wait, firstRetry*patience) { // another spell of overload
		r.wait = firstRetry * patience
		r.from = now + r.wait
	}
	if r.asked = now; now >= r.from {
		r.wait *= retryGrowth
		r.from, r.until = now+r.wait, now+lasts
	}
	return now < r.until
}

// Hopeless reports whether w has waited until too little of its time is left to run it.
func (c *Controller) Hopeless(w Waiter) bool {
	return w.Patience > 0 && float64(w.Waited) > waitedShare*float64(w.Patience) &&
		float64(w.Patience-w.Waited) < hopelessRuns*float64(c.meter.mix.runOf(w.Name))
}
