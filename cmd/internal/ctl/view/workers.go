package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Workers adds what a pool's workers were doing at a look, and their stacks. It
// lists at most limit workers, or all if limit is 0.
func (s *Sheet) Workers(l viewer.Look, now time.Time, limit int) {
	s.Line(Strong.Of(l.Pool + " on " + l.Label))
	w := l.Workers
	switch {
	case l.Err != nil:
		s.Text(Bad.Of(l.Err.Error()))
		return
	case len(w.Workers) == 0:
		s.Text(Plain.Of("The pool has no workers."))
		return
	}
	var shown []say.WorkerRow
	for _, worker := range w.Workers[:min(cmp.Or(limit, len(w.Workers)), len(w.Workers))] {
		shown = append(shown, say.Worker(worker, l.Time))
	}
	type row = say.WorkerRow
	columns := []Column[row]{
		prose("WORKER", 0, func(w row) string { return w.Name }),
		figure("AGE", 1, func(w row) say.Cell { return w.Age }),
		figure("TASK ID", 0, func(w row) say.Cell { return w.ID }),
		figure("RUNNING", 0, func(w row) say.Cell { return w.Running }),
		prose("TASK", 0, func(w row) string { return w.Task }),
	}
	if slices.ContainsFunc(shown, func(w row) bool { return w.Note != "" }) {
		columns = append(columns, Column[row]{Title: "NOTE", Cell: func(w row) Styled { return Warning.Of(w.Note) }})
	}
	s.Table(NewTable(shown, columns...))
	if more := len(w.Workers) - len(shown) + w.Omitted; more > 0 {
		s.Line(Faint.Of(fmt.Sprintf("and %d more, none running longer", more)))
	}
	s.Text(Faint.Of(say.Look(l, now) + "."))
	for _, stack := range w.Stacks {
		s.Gap()
		s.stack(stack)
	}
}

func (s *Sheet) stack(stack protocol.Stack) {
	const mostNames = 4
	names := strings.Join(stack.Workers[:min(mostNames, len(stack.Workers))], ", ")
	if more := stack.Count - min(mostNames, len(stack.Workers)); more > 0 && names != "" {
		names += fmt.Sprintf(" and %d more", more)
	}
	if stack.Idle {
		s.Line(Strong.Of(say.Sharers(&stack)+": "), Faint.Of(names))
		return
	}
	s.Line(Strong.Of(say.Sharers(&stack)+" here: "), Faint.Of(names))
	s.calls(stack.Calls)
}

func (s *Sheet) calls(calls []protocol.Call) {
	for _, call := range calls {
		function, file := call.Func, call.File
		if s.Width > 0 { // what tells calls apart is at the end of their names
			function, file = lastParts(function, 1), lastParts(file, 2)
		}
		tone := Plain
		if say.Plumbing(call.Func) {
			tone = Faint
		}
		s.Line(tone.Of("  "+function), Faint.Of(fmt.Sprintf("  %s:%d", file, call.Line)))
	}
}

func lastParts(path string, n int) string {
	parts := strings.Split(path, "/")
	return strings.Join(parts[max(0, len(parts)-n):], "/")
}
