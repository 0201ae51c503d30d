package ctl

import (
	"cmp"
	"context"
	"maps"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

func (o *options) list() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "list",
		Short: "List agents and their pools",
		Long:  "List the chosen agents and their pools. With no choice, list all that run on\nthis machine as this user.",
		Example: `  lifeguardctl list
  lifeguardctl list --saved --json`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.run(needs{history: noHistory, brief: true, anyLocal: true}, func(_ context.Context, s *session, _ []string) error {
			instances := s.Instances()
			if len(instances) == 0 {
				s.note(errNoAgent.Error())
			}
			return show(s, each(instances, agentToJSON), func(sheet *view.Sheet) {
				if len(instances) > 0 {
					sheet.Table(view.Instances(instances))
				}
			})
		}),
	})
}

func (o *options) stats() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "stats [POOL]",
		Short: "Show every pool's figures, or all about one",
		Long: `Show every pool's figures, or all of one pool's settings and figures.

Rates and percentiles cover the last 5 seconds. SHED/S is the tasks that were
wanted and never ran. A narrow terminal gets fewer columns.`,
		Example: `  lifeguardctl stats
  lifeguardctl stats orders --all
  lifeguardctl stats --json | jq '.pools[] | {name, queued}'
  lifeguardctl stats --replay incident.lifeguard --at 14:03:20`,
		Args: arguments(0, 1), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: recentHistory, focused: true, brief: true}, func(ctx context.Context, s *session, args []string) error {
			pools, err := s.pools(args)
			if err != nil {
				return err
			}
			asJSON := statsToJSON(s.Monitor, pools)
			if s.json && len(args) == 0 && s.recording == nil {
				if asJSON, err = s.withTaskNames(ctx, asJSON); err != nil {
					return err
				}
			}
			return show(s, asJSON, func(sheet *view.Sheet) {
				s.overview(sheet, pools)
				if len(args) == 0 {
					return
				}
				for i := range pools {
					sheet.Gap()
					sheet.Diagnosis(&pools[i])
					sheet.OtherDiagnoses(&pools[i])
					sheet.Gap()
					sheet.Detail(&pools[i])
					if s.fleet() {
						sheet.Gap()
						sheet.Table(view.Members(&pools[i]))
					}
				}
			})
		}),
	})
}

// withTaskNames reads one more frame of each instance, and gives it the rates of brief.
// Task names are most of a frame, so the several that it takes to have rates came without.
func (s *session) withTaskNames(ctx context.Context, brief statsJSON) (statsJSON, error) {
	var answering []target // one that is silent is not waited for twice
	for _, in := range s.Instances() {
		if t, left := s.dialled[in.Origin]; left && in.Frame != nil {
			answering = append(answering, t)
			delete(s.dialled, in.Origin)
		}
	}
	s.Close()
	missed := s.missed
	if err := cmp.Or(s.dial(ctx, answering, needs{history: noHistory}, ""), ctx.Err()); err != nil {
		return brief, err
	}
	whole := statsJSON{s.Now(), each(s.Pools(), poolToJSON), brief.Agents}
	s.missed = cmp.Or(missed, s.missed)
	s.Close() // or frames, each as large as the output, are decoded while it is printed
	earlier := maps.Collect(brief.entries)
	for key, p := range whole.entries {
		if rated := earlier[key]; rated != nil {
			p.Current, p.Waits, p.Outlier = rated.Current, rated.Waits, rated.Outlier
		}
	}
	return whole, nil
}

func (s *session) overview(sheet *view.Sheet, pools []viewer.Pool) {
	sheet.Heading(s.Monitor)
	sheet.Gap()
	if len(pools) == 0 {
		sheet.Text(view.Plain.Of("No pool is registered."))
		return
	}
	sheet.Table(view.Pools(pools))
	for _, p := range pools {
		sheet.Outliers(&p)
	}
}
