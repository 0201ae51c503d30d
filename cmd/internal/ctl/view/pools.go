package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func condition(p protocol.Pool, stale bool) Span {
	switch {
	case stale:
		return Warning.Of("(no data)")
	case p.State != protocol.Running && viewer.Severity(p.Diagnosis.Verdict) == 0:
		return Warning.Of(string(p.State))
	}
	return verdict(p.Diagnosis.Verdict)
}

// Pools is a table with a row for each pool, and any further columns.
func Pools(pools []viewer.Pool, further ...Column[viewer.Pool]) Table {
	columns := []Column[viewer.Pool]{
		prose("POOL", 0, func(p viewer.Pool) string { return p.Name }),
		{Title: "VERDICT", Cell: func(p viewer.Pool) Span { return condition(p.Pool, p.Stale) }},
	}
	if slices.ContainsFunc(pools, func(p viewer.Pool) bool { return len(p.Members) > 1 }) {
		columns = append(columns, whole("INSTANCES", 4, func(p viewer.Pool) int { return len(p.Members) }))
	}
	columns = append(columns, loadColumns(func(p viewer.Pool) load { return load{p.Active, p.Workers, p.Queued, p.Total, p.Current} })...)
	columns = append(columns, whole("COMPLETED", 8, func(p viewer.Pool) uint64 { return p.Completed() }))
	return NewTable(pools, append(columns, further...)...)
}

// Members is a table with a row for each instance of a pool.
func Members(p viewer.Pool) Table {
	return NewTable(p.Members, append([]Column[viewer.Member]{
		prose("INSTANCE", 0, func(m viewer.Member) string { return m.Label }),
		{Title: "VERDICT", Cell: func(m viewer.Member) Span { return condition(m.Pool, m.Stale) }},
	}, loadColumns(func(m viewer.Member) load {
		sizes := viewer.Sizes{Core: m.Settings.CoreWorkers, Max: m.Settings.MaxWorkers, Capacity: m.Settings.QueueCapacity}
		return load{m.Active, m.Workers, m.Queued, sizes, m.Current}
	})...)...)
}

// Outliers names the instances of a pool whose figures or settings differ from the rest.
func (s *Sheet) Outliers(p viewer.Pool) {
	for _, m := range p.Members {
		if m.Odd != "" {
			s.Text(Warning.Of(p.Name+" on "+m.Label+" stands out: "), Plain.Of(m.Odd))
		}
		if !m.Differs.IsZero() {
			usual := protocol.Diff(m.Settings, p.Settings)
			s.Text(Warning.Of(p.Name+" on "+m.Label+" differs: "), Plain.Of(fmt.Sprintf("%s, where most have %s", m.Differs, usual)))
		}
	}
}

// Diagnosis adds a pool's verdict, which is its first word, with the evidence and advice.
func (s *Sheet) Diagnosis(p viewer.Pool, now time.Time) {
	d := p.Diagnosis
	where := p.Name
	if n := len(p.Members); n > 1 {
		where += fmt.Sprintf(" on %d of %d instances", len(afflicted(p)), n)
	}
	if !d.Since.IsZero() && viewer.Severity(d.Verdict) > 0 {
		where += ", for " + age(now.Sub(d.Since))
	}
	s.Text(verdict(cmp.Or(d.Verdict, protocol.Healthy)), Faint.Of(" ("+where+") "), Plain.Of(d.Summary))
	if d.Advice != "" {
		s.Text(Strong.Of("Advice: "), Plain.Of(d.Advice))
	}
}

// afflicted returns the live instances of a pool that have its worst verdict.
func afflicted(p viewer.Pool) []viewer.Member {
	return slices.DeleteFunc(slices.Clone(p.Members), func(m viewer.Member) bool {
		return m.Diagnosis.Verdict != p.Diagnosis.Verdict || m.Stale != p.Stale
	})
}

// Detail adds all of a pool's settings and figures.
func (s *Sheet) Detail(p viewer.Pool) {
	var settings []string
	for _, f := range viewer.Fields() {
		settings = append(settings, f.Name+" "+f.Format(p.Settings))
	}
	kind := "pool"
	if p.Scheduler {
		kind = "scheduler"
	} else if p.Ordered {
		kind = "ordered pool"
	}
	s.Text(Strong.Of("State: "), Plain.Of(fmt.Sprintf("%s %s", p.State, kind)))
	s.Text(Strong.Of("Settings: "), Plain.Of(strings.Join(settings, ", ")))
	s.Text(Strong.Of("Limits: "), Plain.Of(fmt.Sprintf("max up to %d, queue up to %s", p.Limits.MaxWorkers, protocol.FormatCapacity(p.Limits.QueueCapacity))))
	s.Text(Strong.Of("Workers: "), Plain.Of(fmt.Sprintf("%d, with %d active, at most %d so far; longest task %s; %d renewed, %d to renew",
		p.Workers, p.Active, p.LargestWorkers, protocol.FormatDuration(p.LongestRunning), p.Renewed, p.RenewalPending)))
	queue := fmt.Sprintf("%d queued, at most %d so far; oldest %s; %s blocked",
		p.Queued, p.LargestQueued, protocol.FormatDuration(p.OldestQueued), protocol.FormatCount(p.Blocked, "submitter"))
	if p.Scheduler {
		queue += fmt.Sprintf("; %s pending, %s skipped", protocol.FormatCount(p.Scheduled, "timer"), protocol.FormatCount(int(p.Skipped), "tick"))
	}
	s.Text(Strong.Of("Queue: "), Plain.Of(queue))
	s.Gap()
	s.outcomes(p)
	s.Gap()
	s.percentiles(p.Current)
}

func (s *Sheet) outcomes(p viewer.Pool) {
	type row struct {
		name  string
		total uint64
		rate  float64
	}
	now := p.Current
	rows := []row{{"arrived", p.Arrived(), now.Arrived}, {"succeeded", p.Succeeded, now.Succeeded}, {"failed", p.Failed, now.Failed}}
	rows = append(rows, slices.DeleteFunc([]row{
		{"  interrupted", p.Interrupted, now.Interrupted}, {"  panicked", p.Panicked, -1},
		{"rejected", p.Rejected, now.Rejected}, {"expired", p.Expired, now.Expired}, {"discarded", p.Discarded, now.Discarded},
		{"cancelled", p.Cancelled, now.Cancelled}, {"abandoned", p.Abandoned, now.Abandoned}, {"run by caller", p.CallerRan, now.CallerRan},
	}, func(r row) bool { return r.total == 0 })...)
	s.Table(NewTable(rows,
		text("TASKS", 0, func(r row) string { return r.name }),
		whole("TOTAL", 0, func(r row) uint64 { return r.total }),
		figure("A SECOND", 0, func(r row) string {
			if r.rate < 0 {
				return ""
			}
			return rate(now, r.rate)
		}),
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
		text("LAST "+strings.ToUpper(protocol.FormatDuration(viewer.Window)), 0, func(r row) string { return r.name }),
		figure("P50", 0, func(r row) string { return duration(r.Known, r.P50) }),
		figure("P95", 0, func(r row) string { return duration(r.Known, r.P95) }),
		figure("P99", 0, func(r row) string { return duration(r.Known, r.P99) }),
	))
}
