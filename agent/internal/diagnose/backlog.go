package diagnose

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A backlog that is gone within drainHorizon seconds is a burst being
	// worked off.
	drainHorizon = 30.0

	// A backlog whose tasks wait less than noticeableWait does no harm.
	noticeableWait = 100 * time.Millisecond

	// lossShare is the share of arrivals that a pool may turn away unremarked.
	lossShare = 0.02
)

// overloaded reports whether more work has kept coming than the pool gets
// through, for longer than a burst.
func (e *exam) overloaded() bool { return e.shedding() || e.throttling() || e.fallingBehind() }

// stillOverloaded is the lenient form of overloaded.
func (e *exam) stillOverloaded() bool {
	if l := e.losses(); l.slots > 0 && l.since <= max(1, 1.5*l.gap) && l.share >= lossShare/4 && !e.callersTakeBursts() {
		return true
	}
	if e.brief.blocked > e.brief.seconds/4 && e.saturated(e.brief, 0.8) {
		return true
	}
	return e.brief.leastWaiting > 0 && e.pool.OldestQueued >= noticeableWait/2 &&
		(!e.clears(e.long, drainHorizon/2) || !e.clears(e.brief, drainHorizon/2))
}

// pressed reports whether the pool is short of workers just now.
func (e *exam) pressed() bool {
	return e.brief.leastWaiting > 0 || e.brief.lost() > lossShare*e.brief.arrivals()
}

// losses describes the tasks that the history shows no worker ran.
type losses struct {
	slots   int
	count   float64
	share   float64 // of the arrivals from the first loss on
	spread  float64 // seconds from the first to the last
	since   float64 // seconds since the last
	gap     float64 // the longest time between two
	largest float64 // the most lost in slots that follow each other
}

func (e *exam) losses() losses {
	var l losses
	var arrivals, run float64
	for i := range e.slots {
		s := &e.slots[i]
		lost := s.lost()
		if lost == 0 {
			l.since, run = l.since+s.seconds, 0
		} else {
			if l.slots > 0 {
				l.gap, l.spread = max(l.gap, l.since), l.spread+l.since+s.seconds
			}
			run += lost
			l.slots, l.count, l.since, l.largest = l.slots+1, l.count+lost, 0, max(l.largest, run)
		}
		if l.slots > 0 {
			arrivals += s.arrivals()
		}
	}
	l.share = ratio(l.count, arrivals)
	return l
}

// shedding reports whether the pool keeps turning work away. The seconds in
// which its queue filled count too, or a long queue would delay the verdict.
func (e *exam) shedding() bool {
	if e.latest().lost() == 0 || e.callersTakeBursts() {
		return false
	}
	l := e.losses()
	return l.slots >= 3 && l.count >= 4 && l.share >= lossShare && max(l.spread+0.5, e.backlogFor) >= sustained-0.25
}

// callersTakeBursts reports whether CallerRuns only takes the tops off a load
// for which there are workers enough. That loses nothing.
func (e *exam) callersTakeBursts() bool {
	return e.pool.Settings.Rejection == protocol.CallerRuns && e.long.expired == 0 && !e.saturated(e.long, 0.6)
}

// throttling reports whether submitters are kept waiting for room, which is
// how a pool under Block turns work away.
func (e *exam) throttling() bool {
	if e.latest().blocked == 0 || !e.long.covers(sustained) {
		return false
	}
	return e.saturated(e.long, 0.93) && e.brief.blocked >= 0.3*e.brief.seconds &&
		(e.long.blocked >= 0.3*e.long.seconds && e.long.growth >= 0 || e.brief.blocked >= 0.9*e.brief.seconds)
}

// saturated reports whether at least this share of the workers was busy over s.
func (e *exam) saturated(s span, share float64) bool {
	return s.rate(s.active) >= share*e.workers()
}

// standing reports whether a backlog has lasted, and will not be gone within
// horizon seconds.
func (e *exam) standing(horizon float64) bool {
	return e.backlogFor >= sustained-0.25 && e.long.covers(sustained) &&
		!e.clears(e.long, horizon) && !e.clears(e.brief, horizon) && !e.clears(e.last(1), horizon)
}

// clears reports whether the backlog, shrinking as it did over s, is gone
// within horizon seconds.
func (e *exam) clears(s span, horizon float64) bool {
	return e.drainRate(s)*horizon >= float64(waiting(&e.pool))
}

// drainRate is how fast the backlog shrinks. If s takes in a resize, or too few
// tasks to show a trend, that is worked out from the workers and the arrivals.
func (e *exam) drainRate(s span) float64 {
	run := max(e.whole.expected(), e.whole.streak.mean())
	unclear := s.finished < 10 || run > s.seconds/4 || e.resized > 0 && e.now-e.resized <= s.seconds+run
	if unclear && run > 0 && e.quiet < 2*run+1 {
		return max(e.workers()/run-s.rate(s.arrivals()), s.rate(-s.growth))
	}
	return s.rate(-s.growth)
}

// fallingBehind reports whether a standing backlog is a long one or a growing
// one, and more than the luck of arrivals and run times.
func (e *exam) fallingBehind() bool {
	if !e.standing(drainHorizon) {
		return false
	}
	long := e.brief.leastWait >= 1
	growing := e.pool.OldestQueued >= noticeableWait && e.long.growth >= 0.5*float64(waiting(&e.pool))
	return (long || growing) && e.beyondChance(drainHorizon)
}

// beyondChance reports whether the backlog is longer than a pool with enough
// workers builds up now and then.
func (e *exam) beyondChance(horizon float64) bool {
	episode := e.last(e.backlogFor)
	run := e.whole.expected()
	capacity := ratio(e.workers()*episode.seconds, run)
	arrivals := episode.arrivals()

	// A few unusually long tasks hold up a pool that has room for its load.
	// They do not explain a backlog that goes on and on, or that of a batch.
	backlog := float64(waiting(&e.pool))
	if arrivals < 0.9*capacity && e.backlogFor < 15 && backlog*run < horizon*e.workers() {
		return false
	}

	// One that stays level while many tasks pass is kept up by callers that
	// each wait for their answer.
	if backlog >= 4 && e.long.leastWaiting >= 0.75*backlog && e.long.finished >= max(30, 2*backlog) {
		return true
	}

	// A queue's length wanders by the square root of the tasks that pass
	// through it, and with room to spare it keeps returning to zero.
	noise := e.arrivalSpread() + e.whole.usual.spread()
	return backlog >= 4 && backlog >= min(3*math.Sqrt(noise*min(capacity, arrivals+backlog)), 10+20*noise)
}

// arrivalSpread is the variance of the arrivals in a slot over their mean: near
// 0 if they come by the clock, and 1 if they come at random. Bursts count as 1.
func (e *exam) arrivalSpread() float64 {
	episode := e.last(max(e.backlogFor, sustained))
	rate := episode.rate(episode.arrivals())
	var squares, seconds float64
	for i := len(e.slots) - 1; i >= 0 && seconds < episode.seconds-0.01; i-- {
		s := &e.slots[i]
		off := s.arrivals() - rate*s.seconds
		// Counting in whole tasks puts even a clock's arrivals a little off.
		off = max(0, math.Abs(off)-0.25)
		squares, seconds = squares+off*off, seconds+s.seconds
	}
	return min(1, 2*ratio(squares, episode.arrivals()))
}
