package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Most pools of other libraries do not time their tasks, and a pool of
// connections does not even count them. The rules here take the place of the
// usual ones for those, and go by whether work is kept waiting.

const (
	// A backlog of this many for each worker makes each wait twice as long as it works.
	crowded = 2

	// With no run times the demand is unknown, so the advice is to multiply the pool by this.
	blindRaise = 2

	// A raise has relieved a pool if its waits, or their growth, fall to this part.
	relieved = 0.9

	// A pool whose workers are busy for this part of the time has none to spare.
	noneToSpare = 0.9
)

func untimed(p *protocol.Pool) bool { return p.Kind != "" && !p.Reports(protocol.FigureRun) }

// orUntimed returns r with its stand-in for the pools that are untimed.
func (r rule) orUntimed() rule {
	never := func(*evidence) bool { return false }
	standIn := rule{begins: never, lasts: never, explain: r.explain}
	switch r.verdict {
	case protocol.Failing, protocol.Hogged:
		return r // counts are enough for the one, and its callers' figures for the other
	case protocol.Stuck:
		standIn = rule{begins: untimedStuck, lasts: untimedStuck, explain: explainUntimedStuck}
	case protocol.HungWorkers:
		standIn = rule{begins: keptForGood, lasts: stillKeptForGood, explain: explainKept}
	case protocol.Undersized:
		standIn = rule{begins: keepsWaiting, lasts: stillKeepsWaiting, explain: explainWaiting}
	case protocol.Healthy:
		standIn = rule{begins: r.begins, lasts: r.lasts, explain: explainUntimedHealth}
	}
	return rule{r.verdict, either(r.begins, standIn.begins), either(r.lasts, standIn.lasts), either(r.explain, standIn.explain)}
}

func either[T any](usual, standIn func(*evidence) T) func(*evidence) T {
	return func(e *evidence) T {
		if untimed(&e.pool) {
			return standIn(e)
		}
		return usual(e)
	}
}

// inferBacklog fills in the slot of a pool that tells of waits, but not how many
// wait now. A second of waiting in each second is one caller who waits.
func (w *window) inferBacklog(p *protocol.Pool) {
	full := w.rate(w.active) >= noneToSpare*float64(p.Settings.MaxWorkers)
	if p.Reports(protocol.FigureWaits) && !p.Reports(protocol.FigureQueued) && full && w.wait.n+w.expired > 0 {
		w.backlogged, w.waiting, w.leastWaiting = w.seconds, w.wait.sum, max(1, w.rate(w.wait.sum))
	}
}

// A standstill is a time in which work waits and none of it gets on.
type standstill struct {
	seconds  float64
	slots    int
	previous float64 // the length of the last one that ended
}

func (s *standstill) add(slot *window) {
	switch {
	case slot.finished+slot.wait.n > 0:
		*s = standstill{previous: s.seconds}
	case slot.leastWaiting == 0:
		*s = standstill{previous: s.previous}
	default:
		s.seconds, s.slots = s.seconds+slot.seconds, s.slots+1
	}
}

// A tide follows a queue that fills and is emptied, as one that is flushed by the clock is.
type tide struct{ peak, lastPeak float64 }

func (t *tide) add(backlog float64) {
	if backlog < t.peak/2 {
		t.peak, t.lastPeak = 0, t.peak
	}
	t.peak = max(t.peak, backlog)
}

// isUnusual reports whether the queue has risen well above where it last turned.
func (t *tide) isUnusual() bool { return t.peak > outlastRatio*t.lastPeak }

func untimedStuck(e *evidence) bool {
	s, showsProgress := e.standstill, e.pool.CountsTasks() || e.pool.Reports(protocol.FigureWaits)
	// One quiet slot, however long, may be a process that was suspended.
	return showsProgress && s.slots > 1 && s.seconds >= max(stuckAfterWary, stuckRatio*s.previous, e.holds.longestEnded)
}

