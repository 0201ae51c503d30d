package viewer

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Range selects the points of a series. The zero Range is everything, in full
// detail.
type Range struct {
	From, To time.Time // a zero time leaves that end open
	Points   int       // about the most that are wanted, such as a chart's width
}

// A Point is one point of a pool's charts. Its figures cover the time since the
// point before, and its gauges are the highest in that time.
type Point struct {
	Time      time.Time `json:"time"`
	Gap       bool      `json:"gap"`       // the line is broken before this point
	Instances int       `json:"instances"` // how many it adds up

	Workers int `json:"workers"`
	Active  int `json:"active"`
	Queued  int `json:"queued"`
	Sizes
	Figures
}

// Sizes are a pool's limits, or those of several instances added up.
type Sizes struct {
	Core     int `json:"core"`
	Max      int `json:"max"`
	Capacity int `json:"capacity"` // [protocol.Unbounded] if any queue is
}

func (s Sizes) add(core, most, capacity int32) Sizes {
	return Sizes{s.Core + int(core), s.Max + int(most), int(min(int64(s.Capacity)+int64(capacity), protocol.Unbounded))}
}

func (p *Point) add(s poolSample) {
	p.Instances++
	p.Workers += int(s.workers)
	p.Active += int(s.active)
	p.Queued += int(s.queued)
	p.Sizes = p.Sizes.add(s.core, s.max, s.capacity)
}

// fit returns r in nanoseconds, within the data that there is, and the step
// between its points.
func (r Range) fit(first, last int64) (from, to, step int64) {
	begin, end := time.Unix(0, first), time.Unix(0, last)
	if !r.From.IsZero() {
		begin = r.From
	}
	if !r.To.IsZero() {
		end = r.To
	}
	step = tick
	if r.Points > 0 {
		if least := int64(min(end.Sub(begin), 2*Retention)) / int64(r.Points); least > tick {
			step = 2 * tick * floorPowerOfTwo((least-1)/tick)
		}
	}
	offset := func(t time.Time) int64 { return min(max(int64(t.Sub(time.Unix(0, first))), -1), last-first+1) }
	return first + offset(begin), first + offset(end), step
}

// plot makes a point of each group of h's spans.
func plot[T, P any](h *history[T], r Range, point func(spans []span[T], gap bool, seconds float64) P) []P {
	if len(h.spans) == 0 {
		return nil
	}
	from, to, step := r.fit(h.spans[0].to, h.spans[len(h.spans)-1].to)
	spans := h.ending(from, to)
	points := make([]P, 0, min(int64(len(spans)), max(to-from, 0)/step+2))
	for gap := false; len(spans) > 0; {
		n := together(spans, step)
		// An agent sends an extra frame after a change. A sliver of time would
		// give a wild rate, so it joins its neighbour.
		for n < len(spans) && spans[n].from == spans[n-1].to {
			more := together(spans[n:], step)
			if min(spans[n-1].to-spans[0].from, spans[n+more-1].to-spans[n].from) >= tick/2 {
				break
			}
			n += more
		}
		end := spans[n-1].to
		points = append(points, point(spans[:n], gap, time.Duration(end-spans[0].from).Seconds()))
		spans = spans[n:]
		gap = len(spans) > 0 && spans[0].from != end
	}
	return points
}

