// Package histogram counts durations in buckets that are 4.4% wide.
package histogram

import (
	"math"
	"slices"
	"time"
)

const (
	bucketsPerDoubling = 16
	lastBucket         = 47 * bucketsPerDoubling // 39 hours
)

// Counts holds the buckets from the shortest in use to the longest. The zero
// Counts is empty.
type Counts struct {
	first  int // the bucket of counts[0]
	counts []uint64
}

// Add counts d, n times.
func (c *Counts) Add(d time.Duration, n uint64) {
	bucket := min(int(math.Ceil(math.Log2(float64(max(d, 1)))*bucketsPerDoubling)), lastBucket)
	switch {
	case c.counts == nil:
		c.first, c.counts = bucket, []uint64{0}
	case bucket < c.first:
		c.first, c.counts = bucket, append(make([]uint64, c.first-bucket), c.counts...)
	case bucket >= c.first+len(c.counts):
		c.counts = append(c.counts, make([]uint64, bucket+1-c.first-len(c.counts))...)
	}
	c.counts[bucket-c.first] += n
}

// All yields the middle and the count of each bucket in use, shortest first.
func (c Counts) All(yield func(time.Duration, uint64) bool) {
	for i, n := range c.counts {
		if n > 0 && !yield(time.Duration(math.Exp2((float64(c.first+i)-0.5)/bucketsPerDoubling)), n) {
			return
		}
	}
}

// Clone returns a copy that shares nothing with c.
func (c Counts) Clone() Counts { return Counts{c.first, slices.Clone(c.counts)} }
