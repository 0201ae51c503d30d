package view

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Pools is a table with a row for each pool, and any further columns.
func Pools(pools []viewer.Pool, further ...Column[viewer.Pool]) Table {
	columns := []Column[viewer.Pool]{
		prose("POOL", 0, func(p viewer.Pool) string { return p.Label }),
		statusColumn(func(p viewer.Pool) say.Status { return say.Pool(&p.Pool, p.Stale) }),
	}
	if slices.ContainsFunc(pools, func(p viewer.Pool) bool { return len(p.Members) > 1 }) {
		columns = append(columns, figure("INSTANCES", 4, func(p viewer.Pool) say.Cell { return say.Figure(true, len(p.Members), say.Count) }))
	}
	columns = append(columns, loadColumns(func(p viewer.Pool) viewer.Load { return p.Load() })...)
	columns = append(columns, figure("COMPLETED", 8, func(p viewer.Pool) say.Cell {
		return say.Figure(p.Reports(viewer.FigureSucceeded), p.Completed(), say.Digits)
	}))
	return NewTable(pools, append(columns, further...)...)
}

// Members is a table with a row for each instance of a pool.
func Members(p *viewer.Pool) Table {
	return NewTable(p.Ranked(), append([]Column[*viewer.Member]{
		prose("INSTANCE", 0, func(m *viewer.Member) string { return m.Label }),
		statusColumn(func(m *viewer.Member) say.Status { return say.Pool(&m.Pool, m.Stale) }),
	}, loadColumns((*viewer.Member).Load)...)...)
}

// Outliers names the instances of a pool whose figures or settings differ from the rest.
func (s *Sheet) Outliers(p *viewer.Pool) {
	usual := "others have"
	if alike, other := p.Agreement(protocol.AllSettings()...); alike > other {
		usual = "most have"
	}
	for _, m := range p.Members {
		if m.Outlier != "" {
			s.Text(Warning.Of(p.Label+" on "+m.Label+" stands out: "), Plain.Of(m.Outlier))
		}
		if !m.Differs.IsZero() {
			s.Text(Warning.Of(p.Label+" on "+m.Label+" differs: "), Plain.Of(fmt.Sprintf("%s, where %s %s", m.Differs, usual, m.Differs.From(p.Settings))))
		}
	}
}

// Diagnosis adds a pool's verdict, which is its first word, with the evidence and advice.
func (s *Sheet) Diagnosis(p *viewer.Pool) {
	d, where, telling := p.Diagnosis, p.Label, p.Telling()
	if p.Stale {
		s.Text(Status(say.Pool(&p.Pool, true)), Faint.Of(" ("+where+") "),
			Plain.Of("When last seen, at "+say.Clock(telling.Time)+", it was "+say.Verdict(d.Verdict).Word+"."))
		return
	}
	if !d.Since.IsZero() && p.InTrouble() {
		where += ", for " + say.Elapsed(telling.Time.Sub(d.Since))
	}
	if len(p.Members) > 1 {
		where += " " + say.Spread(p)
	}
	if p.Age > 0 && !p.InTrouble() {
		where += ", as last seen at " + say.Clock(telling.Time.Add(-p.Age))
	}
	s.Text(Status(say.Verdict(d.Verdict)), Faint.Of(" ("+where+") "), Plain.Of(say.Finding(p, d.Summary)))
	s.advice(d.Advice)
	if limit := say.AdaptiveLimit(p, false); limit != "" {
		s.Text(Plain.Of(limit))
	}
}

// OtherDiagnoses adds those of a pool's sick instances that [Sheet.Diagnosis]
// leaves out. Each has advice of its own.
func (s *Sheet) OtherDiagnoses(p *viewer.Pool) {
	telling := p.Telling().Instance
	for _, m := range p.Members {
		if d := m.Diagnosis; m.Instance != telling && m.Sick() {
			s.Text(Strong.Of(m.Label+": "), Status(say.Verdict(d.Verdict)), Plain.Of(". "+d.Summary))
			s.advice(d.Advice)
		}
	}
}

func (s *Sheet) advice(text string) {
	if text != "" {
		s.Text(Strong.Of("Advice: "), Plain.Of(text))
	}
}
