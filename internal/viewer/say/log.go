package say

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An EventRow tells an entry of the log. The parts that it lacks are empty.
type EventRow struct {
	What          string
	By            string // who made a change
	Note          string // why it has its status
	Before, After string // how the pool did
	Status        Status
}

// Event puts an entry of the log into words.
func Event(e viewer.Event, now time.Time) EventRow {
	row := EventRow{What: e.String(), Status: eventStatus(e, now)}
	c := e.Change
	if c == nil {
		return row
	}
	row.By = protocol.OneLine(c.From)
	if repeatsBy := c.Op == protocol.OpUndo && strings.HasSuffix(c.Note, c.From); !repeatsBy && !c.Op.Info().NoteInWords {
		row.Note = Sentence(c.Note)
	}
	if c.Before != nil {
		row.Before = "Before: " + human.Effect(*c.Before) + "."
	}
	if c.After != nil {
		row.After = "After: " + human.Effect(*c.After) + "."
	}
	return row
}

func eventStatus(e viewer.Event, now time.Time) Status {
	switch c := e.Change; {
	case e.IsAlert() && e.Alert.Recovered:
		return Status{Good, "recovered"}
	case e.Firing && e.Stale:
		return Status{Old, "firing when last seen"}
	case e.Firing:
		return Status{Warn, "firing"}
	case e.IsAlert():
		return Status{Quiet, "over"}
	case c == nil:
		return Status{Quiet, "evidence"}
	case e.Past:
		return Status{Quiet, "ended with its run"}
	case e.OnTrial() && e.Stale:
		return Status{Old, "on trial when last seen"}
	case e.OnTrial():
		return Status{Active, "on trial, " + Elapsed(c.Until.Sub(now)) + " left"}
	case c.Status == protocol.Applied:
		return Status{Active, string(c.Status)}
	default:
		return Status{Quiet, protocol.OneLine(string(c.Status))}
	}
}

// Rollout puts a change to one or more instances into words. It never gives one
// instance's values, or how it did, for the others'.
func Rollout(r viewer.Rollout, now time.Time) EventRow {
	row := Event(r[0], now)
	if len(r) > 1 {
		row.What, row.Before, row.After = variants(r), "", ""
		if slices.ContainsFunc(r, func(e viewer.Event) bool { return e.Change.Note != r[0].Change.Note }) {
			row.Note = ""
		}
	}
	if !r.InForce() {
		row.What = "No longer in force: " + row.What
	}
	return row
}

// RolloutFrom is [Rollout] for the page of a pool, or of all pools for "". It
// names the pool that was changed, if that is another.
func RolloutFrom(pool string, r viewer.Rollout, now time.Time) EventRow {
	row := Rollout(r, now)
	if r[0].Pool != pool {
		row.What = protocol.OneLine(r[0].Pool) + ": " + row.What
	}
	return row
}

// variants lists the forms that a change took, and where.
func variants(r viewer.Rollout) string {
	const mostListed = 3
	var forms []string
	labels := map[string][]string{}
	for _, e := range r {
		form := e.String()
		if labels[form] == nil {
			forms = append(forms, form)
		}
		labels[form] = append(labels[form], e.Label)
	}
	var parts []string
	for _, form := range forms[:min(len(forms), mostListed)] {
		where := labels[form][0]
		if n := len(labels[form]); n > 1 {
			where = human.Count(n, "instance")
		}
		parts = append(parts, form+" on "+where)
	}
	if more := len(forms) - mostListed; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, "; ")
}
