package say

import (
	"fmt"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A JobRow is a scheduler's job.
type JobRow struct {
	Name, LastError         string
	Schedule, Late          Cell
	Next                    Cell // by the time until it starts, which is negative while it runs
	Runs, Failures, Skipped Cell
}

// Job puts a job into words, as of its own sample.
func Job(j viewer.Job) JobRow {
	row := JobRow{
		Name: protocol.Task{Name: j.Name}.Label(), LastError: protocol.OneLine(j.LastError),
		Schedule: Cell{Text: protocol.OneLine(j.Kind), Value: float64(j.Period)}, Late: Duration(j.Runs > 0 || j.Lateness > 0, j.Lateness),
		Runs: Figure(true, j.Runs, Count), Failures: Figure(true, j.Failures, Count), Skipped: Figure(true, j.Skipped, Count),
	}
	switch j.Kind {
	case "fixed-rate":
		row.Schedule.Text = "every " + human.Duration(j.Period)
	case "fixed-delay":
		row.Schedule.Text = human.Duration(j.Period) + " after each run"
	}
	running, until := j.Running || j.Next.IsZero(), max(0, j.Next.Sub(j.Time))
	if running {
		until = -j.RunningFor
	}
	row.Next = Figure(!j.Stale, until, func(until time.Duration) string {
		switch {
		case until <= -time.Second:
			return "running for " + Elapsed(-until)
		case running:
			return "running"
		case until > 0:
			return "in " + Elapsed(until+time.Second-1)
		}
		return "due"
	})
	return row
}

// A WorkerRow is what one worker is doing.
type WorkerRow struct {
	Name, Task       string
	ID, Running, Age Cell
	Note             string // what is out of the ordinary, if anything is
	Idle             bool
}

// Worker puts a worker into words, as of the time of its look.
func Worker(w protocol.Worker, at time.Time) WorkerRow {
	row := WorkerRow{
		Name: protocol.OneLine(w.Name), Task: "(idle)", ID: Figure(w.TaskID != 0, w.TaskID, Digits), Idle: w.TaskID == 0,
		Running: Duration(w.TaskID != 0, w.Running), Age: Figure(!w.Born.IsZero(), at.Sub(w.Born), Elapsed),
	}
	if !row.Idle {
		row.Task = protocol.Task{Name: w.Task}.Label()
	}
	var notes []string
	if w.CancelRequested {
		notes = append(notes, "cancel requested")
	}
	if w.Waiting {
		notes = append(notes, "has lent its seat")
	}
	if w.Stale {
		notes = append(notes, "to be renewed")
	}
	row.Note = strings.Join(notes, ", ")
	return row
}

// Look says when a look's stacks were taken, and how long ago that is.
func Look(l viewer.Look, now time.Time) string {
	when := func(t time.Time) string {
		if age := now.Sub(t); age >= time.Second {
			return Clock(t) + ", " + Elapsed(age) + " ago"
		}
		return Clock(t)
	}
	switch {
	case l.Captured && l.Taken.IsZero():
		return "Stacks taken as the pool turned unhealthy, at about " + when(l.Time)
	case l.Captured:
		return "Stacks taken as the pool turned unhealthy, at " + when(l.Taken)
	case l.Taken.IsZero():
		return "Asked at " + when(l.Time) + "; this agent does not say how old its stacks are"
	}
	return "Stacks taken at " + when(l.Taken)
}

// Sharers counts the workers that have a stack.
func Sharers(s *protocol.Stack) string {
	if s.Idle {
		return human.Count(s.Count, "idle worker")
	}
	return human.Count(s.Count, "worker")
}

// Plumbing reports whether a function is the runtime's or the pool's, and so
// not where the reader should look first.
func Plumbing(function string) bool {
	for _, prefix := range []string{"runtime.", "runtime/", "internal/"} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return strings.Contains(function, "/lifeguard/pool.") || strings.Contains(function, "/lifeguard/pool/")
}

// StacksText lays out stacks as a Go traceback does, to be pasted elsewhere.
func StacksText(stacks []protocol.Stack) string {
	var b strings.Builder
	for i := range stacks {
		s := &stacks[i]
		fmt.Fprintln(&b, joined(": ", Sharers(s), protocol.OneLine(strings.Join(s.Workers, ", "))))
		fmt.Fprintln(&b, traceback(s.Calls))
	}
	return b.String()
}

func traceback(calls []protocol.Call) string {
	var b strings.Builder
	for _, c := range calls {
		fmt.Fprintf(&b, "%s\n\t%s:%d\n", protocol.OneLine(c.Func), protocol.OneLine(c.File), c.Line)
	}
	return b.String()
}
