package diagnose

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A source whose connections have leaked, or hang on a lock, has a line as one
// that is too small does. The difference is in whether they come back.

// Connections that nobody waits for yet are a leak once they have been out for this long.
const lostAfter = 60.0

// holds follows the long holds of a source that end, which shows that they are only long.
type holds struct{ oldest, longestEnded, endedAt float64 }

func (e *evidence) learnHolds() {
	h, oldest := &e.holds, slices.Max(append([]float64{0}, e.longTasks[""]...))
	freedTogether := e.tasksHang && oldest == 0
	if oldest < h.oldest && !freedTogether {
		h.longestEnded, h.endedAt = max(h.longestEnded, h.oldest), e.now
	} else if e.now-h.endedAt > newNormal {
		h.longestEnded = 0
	}
	h.oldest = oldest
}

// kept returns the ages of a source's connections that have been out for over
// least, and for longer than those that come back, if they are this share of its size.
func (e *evidence) kept(least, share float64) []float64 {
	least = max(least, outlastRatio*e.holds.longestEnded)
	ages := slices.DeleteFunc(slices.Clone(e.longTasks[""]), func(age float64) bool { return age < least })
	if !untimed(&e.pool) || len(ages) > e.pool.Active || float64(len(ages)) < max(1, share*float64(e.pool.Settings.MaxWorkers)) {
		return nil
	}
	return ages
}

// isDrainingAway reports whether most connections have gone one after another.
// Those that the application keeps for itself are taken together.
func (e *evidence) isDrainingAway() bool {
	ages := e.kept(lostAfter, mostShare)
	slices.Sort(ages)
	return len(slices.CompactFunc(ages, func(a, b float64) bool { return max(a-b, b-a) < briefly })) >= fewTasks
}

// isHeldInVain reports whether most of the pool is held by callers' tasks that have stopped succeeding.
func (e *evidence) isHeldInVain() bool {
	var held float64
	for _, c := range e.heldCallers() {
		for _, name := range c.demands(c.line()) {
			if c.line() != nil && (name.getsNowhere() || name.timesOut() && name.slowdown >= suspectRatio && !name.succeededSlowly()) {
				held += name.held
			}
		}
	}
	return held > 0 && held >= mostShare*float64(e.pool.Settings.MaxWorkers)
}

// isHeldByOthers reports whether its callers' tasks that are past the line can hold only a little of it.
func (e *evidence) isHeldByOthers() bool {
	var atWork float64
	for _, caller := range e.callers {
		c := &caller.evidence
		if c.line() != nil && c.line().callee() == e {
			atWork += (1 - c.line().Share) * float64(c.pool.Active)
		} else {
			atWork += float64(c.pool.Active)
		}
	}
	// The stacks are some seconds old, so a raise has yet to show in them.
	return len(e.heldCallers()) > 0 && atWork < largeShare*min(float64(e.pool.Active), e.long.rate(e.long.active))
}

// standsStill reports whether no wait has ended for so long that the source is on its way to being stuck.
func (e *evidence) standsStill() bool {
	return e.standstill.seconds >= max(briefly, stuckRatio*e.standstill.previous) && e.pool.Reports(protocol.FigureWaits)
}

func keptForGood(e *evidence) bool {
	return e.isDrainingAway() || e.holder() == nil && keepsWaiting(e) && (e.kept(longRun, mostShare) != nil || e.isOpening() || e.isHeldInVain())
}

func stillKeptForGood(e *evidence) bool {
	return e.isDrainingAway() || e.kept(longRun, noneToSpare) != nil || // its callers may have been kept away
		stillKeepsWaiting(e) && (e.kept(longRun, staying*mostShare) != nil || e.isOpening() || e.holder() == nil && e.isHeldInVain())
}

const slowToOpen = "New connections are slow to open, so allowing more would not help. Check the server, the network and DNS, " +
	"and whether connections are closed sooner than they need be."

func (e *evidence) isOpening() bool {
	return untimed(&e.pool) && float64(e.opening) >= max(1, mostShare*float64(e.pool.Settings.MaxWorkers))
}

// whyMoreWouldBeHeld is the advice for a pool that a raise would not help for long, or else "".
func (e *evidence) whyMoreWouldBeHeld() string {
	switch {
	case e.isOpening():
		return slowToOpen
	case e.isHeldInVain():
		return fmt.Sprintf("The %ss are held by tasks that do not finish, and more would be held in the same way. Look for a lock or a query that hangs.", e.seat())
	case e.kept(longRun, staying*mostShare) != nil || untimed(&e.pool) && e.standsStill() && !e.isHeldByOthers():
		return fmt.Sprintf("Unless they are meant to be held this long, look for %ss that are never given back, as by rows or a transaction that is left open, and for a lock or a query that hangs. "+
			"More of them would go the same way.", e.seat())
	}
	return ""
}

func explainKept(e *evidence) protocol.Diagnosis {
	summary := e.occupancy() + e.waiters()
	if ages := e.kept(longRun, 0); ages != nil {
		summary += fmt.Sprintf("; %d of them %s out for %s or more, the oldest for %s", len(ages), isOrAre(len(ages)), duration(slices.Min(ages)), duration(slices.Max(ages)))
	}
	if e.isOpening() {
		summary += fmt.Sprintf("; %d %s still being opened", e.opening, isOrAre(e.opening))
	}
	return protocol.Diagnosis{Summary: summary + ".", Advice: e.whyMoreWouldBeHeld()}
}
