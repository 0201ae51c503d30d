package viewer

import (
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Range selects the points of a series. The zero Range is everything, in full
// detail.
type Range struct {
	From, To time.Time // a zero time leaves that end open
	Points   int       // about the most that are wanted, such as a chart's width
}

// A Point is one point of a pool's charts. Its figures cover the time from
// From to Time, and its gauges are the highest in that time.
type Point struct {
	From, Time time.Time
	Gap        bool // the line is broken before this point
	Instances  int  // how many it adds up

	Load

	settings protocol.Settings // of one of its instances
}

// Stamp places the point on a chart.
func (p Point) Stamp() (at time.Time, afterGap bool) { return p.Time, p.Gap }

func (p *Point) add(s poolSample) {
	p.Instances++
	p.unreported |= s.unreported
	p.Workers += int(s.workers)
	p.Active += int(s.active)
	p.Queued += int(s.queued)
	p.Sizes = p.Sizes.add(sizesOf(s.settings).withLimit(int(s.limit)))
	p.settings = *s.settings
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

// plot makes a point of each group of h's intervals.
func plot[T, P any](h *history[T], r Range, point func(intervals []interval[T], gap bool, seconds float64) P) []P {
	if len(h.intervals) == 0 {
		return nil
	}
	from, to, step := r.fit(h.intervals[0].to, h.intervals[len(h.intervals)-1].to)
	intervals := h.ending(from, to)
	points := make([]P, 0, min(int64(len(intervals)), max(to-from, 0)/step+2))
	for gap := false; len(intervals) > 0; {
		n := together(intervals, step)
		// An agent sends an extra frame after a change. A sliver of time would
		// give a wild rate, so it joins its neighbour.
		for n < len(intervals) && intervals[n].from == intervals[n-1].to {
			more := together(intervals[n:], step)
			if min(intervals[n-1].to-intervals[0].from, intervals[n+more-1].to-intervals[n].from) >= tick/2 {
				break
			}
			n += more
		}
		end := intervals[n-1].to
		points = append(points, point(intervals[:n], gap, time.Duration(end-intervals[0].from).Seconds()))
		intervals = intervals[n:]
		gap = len(intervals) > 0 && intervals[0].from != end
	}
	return points
}

// Series returns the points of a pool, oldest first.
func (m *Monitor) Series(pool string, r Range, ids ...ID) []Point {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seriesLocked(pool, r, ids, func(*tally, float64) {})
}

// Chart is [Monitor.Series] for drawing. A newest step that is still filling keeps
// the figures of the one before, since its own would jump about, and the axis with them.
func (m *Monitor) Chart(pool string, r Range, ids ...ID) []Point {
	points := m.Series(pool, r, ids...)
	if n := len(points); n > 2 && !points[n-1].Gap && points[n-1].Time.Sub(points[n-2].Time) < points[n-2].Time.Sub(points[n-3].Time)*2/3 {
		points[n-1].Figures = points[n-2].Figures
	}
	return points
}

// seriesLocked shows see what each point is made of, as gained over some seconds.
func (m *Monitor) seriesLocked(pool string, r Range, ids []ID, see func(t *tally, seconds float64)) []Point {
	t := &m.tally
	all := m.tracksLocked(pool, ids)
	if len(all.histories) == 1 {
		return plot(all.histories[0], r, func(intervals []interval[poolSample], gap bool, seconds float64) Point {
			for i := range intervals {
				t.add(intervals[i].data.gain, 1)
			}
			see(t, seconds)
			p := Point{From: time.Unix(0, intervals[0].from), Time: time.Unix(0, intervals[len(intervals)-1].to), Gap: gap, Load: Load{Figures: t.figures(seconds, 0)}}
			p.add(peak(intervals))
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
	begin := max(from, all.first)
	all.sweep(begin, min(to, all.last), stepAt,
		func(intervals []interval[poolSample], weight func(int) float64) {
			for i := range intervals {
				t.add(intervals[i].data.gain, weight(i)*perSecond)
			}
			p.add(peak(intervals))
			reached = max(reached, intervals[len(intervals)-1].to)
		},
		func(end int64) {
			if p.From, begin = time.Unix(0, begin), end; p.Instances == 0 {
				p.Gap = len(points) > 0
				return
			}
			see(t, perSecond)
			p.Time, p.Figures = time.Unix(0, min(end, reached)), t.figures(perSecond, p.unreported)
			points, p = append(points, p), Point{}
		})
	return points
}

// Sparkline returns a pool's successes a second over the last minute, as
// so many values. Where nothing is known they are NaN.
func (m *Monitor) Sparkline(pool string, points int, ids ...ID) []float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if points <= 0 {
		return nil
	}
	all := m.tracksLocked(pool, ids)
	step := max(int64(time.Minute)/int64(points), 1)
	values := make([]float64, 0, points)
	rate, known := 0.0, false
	end := all.last / step * step // in a sliver of a step, one task would be a spike
	all.sweep(end-int64(points)*step, end, func(int64) int64 { return step },
		func(intervals []interval[poolSample], weight func(int) float64) {
			for i := range intervals {
				rate += float64(intervals[i].data.gain.succeeded()) * weight(i)
				known = known || !intervals[i].data.unreported.has(FigureSucceeded)
			}
		},
		func(int64) {
			if !known {
				rate = math.NaN()
			}
			values, rate, known = append(values, rate), 0, false
		})
	if len(values) == 0 {
		return slices.Repeat([]float64{math.NaN()}, points)
	}
	return values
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
		if h := in.pools[pool]; h != nil && len(h.intervals) > 0 {
			all.histories = append(all.histories, h)
			oldest, newest = min(oldest, h.intervals[0].from), max(newest, h.intervals[len(h.intervals)-1].to)
			known = max(known, in.knownFrom)
		}
	}
	// Instances sample at different moments. Past the last that they all have
	// reached, the sum would dip.
	all.last = newest
	for _, h := range all.histories {
		if s := h.intervals[len(h.intervals)-1]; newest-s.to <= max(int64(time.Second), 2*(s.to-s.from)) {
			all.last = min(all.last, s.to)
		}
	}
	all.first = min(max(oldest, known), all.last)
	return all
}

// sweep walks from from to to in steps that are fixed in time. In each step it
// visits every history's intervals there, and then calls done. An interval's gain times
// its weight is its part of that history's rate in the step.
func (all tracks) sweep(from, to int64, stepAt func(int64) int64, visit func([]interval[poolSample], func(int) float64), done func(end int64)) {
	if len(all.histories) == 0 {
		return
	}
	rest := make([][]interval[poolSample], len(all.histories))
	for i, h := range all.histories {
		rest[i] = h.intervals[h.after(from):]
	}
	var intervals []interval[poolSample]
	var begin, end, covered int64
	inside := func(i int) int64 { return min(intervals[i].to, end) - max(intervals[i].from, begin) }
	weight := func(i int) float64 { return float64(inside(i)) / float64(covered) / intervals[i].seconds() }
	for begin = from; begin < to; begin = end {
		step := stepAt(begin)
		end = min((begin/step+1)*step, to)
		for h := range rest {
			intervals, covered = rest[h], 0
			n := 0
			for ; n < len(intervals) && intervals[n].from < end; n++ {
				covered += inside(n)
			}
			if n == 0 {
				continue
			}
			visit(intervals[:n], weight)
			if intervals[n-1].to > end {
				n--
			}
			rest[h] = intervals[n:]
		}
		done(end)
	}
}
