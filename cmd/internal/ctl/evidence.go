package ctl

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

func (o *options) errors() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "errors POOL",
		Short: "Show why tasks fail, and the latest panic's stack",
		Long: `Show the commonest errors by task name with their counts, those of the last 5
seconds first, and then the latest panic's stack. Errors that differ only in
ids, addresses, paths or quoted values count as one.`,
		Example: `  lifeguardctl errors orders
  lifeguardctl errors orders --replay incident.lifeguard --at 14:03:20`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: recentHistory, focused: true}, func(_ context.Context, s *session, args []string) error {
			p, err := s.onePool(args)
			if err != nil {
				return err
			}
			e := s.Errors(p.Name, p.Scope...)
			return show(s, e, func(sheet *view.Sheet) { sheet.Errors(p, e, s.Now()) })
		}),
	})
}

// timesJSON is what the times command prints.
type timesJSON struct {
	viewer.Heatmaps
	Tasks []taskTimesJSON `json:"tasks"`
}

type taskTimesJSON struct {
	Name    string        `json:"name"`
	Recent  viewer.Spread `json:"recent"`
	Overall viewer.Spread `json:"overall"`
}

func (o *options) times() *cobra.Command {
	const (
		height     = 32 // lines for the two maps
		jsonPoints = 120
		jsonRows   = 48
	)
	var since time.Duration
	var total bool
	cmd := o.reading(&cobra.Command{
		Use:   "times POOL",
		Short: "Show how waits and run times are spread",
		Long: `Show heat maps of wait and run time over the past that the agent keeps, and each
task name's percentiles over the last 5 seconds. A pool that was idle then shows
those of all its tasks.`,
		Example: `  lifeguardctl times orders
  lifeguardctl times orders --since 2m --total`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
	})
	cmd.Flags().BoolVar(&total, "total", false, "give the percentiles since the pool was made")
	o.past(cmd, &since, false, func(_ context.Context, s *session, args []string) error {
		p, err := s.onePool(args)
		if err != nil {
			return err
		}
		r, costs := s.lastly(since), s.Costs(p.Name, p.Scope...)
		r.Points = jsonPoints
		tasks := each(costs, func(c viewer.Cost) taskTimesJSON { return taskTimesJSON{c.Name, c.Spread(false), c.Spread(true)} })
		return show(s, timesJSON{s.Heatmaps(p.Name, r, jsonRows, p.Scope...), orEmpty(tasks)}, func(sheet *view.Sheet) {
			sheet.Heatmaps(s.Monitor, p, r, height)
			sheet.Percentiles(p, costs, total)
		})
	})
	return cmd
}
