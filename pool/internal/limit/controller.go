package limit

import (
	"math"
	"time"
)

// First is the limit to start from when nothing is known.
const First = 20

const (
	// After a spell with no task at work of both idleTime and idleRuns, what was measured is old.
	idleTime, idleRuns = 10 * time.Second, 20

	// A pool has stalled when no task has ended for stallTime, stallRuns and stallPatiences, by
	// when time-outs would have told more. The wait doubles with each stall in a row, up to mostStalls times.
	stallTime, stallRuns, stallPatiences, mostStalls = 2 * time.Second, 8, 4, 2
)

// A Sample is a task that has ended.
type Sample struct {
	Now     time.Duration // since the Unix epoch, as all of a Controller's times are
	Run     time.Duration
	Weight  int // how many tasks it stands for
	AtWork  int // itself included
	Name    uint8
	Outcome Outcome

	Processors int // how many there are, if the tasks at work seem to wait for them; otherwise 0
}

// An Outcome is how a task ended.
type Outcome uint8

// The outcomes.
const (
	Succeeded Outcome = iota
	Failed
	TimedOut // its caller gave up
)

// A Reason is why the limit moved.
type Reason int

// The reasons, which package pool describes.
const (
	Started Reason = iota
	Room
	Saturated
	TimingOut
	Recovered
	Stalled
	Capped
)

// A Move is a lasting change of the limit.
type Move struct {
	From, To int
	Reason   Reason
	At       time.Duration
}

// A Controller keeps a limit between 1 and a most.
type Controller struct {
	now    time.Duration
	most   int
	limit  int
	home   float64 // the limit between trials, with the fraction that small moves add up in
	move   Move    // To is home, rounded
	stalls int     // in a row

	processors int // as the latest Sample has it

	meter     meter
	baseline  baseline
	timetable timetable
	round     round
	breaker   breaker
	review    review
	patience  patience
	retry     retry

	overloadedAt time.Duration // when the queue was last too long to serve in order
}

// New returns a Controller that starts at first and never passes most.
func New(first, most int, now time.Duration) *Controller {
	first = min(first, most)
	return &Controller{
		now: now, most: most, limit: first, home: float64(first), move: Move{first, first, Started, now},
		meter:     meter{lastEnd: now, changedAt: now, blockFrom: now, unsettled: float64(first)},
		baseline:  baseline{floor: math.Inf(1), peak: math.Inf(-1)},
		timetable: timetable{due: true},
	}
}

// Limit returns the number of tasks that may be at work now.
func (c *Controller) Limit() int { return c.limit }

// LastMove returns the latest lasting change. Limit differs from its To during a trial.
func (c *Controller) LastMove() Move { return c.move }

// SetMost changes the number that the limit never passes.
func (c *Controller) SetMost(most int, now time.Duration) {
	c.timetable.due = c.timetable.due || most > c.most
	if c.most, c.now = most, now; max(c.limit, c.move.To) > most {
		c.startOver(c.home, Capped)
	}
}

// Observe takes in a task that has ended.
func (c *Controller) Observe(s Sample) {
	m := &c.meter
	c.now, c.stalls, c.processors = s.Now, 0, s.Processors
	if idle := s.Now - s.Run - m.lastEnd; idle > idleTime && idle > m.runs(idleRuns) {
		c.startOver(c.home, c.move.Reason)
	}
	stray := c.breaker.isStray(&s, duration(m.mix.all.lately), s.Now < c.review.excusedUntil)
	if c.reconsider(&s, stray); stray {
		return
	}
	counted := m.add(&s, s.AtWork >= c.limit)
	switch slot := c.timetable.next; {
	case m.isFresh(&s) && c.watchTimeOuts(&s), !counted:
	case slot.from <= s.Now && s.Now < slot.until:
		c.beginRound(slot)
	case c.round.direction == none:
		if m.hasBlock(c.limit) {
			c.rest(m.takeBlock())
		}
	case m.hasBlock(c.limit) || m.hasBlockAcross(c.round.turn):
		c.judge(m.takeBlock())
	}
}

// StallsAt returns when a pool whose seats have all been taken since then has stalled, unless a task ends.
func (c *Controller) StallsAt(since time.Duration) time.Duration {
	wait := max(stallTime, c.meter.runs(stallRuns), stallPatiences*c.patience.at(since))
	return max(since, c.meter.lastEnd) + wait<<min(c.stalls, mostStalls)
}

// Stall doubles the limit of a pool in which tasks wait and none ends. Those at work may be
// long, or hung, or waiting for those in the queue.
func (c *Controller) Stall(now time.Duration) {
	c.now = now
	c.stalls++
	c.startOver(2*float64(max(c.limit, c.move.To)), Stalled)
}

// startOver moves home with no trial, and calls for a round from there.
func (c *Controller) startOver(home float64, why Reason) {
	c.moveHome(home, why)
	c.endRound(true)
	c.timetable.due = true
}

func (c *Controller) moveHome(home float64, why Reason) {
	c.home = min(max(home, 1), float64(c.most))
	if to := nearest(c.home); to != c.move.To {
		c.move = Move{c.move.To, to, why, c.now}
	}
}

func (c *Controller) setLimit(limit int) {
	c.limit, c.timetable.next = limit, slot{}
	c.meter.settle(c.now, float64(limit))
	c.breaker.forget()
}

func nearest(x float64) int { return int(min(math.Round(x), math.MaxInt32)) }

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
