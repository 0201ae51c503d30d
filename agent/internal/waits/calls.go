package waits

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// callMemory is the time in which a call's weight in the rates falls to 1/e.
const callMemory = time.Second

// A Caller is what another pool's tasks have lately asked of a pool.
type Caller struct {
	Pool    string
	Rate    float64 // calls a second
	Workers float64 // that wait at a time

	totals pool.CallerStats
}

// Callers turns one pool's totals into rates. The zero value is ready for use.
type Callers struct {
	Latest []Caller
	at     time.Time
}

// Observe takes the totals, whose rows keep their places.
func (c *Callers) Observe(at time.Time, totals []pool.CallerStats) {
	first, seconds := c.at.IsZero(), at.Sub(c.at).Seconds()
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
		if !first {
			row.Rate += weight * (float64(now.Calls-row.totals.Calls)/seconds - row.Rate)
			row.Workers += weight * ((now.HeldSeconds-row.totals.HeldSeconds)/seconds - row.Workers)
		}
		row.totals = now
	}
}
