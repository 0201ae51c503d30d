package limit

import (
	"math"
	"math/bits"
	"time"
)

// First is the limit to start from when nothing is known.
const First = 20

var (
	blockTasks   = 20.0
	blockRuns    = 0.5
	settleShare  = 0.8
	memory       = 300.0
	changeFloor  = 0.1
	changeDoubts = 3.0
	fullShare    = 0.25
	firstStep    = 1.35
	flat         = 0.35
	steep        = 0.9
	balance      = 0.8
	precision    = 0.22
	gain         = 0.6
	restRuns     = 8.0
	lossBudget   = 0.025
	longestTrial = 200.0
	leap         = 2.0
	kneeSlope    = 1.2
)

// A Sample is a task that has ended.
type Sample struct {
	Now     time.Duration // since the Unix epoch
	Run     time.Duration
	Weight  int // how many tasks it stands for
	AtWork  int // itself included
	Name    uint8
	Outcome Outcome
}

// An Outcome is how a task ended.
type Outcome uint8

// The outcomes.
const (
	Succeeded Outcome = iota
	Failed
	TimedOut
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

// A Controller keeps a limit.
type Controller struct {
	Patience

	most  int
	home  float64 // the limit between trials
	limit int
	move  Move

	now, lastEnd time.Duration
	mix          mix
	run          float64 // seconds that tasks have lately run, whatever came of them

	changedAt time.Duration
	unsettled float64
	block     tally
	blockFrom time.Duration
	usual     tally // at home
	blocks    int   // in usual
	before    reading

	round   round
	due     bool
	lastAt  time.Duration
	calm    int
	loss    float64
	recent  uint32
	seen    int
	healthy float64
	fallen  bool
	stalls  int
}

// New returns a Controller that starts at first and never passes most.
func New(first, most int, now time.Duration) *Controller {
	first = min(first, most)
	return &Controller{most: most, home: float64(first), limit: first, move: Move{first, first, Started, now}, now: now, lastEnd: now, changedAt: now, blockFrom: now, due: true}
}

// Limit returns the number of tasks that may be at work now.
func (c *Controller) Limit() int { return c.limit }

// LastMove returns the latest lasting change. Limit differs from its To during a trial.
func (c *Controller) LastMove() Move { return c.move }

// SetMost changes the number that the limit never passes.
func (c *Controller) SetMost(most int, now time.Duration) {
	if c.most, c.now = most, now; c.limit > most || c.move.To > most {
		c.startOver(c.home, Capped)
	}
}

// Observe takes in a task that has ended.
func (c *Controller) Observe(s Sample) {
	gap := max(0, s.Now-c.lastEnd)
	c.now, c.lastEnd, c.stalls = s.Now, s.Now, 0
	if idle := gap - s.Run; idle > 10*time.Second && idle > duration(20*c.run) {
		c.startOver(c.home, c.move.Reason)
	}
	if c.run == 0 {
		c.run = s.Run.Seconds()
	}
	c.run += (s.Run.Seconds() - c.run) / min(paceMemory, 4+float64(s.AtWork))
	var worth, penalty float64
	if s.Outcome == Succeeded {
		worth = c.mix.add(&s)
	} else {
		penalty = max(0, c.mix.all.lately/10-s.Run.Seconds())
	}
	fresh := s.Now-s.Run >= c.changedAt
	if fresh && c.watchTimeOuts(&s) {
		return
	}
	if c.unsettled > 0 {
		if fresh {
			c.unsettled -= float64(s.Weight)
		}
		c.unsettled = min(c.unsettled, 2*float64(s.AtWork)+1)
		c.blockFrom = s.Now
		return
	}
	c.block.add(&s, worth, penalty, gap, s.AtWork >= c.limit)
	if c.block.tasks < min(blockTasks, 6+2*float64(c.limit)) || s.Now-c.blockFrom < max(duration(blockRuns*c.run), 20*time.Millisecond) {
		return
	}
	block := c.block
	c.block, c.blockFrom = tally{}, s.Now
	if c.round.direction != 0 {
		c.round.trial.merge(&block, math.Inf(1))
		c.judge()
	} else {
		c.rest(&block)
	}
}

func (c *Controller) rest(block *tally) {
	now := block.read()
	if c.blocks > 0 {
		usual := c.usual.read()
		span, rise, doubt := now.since(usual)
		changed := math.Abs(rise) > changeFloor+changeDoubts*doubt
		if changed || math.Abs(span) > 0.25 && now.full > fullShare {
			if c.blocks > 1 {
				c.before = usual
			}
			c.usual, c.blocks = tally{}, 0
			if changed {
				c.due, c.calm = true, 0
			}
		}
	}
	c.usual.merge(block, memory)
	if c.blocks++; c.blocks < 2 {
		return
	}
	usual := c.usual.read()
	if usual.timedOut < 0.3 && !c.fallen {
		c.healthy = usual.atWork
	}
	period := c.period()
	if c.now/period != c.lastAt/period {
		c.due = true
	}
	c.lastAt = c.now
	if c.due && (now.full > fullShare || usual.failed > 0.05) {
		c.beginRound(usual, now.full > fullShare)
	}
}

func (c *Controller) period() time.Duration {
	runs := restRuns * max(1, blockTasks/2/c.home)
	runs = max(runs, min(runs*float64(int(1)<<min(c.calm, 4)), c.loss/lossBudget))
	return 1 << bits.Len64(uint64(max(duration(runs*c.run), 200*time.Millisecond)))
}

func (c *Controller) watchTimeOuts(s *Sample) (moved bool) {
	c.recent <<= 1
	if s.Outcome == TimedOut {
		c.recent |= 1
	}
	c.seen++
	if c.fallen && c.seen >= 3 && c.recent&7 == 0 {
		c.fallen = false
		if c.home < c.healthy/8 {
			c.startOver(c.healthy/2, Recovered)
			c.healthy = 0
			return true
		}
	}
	window := min(20, 4+min(c.limit, s.AtWork))
	late := bits.OnesCount32(c.recent & (1<<window - 1))
	if 10*late < 7*window || c.limit == 1 {
		return false
	}
	if late < window && (c.fallen || c.blocks > 0 && c.usual.timedOut > 0.4*c.usual.tasks && c.round.direction <= 0) {
		return false
	}
	if c.round.direction > 0 {
		c.round = round{}
		c.due = false
		c.setLimit(c.move.To)
		return true
	}
	c.fallen = true
	c.startOver(float64(min(c.limit, s.AtWork))/4, TimingOut)
	return true
}

// StallsAt is when a pool whose seats have all been taken since then should call Stall, unless a task ends.
func (c *Controller) StallsAt(since time.Duration) time.Duration {
	wait := max(time.Second, duration(8*c.run)) << min(c.stalls, 3)
	return max(since, c.lastEnd, c.changedAt) + wait
}

// Stall doubles the limit of a pool in which tasks wait and none ends.
func (c *Controller) Stall(now time.Duration) {
	c.now = now
	c.stalls++
	c.startOver(2*float64(max(c.limit, c.move.To)), Stalled)
}

func (c *Controller) startOver(home float64, why Reason) {
	c.round, c.usual, c.blocks, c.due, c.calm, c.before = round{}, tally{}, 0, true, 0, reading{}
	c.moveHome(home, why)
	c.setLimit(c.move.To)
}

func (c *Controller) moveHome(home float64, why Reason) {
	c.home = min(max(home, 1), float64(c.most))
	if to := int(math.Round(c.home)); to != c.move.To {
		c.move = Move{c.move.To, to, why, c.now}
	}
}

func (c *Controller) setLimit(limit int) {
	c.limit, c.changedAt, c.unsettled = limit, c.now, settleShare*float64(limit)
	c.block, c.blockFrom, c.recent, c.seen = tally{}, c.now, 0, 0
}
