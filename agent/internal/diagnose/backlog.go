package diagnose

import (
	"math"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A backlog that is gone within drainHorizon is a burst being worked off.
	// soonHorizon takes its place where any lasting backlog is a sign.
	drainHorizon = 30.0
	soonHorizon  = 10.0

	// A wait below noticeableWait does no harm. One of longWait does, even if it is level.
	noticeableWait = 0.1
	longWait       = 1.0

	// lossShare is the share of arrivals that a pool may turn away unremarked.
	lossShare = 0.02

	// Fewer tasks than this, waiting or lost, can be anyone's bad luck.
	fewTasks = 4

	// Losses in fewer slots than this can all be one burst.
	fewestLossSlots = 3
)

// overloaded reports whether more work has kept coming than the pool gets
// through, for longer than a burst.
func (e *evidence) overloaded() bool { return e.shedding() || e.throttling() || e.fallingBehind() }

// stillOverloaded is the lenient form of overloaded.
func (e *evidence) stillOverloaded() bool {
	return e.stillShedding() || e.stillThrottling() || e.stillBehind()
}

// pressed reports whether the pool is short of workers just now.
func (e *evidence) pressed() bool {
	return e.brief.leastWaiting > 0 || e.brief.lost() > lossShare*e.brief.arrivals()
}

// worksOffBatch reports whether the backlog came at once, or is topped up by a
// submitter that waits for room. Such work takes all that it is given.
func (e *evidence) worksOffBatch() bool {
	w := e.brief
	toppedUp := w.rate(w.blocked) >= backlogShare && e.pool.Blocked < fewTasks
	return reaches(e.backlogFor, briefly) && (toppedUp || e.backlog() > max(fewTasks*e.workers(), soonHorizon*w.rate(w.arrivals())) && w.lost() == 0 && e.backlog() > drainHorizon*w.rate(w.growth))
}

// losses describes the tasks that the history shows no worker ran.
type losses struct {
	slots   int
	count   float64
	share   float64 // of the arrivals from the first loss on
	period  float64 // from the first to the last
	since   float64 // the last
	gap     float64 // the longest time between two
	largest float64 // the most lost in slots that follow each other
}

func (e *evidence) losses() losses {
	var l losses
	var inARow float64
	var sinceFirst window
	for i := range e.slots {
		s := &e.slots[i]
		if lost := s.lost(); lost == 0 {
			l.since, inARow = l.since+s.seconds, 0
		} else {
			if l.slots > 0 {
				l.gap, l.period = max(l.gap, l.since), l.period+l.since
			}
			inARow += lost
			l.slots, l.count, l.period = l.slots+1, l.count+lost, l.period+s.seconds
			l.since, l.largest = 0, max(l.largest, inARow)
		}
		if l.slots > 0 {
			sinceFirst = sinceFirst.join(*s)
		}
	}
	l.share = ratio(l.count, sinceFirst.arrivals())
	return l
}

// shedding reports whether the pool keeps turning work away. The seconds in
// which its queue filled count too, or a long queue would delay the verdict.
func (e *evidence) shedding() bool {
	if e.latest().lost() == 0 || e.callersTakeBursts() {
		return false
	}
	l := e.losses()
	return l.slots >= fewestLossSlots && l.count >= fewTasks && l.share >= lossShare && reaches(max(l.period, e.backlogFor), sustained)
}

// gapsMissed is how many of their usual gaps losses stay away before they are over.
const gapsMissed = 1.5

func (e *evidence) stillShedding() bool {
	const share = lossShare / 4
	l := e.losses()
	return l.slots > 0 && l.since <= max(instant, gapsMissed*l.gap) && l.share >= share && !e.callersTakeBursts()
}

// callersTakeBursts reports whether CallerRuns only takes the tops off a load
// for which there are workers enough. That loses nothing.
func (e *evidence) callersTakeBursts() bool {
	const busy = 0.6 // callers take work off the workers, so a full pool looks less so
	return e.pool.Settings.Rejection == protocol.CallerRuns && e.long.expired == 0 && !e.saturated(e.long, busy)
}

// throttling reports whether submitters are kept waiting for room, which is
// how a pool under Block turns work away.
func (e *evidence) throttling() bool {
	const (
		busy          = 0.93
		often, always = 0.3, 0.9 // shares of the time
	)
	if e.latest().blocked == 0 || !e.long.covers(sustained) || !e.saturated(e.long, busy) {
		return false
	}
	now, lately := e.brief.rate(e.brief.blocked), e.long.rate(e.long.blocked)
	return now >= always || now >= often && lately >= often && e.long.growth >= 0
}

