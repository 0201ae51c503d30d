package pool

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/histogram"
)

// Timing is a number of durations and their sum.
type Timing struct {
	Count   uint64
	Seconds float64 // a Duration would overflow within hours on a long queue
}

// Mean returns the mean duration, or 0 if there are none.
func (t Timing) Mean() time.Duration {
	if t.Count == 0 {
		return 0
	}
	return time.Duration(t.Seconds / float64(t.Count) * float64(time.Second))
}

func (t *Timing) add(d time.Duration, weight uint64) {
	t.Count += weight
	t.Seconds += float64(d) * float64(weight) / float64(time.Second)
}

// A Histogram counts durations in buckets that are 4.4% wide.
type Histogram struct {
	Timing
	counts histogram.Counts
}

// Buckets yields each bucket in use, shortest first: a duration that is within
// 2.2% of all that the bucket holds, and their number.
func (h Histogram) Buckets(yield func(time.Duration, uint64) bool) { h.counts.All(yield) }

// Quantile returns the duration that a share q of the durations do not pass,
// or 0 if there are none. Quantile(0.99) is the p99.
func (h Histogram) Quantile(q float64) (d time.Duration) {
	left := q * float64(h.Count)
	for middle, n := range h.Buckets {
		d = middle
		if left -= float64(n); left <= 0 {
			break
		}
	}
	return d
}

func (h *Histogram) add(d time.Duration, weight uint64) histogram.Bucket {
	bucket := histogram.BucketOf(d)
	h.Timing.add(d, weight)
	h.counts.Add(bucket, weight)
	return bucket
}

func (h Histogram) clone() Histogram { return Histogram{h.Timing, h.counts.Clone()} }

// Percentiles are within 4.5% of the true ones. They are all 0 if there were no durations.
type Percentiles struct{ P50, P95, P99 time.Duration }

// A Spread holds the percentiles of some tasks' waits, and of their run times whatever their outcome.
type Spread struct{ Wait, Run Percentiles }
