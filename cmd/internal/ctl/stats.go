package ctl

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/top"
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

func (o *options) top() *cobra.Command {
	interval, duration := time.Second, time.Duration(0)
	cmd := o.reading(&cobra.Command{
		Use:   "top [POOL]",
		Short: "Watch the pools live, and change them",
		Long: `Watch the pools live, and change them from the keyboard; ? lists the keys.

When the output is not a terminal, it prints the figures at every interval.
With --json, each is one line.`,
		Example: `  lifeguardctl top
  lifeguardctl top orders --saved
  lifeguardctl top --replay incident.lifeguard
  lifeguardctl top --json --interval 10s --duration 1h > pools.jsonl`,
		Args: arguments(0, 1), ValidArgsFunction: o.completePool,
	})
	cmd.Flags().Var((*durationFlag)(&interval), "interval", "the time between updates")
	cmd.Flags().Var((*durationFlag)(&duration), "duration", "stop after this long")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		live := !o.json && isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout())
		n := needs{history: recentHistory, brief: !live && !o.json, lasting: true}
		if live {
			n.history, n.impatient = allHistory, true
		}
		return o.run(n, func(ctx context.Context, s *session, args []string) error {
			pools, err := s.pools(args)
			if err != nil {
				return err
			}
			var chosen []viewer.PoolKey
			if len(args) > 0 {
				chosen = each(pools, func(p viewer.Pool) viewer.PoolKey { return p.Key })
			}
			ctx, stop := limited(ctx, duration)
			defer stop()
			if live {
				return top.Run(ctx, top.Config{Monitor: s.Monitor, Replay: s.recording, Pools: chosen, Interval: interval, In: s.in, Out: s.out})
			}
			return s.printEvery(ctx, interval, chosen)
		})(cmd, args)
	}
	return cmd
}

// printEvery prints the figures of the chosen pools, or else of all, until ctx ends.
func (s *session) printEvery(ctx context.Context, interval time.Duration, chosen []viewer.PoolKey) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		pools := slices.DeleteFunc(s.Pools(), func(p viewer.Pool) bool { return chosen != nil && !slices.Contains(chosen, p.Key) })
		var err error
		if s.json {
			err = printJSON(s.out, statsToJSON(s.Monitor, pools), false)
		} else {
			err = write(s.out, func(sheet *view.Sheet) {
				s.overview(sheet, pools)
				sheet.Trouble(s.Instances())
				for _, p := range pools {
					if p.InTrouble() {
						sheet.Diagnosis(&p)
					}
				}
				sheet.Line()
			})
		}
		if err != nil || s.recording != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}

func (o *options) history() *cobra.Command {
	var since time.Duration
	var rows uint
	cmd := o.reading(&cobra.Command{
		Use:   "history POOL",
		Short: "Show how a pool got to where it is",
		Long: `Show the past that the agent keeps, 15 minutes by default, and the changes and
alerts in it. Each row has the rates since the row before, and the highest
gauges in that time.`,
		Example: `  lifeguardctl history orders
  lifeguardctl history orders --since 2m --rows 60`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
	})
	cmd.Flags().UintVar(&rows, "rows", 20, "about how many rows; 0 gives every sample")
	o.past(cmd, &since, false, func(_ context.Context, s *session, args []string) error {
		p, err := s.onePool(args)
		if err != nil {
			return err
		}
		r := s.lastly(since)
		r.Points = int(rows)
		points := s.Series(p.Name, r, p.Scope...)
		if s.recording != nil && (since == 0 || since > viewer.Retention) {
			if from, _ := s.recording.Span(); r.To.Sub(from) > viewer.Retention {
				s.note("This is only the last hour. Use --at for an earlier one, or export for all.")
			}
		}
		return show(s, each(points, pointToJSON), func(sheet *view.Sheet) {
			sheet.Table(view.History(points, viewer.Only(s.Marks(p), viewer.Event.IsRestart)))
			events := viewer.Only(s.Events(p.Name, p.Scope...), func(e viewer.Event) bool { return !e.Time.Before(r.From) })
			if len(events) > 0 {
				sheet.Gap()
				s.oldestFirst(sheet, events)
			}
		})
	})
	return cmd
}

// past makes act the work of cmd, with as much history as its --since asks for.
// An act that reads a recording through by itself needs none of it loaded.
func (o *options) past(cmd *cobra.Command, since *time.Duration, readsThrough bool, act action) {
	cmd.Flags().Var((*durationFlag)(since), "since", "how far back to go (default all)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		history := cmp.Or(*since, viewer.Retention)
		if readsThrough && o.replay != "" {
			history = noHistory
		}
		return o.run(needs{history: history, focused: true}, act)(cmd, args)
	}
}

// lastly is the range of so much time up to now, or of all time for 0.
func (s *session) lastly(since time.Duration) viewer.Range {
	r := viewer.Range{To: s.Now()}
	if since > 0 {
		r.From = r.To.Add(-since)
	}
	return r
}
