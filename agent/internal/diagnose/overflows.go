package diagnose

import "github.com/lifeguard-pools/lifeguard/protocol"

// burstsKept is also how many it takes to make a pattern.
const burstsKept = 3

// overflows are the latest short spells in which tasks were lost. They reach
// further back than the history, to show a burst that comes every minute.
type overflows struct {
	totals flow // since the pool was first seen
	bursts []burst
}

type burst struct {
	began, ended  float64
	before, after flow // the totals
	stalled       bool // no task ended meanwhile, so it was no burst of arrivals
}

func (e *evidence) learnOverflows(slot *window) {
	o := &e.overflows
	before := o.totals
	o.totals = before.plus(slot.flow)
	if slot.refused+slot.expired == 0 || e.pool.Settings.Rejection == protocol.CallerRuns {
		return
	}
	if n := len(o.bursts); n == 0 || e.now-o.bursts[n-1].ended > briefly {
		o.bursts = append(lastOf(o.bursts, burstsKept-1), burst{began: e.now, before: before})
	}
	b := &o.bursts[len(o.bursts)-1]
	b.ended, b.after, b.stalled = e.now, o.totals, b.stalled || e.stalling()

	// Losses that last, or that have another cause, are no burst.
	if b.ended-b.began >= sustained || e.verdict.Unhealthy() && e.verdict != protocol.Undersized && e.verdict != protocol.Saturated {
		o.bursts = nil
	}
}

// A burstPattern sums up bursts that keep coming.
type burstPattern struct {
	flow            // from the start of the first to the end of the last
	gap     float64 // the longest from one to the next
	largest float64 // the most that one lost
	length  float64 // of that one, from its first slot to its last
	ended   float64
	stalls  int
}

// pattern is zero unless there have been burstsKept bursts.
func (o *overflows) pattern() (p burstPattern) {
	if len(o.bursts) < burstsKept {
		return p
	}
	for i, b := range o.bursts {
		p.flow, p.ended = b.after.minus(o.bursts[0].before), b.ended
		if lost := b.after.minus(b.before).lost(); lost > p.largest {
			p.largest, p.length = lost, b.ended-b.began
		}
		if b.stalled {
			p.stalls++
		}
		if i > 0 {
			p.gap = max(p.gap, b.began-o.bursts[i-1].began)
		}
	}
	return p
}
