package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Costs adds what each task name takes from a pool: lately or, if total is set
// or no task ended lately, since the pool was made.
func (s *Sheet) Costs(costs []viewer.Cost, total bool) {
	if len(costs) == 0 {
		s.Text(Plain.Of("The pool has had no tasks yet."))
		return
	}
	total = total || !slices.ContainsFunc(costs, func(c viewer.Cost) bool { return c.Recent.Outcomes != protocol.Outcomes{} })
	period := "In the last " + protocol.FormatDuration(viewer.Window)
	task := func(c viewer.Cost) protocol.Task { return c.Recent }
	share := func(c viewer.Cost) float64 { return c.Share }
	if total {
		period = "Since the pool was made"
		task = func(c viewer.Cost) protocol.Task { return c.Total }
		share = func(c viewer.Cost) float64 { return c.TotalShare }
	}
	mean := func(title string, spare int, of func(protocol.Task) protocol.Timing) Column[viewer.Cost] {
		return figure(title, spare, func(c viewer.Cost) string { t := of(task(c)); return duration(t.Count > 0, t.Mean()) })
	}
	columns := []Column[viewer.Cost]{
		prose("TASK", 0, func(c viewer.Cost) string { return c.Name }),
		figure("SHARE", 0, func(c viewer.Cost) string { return protocol.FormatPercent(share(c)) }),
	}
	if !total {
		columns = append(columns,
			figure("WORKERS", 3, func(c viewer.Cost) string { return protocol.FormatNumber(c.Workers) }),
			figure("DONE/S", 4, func(c viewer.Cost) string { return protocol.FormatNumber(c.Rate) }))
	}
	s.Table(NewTable(costs, append(columns,
		whole("OK", 0, func(c viewer.Cost) uint64 { return task(c).Succeeded }),
		trouble(whole("FAILED", 0, func(c viewer.Cost) uint64 { return task(c).Failed })),
		trouble(whole("SHED", 0, func(c viewer.Cost) uint64 { t := task(c); return t.Rejected + t.Dropped() })),
		mean("WAIT", 0, func(t protocol.Task) protocol.Timing { return t.Wait }),
		mean("RUN OK", 0, func(t protocol.Task) protocol.Timing { return t.RunSucceeded }),
		mean("RUN FAILED", 2, func(t protocol.Task) protocol.Timing { return t.RunFailed }),
		mean("RUN CUT", 1, func(t protocol.Task) protocol.Timing { return t.RunInterrupted }),
	)...))
	s.Text(Faint.Of(period + ". Times are means. RUN CUT is of tasks whose context ended."))
}

// A Job is a scheduler's job, and where it runs.
type Job struct {
	Instance string `json:"instance"`
	Pool     string `json:"pool"`
	protocol.Job
}

// JobsOf returns the jobs of every instance of pools.
func JobsOf(pools ...viewer.Pool) []Job {
	jobs := []Job{}
	for _, p := range pools {
		for _, m := range p.Members {
			for _, job := range m.Jobs {
				jobs = append(jobs, Job{m.Label, p.Name, job})
			}
		}
	}
	return jobs
}

// Jobs adds a table of jobs.
func (s *Sheet) Jobs(jobs []Job, now time.Time) {
	if len(jobs) == 0 {
		s.Text(Plain.Of("No jobs are scheduled."))
		return
	}
	columns := ifVaried(jobs, prose("INSTANCE", 0, func(j Job) string { return j.Instance }), prose("POOL", 0, func(j Job) string { return j.Pool }))
	s.Table(NewTable(jobs, append(columns,
		prose("JOB", 0, func(j Job) string { return cmp.Or(j.Name, "(unnamed)") }),
		text("KIND", 3, func(j Job) string { return j.Kind }),
		figure("PERIOD", 2, func(j Job) string { return duration(j.Period > 0, j.Period) }),
		figure("NEXT", 0, func(j Job) string {
			switch {
			case j.Running:
				return "running"
			case j.Next.After(now):
				return "in " + protocol.FormatDuration(j.Next.Sub(now))
			}
			return "due"
		}),
		figure("LATE", 1, func(j Job) string { return duration(j.Runs > 0, j.Lateness) }),
		whole("RUNS", 0, func(j Job) uint64 { return j.Runs }),
		trouble(whole("FAILED", 0, func(j Job) uint64 { return j.Failures })),
		trouble(whole("SKIPPED", 0, func(j Job) uint64 { return j.Skipped })),
	)...))
	for _, j := range jobs {
		if j.LastError != "" {
			s.Text(Warning.Of(cmp.Or(j.Name, "(unnamed)")+" last failed with: "), Plain.Of(j.LastError))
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
