package protocol

import (
	"math"
	"time"
)

// BucketsPerDoubling fixes the buckets: bucket i holds durations above
// 2^((i-1)/8) ns and up to 2^(i/8) ns. Its middle is within 4.5% of them all.
const BucketsPerDoubling = 8

// MaxBucket is the last bucket. It also holds all that is longer (39 hours).
const MaxBucket = 47 * BucketsPerDoubling

// A Histogram counts durations. When a pool times only a sample of its tasks,
// the counts are scaled to stand for all of them.
type Histogram struct {
	First   int      `json:"first"` // the bucket of Counts[0]
	Counts  []uint64 `json:"counts"`
	Seconds float64  `json:"seconds"` // the sum of the durations
}

// BucketOf returns the bucket that holds d.
func BucketOf(d time.Duration) int {
	return min(int(math.Ceil(math.Log2(float64(max(d, 1)))*BucketsPerDoubling)), MaxBucket)
}

// BucketMiddle returns the duration that stands for a bucket.
func BucketMiddle(bucket int) time.Duration {
	return time.Duration(math.Exp2((float64(bucket) - 0.5) / BucketsPerDoubling))
}

// IsZero reports whether h has no buckets.
func (h Histogram) IsZero() bool { return len(h.Counts) == 0 }

// Valid reports whether h's buckets exist and its sum is possible. The other
// methods need a valid histogram.
func (h Histogram) Valid() bool {
	return h.First >= 0 && h.First <= MaxBucket+1-len(h.Counts) && h.Seconds >= 0
}

// Count is the number of durations.
func (h Histogram) Count() (n uint64) {
	for _, c := range h.Counts {
		n += c
	}
	return n
}

// Quantile returns the duration that a share q of the durations do not pass,
// or 0 if there are none.
func (h Histogram) Quantile(q float64) time.Duration {
	rank := max(1, math.Ceil(q*float64(h.Count())))
	var seen uint64
	for i, c := range h.Counts {
		if seen += c; float64(seen) >= rank {
			return BucketMiddle(h.First + i)
		}
	}
	return 0
}

// Add returns the durations of h and o together. The result may share its
// counts with either.
func (h Histogram) Add(o Histogram) Histogram {
	if h.IsZero() {
		return o
	}
	if o.IsZero() {
		return h
	}
	first := min(h.First, o.First)
	counts := make([]uint64, max(h.First+len(h.Counts), o.First+len(o.Counts))-first)
	copy(counts[h.First-first:], h.Counts)
	for i, c := range o.Counts {
		counts[o.First-first+i] += c
	}
	return Histogram{First: first, Counts: counts, Seconds: h.Seconds + o.Seconds}
}

// Sub returns the durations that h has gained since it was earlier. No count
// falls below zero.
func (h Histogram) Sub(earlier Histogram) Histogram {
	gain := func(i int) uint64 {
		if j := h.First + i - earlier.First; j >= 0 && j < len(earlier.Counts) {
			return h.Counts[i] - min(h.Counts[i], earlier.Counts[j])
		}
		return h.Counts[i]
	}
	lo, hi := 0, len(h.Counts)
	for lo < hi && gain(lo) == 0 {
		lo++
	}
	for lo < hi && gain(hi-1) == 0 {
		hi--
	}
	if lo == hi {
		return Histogram{}
	}
	counts := make([]uint64, hi-lo)
	for i := range counts {
		counts[i] = gain(lo + i)
	}
	return Histogram{First: h.First + lo, Counts: counts, Seconds: max(0, h.Seconds-earlier.Seconds)}
}
