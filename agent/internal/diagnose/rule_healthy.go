package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() {
	always := func(*evidence) bool { return true }
	register(rule{protocol.Healthy, always, always, explainHealthy})
}

// A share of the tasks below this is not worth a mention.
const mentionShare = 0.01

// explainHealthy also tells of what is not well, but is no verdict or not yet one.
func explainHealthy(e *evidence) protocol.Diagnosis {
	if e.pool.State == protocol.Terminated {
		return protocol.Diagnosis{Summary: "The pool has shut down."}
	}
	summary, w := e.workload(), e.long
	if share := ratio(w.failed, w.finished); share >= mentionShare {
		summary += fmt.Sprintf("; %s of the last %s failed", human.Percent(share), human.Number(w.finished))
		if g := e.mostFailing(); g.hasName() && g.failures.usual.share() >= smallShare {
			summary += fmt.Sprintf(" (that is usual for %s, but a fault that was there from the start would look the same)", quoted(g.name))
		}
	}
	if share := ratio(w.calledOff, w.finished); share >= harmedShare {
		summary += fmt.Sprintf("; %s are called off by their callers", human.Percent(share))
	}
	if longest := e.pool.LongestRunning.Seconds(); longest >= max(longRun, overdueRatio*e.all.runTime.usual.mean()) {
		summary += "; the oldest has run for " + duration(longest)
	}
	return protocol.Diagnosis{Summary: summary + e.heldWords() + "."}
}

func (e *evidence) workload() string {
	w, backlog := e.long, backlogOf(&e.pool)
	var harm string
	if e.pressed() {
		harm = e.harm()
	}
	switch drain := e.drainRate(e.brief); {
	case w.finished == 0 && e.pool.Active+e.pool.Waiting == 0 && e.pool.Held > 0:
		return "No tasks are running"
	case w.finished == 0 && e.pool.Active+e.pool.Waiting+backlog == 0:
		return "No tasks are running or waiting"
	case backlog > 0 && e.brief.leastWaiting > 0 && drain > 0 && e.clears(e.brief, drainHorizon):
		return fmt.Sprintf("A backlog of %s is being worked off, and should be gone in %s",
			human.Count(backlog, "task"), duration(math.Ceil(float64(backlog)/drain)))
	case harm != "" && e.backlogFor >= sustained:
		return fmt.Sprintf("The workers are busy and %s, with no clear sign that they fall behind", harm)
	case harm != "":
		return fmt.Sprintf("The workers are busy and %s, which so far looks like a burst", harm)
	case w.finished == 0:
		return fmt.Sprintf("Running %s, with %d waiting", human.Count(e.pool.Active, "task"), backlog+e.pool.Held)
	}
	return fmt.Sprintf("The workers keep up with %s tasks a second, which take %s each", human.Number(w.rate(w.finished)), duration(w.run.all().mean()))
}

// isUnsettled reports whether tasks fail, drag or hang just now. A pool that has
// been ill is then not healthy, though no rule has had the time to say what it is.
func (e *evidence) isUnsettled() bool {
	run, usual := e.last(instant).run.all(), e.all.runTime.usual.mean()
	slower := usual > 0 && run.n >= fewTasks && run.mean() >= max(slowRatio*usual, usual+slowBy) && e.all.runTime.streak.score > 0
	return slower || e.anyGroup(e.turningFailing) || e.anyGroup(e.comeBackLate) || e.overdue().familiar > 1
}
