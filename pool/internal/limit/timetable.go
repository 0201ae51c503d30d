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

	// Rounds are roundSlots apart. Where tasks are long, a mistake would then stand for minutes, so they
	// are roundTime apart, but at least fewestRoundSlots. All are powers of two.
	roundSlots, fewestRoundSlots = 16, 4
	roundTime                    = time.Duration(1 << 35) // 34 s

	// Scouts go out in the slots between while the rate of successes is below eagerShare of its peak.
	eagerShare = 0.6

	// A scout for bursts that is not kept may have cost a whole burst. So firstScoutRest limits' worth of
	// tasks must end before the next. That doubles with each in a row, up to mostScoutRests times.
	firstScoutRest, mostScoutRests = 4, 4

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
	due      bool // a round begins as soon as seats are scarce
	wariness float64

	scoutIn    float64 // tasks to end before a scout goes out for bursts
	vainScouts int     // such scouts since a higher limit was last kept
}

func (t *timetable) scouted(home float64) {
	t.scoutIn = math.Ldexp(firstScoutRest*home, min(t.vainScouts, mostScoutRests))
	t.vainScouts++
}

func (c *Controller) slotLength() time.Duration {
	runs := min(mostSlotRuns, slotTasks/min(c.home, c.baseline.latest.atWork))
	seconds := slotRuns*c.meter.run + runs*c.meter.mix.all.lately
	return 1 << bits.Len64(uint64(max(duration(seconds/math.Sqrt2), shortestSlot)))
}

// plan chooses the next slot of a pool that has so much of its peak rate of successes.
func (t *timetable) plan(now, length time.Duration, shareOfPeak float64) {
	rounds := min(roundSlots*length, max(fewestRoundSlots*length, roundTime))
	every := rounds
	if shareOfPeak < eagerShare {
		every = length
	}
	turn := (now + length*3/4 + every).Truncate(every) // a slot that has just begun will do
	if t.next = (slot{planned, turn - length, turn}); turn%rounds != 0 {
		t.next.kind = scout
	}
}
