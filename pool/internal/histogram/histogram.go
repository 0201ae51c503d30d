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

// A Bucket stands for a duration.
type Bucket int

// BucketOf returns the bucket that holds d.
func BucketOf(d time.Duration) Bucket {
	return Bucket(min(int(math.Ceil(math.Log2(float64(max(d, 1)))*bucketsPerDoubling)), lastBucket))
}

// A stretch holds counts from the lowest index in use to the highest.
type stretch[N uint32 | uint64] struct {
	first  int // the index of counts[0]
	counts []N
}

func (s *stretch[N]) add(i int, n N) {
	switch {
	case len(s.counts) == 0:
		s.first, s.counts = i, append(s.counts, 0)
	case i < s.first:
		s.first, s.counts = i, slices.Insert(s.counts, 0, make([]N, s.first-i)...)
	case i >= s.first+len(s.counts):
		s.counts = append(s.counts, make([]N, i+1-s.first-len(s.counts))...)
	}
	s.counts[i-s.first] += n
}

// Counts holds the buckets from the shortest in use to the longest. The zero
// Counts is empty.
type Counts struct{ stretch[uint64] }

// Add counts n durations.
func (c *Counts) Add(b Bucket, n uint64) { c.add(int(b), n) }

// All yields the middle and the count of each bucket in use, shortest first.
func (c Counts) All(yield func(time.Duration, uint64) bool) {
	for i, n := range c.counts {
		if n > 0 && !yield(time.Duration(math.Exp2((float64(c.first+i)-0.5)/bucketsPerDoubling)), n) {
			return
		}
	}
}

// Clone returns a copy that shares nothing with c.
func (c Counts) Clone() Counts { return Counts{stretch[uint64]{c.first, slices.Clone(c.counts)}} }
