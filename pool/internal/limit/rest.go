package limit

import (
	"math"
	"time"
)

const (
	// memory is the number of tasks that the usual cost is taken over, and trustedTasks the
	// least from which longer-lasting figures are.
	memory       = 300.0
	trustedTasks = 60.0

	// The world has changed if a block's cost is changeFloor and changeDoubts standard errors
	// from the usual. The load has if the tasks at work are loadChange from theirs.
	changeFloor  = 0.1
	changeDoubts = 3.0
	loadChange   = 0.25

	// Seats are scarce if more than scarceShare of the tasks end with none free. A pool in which
	// fewer than slackShare did had room to spare.
	scarceShare = 0.25
	slackShare  = 0.6

	// failingMargin is the share of failures above the background that calls for a lower limit.
	failingMargin = 0.05

	// inflated is how far above its floor the cost must be for a pool with free seats to try fewer.
	inflated = 0.6

	// Below briskRate successes a second, a wrong guess that fewer workers will do takes too long to find out.
	briskRate = 10.0

	// peakFade is how much of the best rate of successes is forgotten in a second.
	peakFade = 0.005
)

// A baseline is what is known of the pool at home.
type baseline struct {
	usual  tally
	agreed int // blocks that agree with usual; a new one takes two to be believed
	latest reading

	floor      float64 // the cost below the knee
	floorSeen  bool    // it was measured there, rather than being the least cost so far
	background float64 // the share of failures that a lower limit did not cure
	peak       float64 // ln of the best rate of successes lately
	peakAt     time.Duration
}

func (b *baseline) forget() { b.usual, b.agreed = tally{}, 0 }

// learn takes the longer-lasting figures from the usual one.
func (b *baseline) learn(usual reading, now time.Duration) {
	b.floorSeen = b.floorSeen || !usual.scarce()
	if b.floor = min(b.floor, usual.cost+2*usual.doubt); usual.tasks < trustedTasks || b.isRefusing(usual) {
		return // refusals make up the number of tasks, but say nothing of the successes
	}
	b.background = min(b.background, usual.failed+failingMargin)
	b.peak, b.peakAt = max(usual.goodput(), b.peak-peakFade*(now-b.peakAt).Seconds()), now
}

func (b *baseline) isFailing(t reading) bool {
	bar := min(1, b.background+failingMargin)
	return t.failed > bar+changeDoubts*math.Sqrt(bar*(1-bar)/t.tasks)
}

// isCrowded reports whether the cost has risen with the load, rather than the dependency slowing
// down, which would have lowered the rate of successes.
func (b *baseline) isCrowded(t reading) bool {
	return b.floorSeen && t.cost-b.floor > inflated && t.goodput() > max(b.peak-changeFloor/2, math.Log(briskRate*b.usual.meanWorth))
}

// rest takes in a block from home, and begins or plans the next round.
func (c *Controller) rest(block tally) {
	b, t := &c.baseline, &c.timetable
	if b.latest = block.read(); b.usual.tasks > 0 {
		c.noticeChange()
	}
	b.usual.merge(&block, memory)
	t.next, t.scoutIn = slot{}, t.scoutIn-block.tasks
	if b.agreed++; b.agreed < 2 {
		return
	}
	usual := b.usual.read()
	if someAdmitted := usual.refused > 0 && usual.admitted >= 2 && c.meter.mix.all.samples > 0; b.usual.worth == 0 && !someAdmitted {
		return // there is nothing to compare a trial with
	}
	c.breaker.noteUsual(usual)
	b.learn(usual, c.now)
	switch scarce := b.latest.scarce(); {
	case b.isFailing(usual), scarce && t.due && b.isCrowded(usual):
		c.beginRound(slot{kind: retreat})
	case scarce && t.due:
		c.beginRound(slot{kind: prompt})
	case scarce:
		t.plan(c.now, c.slotLength(), math.Exp(usual.goodput()-b.peak))
	default:
		if t.due = true; usual.tasks >= trustedTasks && usual.cost-b.floor > inflated+changeDoubts*usual.doubt {
			c.beginRound(slot{kind: descent})
		} else if usual.brims() && t.scoutIn <= 0 && c.move.To < c.most {
			t.scouted(c.home)
			c.beginRound(slot{kind: scout})
		}
	}
}

// noticeChange forgets the usual if the latest block is far from it.
func (c *Controller) noticeChange() {
	b, t := &c.baseline, &c.timetable
	latest, usual := b.latest, b.usual.read()
	span, rise, doubt := latest.since(usual)
	excess := math.Abs(rise) - changeFloor - changeDoubts*doubt
	if excess > 0 || math.Abs(span) >= loadChange && (latest.scarce() || b.isFailing(latest)) {
		b.forget()
		t.due = t.due || excess > t.wariness || usual.full < slackShare
	}
}
