package diagnose

import "github.com/lifeguard-pools/lifeguard/protocol"

// burstsKept is also how many it takes to make a pattern.
const burstsKept = 3

// spells are the latest short times in which tasks were lost, or failed. They reach
// further back than the history, to show a burst that comes every minute.
type spells struct {
	totals flow // since the pool was first seen
	bursts []burst
}

type burst struct {
	began, ended  float64
	before, after flow // the totals
	stalled       bool // no task ended meanwhile, so it was no burst of arrivals
}

func (e *evidence) learnSpells(slot *window) {
	lost := slot.refused+slot.expired > 0 && e.pool.Settings.Rejection != protocol.CallerRuns
	e.overflows.add(e.now, slot.flow, lost, e.stalling())
	if lost && e.verdict.Unhealthy() && e.verdict != protocol.Undersized && e.verdict != protocol.Saturated {
		e.overflows.bursts = nil // they have another cause
	}

	t, was := tally{e.brief.succeeded + e.brief.failed, e.brief.failed}, &e.all.failures
	isOut := slot.failed > 0 && t.share() >= largeShare && t.surprise(was.expectedShare()) >= beyondLuck
	if e.outages.add(e.now, slot.flow, isOut, false); !isOut {
		return
	}
	e.outageName = ""
	if g := e.mostFailing(); g.hasName() && g.recent.failed >= (1-smallShare)*e.all.recent.failed {
		e.outageName = g.name
	}
}

func (o *spells) add(now float64, slot flow, isBad, stalled bool) {
	before := o.totals
	if o.totals = before.plus(slot); !isBad {
		return
	}
	if n := len(o.bursts); n == 0 || now-o.bursts[n-1].ended > briefly {
		o.bursts = append(lastOf(o.bursts, burstsKept-1), burst{began: now, before: before})
	}
	b := &o.bursts[len(o.bursts)-1]
	if b.ended, b.after, b.stalled = now, o.totals, b.stalled || stalled; b.ended-b.began >= sustained {
		o.bursts = nil // what lasts is no burst
	}
}

// A burstPattern sums up bursts that keep coming.
type burstPattern struct {
	flow            // from the start of the first to the end of the last
	gap     float64 // the longest from one to the next
	within  float64 // of the failures, those in the bursts themselves
	largest float64 // the most that one lost
	length  float64 // of that one, from its first slot to its last
	ended   float64
	stalls  int
}

// goesOn reports whether the next burst is still to be expected.
func (p burstPattern) goesOn(now float64) bool {
	return p.gap > 0 && p.gap <= farthestBursts && now-p.ended <= gapsMissed*p.gap
}

// pattern is zero unless there have been burstsKept bursts.
func (o *spells) pattern() (p burstPattern) {
	if len(o.bursts) < burstsKept {
		return p
	}
	for i, b := range o.bursts {
		p.flow, p.ended = b.after.minus(o.bursts[0].before), b.ended
		p.within += b.after.minus(b.before).failed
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
