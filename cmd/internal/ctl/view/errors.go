package view

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Errors adds why a pool's tasks fail, and its latest panic.
func (s *Sheet) Errors(p *viewer.Pool, e viewer.Errors, now time.Time) {
	if rows := say.Errors(p, e, now); len(rows) == 0 {
		s.Text(Plain.Of(say.NoErrors(p)))
	} else {
		s.errorTable(rows)
		s.Text(Faint.Of(say.ErrorsNote(e)))
	}
	heading := say.Panic(e, now)
	if heading == "" {
		return
	}
	s.Gap()
	if s.Text(Strong.Of(heading)); e.Panic == nil {
		return
	}
	s.Text(Bad.Of(say.PanicValue(e.Panic)))
	s.calls(e.Panic.Calls)
	if more := say.OmittedCalls(e.Panic); more != "" {
		s.Line(Faint.Of("  " + more))
	}
}

// errorTable has the texts last, so that one that is too long for its line can go on below.
func (s *Sheet) errorTable(rows []say.ErrorRow) {
	type row = say.ErrorRow
	columns := []Column[row]{
		prose("TASK", 0, func(r row) string { return r.Task }),
		figure("COUNT", 0, func(r row) say.Cell { return r.Count }),
		figure("SHARE", 2, func(r row) say.Cell { return r.Share }),
		trouble(figure("NOW/S", 0, func(r row) say.Cell { return r.Rate })),
		figure("LAST", 1, func(r row) say.Cell { return r.Last }),
	}
	if rows[0].Where != "" {
		columns = append(columns, prose("ON", 0, func(r row) string { return r.Where }))
	}
	whole := NewTable(rows, append(columns, text("ERROR", 0, func(r row) string { return r.Text }))...)
	if s.Width == 0 || whole.width() <= s.Width {
		s.Table(whole)
		return
	}
	// The order may be that of the texts, which the table then lacks.
	var sorted []row
	for _, i := range s.Sorting.order(whole) {
		sorted = append(sorted, rows[i-1])
	}
	figures := Sheet{Width: s.Width, Color: s.Color}
	figures.Table(NewTable(sorted, columns...))
	s.Lines = append(s.Lines, figures.Lines[0])
	for i, r := range sorted {
		s.Lines = append(s.Lines, figures.Lines[i+1])
		s.indented("    ", Strong.Of(r.Text))
	}
}
