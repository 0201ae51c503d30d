package ctl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/plan"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (o *options) diagnose() *cobra.Command {
	var apply bool
	cmd := &cobra.Command{
		Use:   "diagnose [POOL]",
		Short: "Say what is wrong with a pool, and what to do",
		Long: `Say what is wrong with a pool, or with each pool, worst first.

The first word is the verdict: stuck, stale-work, cpu-bound, slow-tasks,
max-unreachable, undersized or healthy. The exit status is 0 for all of them.`,
		Example: `  lifeguardctl diagnose orders
  lifeguardctl diagnose orders --apply --for 5m`,
		Args: arguments(0, 1), ValidArgsFunction: o.completePool,
	}
	cmd.Flags().BoolVar(&apply, "apply", false, "make the change that is advised")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		switch {
		case apply && len(args) == 0:
			return errors.New("--apply needs the name of a pool")
		case !apply && (o.trial > 0 || o.dryRun):
			return errors.New("--for and --dry-run need --apply")
		}
		return nil
	}
	cmd.RunE = o.run(needs{history: noHistory}, func(ctx context.Context, s *session, args []string) error {
		pools, err := s.pools(args)
		if err != nil {
			return err
		}
		slices.SortStableFunc(pools, func(a, b viewer.Pool) int {
			return viewer.Severity(b.Diagnosis.Verdict) - viewer.Severity(a.Diagnosis.Verdict)
		})
		fill := func(sheet *view.Sheet) {
			for _, p := range pools {
				s.diagnosis(sheet, p, !apply)
			}
		}
		switch {
		case len(args) == 0:
			return show(s, each(pools, diagnosisToJSON), fill)
		case !apply:
			return show(s, diagnosisToJSON(pools[0]), fill)
		case !s.json:
			if err := write(s.out, fill); err != nil {
				return err
			}
		}
		advice, err := plan.Advice(pools[0])
		if err != nil {
			return err
		}
		return s.change(ctx, advice.For(s.trial))
	})
	return o.reading(o.changing(o.tryable(cmd)))
}

func (s *session) diagnosis(sheet *view.Sheet, p viewer.Pool, hint bool) {
	sheet.Diagnosis(p, s.Now())
	for _, m := range p.Members {
		if len(p.Members) > 1 && viewer.Severity(m.Diagnosis.Verdict) > 0 {
			sheet.Text(view.Strong.Of(m.Label+": "), view.Plain.Of(string(m.Diagnosis.Verdict)+". "+m.Diagnosis.Summary))
		}
	}
	switch d := p.Diagnosis; {
	case !hint || s.recording != nil:
	case !d.Fix.IsZero():
		sheet.Text(view.Faint.Of(fmt.Sprintf("Add --apply to set %s, and --for 5m to make that a trial.", d.Fix)))
	case d.Verdict == protocol.Stuck:
		sheet.Text(view.Faint.Of("For the stacks: lifeguardctl workers " + quoted(p.Name)))
	case d.Verdict == protocol.SlowTasks:
		sheet.Text(view.Faint.Of("For the cost by name: lifeguardctl tasks " + quoted(p.Name)))
	}
}

func (o *options) workers() *cobra.Command {
	var captured bool
	var limit uint
	cmd := &cobra.Command{
		Use:   "workers POOL",
		Short: "Show what each worker runs, and their stacks",
		Long: `Show what each worker runs and for how long, and their stacks grouped by
likeness. The agent also takes the stacks as a pool turns unhealthy; --captured
shows those, newest first, and they are all that a recording has.`,
		Example: `  lifeguardctl workers orders
  lifeguardctl workers orders --captured`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
	}
	cmd.Flags().BoolVar(&captured, "captured", false, "show the stacks taken when the pool turned unhealthy")
	cmd.Flags().UintVar(&limit, "limit", 50, "the most workers to list; 0 lists all")
	type look struct {
		Instance string    `json:"instance"`
		Pool     string    `json:"pool"`
		Time     time.Time `json:"time"`
		protocol.Workers
	}
	cmd.RunE = o.run(needs{history: noHistory}, func(ctx context.Context, s *session, args []string) error {
		p, err := s.pool(args[0])
		if err != nil {
			return err
		}
		looks := []look{}
		if captured = captured || s.recording != nil; captured {
			for _, e := range view.Only(s.Events(p.Name), view.IsCapture) {
				looks = append(looks, look{e.Label, p.Name, e.Time, *e.Stacks})
			}
		} else {
			report := s.Apply(ctx, protocol.Command{Op: protocol.OpWorkers, Pool: p.Name})
			for _, r := range report.Results {
				if r.Reply.Workers != nil {
					looks = append(looks, look{r.Label, p.Name, time.Now(), *r.Reply.Workers})
				}
			}
			if err = report.Err(); len(looks) == 0 {
				return err
			}
		}
		return errors.Join(err, show(s, looks, func(sheet *view.Sheet) {
			if len(looks) == 0 {
				sheet.Text(view.Plain.Of("No stacks were captured. They are taken as a pool turns unhealthy."))
			}
			for _, l := range looks {
				sheet.Gap()
				if captured || s.fleet() {
					sheet.Line(view.Strong.Of(p.Name + " on " + l.Instance + " at " + view.Clock(l.Time)))
				}
				sheet.Workers(l.Workers, l.Time, int(limit))
			}
		}))
	})
	return o.reading(cmd)
}

