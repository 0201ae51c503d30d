package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	headroom = 1.25 // advised workers over those that the load keeps busy
	catchUp  = 10.0 // seconds in which they should work off the backlog
)

// heldBelowMax reports whether queue-first growth keeps workers from starting.
func (e *exam) heldBelowMax() bool {
	s := e.pool.Settings
	return s.Growth == protocol.QueueFirst && s.QueueCapacity > 0 && e.pool.Workers < s.MaxWorkers && e.pool.Workers >= s.CoreWorkers
}

// sizeIsTheCause reports whether no verdict that takes precedence is on its way.
func (e *exam) sizeIsTheCause() bool { return !e.stalling() && !e.turningStale() && !e.turningSlow() }

func (e *exam) unreachable() bool {
	if !e.heldBelowMax() {
		return false
	}
	atCore := e.pool.Workers <= max(e.pool.Settings.CoreWorkers, 1)
	held := atCore && e.standing(soonHorizon) && e.brief.leastWait >= noticeableWait.Seconds() && e.beyondChance(soonHorizon)
	return (held || e.overloaded()) && e.sizeIsTheCause()
}

func (e *exam) stillUnreachable() bool { return e.heldBelowMax() && e.stillOverloaded() }

func (e *exam) undersized() bool { return e.overloaded() && e.sizeIsTheCause() }

func (e *exam) stillUndersized() bool { return e.stillOverloaded() }

// load is the work that reaches a pool.
type load struct {
	rate      float64 // tasks a second
	run       float64 // seconds a task
	throttled bool    // submitters were held back, so rate is too low
	span      span
}

// busy is the number of workers that the load keeps busy.
func (l load) busy() float64 { return l.rate * l.run }

func (e *exam) load() load {
	// Bursts that overflow are far apart, and need the longer view.
	s := e.last(max(sustained-1, 2*e.losses().gap))
	l := load{rate: s.rate(s.arrivals()), run: e.whole.expected(), throttled: s.blocked > 0, span: s}
	if done := s.run.succeeded.plus(s.run.failed); done.n >= 30 {
		l.run = done.mean()
	}
	return l
}

// workersNeeded is enough for the load, its ups and downs, and the backlog.
func (e *exam) workersNeeded(l load) int {
	busy := l.busy()
	if s := l.span; e.now-e.resized > s.seconds {
		// What the workers really get through allows for any that are held up,
		// and for arrivals that come together.
		busy = max(busy, e.workers()*min(ratio(s.arrivals(), s.finished), 2*max(1, busy/e.workers())))
	}
	if l.throttled {
		busy = max(busy, 2*e.workers()/headroom)
	}
	spare := max((headroom-1)*busy, math.Sqrt(busy))
	if e.pool.Settings.QueueCapacity < int(busy) {
		spare = max(spare, 2.5*math.Sqrt(busy)) // the queue cannot take up the swings
	}
	backlog := float64(waiting(&e.pool)) * l.run / catchUp
	return int(math.Ceil(min(busy+max(spare, min(backlog, 3*max(busy, e.workers()))), math.MaxInt32)))
}

// allowed caps a size at the pool's limit, if it has one.
func allowed(size, limit int) int {
	if limit > 0 {
		return min(size, limit)
	}
	return size
}

func (e *exam) explainUnreachable() protocol.Diagnosis {
	s := e.pool.Settings
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("Only %d of up to %d workers run while %s, because queue-first growth adds none until the queue is full.",
			e.pool.Workers, s.MaxWorkers, e.harmOr("tasks queue")),
		Advice: "Grow eagerly, so that workers start before tasks queue, or raise the core size.",
		Fix:    protocol.Patch{Growth: new(protocol.Eager)},
	}
	if l := e.load(); l.busy() > 0.9*float64(s.MaxWorkers) {
		if n := allowed(e.workersNeeded(l), e.pool.Limits.MaxWorkers); n > s.MaxWorkers {
			d.Advice = fmt.Sprintf("Grow eagerly, so that workers start before tasks queue, and raise the maximum to %d for this load.", n)
			d.Fix.MaxWorkers = &n
		}
	}
	return d
}

func (e *exam) explainUndersized() protocol.Diagnosis {
	l, s := e.load(), e.pool.Settings
	harm := e.harmOr("tasks have been piling up")
	arrive := fmt.Sprintf("%s tasks arrive a second and take %s each", human.Number(l.rate), duration(l.run))
	bursts := e.backlogFor < sustained && l.busy() < 0.8*float64(s.MaxWorkers) && !l.throttled

	var d protocol.Diagnosis
	if bursts {
		d.Summary = fmt.Sprintf("Bursts overflow %s and a queue of %d: %s, and %s.", human.Count(s.MaxWorkers, "worker"), s.QueueCapacity, arrive, harm)
		room := allowed(2*s.QueueCapacity+int(1.5*e.losses().largest), e.pool.Limits.QueueCapacity)
		if (s.QueueCapacity > 0 || e.pool.Ordered) && l.span.refused > l.span.expired && room > s.QueueCapacity {
			d.Advice = fmt.Sprintf("Raise the queue to %d to hold a burst; the workers keep up on average.", room)
			d.Fix.QueueCapacity = &room
			return d
		}
	} else {
		all := fmt.Sprintf("All %d workers are", e.pool.Workers)
		if e.pool.Workers == 1 {
			all = "The only worker is"
		}
		d.Summary = fmt.Sprintf("%s busy: %s, and %s.", all, arrive, harm)
	}
	d.Advice, d.Fix = e.adviseWorkers(l)
	if longest := e.pool.LongestRunning.Seconds(); longest > max(sustained, 20*l.run) {
		d.Advice += fmt.Sprintf(" One task has run for %s, so look at the workers too.", duration(longest))
	}
	return d
}

func (e *exam) adviseWorkers(l load) (string, protocol.Patch) {
	s := e.pool.Settings
	need := e.workersNeeded(l)
	if e.now-e.resized < briefly && e.now > sustained && need <= s.MaxWorkers {
		return "The new size should be enough; the backlog needs a moment to clear.", protocol.Patch{}
	}
	need = max(need, s.MaxWorkers+1)
	n := allowed(need, e.pool.Limits.MaxWorkers)
	switch {
	case e.pool.Ordered:
		return "An ordered pool runs one task at a time: split the work over several pools by key, or make the tasks quicker.", protocol.Patch{}
	case n <= s.MaxWorkers:
		return fmt.Sprintf("The load needs about %d workers, but the application allows %d: raise that limit or add instances.",
			need, e.pool.Limits.MaxWorkers), protocol.Patch{}
	}
	fix := protocol.Patch{MaxWorkers: &n}
	if s.CoreWorkers == s.MaxWorkers || s.Growth == protocol.QueueFirst && s.QueueCapacity > 0 {
		fix.CoreWorkers = new(n)
	}
	switch {
	case n < need:
		return fmt.Sprintf("Raise the pool to %d workers, the most that the application allows; the load needs about %d.", n, need), fix
	case l.throttled:
		return fmt.Sprintf("Raise the pool to %d workers and look again, since submitters that wait hide the true demand.", n), fix
	case l.busy() < 0.8*e.workers():
		return fmt.Sprintf("Raise the pool to %d workers, to get through the peaks.", n), fix
	}
	return fmt.Sprintf("Raise the pool to %d workers: the load keeps %s busy, and the rest take up swings and the backlog.", n, human.Number(l.busy())), fix
}
