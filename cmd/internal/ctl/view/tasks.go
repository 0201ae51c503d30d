package view

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Costs adds what each task name takes from a pool: lately or, if total is set
// or the pool has been idle lately, since it was made.
func (s *Sheet) Costs(p *viewer.Pool, costs []viewer.Cost, total bool) {
	if len(costs) == 0 {
		s.Text(Plain.Of(say.NoCosts(p)))
		s.sharing(p)
		return
	}
	total = total || idle(costs)
	type row struct {
		say.CostRow
		limit say.Cell
	}
	rows := make([]row, len(costs))
	for i := range costs {
		rows[i] = row{say.Cost(&costs[i], total), say.Limit(p, &costs[i])}
	}
	columns := []Column[row]{
		prose("TASK", 0, func(r row) string { return r.Name }),
		figure("SHARE", 0, func(r row) say.Cell { return r.Share }),
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.limit.Text != "" }) {
		columns = append(columns, figure("LIMIT", 0, func(r row) say.Cell { return r.limit }))
	}
	if !total {
		columns = append(columns,
			figure("WORKERS", 0, func(r row) say.Cell { return r.Busy }),
			figure("DONE/S", 6, func(r row) say.Cell { return r.DoneRate }))
	}
	s.Table(NewTable(rows, append(columns,
		figure("OK", 0, func(r row) say.Cell { return r.Done }),
		trouble(figure("FAILED", 0, func(r row) say.Cell { return r.Failed })),
		trouble(figure("SHED", 0, func(r row) say.Cell { return r.Lost })),
		figure("WAIT", 2, func(r row) say.Cell { return r.Wait }),
		figure("RUN OK", 0, func(r row) say.Cell { return r.RunDone }),
		figure("RUN FAILED", 5, func(r row) say.Cell { return r.RunFailed }),
		figure("RUN CUT", 4, func(r row) say.Cell { return r.RunCut }),
		figure("RUNNING", 3, func(r row) say.Cell { return r.Running }),
		figure("LONGEST", 1, func(r row) say.Cell { return r.Longest }),
	)...))
	s.Text(Faint.Of(period(p, total) + ". Times are means, but for LONGEST: that of the tasks running now. RUN CUT is of tasks whose context ended."))
	for _, r := range rows {
		s.lastError(r.Name, r.LastError)
	}
	s.sharing(p)
}

func idle(costs []viewer.Cost) bool {
	return !slices.ContainsFunc(costs, func(c viewer.Cost) bool { return c.Workers > 0 || c.Recent.Outcomes != protocol.Outcomes{} })
}

func period(p *viewer.Pool, total bool) string {
	words := "In the last " + human.Duration(viewer.Window)
	if total {
		words = "Since the pool was made"
	}
	if p.Load().Stale {
		words += ", as last seen at " + say.Clock(p.Telling().Time.Add(-p.Age))
	}
	return words
}

// sharing adds the heaviest keys and the waits by priority, if the pool has any.
func (s *Sheet) sharing(p *viewer.Pool) {
	if keys := say.Keys(p); keys != nil {
		s.Gap()
		s.Table(NewTable(keys,
			prose("HEAVIEST KEYS", 0, func(r say.KeyRow) string { return r.Key }),
			figure("SHARE", 0, func(r say.KeyRow) say.Cell { return r.Share }),
			figure("RUNNING", 0, func(r say.KeyRow) say.Cell { return r.Running }),
			figure("QUEUED", 0, func(r say.KeyRow) say.Cell { return r.Queued }),
		))
	}
	if priorities := say.Priorities(p); priorities != nil {
		s.Gap()
		s.Table(NewTable(priorities,
			ranked("PRIORITY", 0, func(r say.PriorityRow) say.Cell { return r.Priority }),
			figure("QUEUED", 0, func(r say.PriorityRow) say.Cell { return r.Queued }),
			figure("WAIT P50", 0, func(r say.PriorityRow) say.Cell { return r.P50 }),
			figure("P95", 0, func(r say.PriorityRow) say.Cell { return r.P95 }),
			figure("P99", 0, func(r say.PriorityRow) say.Cell { return r.P99 }),
		))
	}
}

func (s *Sheet) lastError(name, text string) {
	if text != "" {
		s.Text(Warning.Of(name+" last failed with: "), Plain.Of(text))
	}
}
