package histogram

import (
	"math"
	"time"
)

// The latest slot is still filling, so together they cover the last 4 to 6 seconds.
const (
	slots      = 3
	slotLength = 2 * time.Second
)

// A pair is two buckets. A pool has many Ranks, and this halves their memory.
const pairs = lastBucket/2 + 1

// Percentiles are all 0 if there were no durations.
type Percentiles struct{ P50, P95, P99 time.Duration }

// Ranks gives the percentiles of durations, to within 4.5%. The zero value is empty.
type Ranks struct {
	epoch  int64 // the number of the latest slot
	recent [slots]stretch[uint32]
	older  stretch[uint64]

	overall Percentiles
	settled bool // no slot has any durations, and overall is up to date
}

// Add counts n durations that ended at now.
func (r *Ranks) Add(b Bucket, n uint32, now time.Duration) {
	r.advance(now)
	r.recent[r.epoch%slots].add(int(b+1)/2, n)
	r.settled = false
}

// advance empties the slots whose time is over.
func (r *Ranks) advance(now time.Duration) {
	epoch := int64(now / slotLength)
	for next := max(r.epoch, epoch-slots) + 1; next <= epoch; next++ {
		slot := &r.recent[next%slots]
		for i, n := range slot.counts {
			r.older.add(slot.first+i, uint64(n))
		}
		slot.counts, r.epoch = slot.counts[:0], next
	}
}

// Read returns the percentiles of the last few seconds, and of all durations.
func (r *Ranks) Read(now time.Duration) (recent, overall Percentiles) {
	if r.settled {
		return Percentiles{}, r.overall
	}
	r.advance(now)
	var sum total
	for i := range r.recent {
		addTo(&sum, &r.recent[i])
	}
	recent, r.settled = sum.percentiles(), sum.n == 0
	addTo(&sum, &r.older)
	if r.overall = sum.percentiles(); r.settled {
		r.recent = [slots]stretch[uint32]{}
	}
	return recent, r.overall
}

type total struct {
	counts [pairs]uint64
	n      uint64
}

func addTo[N uint32 | uint64](t *total, s *stretch[N]) {
	for i, n := range s.counts {
		t.counts[s.first+i] += uint64(n)
		t.n += uint64(n)
	}
}

func (t *total) percentiles() Percentiles {
	if t.n == 0 {
		return Percentiles{}
	}
	pair, seen := 0, t.counts[0]
	upTo := func(percent uint64) time.Duration {
		for 100*seen < percent*t.n {
			pair++
			seen += t.counts[pair]
		}
		return max(1, time.Duration(math.Exp2(float64(2*pair-1)/bucketsPerDoubling)))
	}
	return Percentiles{upTo(50), upTo(95), upTo(99)}
}