func explainUntimedStuck(e *evidence) protocol.Diagnosis {
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("No %s has come free for %s, with %d in use and %d waiting.",
			e.seat(), duration(e.standstill.seconds), e.pool.Active, backlogOf(&e.pool)),
		Advice: fmt.Sprintf("Find what holds the %ss, such as a lock or work that is never closed. More of them would probably be held in the same way.", e.seat()),
	}
	if e.isOpening() {
		d.Advice = slowToOpen
	}
	return d
}

func keepsWaiting(e *evidence) bool {
	if e.standsStill() {
		return false
	}
	standing := reaches(e.backlogFor, sustained) && e.long.covers(sustained) && !e.draining(e.long)
	return e.shedding() || standing && e.waitsHurt(e.long, 1) && e.waitsHurt(e.brief, 1) && e.waitsAreNoBadLuck()
}

// waitsAreNoBadLuck tells overload from the runs of waiting that a small pool
// has now and then, though it keeps up. A queue's length wanders by the square
// root of what passes through it, unless its callers each wait for their answer,
// and by luck it does not last while a thousand pass.
func (e *evidence) waitsAreNoBadLuck() bool {
	const sigmas, longestQueue, level, longestRun = 3, 20, 0.75, 1000
	w, backlog := e.long, e.brief.rate(e.brief.waiting)
	return backlog >= min(sigmas*math.Sqrt(max(w.wait.n, w.finished)), longestQueue) || w.wait.n >= longestRun ||
		w.leastWaiting >= level*backlog || e.brief.meanWait() >= 2*longWait || e.backlogFor >= drainHorizon
}

func stillKeepsWaiting(e *evidence) bool {
	const lenience = 0.5
	return e.stillShedding() || e.brief.leastWaiting > 0 && e.waitsHurt(e.brief, lenience)
}

// draining reports whether the backlog will soon be gone, by more than it wanders.
func (e *evidence) draining(w window) bool {
	const sigmas = 2
	return -w.growth > sigmas*math.Sqrt(e.backlog()) && w.rate(-w.growth)*drainHorizon >= e.backlog()
}

// waitsHurt applies a part of the thresholds to whichever figures the pool has.
func (e *evidence) waitsHurt(w window, part float64) bool {
	backlog, s := w.rate(w.waiting), e.pool.Settings
	switch {
	case s.QueueCapacity > 0 && backlog >= part*nearlyFull*float64(s.QueueCapacity):
		return true
	case backlog < part*fewTasks:
		return false
	case s.MaxWorkers == 0 && w.wait.n+w.finished == 0: // a queue that may be drained at any pace
		return e.tide.isUnusual() && (part < 1 || 2*e.long.growth >= e.backlog() || e.backlogFor >= drainHorizon && e.long.growth > 0)
	}
	return w.meanWait() >= part*noticeableWait || s.MaxWorkers > 0 && backlog >= part*crowded*float64(s.MaxWorkers)
}

// meanWait follows from Little's law, so it takes in the waits that have not ended. It is 0 if unknown.
func (w window) meanWait() float64 { return ratio(w.waiting, max(w.wait.n, w.finished)) }

func explainWaiting(e *evidence) protocol.Diagnosis {
	d := protocol.Diagnosis{Summary: e.occupancy() + e.waiters() + "."}
	d.Advice, d.Fix = e.adviseSeats(blindRaise*float64(e.pool.Settings.MaxWorkers),
		" as a trial: its figures do not tell more demand from work that is held up, as by a lock, and more would not help that")
	return d
}

// adviseSeats is adviseRaise for a source.
func (e *evidence) adviseSeats(wanted float64, purpose string) (advice string, none protocol.Patch) {
	size := e.pool.Settings.MaxWorkers
	n := e.allowed(protocol.SettingMax, max(wanted, float64(size)+1))
	switch {
	case e.whyMoreWouldBeHeld() != "":
		return e.whyMoreWouldBeHeld(), none
	case size == 0 || size == protocol.Unbounded:
		return "Find what holds up the code that takes work from it, or run more of that code.", none
	case n <= size:
		return fmt.Sprintf("The application allows %s: raise that limit, or hold each for less time.", human.Count(n, e.seat())), none
	case e.cpuLimit() > 0 && e.long.cpu.n > 0 && e.usesItsLimit(e.long, strictCPU):
		return fmt.Sprintf("More %ss will not help, as the process uses all the CPU that it may.", e.seat()), none
	}
	return fmt.Sprintf("Raise the pool to %d %ss%s.", n, e.seat(), purpose), protocol.Patch{MaxWorkers: &n}
}