func (o *options) tasks() *cobra.Command {
	var total bool
	cmd := &cobra.Command{
		Use:   "tasks POOL",
		Short: "Show what each task name costs",
		Long:  "Show each task name's share of the workers, outcomes, and mean wait and run\ntime, over the last 5 seconds. A pool that was idle then shows its totals.",
		Example: `  lifeguardctl tasks orders
  lifeguardctl tasks orders --total`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: recentHistory}, func(_ context.Context, s *session, args []string) error {
			p, err := s.pool(args[0])
			if err != nil {
				return err
			}
			costs := s.Costs(p.Name)
			return show(s, orEmpty(costs), func(sheet *view.Sheet) { sheet.Costs(costs, total) })
		}),
	}
	cmd.Flags().BoolVar(&total, "total", false, "count from when the pool was made")
	return o.reading(cmd)
}

func (o *options) jobs() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "jobs [POOL]",
		Short: "Show schedulers' jobs: next run, lateness and failures",
		Example: `  lifeguardctl jobs
  lifeguardctl jobs housekeeping --json`,
		Args: arguments(0, 1), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: noHistory}, func(_ context.Context, s *session, args []string) error {
			pools, err := s.pools(args)
			if err != nil {
				return err
			}
			if len(args) > 0 && !pools[0].Scheduler {
				return fmt.Errorf("%q is not a scheduler, so it has no jobs; for its task names, use the tasks command", pools[0].Name)
			}
			jobs := view.JobsOf(pools...)
			return show(s, jobs, func(sheet *view.Sheet) { sheet.Jobs(jobs, s.Now()) })
		}),
	})
}

func (o *options) process() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "process",
		Short: "Show the process, from tasks down to cores",
		Long:  "Show the process that hosts the pools: tasks, workers, goroutines, OS threads and\ncores, and its memory, garbage collection and scheduler latency.",
		Example: `  lifeguardctl process
  lifeguardctl process --all --json`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.run(needs{history: recentHistory}, func(_ context.Context, s *session, _ []string) error {
			instances := s.Instances()
			return show(s, each(instances, agentToJSON), func(sheet *view.Sheet) {
				for _, in := range instances {
					if in.Frame != nil {
						sheet.Gap()
						sheet.Process(in, s.ProcessSeries(in.ID, s.lastly(viewer.Window)))
					}
				}
			})
		}),
	})
}

func (o *options) cancel() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel POOL TASK-ID",
		Short: "Cancel one running task",
		Long: `Cancel the context of one running task. The workers command shows the IDs.
A task that never looks at its context runs on.`,
		Example: `  lifeguardctl workers orders
  lifeguardctl cancel orders 4211`,
		Args: arguments(2, 2), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: noHistory}, func(ctx context.Context, s *session, args []string) error {
			id, ok := parseID(args[1])
			switch {
			case !ok:
				return cli.Usagef("%q is not a task ID; the workers command shows them", args[1])
			case s.fleet():
				return cli.Usagef("each instance numbers its own tasks; choose one instance")
			}
			return s.send(ctx, args[0], protocol.Command{Op: protocol.OpCancel, Task: id})
		}),
	}
}
