package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	stuckAfter     = 6.0 // seconds
	stuckAfterWary = 8.0 // when too few tasks have finished to say what is usual
	enoughRuns     = 20
)

// stalledFor is how long work has been held with nothing finishing.
func (e *exam) stalledFor() float64 {
	if e.pool.Active+e.pool.Queued == 0 {
		return 0
	}
	return min(e.quiet, max(e.pool.LongestRunning, e.pool.OldestQueued).Seconds())
}

func (e *exam) stuck() bool {
	// One quiet slot, however long, may be a process that was suspended.
	stalled := e.stalledFor()
	if stalled < stuckAfter || e.quietSlots < 2 {
		return false
	}
	if e.totals.finished < enoughRuns && stalled < stuckAfterWary {
		return false
	}
	if waiting(&e.pool) == 0 && e.long.lost() == 0 && e.mayBeLongJob(stalled) {
		return false
	}
	usual := e.longUsualRun()
	if e.lastRun >= stuckAfter {
		usual = max(usual, e.lastRun) // tasks that became this slow do finish
	}
	return stalled >= 2.5*usual
}

func (e *exam) stillStuck() bool { return e.stalledFor() >= stuckAfter }

// mayBeLongJob reports whether what runs has nothing to be compared with.
func (e *exam) mayBeLongJob(stalled float64) bool {
	if !e.pool.Scheduler {
		return e.totals.finished == 0 && e.pool.Active == 1 && e.pool.Settings.MaxWorkers > 1
	}
	// A scheduler's jobs have little in common, so each is held to its period.
	return !slices.ContainsFunc(e.pool.Jobs, func(j protocol.Job) bool {
		return j.Running && j.Period > 0 && j.Period.Seconds() < stalled
	})
}

// longUsualRun is a run time that all the running tasks together would pass
// once in a thousand times. The more of them, the less of the tail matters.
func (e *exam) longUsualRun() float64 {
	q := 1 - math.Pow(0.001, 1/float64(max(e.pool.Active, 1)))
	return e.pool.Run.All().Quantile(min(max(q, 0.75), 0.995)).Seconds()
}

// stalling reports whether the pool may be on its way to being stuck.
func (e *exam) stalling() bool {
	return e.totals.finished == 0 || e.stalledFor() >= max(1, 2*e.whole.expected())
}

func (e *exam) explainStuck() protocol.Diagnosis {
	usual := "none has finished yet"
	if e.totals.finished > 0 {
		usual = "a task usually takes " + duration(e.whole.usual.mean())
	}
	return protocol.Diagnosis{
		Summary: fmt.Sprintf("Nothing has finished for %s with %s running and %d waiting; %s.",
			duration(e.stalledFor()), human.Count(e.pool.Active, "task"), waiting(&e.pool), usual),
		Advice: "Look at the stack that the workers share to see what they wait for, then free it or cancel their tasks. " +
			"More workers would probably get stuck in the same place.",
	}
}