// Series returns the points of a pool, oldest first.
func (m *Monitor) Series(pool string, r Range, ids ...ID) []Point {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := &m.tally
	all := m.tracksLocked(pool, ids)
	if len(all.histories) == 1 {
		return plot(all.histories[0], r, func(spans []span[poolSample], gap bool, seconds float64) Point {
			for i := range spans {
				t.add(spans[i].data.gain, 1)
			}
			p := Point{Time: time.Unix(0, spans[len(spans)-1].to), Gap: gap, Figures: t.figures(seconds)}
			p.add(peak(spans))
			return p
		})
	}

	var points []Point
	var p Point
	var reached int64
	from, to, step := r.fit(all.first, all.last)
	// Steps finer than the history would only repeat points, at a high price.
	detail := detailFor(m.poolsLocked())
	stepAt := func(at int64) int64 { return max(step, 2*tick, widthAt(all.last-at, detail)) }
	all.sweep(max(from, all.first), min(to, all.last), stepAt,
		func(spans []span[poolSample], weight func(int) float64) {
			for i := range spans {
				t.add(spans[i].data.gain, weight(i)*perSecond)
			}
			p.add(peak(spans))
			reached = max(reached, spans[len(spans)-1].to)
		},
		func(end int64) {
			if p.Instances == 0 {
				p.Gap = len(points) > 0
				return
			}
			p.Time, p.Figures = time.Unix(0, min(end, reached)), t.figures(perSecond)
			points, p = append(points, p), Point{}
		})
	return points
}

// Sparkline returns a pool's successes a second over the last minute, as
// so many values. Where nothing is known they are 0.
func (m *Monitor) Sparkline(pool string, points int, ids ...ID) []float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if points <= 0 {
		return nil
	}
	all := m.tracksLocked(pool, ids)
	step := max(int64(time.Minute)/int64(points), 1)
	values := make([]float64, 0, points)
	var rate float64
	all.sweep(((all.last-1)/step+1-int64(points))*step, all.last, func(int64) int64 { return step },
		func(spans []span[poolSample], weight func(int) float64) {
			for i := range spans {
				rate += float64(spans[i].data.gain.succeeded()) * weight(i)
			}
		},
		func(int64) { values, rate = append(values, rate), 0 })
	return values[:points]
}

// tracks are the histories of one pool on several instances.
type tracks struct {
	histories   []*history[poolSample]
	first, last int64 // the time over which their sum means something
}

func (m *Monitor) tracksLocked(pool string, ids []ID) tracks {
	var all tracks
	var newest, known int64
	oldest := int64(math.MaxInt64)
	for _, in := range m.scopeLocked(ids) {
		if h := in.pools[pool]; h != nil && len(h.spans) > 0 {
			all.histories = append(all.histories, h)
			oldest, newest = min(oldest, h.spans[0].from), max(newest, h.spans[len(h.spans)-1].to)
			known = max(known, in.knownFrom)
		}
	}
	// Instances sample at different moments. Past the last that they all have
	// reached, the sum would dip.
	all.last = newest
	for _, h := range all.histories {
		if s := h.spans[len(h.spans)-1]; newest-s.to <= max(int64(time.Second), 2*(s.to-s.from)) {
			all.last = min(all.last, s.to)
		}
	}
	all.first = min(max(oldest, known), all.last)
	return all
}

// sweep walks from from to to in steps that are fixed in time. In each step it
// visits every history's spans there, and then calls done. A span's gain times
// its weight is its part of that history's rate in the step.
func (all tracks) sweep(from, to int64, stepAt func(int64) int64, visit func([]span[poolSample], func(int) float64), done func(end int64)) {
	if len(all.histories) == 0 {
		return
	}
	rest := make([][]span[poolSample], len(all.histories))
	for i, h := range all.histories {
		rest[i] = h.spans[h.after(from):]
	}
	var spans []span[poolSample]
	var begin, end, covered int64
	inside := func(i int) int64 { return min(spans[i].to, end) - max(spans[i].from, begin) }
	weight := func(i int) float64 { return float64(inside(i)) / float64(covered) / spans[i].seconds() }
	for begin = from; begin < to; begin = end {
		step := stepAt(begin)
		end = min((begin/step+1)*step, to)
		for h := range rest {
			spans, covered = rest[h], 0
			n := 0
			for ; n < len(spans) && spans[n].from < end; n++ {
				covered += inside(n)
			}
			if n == 0 {
				continue
			}
			visit(spans[:n], weight)
			if spans[n-1].to > end {
				n--
			}
			rest[h] = spans[n:]
		}
		done(end)
	}
}
