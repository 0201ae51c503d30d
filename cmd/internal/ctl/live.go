package ctl

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/top"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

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
