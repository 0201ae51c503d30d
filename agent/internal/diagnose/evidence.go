package diagnose

import (
	"cmp"
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The windows that the rules look at.
const (
	instant   = 1.0
	briefly   = 2.0 // what is happening now
	sustained = 6.0 // longer than a short burst, with time left to say so within 10 s
)

// evidence is all that is known of one pool. Only learn, and the Doctor, change it.
type evidence struct {
	pool    protocol.Pool // the latest sample
	proc    protocol.Process
	verdict protocol.Verdict // the one in force
	began   time.Time
	now     float64 // since began

	history
	brief, long window // the last briefly and sustained seconds

	all   taskGroup   // the pool's tasks together
	named []taskGroup // in the order of the pool's Tasks

	succeeded    protocol.Histogram    // as of the latest slot
	errors       []protocol.ErrorCount // likewise
	longTasks    map[string][]float64  // how long they have run, by name
	jobs         map[uint64]jobRecord
	plentifulCPU cpuUse // of the slots in which there was CPU to spare
	overflows    spells
	outages      spells
	outageName   string // that had nearly all the failures of the latest outage, if one did
	remedies     remedies
	ignoreCancel map[string]int // of the long tasks, by name
	ignoredFor   float64        // for how long there have been any
	opening      int            // of a source's connections
	tasksHang    bool           // the verdict in force says that they do not come back

	dependencies []Dependency
	callers      []*Doctor
	everyone     []*Doctor
	holdup       *Dependency // the one that sets the pool's pace
	hog          *hog
	keyHog       *keyHog

	recentSeconds, calmSeconds float64 // weighted as the groups' recent and calm figures are

	arrivals   timing // a second, over about half of a task's run time
	quiet      quiet
	standstill standstill
	tide       tide
	backlogFor float64 // since the backlog was last seen empty
	heldFor    float64 // the wait of the oldest task that a limit or an order holds back
	holds      holds
	lastRun    float64 // mean run time in the last slot that had one
	resized    float64 // when the number of workers allowed last changed
}

// quiet is the time since a task last finished.
type quiet struct {
	seconds float64
	slots   int
	growing int // slots in which more tasks came
}

// cpuUse is the process's CPU time beside the busy time of this pool's workers.
type cpuUse struct{ seconds, active, cpu float64 }

// learn takes a sample, and reports whether there is new evidence to judge.
func (e *evidence) learn(at time.Time, p *protocol.Pool, proc *protocol.Process) bool {
	first := e.began.IsZero()
	if first {
		e.began = at
	} else if p.Settings != e.pool.Settings {
		e.learnChange(e.pool.Settings, p.Settings)
	}
	e.pool, e.proc = *p, *proc
	if !NeedsWorkers(p) && !untimed(p) {
		e.longTasks, e.ignoreCancel = nil, nil
	}
	closed := e.add(at, p, proc)
	if first {
		e.learnThePast()
	}
	if !closed {
		return false
	}

	slot := e.latest()
	e.learnGivenUp(slot)
	e.excuseHeld(slot)
	e.now = at.Sub(e.began).Seconds()
	e.brief, e.long = e.last(briefly), e.last(sustained)
	e.learnProgress(slot)
	e.tasksHang = e.verdict == protocol.Stuck || e.verdict == protocol.HungWorkers ||
		(e.verdict == protocol.Downstream || e.verdict == protocol.Hogged) && e.overdue().count > 0
	e.learnGroups(slot.flow)
	e.confirmSlowdowns()
	e.learnJobs()
	e.learnHolds()
	e.learnCPU(slot)
	e.learnSpells(slot)
	e.learnHoldup()
	e.learnCalm(slot)
	e.learnHog()
	e.learnKeyHog()
	e.learnOutcome(slot)
	e.learnLimitOutcome(slot)
	return true
}

func (e *evidence) learnChange(from, to protocol.Settings) {
	if from.MaxWorkers != to.MaxWorkers || from.CoreWorkers != to.CoreWorkers || from.Growth != to.Growth {
		e.resized = e.now
	}
	if !protocol.Diff(from, to).Within(remedySettings).IsZero() {
		e.overflows.bursts = nil
		e.learnAttempt(from, to)
	}
	e.learnLimits(from.NameLimits, to.NameLimits)
	e.remedies.undoing = false
}

func (e *evidence) learnProgress(slot *window) {
	e.standstill.add(slot)
	if e.ignoredFor += slot.seconds; len(e.ignoreCancel) == 0 {
		e.ignoredFor = 0
	}
	e.tide.add(e.backlog())
	e.arrivals = e.arrivals.scale(math.Exp(-2 * slot.seconds / max(e.all.runTime.expected(), sustained))).plus(timing{slot.seconds, slot.arrivals()})
	e.quiet.seconds += slot.seconds
	e.quiet.slots++
	if slot.growth > 0 {
		e.quiet.growing++
	}
	if slot.finished > 0 {
		e.quiet = quiet{}
	}
	if all := slot.run.all(); all.n > 0 {
		e.lastRun = all.mean()
	}

	if e.backlogFor += slot.seconds; e.brief.samplesOnlyPeaks() {
		e.brief.leastWaiting, e.backlogFor = 0, 0
	} else if slot.leastWaiting == 0 {
		e.backlogFor = 0
	}
}

func (e *evidence) learnCPU(slot *window) {
	const fade = 1 - 1/usualMemory
	if slot.cpu.n > 0 && slot.active > 0 && !e.cpuIsScarce(*slot, lenientCPU) && !e.hostFull(*slot, lenientCPU) {
		c := e.plentifulCPU
		e.plentifulCPU = cpuUse{fade*c.seconds + slot.seconds, fade*c.active + slot.active, fade*c.cpu + slot.cpu.sum + slot.childCPU.sum}
	}
}

// forgetIncident keeps what is past from counting towards the next verdict.
func (e *evidence) forgetIncident() {
	const slotsKept = 2 // the rules need a second to look at
	e.keep(slotsKept)
}

// workers is the number of workers that share the load. A task that waits for
// its own pool has lent its seat to another.
// Those above an adaptive limit get none.
func (e *evidence) workers() float64 {
	return float64(max(min(e.pool.Workers-e.pool.Waiting, cmp.Or(e.pool.Adaptive.Limit, protocol.Unbounded)), 1))
}

// backlog is the number of tasks that wait for a worker.
func (e *evidence) backlog() float64 { return float64(backlogOf(&e.pool)) }
