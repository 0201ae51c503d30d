package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.Stuck, stuck, stillStuck, explainStuck}) }

const (
	stuckAfter = sustained
	stuckRatio = 2.5 // times a long usual run

	// Until this many tasks have finished, little is known of what is usual.
	waryRuns, stuckAfterWary = 20, 8.0

	// With workers to spare nobody waits. New tasks must then have come, never
	// to return, in this many slots: more if none of their kind ever did return.
	swallowedSlots, swallowedSlotsWary = 3, 8
)

func stuck(e *evidence) bool {
	after := stuckAfter
	if e.totals.finished < waryRuns {
		after = stuckAfterWary
	}
	// One quiet slot, however long, may be a process that was suspended.
	return e.quiet.slots > 1 && e.stalledFor() >= max(after, stuckRatio*e.longUsualRun()) && e.stallDoesHarm()
}

func stillStuck(e *evidence) bool { return e.stalledFor() >= stuckAfter }

// stalledFor is how long work has been held with nothing finishing.
func (e *evidence) stalledFor() float64 {
	if e.pool.Active+e.pool.Queued == 0 {
		return 0
	}
	return min(e.quiet.seconds, max(e.pool.LongestRunning, e.pool.OldestQueued).Seconds())
}

// stallDoesHarm tells a stall from a stream or a long job that is in nobody's way.
func (e *evidence) stallDoesHarm() bool {
	switch {
	case e.backlog() > 0 || e.long.lost() > 0:
		return true
	case e.pool.Scheduler:
		return false // its jobs have little in common, so each is judged by itself
	case e.totals.finished == 0:
		return e.quiet.growing >= swallowedSlotsWary && float64(e.pool.Active) >= e.leakSize()
	}
	o := e.overdue()
	return o.familiar > 1 && e.quiet.growing >= swallowedSlots || e.pool.Active >= e.pool.Seats() && e.holdsLargeShare(o, 1)
}

// longUsualRun is a run time that all the running tasks together seldom pass.
// The more of them, the less of the tail matters.
func (e *evidence) longUsualRun() float64 {
	const (
		seldom          = 0.001
		lowest, highest = 0.75, 0.995 // quantiles
	)
	q := 1 - math.Pow(seldom, 1/float64(max(e.pool.Active, 1)))
	run := e.pool.Run.All().Quantile(min(max(q, lowest), highest)).Seconds()
	if e.lastRun >= stuckAfter {
		run = max(run, e.lastRun) // tasks that became this slow do finish
	}
	return max(run, e.quickestRunning())
}

// quickestRunning is the usual run time of the quickest name that runs. The
// pool's own says nothing while only a slow name does.
func (e *evidence) quickestRunning() (run float64) {
	for i := range e.named {
		if g := &e.named[i]; g.running > 0 && g.hasName() && g.runTime.usual.n > 0 && (run == 0 || g.runTime.usual.mean() < run) {
			run = g.runTime.usual.mean()
		}
	}
	return run
}

// stalling reports whether the pool may be on its way to being stuck.
func (e *evidence) stalling() bool {
	return e.totals.finished == 0 || e.stalledFor() >= max(instant, 2*e.all.runTime.expected())
}

func explainStuck(e *evidence) protocol.Diagnosis {
	usual, advice := "none has finished yet, so they may only be long ones", "If they are meant to take this long, only more workers are needed. Otherwise look"
	if run := e.all.runTime.usual.mean(); run > 0 {
		usual = "a task usually takes " + duration(run)
	} else if e.totals.finished > 0 {
		usual = "the last took " + duration(e.lastRun)
	}
	if e.totals.finished > 0 {
		advice = "Look"
	}
	return e.adviseOnHung(protocol.Diagnosis{
		Summary: fmt.Sprintf("Nothing has finished for %s with %s running and %d waiting; %s.",
			duration(e.stalledFor()), human.Count(e.pool.Active, "task"), backlogOf(&e.pool), usual),
		Advice: advice + " at the stack that the workers share to see what they wait for, then free it or cancel their tasks. " +
			"More workers would probably get stuck in the same place.",
	})
}
