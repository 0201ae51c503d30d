package prom

import (
	"math"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// bounds are the buckets' upper bounds in seconds.
var bounds = [...]float64{
	0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300,
}

// durations are counts by bucket, the last being +Inf, and their sum.
type durations struct {
	counts  [len(bounds) + 1]uint64
	seconds float64
}

func durationsOf(h protocol.Histogram) durations {
	d := durations{seconds: h.Seconds}
	for bucket, n := range h.Counts {
		i, _ := slices.BinarySearch(bounds[:], protocol.BucketMiddle(h.First+bucket).Seconds())
		d.counts[i] += n
	}
	return d
}

func (d durations) count() (n uint64) {
	for _, c := range d.counts {
		n += c
	}
	return n
}

func (d durations) plus(o durations) durations {
	for i, c := range o.counts {
		d.counts[i] += c
	}
	d.seconds += o.seconds
	return d
}

func (d durations) minus(o durations) durations {
	for i, c := range o.counts {
		d.counts[i] -= min(c, d.counts[i])
	}
	d.seconds = max(0, d.seconds-o.seconds)
	return d
}

// scaledTo returns exactly n durations in the proportions of d. If d is empty,
// they are all zero.
func (d durations) scaledTo(n uint64) durations {
	total := d.count()
	if total == n {
		return d
	}
	var scaled durations
	if total == 0 {
		scaled.counts[0] = n
		return scaled
	}
	// Rounding the running total keeps the errors from adding up.
	var seen, given uint64
	for i, c := range d.counts {
		upTo := n
		if seen += c; seen < total {
			upTo = min(n, uint64(math.Round(float64(seen)/float64(total)*float64(n))))
		}
		scaled.counts[i], given = upTo-given, upTo
	}
	scaled.seconds = d.seconds / float64(total) * float64(n)
	return scaled
}

// A histogram turns a pool's timings, whose count is an estimate while they are
// sampled, into one whose count is exact. Scaling the totals afresh at each
// scrape would let a bucket fall, which Prometheus takes for a restart. So only
// the gain since the last scrape is scaled.
type histogram struct {
	exported durations
	timed    durations // the pool's, at the last scrape
	early    durations // timed, but of tasks that are not counted yet
}

// update brings h to the exact count. Up to uncounted of the timings may be of
// tasks that a later count will include.
func (h *histogram) update(from protocol.Histogram, count uint64, uncounted int) {
	if count < h.exported.count() {
		*h = histogram{} // its source has started again
	}
	timed := durationsOf(from)
	fresh := timed.minus(h.timed).plus(h.early)
	shape := fresh
	if shape.count() == 0 {
		shape = timed
	}
	gain := shape.scaledTo(count - h.exported.count())
	left := fresh.minus(gain)
	h.exported, h.timed = h.exported.plus(gain), timed
	h.early = left.scaledTo(min(left.count(), uint64(uncounted)))
}

func (h *histogram) metric(desc *prometheus.Desc, labels ...string) prometheus.Metric {
	buckets := make(map[float64]uint64, len(bounds))
	var upTo uint64
	for i, bound := range bounds {
		upTo += h.exported.counts[i]
		buckets[bound] = upTo
	}
	return prometheus.MustNewConstHistogram(desc, h.exported.count(), h.exported.seconds, buckets, labels...)
}

// histograms are those of one pool.
type histograms struct{ wait, succeeded, failed, interrupted histogram }

func (h *histograms) export(out series, p *protocol.Pool) {
	if p.Reports(protocol.FigureWait) {
		// A wait is timed as its task starts, and the task is counted as it ends.
		h.wait.update(p.Wait, p.Completed()+p.Expired, p.Active+p.Waiting)
		out.ch <- h.wait.metric(waitDesc, out.pool)
	}
	if !p.Reports(protocol.FigureRun) {
		return
	}
	h.succeeded.update(p.Run.Succeeded, p.Succeeded, 0)
	h.failed.update(p.Run.Failed, p.Failed-min(p.Failed, p.Interrupted), 0)
	h.interrupted.update(p.Run.Interrupted, p.Interrupted, 0)
	out.ch <- h.succeeded.metric(runDesc, out.pool, "succeeded")
	out.ch <- h.failed.metric(runDesc, out.pool, "failed")
	out.ch <- h.interrupted.metric(runDesc, out.pool, "interrupted")
}
