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
	if e.IsRestart() {
		row.Note = restartNote(e.Restart)
	}
	if c == nil {
		return row
	}
	row.By = protocol.OneLine(c.From)
	if repeatsBy := c.Op == protocol.OpUndo && strings.HasSuffix(c.Note, c.From); !repeatsBy && !c.Op.Info().NoteInWords {
		row.Note = Sentence(c.Note)
	}
	row.Before, row.After = effect("Before", c.Before, c.WaitsBefore), effect("After", c.After, c.WaitsAfter)
	return row
}

func effect(when string, tasks *protocol.Effect, waits *protocol.WaitEffect) string {
	switch {
	case tasks != nil:
		return when + ": " + human.Effect(*tasks) + "."
	case waits == nil:
		return ""
	case waits.None:
		return when + ": nobody had to wait."
	case waits.Rate == 0:
		return when + ": no wait ended."
	}
	return when + ": " + human.Rate(waits.Rate) + " waited, for " + human.Duration(waits.Mean) + " each."
}

func eventStatus(e viewer.Event, now time.Time) Status {
	switch c := e.Change; {
	case e.IsAlert() && e.Alert.Recovered:
		return Status{Good, "recovered"}
	case e.Firing && e.Stale:
		return Status{Old, "firing when last seen"}
	case !e.MutedUntil.IsZero():
		return Status{Quiet, "firing, muted"}
	case e.Firing:
		return Status{Warn, "firing"}
	case e.IsAlert():
		return Status{Quiet, "over"}
	case e.IsRestart():
		return Status{Quiet, "restart"}
	case c == nil:
		return Status{Quiet, "evidence"}
	case e.IsLost():
		return Status{Warn, "lost in a restart"}
	case e.Past && c.Status != protocol.Undone && c.Status != protocol.Lost:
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

// Rollout puts a change to one or more instances into words, for the page of a pool, or
// of all for nil. It never gives one instance's values, or how it did, for the others'.
func Rollout(page *viewer.Pool, r viewer.Rollout, now time.Time) EventRow {
	row := Event(r[0], now)
	if r.Lost() {
		row = lostRollout(r, now)
	} else if len(r) > 1 {
		row.What, row.Before, row.After = variants(r), "", ""
		if slices.ContainsFunc(r, func(e viewer.Event) bool { return e.Change.Note != r[0].Change.Note }) {
			row.Note = ""
		}
	}
	if !r.InForce() && !r.Lost() {
		row.What = "No longer in force: " + row.What
	}
	if page == nil || page.Name != r[0].Pool {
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

// Matching returns the events that have every word of a filter in what is shown
// of them, or in the kind of their alert. Letter case does not count.
func Matching(events []viewer.Event, filter string, now time.Time) []viewer.Event {
	words := strings.Fields(strings.ToLower(filter))
	if len(words) == 0 {
		return events
	}
	return viewer.Only(events, func(e viewer.Event) bool {
		row := Event(e, now)
		text := Dotted(e.Pool, e.Label, row.What, row.By, row.Note, row.Status.Word)
		if e.IsAlert() {
			text = Dotted(text, string(e.Alert.Kind), string(e.Alert.Verdict))
		}
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// Mutes says which of some pools are muted, and until when, or is empty.
func Mutes(pools []viewer.Pool) string {
	var muted []string
	for i := range pools {
		p := &pools[i]
		switch until, instances := p.Mutes(); len(instances) {
		case 0:
		case len(p.Members):
			muted = append(muted, fmt.Sprintf("%s until %s", p.Label, Clock(until)))
		default:
			muted = append(muted, fmt.Sprintf("%s on %d of %d instances until %s", p.Label, len(instances), len(p.Members), Clock(until)))
		}
	}
	if muted == nil {
		return ""
	}
	return "Muted: " + All(muted) + "."
}
