package limit

import (
	"math"
	"time"
)

// First is the limit to start from when nothing is known.
const First = 20

// A Sample is a task that has ended.
type Sample struct {
	Now     time.Duration // since the Unix epoch, as all of a Controller's times are
	Run     time.Duration
	Weight  int // how many tasks it stands for
	AtWork  int // itself included
	Name    uint8
	Outcome Outcome
	Proven  bool // a task of its name has succeeded before
	Awaited bool // it timed out, and others wait for its seat
}

func (s *Sample) start() time.Duration { return s.Now - s.Run }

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
	now   time.Duration
	most  int
	limit int
	home  float64 // the limit between trials, with the fraction that small moves add up in
	move  Move    // To is home, rounded

	processors int // see SetProcessors

	meter     meter
	baseline  baseline
	timetable timetable
	round     round
	breaker   breaker
	hangs     hangs
	silence   silence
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
		silence:   silence{since: now, pausedUntil: now},
	}
}

// Limit returns the number of tasks that may be at work now.
func (c *Controller) Limit() int { return max(1, c.limit-c.breaker.withheld()) }

// LastMove returns the latest lasting change. Limit differs from its To during a trial, and while tasks time out.
func (c *Controller) LastMove() Move { return c.move }

// SetMost changes the number that the limit never passes.
func (c *Controller) SetMost(most int, now time.Duration) {
	c.timetable.due = c.timetable.due || most > c.most
	if c.most, c.now = most, now; max(c.limit, c.move.To) > most {
		c.startOver(c.home, Capped)
	}
}

// SetProcessors tells how many processors there are while the tasks at work wait for them, and 0 otherwise.
func (c *Controller) SetProcessors(n int) { c.processors = n }

// Observe takes in a task that has ended.
func (c *Controller) Observe(s Sample) {
	m := &c.meter
	if c.now = s.Now; c.endSilence(&s) {
		return
	}
	name, full := m.mix.of(s.Name), s.AtWork >= c.Limit()
	if s.Outcome = name.outcome(&s); s.Outcome == refused && name.isDown(&s) && m.mix.all.samples > name.samples {
		return // its dependency is gone, and its errors would drown the other names
	}
	hung := c.hangs.note(&s)
	if c.breaker.noteRow(&s, hung); hung {
		if m.isFresh(&s) {
			c.answerHang(&s)
		}
		return
	}
	counted := m.add(&s, full)
	switch slot := c.timetable.next; {
	case m.isFresh(&s) && c.watchTimeOuts(&s), !counted:
	case slot.from <= s.Now && s.Now < slot.until:
		c.beginRound(slot)
	case !m.hasBlock(c.limit):
	case c.round.direction == none:
		c.rest(m.takeBlock())
	default:
		c.judge(m.takeBlock())
	}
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
