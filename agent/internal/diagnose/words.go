package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// harm is a clause that says how the pool's tasks suffer, or "" if they do not.
func (e *evidence) harm() string {
	// One second of a bursty load may lose all of its tasks or none.
	var w window
	if l := e.losses(); l.slots > 0 && l.since <= max(briefly, 2*l.gap) {
		w = e.last(max(briefly, min(l.period+l.since, max(sustained, 2*l.gap))))
	}
	share := func(lost float64) string { return human.Percent(min(1, ratio(lost, w.arrivals()))) }
	switch policy := e.pool.Settings.Rejection; {
	case w.skipped > w.refused+w.expired:
		return share(w.skipped) + " of the periodic runs are skipped"
	case w.expired > w.refused:
		return share(w.expired) + " of the tasks expire in the queue"
	case w.refused > 0 && policy == protocol.CallerRuns:
		return share(w.refused) + " of the tasks are left to their callers"
	case w.refused > 0 && (policy == protocol.Discard || policy == protocol.DiscardOldest):
		return share(w.refused) + " of the tasks are discarded"
	case w.refused > 0:
		return share(w.refused) + " of the tasks are rejected"
	case e.pool.Blocked > 0:
		return "a full queue holds up " + human.Count(e.pool.Blocked, "submitter")
	case e.pool.Queued == 0 && e.brief.blocked > 0:
		return "submitters are kept waiting for room"
	case e.pool.Queued > 0:
		return fmt.Sprintf("the queue holds %d, the oldest for %s", e.pool.Queued, human.Duration(e.pool.OldestQueued))
	}
	return ""
}

func (e *evidence) harmOr(otherwise string) string { return cmp.Or(e.harm(), otherwise) }

// andHarm adds the harm, if there is any, to the end of a sentence.
func (e *evidence) andHarm() string {
	if harm := e.harm(); harm != "" {
		return ", and " + harm
	}
	return ""
}

func fromSeconds(s float64) time.Duration {
	return time.Duration(math.Round(min(s*float64(time.Second), math.MaxInt64/2)))
}

func duration(seconds float64) string { return human.Duration(fromSeconds(seconds)) }

// quoted keeps a task's name short and on one line.
func quoted(name string) string { return fmt.Sprintf("%.60q", name) }

func tasksOf(g *taskGroup) string {
	switch {
	case g.other:
		return "tasks of other names"
	case g.name == "":
		return "unnamed tasks"
	}
	return "tasks named " + quoted(g.name)
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}
