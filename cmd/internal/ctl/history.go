package ctl

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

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
