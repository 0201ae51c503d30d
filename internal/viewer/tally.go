package viewer

import (
	"encoding/binary"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// counts are what a pool's counters gained, in the order in which they are
// packed: each outcome as [protocol.AllOutcomes] has them, and then these sums.
type counts [allCounts]uint64

const (
	arrivedCount = outcomeCount + iota
	failuresCount
	lostCount
	harmlessCount
	waitsCount // see [protocol.FigureWaits]
	waitMicros
	allCounts
)

func (c *counts) rates(seconds float64) Rates {
	rate := func(i int) float64 { return float64(c[i]) / seconds }
	r := Rates{Arrived: rate(arrivedCount), Failures: rate(failuresCount), Lost: rate(lostCount), Harmless: rate(harmlessCount)}
	for i := range r.outcomes {
		r.outcomes[i] = rate(i)
	}
	if r.Waits = rate(waitsCount); r.Waits > 0 {
		r.MeanWait = time.Duration(rate(waitMicros) / r.Waits * float64(time.Microsecond))
	}
	r.Succeeded = r.Of(FigureSucceeded)
	return r
}

// A gain is what a pool's counters and histograms gained between two samples,
// packed, since a monitor holds some 100,000 of them. It is a row of varints:
// the counts, and then each histogram's buckets. Among those, 0 and n stand for n
// empty ones, and two zeros end the histogram.
type gain string

// highestRate is above any real pool's tasks a second. A counter that jumps by
// more is wrong, and would flatten a chart.
const highestRate = 1e10

// longestWaits bounds the seconds of waiting between two samples, so that their sums cannot overflow.
const longestWaits = 1e5

// gained returns what p has gained since it was old, or false if the two
// samples cannot be compared.
func gained(old, p *protocol.Pool, seconds float64) (gain, bool) {
	if old == nil || old.Epoch != p.Epoch || old.Age > 0 || p.Age > 0 || seconds <= 0 {
		return "", false
	}
	possible := func(before, now uint64) bool { return now >= before && float64(now-before) <= highestRate*seconds }
	if !possible(old.Arrived(), p.Arrived()) {
		return "", false
	}
	more := p.Sub(old.Counters)
	c := counts{arrivedCount: more.Arrived(), failuresCount: more.Failures(), lostCount: more.Lost()}
	if waited := p.Waits.Seconds - old.Waits.Seconds; possible(old.Waits.Count, p.Waits.Count) && waited >= 0 {
		c[waitsCount], c[waitMicros] = p.Waits.Count-old.Waits.Count, uint64(min(waited, longestWaits)*1e6)
	}
	for i := range outcomes {
		o := &outcomes[i]
		if !possible(o.Of(old.Outcomes), o.Of(p.Outcomes)) {
			return "", false
		}
		if c[i] = o.Of(more.Outcomes); o.Class == protocol.Harmless {
			c[harmlessCount] += o.Own(more.Outcomes)
		}
	}
	var buffer [512]byte
	packed := buffer[:0]
	for _, n := range c {
		packed = binary.AppendUvarint(packed, n)
	}
	packed = appendGain(packed, old.Wait, p.Wait)
	packed = appendGain(packed, old.Run.Succeeded, p.Run.Succeeded)
	packed = appendGain(packed, old.Run.Failed, p.Run.Failed)
	return gain(appendGain(packed, old.Run.Interrupted, p.Run.Interrupted)), true
}

// appendGain packs h.Sub(old) without making it, as this runs for every sample.
func appendGain(packed []byte, old, h protocol.Histogram) []byte {
	empty := h.First
	for i, n := range h.Counts {
		if j := uint(h.First + i - old.First); j < uint(len(old.Counts)) {
			n -= min(n, old.Counts[j])
		}
		if n == 0 {
			empty++
			continue
		}
		if empty > 0 {
			packed, empty = binary.AppendUvarint(append(packed, 0), uint64(empty)), 0
		}
		packed = binary.AppendUvarint(packed, min(n, 1<<36))
	}
	return append(packed, 0, 0)
}

// varint returns the number at i, and the index of the next.
func (g gain) varint(i int) (n uint64, next int) {
	for shift := uint(0); ; shift += 7 {
		n |= uint64(g[i]&0x7f) << (shift & 63)
		if i++; g[i-1] < 0x80 {
			return n, i
		}
	}
}

// succeeded is the first of the counts.
func (g gain) succeeded() uint64 {
	n, _ := g.varint(0)
	return n
}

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
	var n uint64
	at := 0
	for i := range t.counts {
		if n, at = g.varint(at); n > 0 {
			t.counts[i] += uint64(float64(n)*weight + 0.5)
		}
	}
	whole := max(uint64(weight+0.5), 1)
	for i := range t.times {
		b, first, bucket := &t.times[i], -1, 0
		for {
			if n, at = g.varint(at); n > 0 {
				if first < 0 {
					first = bucket
				}
				b.counts[bucket] += n * whole
				bucket++
				continue
			}
			if n, at = g.varint(at); n == 0 {
				break
			}
			bucket += int(n)
		}
		b.widen(first, bucket)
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
func (t *tally) figures(seconds float64, unreported figureSet) Figures {
	f := Figures{
		Known: true, Rates: t.counts.rates(seconds), unreported: unreported,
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
				t.run.counts[h.First+j] += n
			}
			t.run.widen(h.First, h.First+len(h.Counts))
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

// widen takes some buckets into the part in use, unless end is 0.
func (b *buckets) widen(first, end int) {
	if end > 0 && (b.end == 0 || first < b.first) {
		b.first = first
	}
	b.end = max(b.end, end)
}

// view returns a histogram that is valid until b changes.
func (b *buckets) view() protocol.Histogram {
	return protocol.Histogram{First: b.first, Counts: b.counts[b.first:b.end]}
}

func (b *buckets) reset() {
	clear(b.counts[b.first:b.end])
	b.first, b.end = 0, 0
}
