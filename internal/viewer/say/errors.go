package say

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An ErrorRow is one kind of error of one task name.
type ErrorRow struct {
	Task, Text string
	Count      Cell   // since the pool was made; an estimate begins with "~"
	Share      Cell   // of the pool's failures
	Rate       Cell   // a second, lately
	Last       Cell   // "4 s ago"
	Where      string // in a fleet: "all 3", "shop-2" or "2 of 3"
}

// Errors puts a pool's kinds of error into words.
func Errors(p *viewer.Pool, e viewer.Errors, now time.Time) (rows []ErrorRow) {
	for _, k := range e.Kinds {
		row := ErrorRow{
			Task: k.Task, Text: protocol.OneLine(k.Text), Count: Figure(true, k.Total, Count), Share: Figure(true, k.Share, human.Percent),
			Rate: Figure(k.Known && !p.Load().Stale, k.Rate, human.Number), Last: Figure(!k.Last.IsZero(), now.Sub(k.Last), ago),
		}
		switch {
		case k.Text != "":
		case p.Revision == 0:
			row.Text = "(an older agent does not say why)"
		default:
			row.Text = "(rare errors, and those whose text is withheld)"
		}
		if k.Estimated {
			row.Count.Text = "~" + row.Count.Text
		}
		switch n := len(k.Instances); {
		case len(p.Members) == 1:
		case n == 1:
			row.Where = k.Instances[0]
		case n == len(p.Members):
			row.Where = fmt.Sprint("all ", n)
		default:
			row.Where = fmt.Sprint(n, " of ", len(p.Members))
		}
		rows = append(rows, row)
	}
	return rows
}

func ago(d time.Duration) string {
	if d < 2*time.Second { // an error's time is rounded down to the second
		return "just now"
	}
	return Elapsed(d) + " ago"
}

// ErrorsNote explains the figures of [Errors].
func ErrorsNote(e viewer.Errors) string {
	note := "Counts are since the pool was made"
	if e.EndedRuns == 1 {
		note += ", and add a run that has ended"
	} else if e.EndedRuns > 1 {
		note += fmt.Sprintf(", and add %d runs that have ended", e.EndedRuns)
	}
	note += "."
	if slices.ContainsFunc(e.Kinds, func(k viewer.ErrorKind) bool { return strings.Contains(k.Text, "…") }) {
		note += " “…” stands for what differs between errors."
	}
	if slices.ContainsFunc(e.Kinds, func(k viewer.ErrorKind) bool { return k.Estimated }) {
		note += " “~” is an estimate from a sample."
	}
	return note
}

// NoErrors says why a pool has no errors to show.
func NoErrors(p *viewer.Pool) string {
	if !p.Reports(protocol.FigureTasks) {
		return "A pool of this kind does not report its errors."
	}
	return "No task has failed."
}

// Panic says whose the latest panic was, and when. It is empty if there has been none.
func Panic(e viewer.Errors, now time.Time) string {
	count := Count(e.Panics) + " panics"
	if e.Panics == 1 {
		count = "1 panic"
	}
	switch {
	case e.Panic == nil && e.Panics == 0:
		return ""
	case e.Panic == nil:
		return count + ", whose stacks the agent does not send"
	case e.Panics > 1:
		count = "The latest of " + count
	default:
		count = "A panic"
	}
	p := e.Panic
	return fmt.Sprintf("%s: %s on %s at %s, %s", count, p.TaskLabel(), p.Label, Clock(p.Time), ago(now.Sub(p.Time)))
}

// PanicValue is the line that a panic begins with.
func PanicValue(p *viewer.Panic) string {
	return cmp.Or(protocol.OneLine(p.Text), "panic: (its text is withheld)")
}

// OmittedCalls says how much of a panic's stack is missing, if any.
func OmittedCalls(p *viewer.Panic) string {
	if p.Omitted <= 0 {
		return ""
	}
	return "and " + human.Count(p.Omitted, "outer call")
}

// PanicText lays out a panic as Go does, to be pasted elsewhere.
func PanicText(p *viewer.Panic) string {
	return PanicValue(p) + "\n\n" + traceback(p.Calls) + OmittedCalls(p)
}
