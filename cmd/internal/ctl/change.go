package ctl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var errDeclined = errors.New("nothing was changed")

// changing gives cmd the flags of every change.
func (o *options) changing(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask, even if tasks will be dropped, now or later")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show what would happen, and change nothing")
	return cmd
}

// tryable lets cmd's change be a trial.
func (o *options) tryable(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Var((*durationFlag)(&o.trial), "for", "a trial: undo it after this long, or sooner if it does harm")
	return cmd
}

// change makes the change that plan gives for the pool that args name.
func (s *session) change(ctx context.Context, args []string, plan func(*viewer.Pool) (change.Plan, error)) (change.Report, error) {
	pools, err := s.pools(args)
	if err != nil {
		return change.Report{}, err
	}
	var plans []change.Plan
	var concerned []viewer.Pool
	var reasons []error
	for i := range pools {
		if p, err := plan(&pools[i]); err != nil {
			reasons = append(reasons, err)
		} else {
			plans, concerned = append(plans, p), append(concerned, pools[i])
		}
	}
	switch {
	case len(plans) == 0:
		return change.Report{}, errors.Join(reasons...)
	case len(plans) > 1 && !s.named:
		return change.Report{}, ambiguous(concerned)
	}
	return s.carryOut(ctx, change.Join(plans[0], plans[1:]...))
}

// changeEach is change for a plan that every pool has.
func (s *session) changeEach(ctx context.Context, args []string, plan func(*viewer.Pool) change.Plan) error {
	_, err := s.change(ctx, args, func(p *viewer.Pool) (change.Plan, error) { return plan(p), nil })
	return err
}

// carryOut applies p, or for a dry run previews it, and prints how that went. It
// fails unless it went well everywhere.
func (s *session) carryOut(ctx context.Context, p change.Plan) (change.Report, error) {
	report, err := s.negotiate(ctx, p.For(s.trial))
	if err != nil {
		return report, err
	}
	return report, s.report(report)
}

// negotiate asks what needs asking on the way. With an error nothing was changed.
func (s *session) negotiate(ctx context.Context, p change.Plan) (change.Report, error) {
	switch {
	case s.dryRun:
		return p.Preview(ctx, s.Monitor), nil
	case s.yes:
		return p.Confirmed().Apply(ctx, s.Monitor), nil
	case !s.fleet() && s.interactive && p.Cancels():
		report := p.Preview(ctx, s.Monitor)
		question := report.Outcome()
		if p.Op == protocol.OpCancelTasks {
			question = "This " + report.Results[0].String()
		}
		if report.Err() != nil || report.Cancelled() == 0 && p.Op == protocol.OpCancelTasks {
			return report, nil
		}
		if err := s.approve(ctx, report, question+". Go ahead?"); err != nil {
			return report, err
		}
		return report.Proceed(ctx, s.Monitor), nil
	case !s.fleet():
		report := p.Apply(ctx, s.Monitor)
		if !report.Unconfirmed() || !s.interactive {
			return report, nil
		}
		if err := s.approve(ctx, report, "Go ahead?"); err != nil {
			return report, err
		}
		return report.Proceed(ctx, s.Monitor), nil
	}
	report := p.Preview(ctx, s.Monitor)
	if report.AllFailed() {
		return report, nil
	}
	if s.interactive || report.Risk() != "" {
		if err := s.approve(ctx, report, "Go ahead?"); err != nil {
			return report, err
		}
	}
	report = report.Proceed(ctx, s.Monitor)
	// The report is due even after an interrupt, so any error is a no.
	for s.interactive && report.Failed() != nil && s.approve(ctx, report, "Try the failed ones again?") == nil {
		report = report.Proceed(ctx, s.Monitor)
	}
	return report, nil
}

// approve shows where r stands and what going on would risk, and asks.
func (s *session) approve(ctx context.Context, r change.Report, question string) error {
	if s.fleet() {
		_ = write(s.log, func(sheet *view.Sheet) { sheet.Report(r) }) // as a note
	}
	if !s.interactive {
		return fmt.Errorf("%s Nothing was changed; add --yes to go ahead", r.Risk())
	}
	yes, err := s.confirm(ctx, strings.TrimSpace(r.Risk()+" "+question))
	if err == nil && !yes {
		return errDeclined
	}
	return err
}

func (s *session) report(r change.Report) error {
	err := show(s, reportToJSON(r, s.dryRun), func(sheet *view.Sheet) {
		switch {
		case s.fleet():
			sheet.Report(r)
		case r.Err() == nil && s.dryRun:
			sheet.Text(view.Plain.Of(r.Outcome() + " (a dry run; nothing was changed)"))
		case r.Err() == nil:
			sheet.Text(view.Plain.Of(r.Outcome()))
		}
	})
	failed := r.Failed()
	switch {
	case err != nil || r.Err() == nil:
		return err
	case r.Unconfirmed() && !s.fleet():
		return fmt.Errorf("%w (add --yes); nothing was changed", r.Err())
	case !s.fleet() || failed == nil:
		return r.Err()
	}
	// For an instance that was not reached, only the session knows why.
	err = errors.Join(errors.New(r.Summary()), s.missed)
	switch {
	case r.AllFailed():
		return fmt.Errorf("%w\n%s: %w", err, r.Results[0].Label, r.Results[0].Err)
	case r.Preview:
		return err
	}
	return fmt.Errorf("%w\nTo retry only the rest, run the command again with these as its agents: %s", err, s.flagsFor(failed))
}
