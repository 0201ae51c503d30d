package state

import (
	"encoding/binary"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Figures say how a pool did over some time.
type Figures struct {
	Known bool `json:"known"` // false until there are two samples to compare
	Rates
	Wait Percentiles `json:"wait"` // in the queue
	Run  Percentiles `json:"run"`  // of all completed tasks

	// Run time by outcome. The three do not overlap.
	RunSucceeded   Percentiles `json:"runSucceeded"`
	RunFailed      Percentiles `json:"runFailed"`
	RunInterrupted Percentiles `json:"runInterrupted"`
}

// Rates are tasks a second. Interrupted is a part of Failed.
type Rates struct {
	Arrived     float64 `json:"arrived"`
	Succeeded   float64 `json:"succeeded"`
	Failed      float64 `json:"failed"`
	Interrupted float64 `json:"interrupted"`
	Rejected    float64 `json:"rejected"`
	Expired     float64 `json:"expired"`
	Discarded   float64 `json:"discarded"`
	Cancelled   float64 `json:"cancelled"`
	Abandoned   float64 `json:"abandoned"`
	CallerRan   float64 `json:"callerRan"`
}

// Completed is the rate of tasks that a worker ran to an end.
func (r Rates) Completed() float64 { return r.Succeeded + r.Failed }

// Dropped is the rate of accepted tasks that the pool gave up on.
func (r Rates) Dropped() float64 { return r.Expired + r.Discarded + r.Abandoned }

// Percentiles describe durations.
type Percentiles struct {
	Known bool          `json:"known"` // false if there were none
	P50   time.Duration `json:"p50"`
	P95   time.Duration `json:"p95"`
	P99   time.Duration `json:"p99"`
}

func percentiles(h protocol.Histogram) Percentiles {
	if h.IsZero() {
		return Percentiles{}
	}
	return Percentiles{Known: true, P50: h.Quantile(0.5), P95: h.Quantile(0.95), P99: h.Quantile(0.99)}
}

// counts are a pool's counters in the order in which they are packed.
type counts [10]uint64

func countsOf(c *protocol.Counters) counts {
	return counts{c.Succeeded, c.Failed, c.Arrived(), c.Interrupted, c.Rejected, c.Expired, c.Discarded, c.Cancelled, c.Abandoned, c.CallerRan}
}

func (c *counts) rates(seconds float64) Rates {
	r := func(i int) float64 { return float64(c[i]) / seconds }
	return Rates{
		Succeeded: r(0), Failed: r(1), Arrived: r(2), Interrupted: r(3), Rejected: r(4),
		Expired: r(5), Discarded: r(6), Cancelled: r(7), Abandoned: r(8), CallerRan: r(9),
	}
}

// A gain is what a pool's counters and histograms gained between two samples,
// packed, since a monitor holds some 100,000 of them. It is a row of varints:
// the counts, then for each histogram pairs of bucket step and count, and a 0.
type gain string

// highestRate is above any real pool's tasks a second. A counter that jumps by
// more is wrong, and would flatten a chart.
const highestRate = 1e10

// gained returns what p has gained since it was old, or false if the two
// samples cannot be compared.
func gained(old, p *protocol.Pool, seconds float64) (gain, bool) {
	if old == nil || old.Epoch != p.Epoch || seconds <= 0 {
		return "", false
	}
	var buffer [512]byte
	packed := buffer[:0]
	before := countsOf(&old.Counters)
	for i, n := range countsOf(&p.Counters) {
		if n < before[i] || float64(n-before[i]) > highestRate*seconds {
			return "", false
		}
		packed = binary.AppendUvarint(packed, n-before[i])
	}
	packed = appendGain(packed, old.Wait, p.Wait)
	packed = appendGain(packed, old.Run.Succeeded, p.Run.Succeeded)
	packed = appendGain(packed, old.Run.Failed, p.Run.Failed)
	return gain(appendGain(packed, old.Run.Interrupted, p.Run.Interrupted)), true
}

// appendGain packs h.Sub(old) without making it, as this runs for every sample.
func appendGain(packed []byte, old, h protocol.Histogram) []byte {
	last := -1
	for i, n := range h.Counts {
		bucket := h.First + i
		if j := bucket - old.First; j >= 0 && j < len(old.Counts) {
			n -= min(n, old.Counts[j])
		}
		if n > 0 {
			packed = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(bucket-last)), min(n, 1<<44))
			last = bucket
		}
	}
	return append(packed, 0)
}

func (g *gain) next() uint64 {
	if b := (*g)[0]; b < 0x80 {
		*g = (*g)[1:]
		return uint64(b)
	}
	n, size := binary.Uvarint([]byte((*g)[:min(len(*g), binary.MaxVarintLen64)]))
	*g = (*g)[size:]
	return n
}

func (g gain) completed() uint64 { return g.next() + g.next() }

// A tally adds up gains. The zero value is empty.
type tally struct {
	counts counts
	times  [4]buckets // wait, then run time by outcome
	run    buckets    // scratch space
}

// perSecond is the weight of one second when gains over different lengths of
// time are added. It keeps the fractions that integers would lose.
const perSecond = 1 << 20

func (t *tally) add(g gain, weight float64) {
	for i := range t.counts {
		t.counts[i] += uint64(float64(g.next())*weight + 0.5)
	}
	for i := range t.times {
		bucket := -1
		for step := g.next(); step != 0; step = g.next() {
			bucket += int(step)
			t.times[i].add(bucket, uint64(float64(g.next())*weight+0.5))
		}
	}
}

// pack returns the sum and empties t.
func (t *tally) pack() gain {
	var buffer [512]byte
	packed := buffer[:0]
	for _, n := range t.counts {
		packed = binary.AppendUvarint(packed, n)
	}
	for i := range t.times {
		packed = appendGain(packed, protocol.Histogram{}, t.times[i].view())
	}
	t.reset()
	return gain(packed)
}

// figures returns the sum as figures over a length of time, and empties t.
func (t *tally) figures(seconds float64) Figures {
	f := Figures{
		Known: true, Rates: t.counts.rates(seconds),
		Wait:           percentiles(t.times[0].view()),
		RunSucceeded:   percentiles(t.times[1].view()),
		RunFailed:      percentiles(t.times[2].view()),
		RunInterrupted: percentiles(t.times[3].view()),
	}
	f.Run = f.RunSucceeded
	if f.RunFailed.Known || f.RunInterrupted.Known {
		for i := 1; i < len(t.times); i++ {
			h := t.times[i].view()
			for j, n := range h.Counts {
				t.run.add(h.First+j, n)
			}
		}
		f.Run = percentiles(t.run.view())
	}
	t.reset()
	return f
}

func (t *tally) reset() {
	t.counts = counts{}
	t.run.reset()
	for i := range t.times {
		t.times[i].reset()
	}
}

// buckets is a histogram that is added to in place.
type buckets struct {
	counts     [protocol.MaxBucket + 1]uint64
	first, end int // of the part in use
}

func (b *buckets) add(bucket int, n uint64) {
	if n == 0 {
		return
	}
	if b.end == 0 || bucket < b.first {
		b.first = bucket
	}
	b.end = max(b.end, bucket+1)
	b.counts[bucket] += n
}

// view returns a histogram that is valid until b changes.
func (b *buckets) view() protocol.Histogram {
	return protocol.Histogram{First: b.first, Counts: b.counts[b.first:b.end]}
}

func (b *buckets) reset() {
	clear(b.counts[b.first:b.end])
	b.first, b.end = 0, 0
}
