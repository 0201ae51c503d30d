package viewer

import (
	"slices"
	"time"
)

// A Side is one of two things to compare: a pool on one instance, or added up over several.
type Side struct {
	Label string // unique among the sides
	Short string // enough to tell it from another of its kind
	Pool  string
	Scope []ID
	Now   Point // its present figures
}

// Sides returns what the pool with a key can be compared as and with: each of its
// instances, and each of pools. The two that say most come first. They are the
// chosen instance, or else the one that stands out most, and one that does not;
// a pool with one instance goes with the pool that it blames, or the sickest.
func Sides(key PoolKey, chosen ID, pools []Pool) []Side {
	at := slices.IndexFunc(pools, func(p Pool) bool { return p.Key == key })
	if at < 0 {
		return nil
	}
	open := &pools[at]
	var sides []Side
	if members := open.Ranked(); len(members) > 1 {
		toFront(members, slices.IndexFunc(members, func(m *Member) bool { return m.Instance == chosen }))
		toFront(members[1:], slices.IndexFunc(members[1:], func(m *Member) bool { return !m.standsOut() }))
		for _, m := range members {
			sides = append(sides, Side{open.Label + " on " + m.Label, m.Label, m.Name, []ID{m.Instance}, Point{Load: m.Load()}})
		}
	}
	others := ByHarm(pools)
	toFront(others, slices.IndexFunc(others, func(p *Pool) bool { return p.nodeKey() == open.blamed() }))
	toFront(others, slices.Index(others, open))
	for _, p := range others {
		label := p.Label
		if len(p.Members) > 1 {
			label += ", added up"
		}
		sides = append(sides, Side{label, label, p.Name, p.Scope, Point{Load: p.Load()}})
	}
	return sides
}

// A Pair is two sides at one moment.
type Pair struct {
	Time  time.Time
	Gap   bool      // nothing is known of either before this
	Sides [2]*Point // nil where nothing is known of that one
}

// Stamp places the pair on a chart.
func (p Pair) Stamp() (at time.Time, afterGap bool) { return p.Time, p.Gap }

// Instances sample at different moments, so one's newest point stands for this much longer.
const sampleLag = time.Second

// Compare returns the points of two sides on one axis of time: at the first's
// moments, and where that has none at the second's.
func (m *Monitor) Compare(sides [2]Side, r Range) []Pair {
	var series [2][]Point
	for i, s := range sides {
		series[i] = m.Chart(s.Pool, r, s.Scope...)
	}
	return pairUp(series)
}

func pairUp(series [2][]Point) (pairs []Pair) {
	for side, points := range series {
		for i := range points {
			at := points[i].Time
			pair := Pair{Time: at, Sides: [2]*Point{covering(series[0], at), covering(series[1], at)}}
			if side == 0 || pair.Sides[0] == nil {
				pairs = append(pairs, pair)
			}
		}
	}
	slices.SortFunc(pairs, func(a, b Pair) int { return a.Time.Compare(b.Time) })
	for i := 1; i < len(pairs); i++ {
		pairs[i].Gap = true
		for side, p := range pairs[i].Sides {
			if before := pairs[i-1].Sides[side]; p != nil && before != nil && (p == before || !p.Gap) {
				pairs[i].Gap = false
			}
		}
	}
	return pairs
}

// covering returns the point whose figures hold at a moment, or nil.
func covering(points []Point, at time.Time) *Point {
	i, exact := slices.BinarySearchFunc(points, at, func(p Point, t time.Time) int { return p.Time.Compare(t) })
	switch {
	case exact:
		return &points[i]
	case i == 0:
		return nil
	case at.Sub(points[i-1].Time) <= sampleLag && (i == len(points) || points[i].Gap || at.Sub(points[i-1].Time) < points[i].Time.Sub(at)):
		return &points[i-1]
	case i == len(points) || points[i].Gap:
		return nil
	}
	return &points[i]
}
