package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.Undersized, undersized, stillUndersized, explainUndersized}) }

const (
	// Bursts up to farthestBursts apart are a pattern if they lose burstLossShare of all tasks.
	farthestBursts = 900.0
	burstLossShare = 0.05

	// A backlog is a batch if what still arrives is below this share of what finishes.
	batchArrivals = 0.1
)

func undersized(e *evidence) bool {
	return (e.overloaded() || e.burstsKeepOverflowing()) && e.sizeIsTheCause() || e.scheduleIsFull()
}

func stillUndersized(e *evidence) bool {
	if e.tasksHang { // only a backlog that outlasts them, among tasks that succeed again, says anything of the size
		return len(e.longTasks) == 0 && e.last(instant).succeeded > 0 && (e.stillBehind() || e.stillThrottling())
	}
	return e.stillOverloaded() || e.burstsKeepOverflowing() || e.brief.unscheduled > 0
}

// burstsKeepOverflowing sees the bursts that are too far apart for the history.
func (e *evidence) burstsKeepOverflowing() bool {
	p := e.overflows.pattern()
	return p.gap >= sustained && p.goesOn(e.now) && p.lost() >= max(fewTasks, burstLossShare*p.wanted())
}

// scheduleIsFull reports whether a scheduler keeps refusing tasks. They take up
// its queue until they are due, however idle the workers are.
func (e *evidence) scheduleIsFull() bool {
	now, lately := e.brief.unscheduled, e.last(sustained-instant).unscheduled
	return e.latest().unscheduled > 0 && now < lately && lately < e.long.unscheduled && e.long.unscheduled >= max(fewTasks, lossShare*e.long.finished)
}

func explainUndersized(e *evidence) protocol.Diagnosis {
	l := e.load()
	var d protocol.Diagnosis
	switch w := l.window; {
	case e.brief.unscheduled > 0 && !e.stillOverloaded():
		return explainFullSchedule(e)
	case e.burstsKeepOverflowing() && !e.overloaded():
		return explainDistantBursts(e)
	case w.lost() == 0 && !l.throttled && e.backlog() > 0 && w.arrivals() < batchArrivals*w.finished:
		d = explainBatch(e, l)
	case w.lost() > 0 && !l.throttled && !reaches(e.backlogFor, sustained) && l.busy() < comfortable*float64(e.pool.Seats()):
		d.Summary = fmt.Sprintf("%s: %s, and %s.", e.burstsOverflow(), arrivalsOf(l), e.harmOr("tasks have been lost"))
		if w.refused > w.expired {
			d.Advice, d.Fix = e.adviseQueue(e.losses().largest)
		}
	default:
		d.Summary = fmt.Sprintf("%s: %s, and %s.", e.allBusy(), arrivalsOf(l), e.harmOr("tasks have been piling up"))
	}
	if d.Advice == "" {
		d.Advice, d.Fix = e.adviseWorkers(l)
	}
	if longest := e.pool.LongestRunning.Seconds(); longest > max(longRun, overdueRatioWary*l.run) {
		d.Advice += fmt.Sprintf(" One task has run for %s, so look at the workers too.", duration(longest))
	}
	return d
}

func explainBatch(e *evidence, l load) (d protocol.Diagnosis) {
	w := l.window
	left := e.backlog() / w.rate(w.finished-w.arrivals())
	d.Summary = fmt.Sprintf("%s with a backlog of %s that take %s each, which will be gone in about %s.",
		e.allBusy(), human.Count(backlogOf(&e.pool), "task"), duration(l.run), duration(math.Ceil(left)))
	d.Advice, d.Fix = e.adviseRaise(e.workersNeeded(l), " to have it done sooner")
	d.Advice = "If that is soon enough, nothing needs to change. " + d.Advice
	return d
}

func explainDistantBursts(e *evidence) (d protocol.Diagnosis) {
	p := e.overflows.pattern()
	d.Summary = fmt.Sprintf("%s: the last %d, up to %s apart, lost %.0f of %.0f tasks.",
		e.burstsOverflow(), burstsKept, duration(math.Round(p.gap)), p.lost(), p.wanted())
	workers, run := float64(e.pool.Seats()), e.all.runTime.expected()
	if p.refused > p.expired && p.wanted()*run < comfortable*workers*burstsKept*p.gap {
		d.Advice, d.Fix = e.adviseQueue(p.largest)
	}
	if d.Advice == "" {
		rounds := max(1, ratio(p.length, run)) // how many tasks a worker gets through in a burst
		d.Advice, d.Fix = e.adviseRaise(headroom*(workers+p.largest/rounds), ", to get through the peaks")
	}
	if p.stalls == burstsKept {
		d.Summary = fmt.Sprintf("The workers keep stalling: the last %d stalls, up to %s apart, lost %.0f of %.0f tasks.", burstsKept, duration(math.Round(p.gap)), p.lost(), p.wanted())
		d.Advice = "Look for pauses in what the tasks depend on, such as a lock or a checkpoint. A setting only helps to ride them out. " + d.Advice
	}
	return d
}

func explainFullSchedule(e *evidence) (d protocol.Diagnosis) {
	capacity := e.pool.Settings.QueueCapacity
	d.Summary = fmt.Sprintf("The scheduler holds %s that are not yet due, has room for %d, and refuses %s more a second.",
		human.Count(e.pool.Scheduled, "task"), capacity, human.Number(e.long.rate(e.long.unscheduled)))
	d.Advice = "Cancel the tasks that are no longer wanted, or schedule fewer."
	if room := e.allowed(protocol.SettingQueue, 2*float64(capacity)); room > capacity {
		d.Advice, d.Fix = fmt.Sprintf("Raise the queue to %d, and see that tasks which are no longer wanted are cancelled.", room), protocol.Patch{QueueCapacity: &room}
	}
	return d
}

func (e *evidence) allBusy() string {
	if e.holdsItsLimit() {
		return e.keepsItselfTo()
	}
	if e.workers() == 1 {
		return "The only worker is busy"
	}
	return fmt.Sprintf("All %.0f workers are busy", e.workers())
}

func (e *evidence) burstsOverflow() string {
	s := e.pool.Settings
	return fmt.Sprintf("Bursts overflow %s and a queue of %s", human.Count(e.pool.Seats(), "worker"), protocol.FormatCapacity(s.QueueCapacity))
}

func arrivalsOf(l load) string {
	return fmt.Sprintf("%s tasks arrive a second and take %s each", human.Number(l.rate), duration(l.run))
}
