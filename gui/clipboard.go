package gui

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/internal/report"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// copyVerdicts copies those on show: the open pool's, the alerts', or those of
// the pools in trouble, or else of all.
func (w *Window) copyVerdicts() {
	s := w.navigator.Scene()
	pools := viewer.ByHarm(s.Pools)
	switch alerts := report.Alerts(s.Monitor, s.Events()); {
	case s.At.Section == intent.Alerts && alerts != "":
		w.copy(alerts, "The latest alerts are")
		return
	case s.Pool != nil:
		pools = []*viewer.Pool{s.Pool}
	case pools[0].InTrouble():
		pools = slices.DeleteFunc(pools, func(p *viewer.Pool) bool { return !p.InTrouble() })
	}
	what := "The verdicts are"
	if len(pools) == 1 {
		what = "The verdict of " + pools[0].Label + " is"
	}
	w.copy(report.Verdicts(s.Monitor, pools...), what)
}

func (w *Window) copyStacks(l viewer.Look) {
	w.copy(report.Stacks(w.navigator.Scene().Monitor, l), "The stacks are")
}

func (w *Window) copyPanic(p *viewer.Panic) {
	s := w.navigator.Scene()
	w.copy(report.Panic(s.Monitor, s.At.Pool.Name, p), "The panic is")
}

func (w *Window) copy(text, whatIs string) {
	w.app.Clipboard().SetContent(text)
	w.toast.Done(whatIs + " on the clipboard.")
	w.refresh()
}
