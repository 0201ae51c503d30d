package ctl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
)

// scriptPatience is how long a renewal is followed when nobody is there to
// interrupt: one task that never ends would hold a script for ever.
const scriptPatience = 10 * time.Second

func (o *options) renew() *cobra.Command {
	var wait time.Duration
	var noWait bool
	cmd := &cobra.Command{
		Use:   "renew POOL",
		Short: "Replace a pool's workers, one at a time",
		Long: `Replace every worker, one for each renewal delay and never during a task, so
that their connections and other local resources are opened afresh.

Progress is shown until the end on a terminal, and else for up to 10 seconds.
The renewal goes on when lifeguardctl stops following it.`,
		Example: `  lifeguardctl renew database
  lifeguardctl renew database --wait 5m`,
		Args: arguments(1, 1), ValidArgsFunction: o.completePool,
	}
	cmd.Flags().Var((*durationFlag)(&wait), "wait", "follow it this long, and fail if it has not ended")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return once it has begun")
	cmd.MarkFlagsMutuallyExclusive("wait", "no-wait")
	cmd.RunE = o.run(needs{history: noHistory, brief: true}, func(ctx context.Context, s *session, args []string) error {
		report, err := s.change(ctx, args, func(p *viewer.Pool) (change.Plan, error) { return change.Renew(p), nil })
		if err != nil || noWait || s.dryRun {
			return err
		}
		patience := wait
		if wait == 0 && !s.interactive {
			patience = scriptPatience
		}
		ctx, stop := limited(ctx, patience)
		defer stop()
		ended, err := s.followRenewal(ctx, report)
		switch {
		case err != nil || ended:
			return err
		case wait > 0:
			return fmt.Errorf("the renewal of %q has not ended, and goes on", report.Plan.Pool)
		}
		s.note("The renewal goes on. See how far it is with: " + s.suggest("stats", args[0]))
		return nil
	})
	return o.changing(cmd)
}

func (s *session) followRenewal(ctx context.Context, report change.Report) (ended bool, err error) {
	pool, start := report.Plan.Pool, time.Now()
	shown := 0
	err = s.watch(ctx, func() error {
		pending := 0
		for _, r := range report.Results {
			in, _ := s.Instance(r.Instance)
			began := r.Reply.Event
			if began == nil || in.Status != viewer.Live || in.Hello.Run != began.Run {
				return fmt.Errorf("lost %s during the renewal, which began there", r.Label)
			}
			if !in.Frame.Time.After(began.Time) {
				return nil // its figures are from before
			}
			p := in.Pool(pool)
			if p == nil {
				return errors.New("the pool was removed from " + r.Label + " during the renewal")
			}
			pending += p.RenewalPending
		}
		if ended = pending == 0; ended {
			s.note(fmt.Sprintf("All workers are renewed, after %s.", human.Duration(time.Since(start).Round(100*time.Millisecond))))
			return errDone
		}
		if pending != shown {
			s.note(human.Count(pending, "worker") + " to go")
			shown = pending
		}
		return nil
	})
	return ended, err
}
