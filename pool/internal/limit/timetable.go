package limit

import (
	"math"
	"math/bits"
	"time"
)

const (
	// A slot is long enough for a trial: slotRuns to settle, and then as many run times as
	// slotTasks take, up to mostSlotRuns. It is the nearest power of two nanoseconds.
	slotRuns     = 2.2
	slotTasks    = 64.0
	mostSlotRuns = 6.0
	shortestSlot = 30 * time.Millisecond

	// The slots from one round to the next, from one scout to the next, and between scouts while
	// the rate of successes is below eagerShare of its peak.
	roundSlots, scoutSlots, eagerSlots = 16, 4, 2
	eagerShare                         = 0.6

	// No scouts go out while the slope above home is this far over 1, since each would lose successes.
	harmful = 0.15

	// After a prompt round it takes wariness more of a change to start another, and each
	// planned one multiplies that by warinessFade. Otherwise replicas would set each other off.
	wariness     = 0.6
	warinessFade = 0.8
)

// A kind is what a round is for.
type kind uint8

const (
	prompt  kind = iota // up and down, after a change
	planned             // up and down, by the timetable
	scout               // up only
	retreat             // down first, for failures or a cost that has risen with the load
	descent             // down only, for a high cost with seats to spare
)

// A slot is the time in which a round may begin. A trial up lasts until its end.
type slot struct {
	kind        kind
	from, until time.Duration
}

// A timetable says when the next round is.
type timetable struct {
	next     slot
	due      bool    // a round begins as soon as seats are scarce
	unsure   bool    // home has moved far, so whole rounds take the place of scouts
	harm     float64 // how far the slope above home has lately been over 1
	wariness float64
}

func (c *Controller) slotLength() time.Duration {
	runs := min(mostSlotRuns, slotTasks/min(c.home, c.baseline.latest.atWork))
	seconds := slotRuns*c.meter.run + runs*c.meter.mix.all.lately
	return 1 << bits.Len64(uint64(max(duration(seconds/math.Sqrt2), shortestSlot)))
}

// plan chooses the next slot of a pool that has so much of its peak rate of successes.
func (t *timetable) plan(now, length time.Duration, shareOfPeak float64) {
	rounds, every := roundSlots*length, scoutSlots*length
	if t.unsure {
		rounds = every
	}
	switch {
	case shareOfPeak < eagerShare:
		every = eagerSlots * length
	case t.harm*shareOfPeak > harmful:
		every = rounds
	}
	turn := (now + length*3/4 + every).Truncate(every) // a slot that has just begun will do
	if t.next = (slot{planned, turn - length, turn}); turn%rounds != 0 {
		t.next.kind = scout
	}
}

// planDescent chooses the slot in which other replicas next try a lower limit.
func (t *timetable) planDescent(now, length time.Duration) {
	turn := (now + roundSlots*length).Truncate(roundSlots * length)
	t.next = slot{descent, turn, turn + length}
}