func (e *evidence) stillThrottling() bool {
	const busy, often = 0.8, 0.25
	return e.brief.rate(e.brief.blocked) > often && e.saturated(e.brief, busy)
}

// saturated reports whether at least this share of the workers was busy over w.
func (e *evidence) saturated(w window, share float64) bool {
	return w.rate(w.active) >= share*e.workers()
}

// fallingBehind reports whether a standing backlog is a long one or a growing
// one, and more than the luck of arrivals and run times.
func (e *evidence) fallingBehind() bool {
	if !e.standing(drainHorizon) {
		return false
	}
	long := e.brief.leastWait >= longWait
	doubled := e.pool.OldestQueued.Seconds() >= noticeableWait && 2*e.long.growth >= e.backlog()
	return (long || doubled) && e.beyondChance(drainHorizon)
}

func (e *evidence) stillBehind() bool {
	const wait, horizon = noticeableWait / 2, drainHorizon / 2
	return e.brief.leastWaiting > 0 && e.pool.OldestQueued.Seconds() >= wait && (!e.clears(e.long, horizon) || !e.clears(e.brief, horizon))
}

// standing reports whether a backlog has lasted, and will not be gone within the horizon.
func (e *evidence) standing(horizon float64) bool {
	return reaches(e.backlogFor, sustained) && e.long.covers(sustained) &&
		!e.clears(e.long, horizon) && !e.clears(e.brief, horizon) && !e.clears(e.last(instant), horizon)
}

// clears reports whether the backlog, shrinking as it did over w, is gone within the horizon.
func (e *evidence) clears(w window, horizon float64) bool {
	return e.drainRate(w)*horizon >= e.backlog()
}

// drainRate is how fast the backlog shrinks. If w takes in a resize, or too few
// tasks to show a trend, that is worked out from the workers and the arrivals.
func (e *evidence) drainRate(w window) float64 {
	const fewestTasks, fewestRounds = 10, 4 // a round is one task for each worker
	run := max(e.all.runTime.expected(), e.all.runTime.streak.mean())
	unclear := w.finished < fewestTasks || w.seconds < fewestRounds*run || e.resized > 0 && e.now-e.resized <= w.seconds+run
	if unclear && run > 0 && e.quiet.seconds < 2*run+instant {
		return max(e.workers()/run-w.rate(w.arrivals()), w.rate(-w.growth))
	}
	return w.rate(-w.growth)
}

// beyondChance reports whether the backlog is longer than a pool with enough
// workers builds up now and then.
func (e *evidence) beyondChance(horizon float64) bool {
	const (
		roomToSpare    = 0.9 // of the capacity
		longestBadLuck = drainHorizon / 2
		level          = 0.75 // of the backlog, below which it has not been
		sigmas         = 3
		// With room to spare, a queue seldom gets longer than this however long it is watched.
		longestQueue, longestPerNoise = 10, 20
	)
	backlog, episode, run := e.backlog(), e.last(e.backlogFor), e.all.runTime.expected()
	capacity, arrivals := ratio(e.workers()*episode.seconds, run), episode.arrivals()

	// A few unusually long tasks hold up a pool that has room for its load.
	// They do not explain a backlog that goes on and on, or that of a batch.
	if backlog < fewTasks || arrivals < roomToSpare*capacity && e.backlogFor < longestBadLuck && backlog*run < horizon*e.workers() {
		return false
	}

	// One that stays level while many tasks pass is kept up by callers that
	// each wait for their answer.
	if e.long.leastWaiting >= level*backlog && e.long.finished >= max(manyRuns, 2*backlog) {
		return true
	}

	// A queue's length wanders by the square root of the tasks that pass through it, or that are at work.
	noise := e.arrivalSpread() + e.all.runTime.usual.spread()
	return backlog >= min(sigmas*math.Sqrt(noise*max(min(capacity, arrivals+backlog), e.workers())), longestQueue+longestPerNoise*noise)
}

// arrivalSpread is the variance of the arrivals in a slot over their mean: near
// 0 if they come by the clock, and 1 if they come at random. Bursts count as 1.
func (e *evidence) arrivalSpread() float64 {
	const (
		rounding = 0.25 // counting in whole tasks puts even a clock's arrivals a little off
		caution  = 2    // so few slots give only a rough variance
	)
	episode := e.last(max(e.backlogFor, sustained))
	rate := episode.rate(episode.arrivals())
	var squares, seconds float64
	for i := len(e.slots) - 1; i >= 0 && !reaches(seconds, episode.seconds); i-- {
		s := &e.slots[i]
		off := max(0, math.Abs(s.arrivals()-rate*s.seconds)-rounding)
		squares, seconds = squares+off*off, seconds+s.seconds
	}
	return min(1, caution*ratio(squares, episode.arrivals()))
}