// explainUntimedHealth claims no more than the pool's figures show.
func explainUntimedHealth(e *evidence) protocol.Diagnosis {
	p, w := &e.pool, e.long
	summary := e.occupancy() + e.waiters()
	switch {
	case p.State == protocol.Terminated:
		summary = "The pool has shut down"
	case !p.CountsTasks():
		summary += "; it does not tell whether the work succeeds"
	case w.finished > 0:
		summary += fmt.Sprintf("; %s tasks succeed a second", human.Number(w.rate(w.succeeded)))
		if share := ratio(w.failed, w.finished); share >= mentionShare {
			summary += fmt.Sprintf(", and %s fail", human.Percent(share))
		}
	}
	return protocol.Diagnosis{Summary: summary + "."}
}

// seat is what the pool has a limited number of.
func (e *evidence) seat() string {
	switch e.pool.Kind {
	case "sql", "pgxpool":
		return "connection"
	case "semaphore":
		return "slot"
	}
	return "worker"
}

func (e *evidence) occupancy() string {
	p, size := &e.pool, e.pool.Settings.MaxWorkers
	switch {
	case !p.Reports(protocol.FigureActive) && p.Reports(protocol.FigureWorkers):
		return "It has " + human.Count(p.Workers, e.seat())
	case !p.Reports(protocol.FigureActive) && p.Settings.QueueCapacity > 0:
		return "The queue's capacity is " + protocol.FormatCapacity(p.Settings.QueueCapacity)
	case !p.Reports(protocol.FigureActive):
		return "It does not tell what is running"
	case size == 0 || size == protocol.Unbounded:
		return fmt.Sprintf("%s %s in use", human.Count(p.Active, e.seat()), isOrAre(p.Active))
	case size == 1:
		return fmt.Sprintf("%d of 1 %s is in use", p.Active, e.seat())
	}
	return fmt.Sprintf("%d of %s %s in use", p.Active, human.Count(size, e.seat()), isOrAre(p.Active))
}

// waiters continues a sentence with what is known of the waits and the losses.
func (e *evidence) waiters() (words string) {
	w, backlog, counted := e.brief, e.backlog(), e.pool.Reports(protocol.FigureQueued)
	if !counted {
		backlog = math.Round(w.rate(w.waiting))
	}
	if counted || backlog > 0 {
		words = fmt.Sprintf(", with %.0f waiting", backlog)
	}
	if backlog > 0 && w.meanWait() > 0 {
		words += fmt.Sprintf(" for about %s each", duration(w.meanWait()))
	}
	if lost := e.long.lost(); lost > 0 {
		words += fmt.Sprintf(", and %s a second are refused or give up", human.Number(e.long.rate(lost)))
	}
	return words
}

// concludeByWaits judges a raise of a pool that does not count its successes.
// One that brought no relief is not repeated. Whether it gained nothing only
// the pool's callers can tell, so it is not for this pool to take it back.
func (e *evidence) concludeByWaits(a *attempt) {
	before, after := a.before, a.after
	was, is := before.meanWait(), after.meanWait()
	if was == 0 {
		was, is = before.rate(before.waiting), after.rate(after.waiting)
	}
	const sigmas = 3 // a level backlog wanders by its square root, at each end of the window
	grew := before.growth > sigmas*math.Sqrt(2*before.rate(before.waiting))
	e.remedies.attempt = nil
	if is <= relieved*was || grew && after.rate(after.growth) <= relieved*before.rate(before.growth) {
		e.remedies.forget(a.remedy)
	} else {
		e.remedies.record(setback{remedy: a.remedy, from: a.from, to: a.to, failure: "did not shorten the waits"})
	}
}
