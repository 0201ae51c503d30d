package view

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Jobs adds a table of jobs.
func (s *Sheet) Jobs(jobs []viewer.Job) {
	if len(jobs) == 0 {
		s.Text(Plain.Of("No jobs are scheduled."))
		return
	}
	type job = viewer.Job
	columns := ifVaried(jobs, prose("INSTANCE", 0, func(j job) string { return j.Instance }), prose("POOL", 0, func(j job) string { return j.Pool }))
	s.Table(NewTable(jobs, append(columns,
		prose("JOB", 0, func(j job) string { return say.Job(j).Name }),
		ranked("SCHEDULE", 2, func(j job) say.Cell { return say.Job(j).Schedule }),
		figure("NEXT", 0, func(j job) say.Cell { return say.Job(j).Next }),
		figure("LATE", 1, func(j job) say.Cell { return say.Job(j).Late }),
		figure("RUNS", 0, func(j job) say.Cell { return say.Job(j).Runs }),
		trouble(figure("FAILED", 0, func(j job) say.Cell { return say.Job(j).Failures })),
		trouble(figure("SKIPPED", 0, func(j job) say.Cell { return say.Job(j).Skipped })),
	)...))
	for i, j := range jobs {
		if !slices.ContainsFunc(jobs[:i], func(told job) bool { return told.Name == j.Name && told.LastError == j.LastError }) {
			s.lastError(say.Job(j).Name, j.LastError)
		}
	}
}

// ifVaried returns those of columns that are not the same in every row.
func ifVaried[T any](rows []T, columns ...Column[T]) (varied []Column[T]) {
	for _, c := range columns {
		for _, row := range rows {
			if c.Cell(row) != c.Cell(rows[0]) {
				varied = append(varied, c)
				break
			}
		}
	}
	return varied
}
