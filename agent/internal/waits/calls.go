package waits

import (
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// callMemory is the time in which a call's weight in the rates falls to 1/e.
const callMemory = time.Second

// Calls that are too rare for that are averaged over the latest rareCalls or so,
// within rareMemory. One call in ten seconds would else seem like one a second, and then none.
const (
	rareCalls  = 10
	rareMemory = 2 * time.Minute
)

// A Caller is what another pool's tasks have lately asked of a pool.
type Caller struct {
	Pool    string
	Rate    float64       // calls a second
	Workers float64       // that wait at a time
	Each    time.Duration // how long a rare call waits; 0 for others, where it follows from the two above

	totals pool.CallerStats
	quick  float64 // the rate by callMemory
	marks  []mark  // of the latest samples that had calls, oldest first
}

// A mark is a caller's totals just before some calls.
type mark struct {
	at     time.Time
	totals pool.CallerStats
}

// averageRare sets the rate and the wait, if the latest calls came one or two at a time.
func (c *Caller) averageRare(at time.Time) {
	c.marks = slices.DeleteFunc(c.marks[max(0, len(c.marks)-rareCalls):], func(m mark) bool { return at.Sub(m.at) > rareMemory })
	if c.Rate, c.Each = c.quick, 0; len(c.marks) == 0 {
		return
	}
	first := c.marks[0]
	if calls := float64(c.totals.Calls - first.totals.Calls); calls <= float64(2*len(c.marks)) {
		c.Rate = calls / max(at.Sub(first.at), callMemory).Seconds()
		c.Each = time.Duration((c.totals.HeldSeconds - first.totals.HeldSeconds) / calls * float64(time.Second))
	}
}

// Callers turns one pool's totals into rates. The zero value is ready for use.
type Callers struct {
	Latest []Caller
	at     time.Time
}

// Observe takes the totals, whose rows keep their places.
func (c *Callers) Observe(at time.Time, totals []pool.CallerStats) {
	before, seconds := c.at, at.Sub(c.at).Seconds()
	if seconds <= 0 {
		return
	}
	c.at = at
	weight := 1 - math.Exp(-seconds/callMemory.Seconds())
	for i, now := range totals {
		if i == len(c.Latest) {
			c.Latest = append(c.Latest, Caller{Pool: now.Pool})
		}
		row := &c.Latest[i]
		if !before.IsZero() {
			if now.Calls > row.totals.Calls {
				row.marks = append(row.marks, mark{before, row.totals})
			}
			row.quick += weight * (float64(now.Calls-row.totals.Calls)/seconds - row.quick)
			row.Workers += weight * ((now.HeldSeconds-row.totals.HeldSeconds)/seconds - row.Workers)
		}
		row.totals = now
		row.averageRare(at)
	}
}
