package ctl

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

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
	cmd.RunE = o.run(needs{history: noHistory, brief: true}, func(ctx context.Context, s *session, args []string) error {
		pools, err := s.pools(args)
		if err != nil {
			return err
		}
		var looks []viewer.Look
		if captured || s.recording != nil {
			looks = each(viewer.Only(s.Events(pools[0].Name, scopeOf(pools)...), viewer.Event.IsCapture), viewer.Event.Look)
		} else {
			looks = s.Look(ctx, slices.Concat(each(pools, func(p viewer.Pool) []viewer.Member { return p.Members })...)...)
			looks = slices.DeleteFunc(looks, func(l viewer.Look) bool {
				if l.Err != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", l.Label, l.Err))
				}
				return l.Err != nil
			})
			if len(looks) == 0 {
				return err
			}
		}
		return errors.Join(err, show(s, each(looks, lookToJSON), func(sheet *view.Sheet) {
			if len(looks) == 0 {
				sheet.Text(view.Plain.Of("No stacks were captured. They are taken as a pool turns unhealthy."))
			}
			for _, l := range looks {
				sheet.Gap()
				sheet.Workers(l, s.Now(), int(min(limit, math.MaxInt32)))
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
		Long:  "Show each task name's share of the workers, outcomes, and mean wait and run\ntime over the last 5 seconds, with its running tasks and its latest error. A pool\nthat was idle then shows its totals. The heaviest keys, and the waits by\npriority, follow if the pool has any.",
		Example: `  lifeguardctl tasks orders
  lifeguardctl tasks orders --total`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: recentHistory, focused: true}, func(_ context.Context, s *session, args []string) error {
			p, err := s.onePool(args)
			if err != nil {
				return err
			}
			costs := s.Costs(p.Name, p.Scope...)
			return show(s, orEmpty(costs), func(sheet *view.Sheet) { sheet.Costs(p, costs, total) })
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
		RunE: o.run(needs{history: noHistory, brief: true}, func(_ context.Context, s *session, args []string) error {
			pools, err := s.pools(args)
			if err != nil {
				return err
			}
			if len(args) > 0 && !slices.ContainsFunc(pools, func(p viewer.Pool) bool { return p.Scheduler }) {
				return fmt.Errorf("%q is not a scheduler, so it has no jobs; for its task names, use the tasks command", pools[0].Name)
			}
			jobs := slices.Concat(each(pools, func(p viewer.Pool) []viewer.Job { return p.AllJobs() })...)
			return show(s, orEmpty(jobs), func(sheet *view.Sheet) { sheet.Jobs(jobs) })
		}),
	})
}

func (o *options) process() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "process",
		Short: "Show the process, from tasks down to cores",
		Long:  "Show the process that hosts the pools: tasks, workers, goroutines, OS threads and\ncores, with its memory, garbage collection, scheduler latency and the host's load.",
		Example: `  lifeguardctl process
  lifeguardctl process --all --json`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.run(needs{history: recentHistory, brief: true}, func(_ context.Context, s *session, _ []string) error {
			instances := s.Instances()
			return show(s, each(instances, agentToJSON), func(sheet *view.Sheet) {
				for _, in := range instances {
					if in.Frame != nil {
						sheet.Gap()
						sheet.Process(s.Monitor, &in)
					}
				}
			})
		}),
	})
}
