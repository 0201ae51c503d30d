package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Workers adds what a pool's workers are doing at a time, and their stacks.
// It lists at most limit workers, or all if limit is 0.
func (s *Sheet) Workers(w protocol.Workers, now time.Time, limit int) {
	if len(w.Workers) == 0 {
		s.Text(Plain.Of("The pool has no workers."))
		return
	}
	shown := w.Workers
	if limit > 0 {
		shown = shown[:min(limit, len(shown))]
	}
	type worker = protocol.Worker
	s.Table(NewTable(shown,
		prose("WORKER", 0, func(w worker) string { return w.Name }),
		figure("AGE", 1, func(w worker) string {
			if w.Stale {
				return "(to renew) " + age(now.Sub(w.Born))
			}
			return age(now.Sub(w.Born))
		}),
		figure("TASK ID", 0, func(w worker) string {
			if w.TaskID == 0 {
				return protocol.Unknown
			}
			return fmt.Sprint(w.TaskID)
		}),
		figure("RUNNING", 0, func(w worker) string { return duration(w.TaskID != 0, w.Running) }),
		prose("TASK", 0, func(w worker) string {
			if w.TaskID == 0 {
				return "(idle)"
			}
			return cmp.Or(w.Task, "(unnamed)")
		}),
	))
	if more := len(w.Workers) - len(shown) + w.Omitted; more > 0 {
		s.Line(Faint.Of(fmt.Sprintf("and %d more, none running longer", more)))
	}
	for _, stack := range w.Stacks {
		s.Gap()
		s.stack(stack)
	}
}

func (s *Sheet) stack(stack protocol.Stack) {
	const mostNames = 4
	names := strings.Join(stack.Workers[:min(mostNames, len(stack.Workers))], ", ")
	if more := stack.Count - min(mostNames, len(stack.Workers)); more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	if stack.Idle {
		s.Line(Strong.Of(protocol.FormatCount(stack.Count, "idle worker")+": "), Faint.Of(names))
		return
	}
	s.Line(Strong.Of(protocol.FormatCount(stack.Count, "worker")+" here: "), Faint.Of(names))
	for _, call := range stack.Calls {
		function, file := call.Func, call.File
		if s.Width > 0 { // what tells calls apart is at the end of their names
			function, file = lastParts(function, 1), lastParts(file, 2)
		}
		s.Line(Plain.Of("  "+function), Faint.Of(fmt.Sprintf("  %s:%d", file, call.Line)))
	}
}

func lastParts(path string, n int) string {
	parts := strings.Split(path, "/")
	return strings.Join(parts[max(0, len(parts)-n):], "/")
}
