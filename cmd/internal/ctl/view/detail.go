package view

import (
	"fmt"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Detail adds all of a pool's settings and figures.
func (s *Sheet) Detail(p *viewer.Pool) {
	entry := func(title, format string, args ...any) {
		s.Text(Strong.Of(title+": "), Plain.Of(fmt.Sprintf(format, args...)))
	}
	var settings, locked []string
	for _, setting := range protocol.AllSettings() {
		if p.Has(setting) {
			settings = append(settings, setting.Flag+" "+setting.Format(p.Settings))
			if !p.CanSet(setting) {
				locked = append(locked, setting.Flag)
			}
		}
	}
	entry("State", "%s %s", p.State, kindOf(p))
	entry("Settings", "%s", strings.Join(settings, ", "))
	if locked != nil {
		title := "Locked by the application"
		if p.Kind != "" {
			title = "Fixed" // it may be its library that cannot change them
		}
		entry(title, "%s", strings.Join(locked, ", "))
	}
	if limits := limitsOf(p); limits != "" {
		entry("Limits", "%s", limits)
	}

	load := say.Load(p.Load())
	terms := say.TermsOf(p.Kind)
	workers := fmt.Sprintf("%s, with %s", load.Workers, activeWords(load))
	if p.Kind != "" {
		workers = fmt.Sprintf("%s %s, %s %s", load.Workers, terms.Alive, load.Active, terms.Busy)
	}
	queue := load.Queued.Text + " " + terms.Queued
	var renewal string
	if p.Kind == "" {
		workers += fmt.Sprintf(", at most %d so far", p.LargestWorkers)
		queue += fmt.Sprintf(", at most %d so far", p.LargestQueued)
		renewal = fmt.Sprintf("; %d renewed, %d to renew", p.Renewed, p.RenewalPending)
	}
	if p.Kind == "" || p.Reports(protocol.FigureLongestRunning) {
		workers += "; longest task " + say.Duration(p.Reports(protocol.FigureLongestRunning), p.LongestRunning).Text
	}
	entry(terms.Workers, "%s%s", workers, renewal)
	queue += "; oldest " + say.Duration(p.Reports(protocol.FigureOldestQueued), p.OldestQueued).Text
	if p.Reports(protocol.FigureBlocked) {
		queue += "; " + human.Count(p.Blocked, "submitter") + " blocked"
	}
	if p.Held > 0 {
		queue += fmt.Sprintf("; %d held back by a limit or an order", p.Held)
	}
	if p.Scheduler {
		queue += fmt.Sprintf("; %s pending, %s skipped", human.Count(p.Scheduled, "timer"), human.Count(int(p.Skipped), "tick"))
	}
	entry("Queue", "%s", queue)
	if p.Reports(protocol.FigureWaits) {
		entry("Waits", "%d have ended, after %s on average", p.Waits.Count, say.Duration(p.Waits.Count > 0, p.Waits.Mean()))
	}
	if lacking := say.Lacking(&p.Pool); lacking != "" {
		s.Text(Faint.Of(lacking))
	}
	if p.CountsTasks() || p.Reports(protocol.FigureAccepted) {
		s.Gap()
		s.outcomes(p)
	}
	if p.Reports(protocol.FigureWait) || p.Reports(protocol.FigureRun) {
		s.Gap()
		s.percentiles(p.Current)
	}
	s.sharing(p)
}

// limitsOf leaves out the sizes that a source does not have, or cannot change.
func limitsOf(p *viewer.Pool) string {
	var limits []string
	for _, key := range []protocol.SettingKey{protocol.SettingMax, protocol.SettingQueue} {
		if setting, _ := key.Setting(); p.Kind == "" || p.CanSet(setting) {
			_, most, _ := setting.Range(p.Limits)
			limits = append(limits, setting.Flag+" up to "+protocol.FormatCapacity(most))
		}
	}
	return strings.Join(limits, ", ")
}

func kindOf(p *viewer.Pool) string {
	switch {
	case p.Kind != "":
		return string(p.Kind) + " pool"
	case p.Scheduler:
		return "scheduler"
	case p.Ordered:
		return "ordered pool"
	}
	return "pool"
}

// outcomes lists each part below its whole. One that has never come about is left out.
func (s *Sheet) outcomes(p *viewer.Pool) {
	type row struct {
		name        string
		total, rate say.Cell
	}
	rowOf := func(name string, f protocol.Figure, total uint64, rate float64) row {
		return row{name, say.Figure(p.Reports(f), total, say.Digits), say.Figure(p.Current.Measured(f), rate, human.Number)}
	}
	rows := []row{rowOf("arrived", protocol.FigureAccepted, p.Arrived(), p.Current.Arrived)}
	indents := map[protocol.Figure]string{}
	for _, o := range protocol.AllOutcomes() {
		if o.PartOf != "" {
			indents[o.Key] = indents[o.PartOf] + "  "
		}
		always := o.PartOf == "" && (o.Class == protocol.Success || o.Class == protocol.Failure)
		if total := o.Of(p.Outcomes); total > 0 || always {
			rows = append(rows, rowOf(indents[o.Key]+o.Label, o.Key, total, p.Current.Of(o.Key)))
		}
	}
	s.Table(NewTable(rows,
		text("TASKS", 0, func(r row) string { return r.name }),
		figure("TOTAL", 0, func(r row) say.Cell { return r.total }),
		figure("A SECOND", 0, func(r row) say.Cell { return r.rate }),
	))
}

func (s *Sheet) percentiles(f viewer.Figures) {
	type row struct {
		name string
		viewer.Percentiles
	}
	rows := []row{{"queue wait", f.Wait}, {"run time", f.Run}}
	if f.RunFailed.Known || f.RunInterrupted.Known {
		rows = append(rows, row{"  succeeded", f.RunSucceeded}, row{"  failed", f.RunFailed}, row{"  interrupted", f.RunInterrupted})
	}
	s.Table(NewTable(rows,
		text("LAST "+strings.ToUpper(human.Duration(viewer.Window)), 0, func(r row) string { return r.name }),
		figure("P50", 0, func(r row) say.Cell { return say.Duration(r.Known, r.P50) }),
		figure("P95", 0, func(r row) say.Cell { return say.Duration(r.Known, r.P95) }),
		figure("P99", 0, func(r row) say.Cell { return say.Duration(r.Known, r.P99) }),
	))
}
