package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (e *exam) explainHealthy() protocol.Diagnosis {
	s, backlog := e.long, waiting(&e.pool)
	var summary, harm string
	if e.pressed() {
		harm = e.harm()
	}
	switch drain := e.drainRate(e.brief); {
	case e.pool.State == protocol.Terminated:
		summary = "The pool has shut down."
	case s.finished == 0 && e.pool.Active+backlog == 0:
		summary = "No tasks are running or waiting."
	case backlog > 0 && e.brief.leastWaiting > 0 && drain > 0 && e.clears(e.brief, drainHorizon):
		summary = fmt.Sprintf("A backlog of %s is being worked off, and should be gone in %s.",
			human.Count(backlog, "task"), duration(math.Ceil(float64(backlog)/drain)))
	case harm != "" && e.backlogFor >= sustained:
		summary = fmt.Sprintf("The workers are busy and %s, with no clear sign that they fall behind.", harm)
	case harm != "":
		summary = fmt.Sprintf("The workers are busy and %s, which so far looks like a burst.", harm)
	case s.finished == 0:
		summary = fmt.Sprintf("Running %s, with %d waiting.", human.Count(e.pool.Active, "task"), backlog)
	default:
		summary = fmt.Sprintf("The workers keep up with %s tasks a second, which take %s each.",
			human.Number(s.rate(s.finished)), duration(s.run.all().mean()))
	}
	return protocol.Diagnosis{Summary: summary}
}

// harm is a clause that says how the pool's tasks suffer, or "" if they do not.
func (e *exam) harm() string {
	s := e.last(max(briefly, 2*e.losses().gap))
	lost := human.Percent(ratio(s.lost(), s.arrivals()))
	switch policy := e.pool.Settings.Rejection; {
	case s.skipped > s.refused+s.expired:
		return lost + " of the periodic runs are skipped"
	case s.expired > s.refused:
		return lost + " of the tasks expire in the queue"
	case s.refused > 0 && policy == protocol.CallerRuns:
		return lost + " of the tasks are left to their callers"
	case s.refused > 0 && (policy == protocol.Discard || policy == protocol.DiscardOldest):
		return lost + " of the tasks are discarded"
	case s.refused > 0:
		return lost + " of the tasks are rejected"
	case e.pool.Blocked > 0:
		return "a full queue holds up " + human.Count(e.pool.Blocked, "submitter")
	case e.pool.Queued > 0:
		return fmt.Sprintf("the queue holds %d, the oldest for %s", e.pool.Queued, duration(e.pool.OldestQueued.Seconds()))
	}
	return ""
}

func (e *exam) harmOr(otherwise string) string { return cmp.Or(e.harm(), otherwise) }

func fromSeconds(s float64) time.Duration {
	return time.Duration(math.Round(min(s*float64(time.Second), math.MaxInt64/2)))
}

func duration(seconds float64) string { return human.Duration(fromSeconds(seconds)) }

// quoted keeps a task's name short and on one line.
func quoted(name string) string { return fmt.Sprintf("%.60q", name) }
