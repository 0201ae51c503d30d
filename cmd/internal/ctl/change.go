package ctl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/plan"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var errDeclined = errors.New("nothing was changed")

// changing gives cmd the flags of every change.
func (o *options) changing(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask, even if queued tasks will be dropped")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show what would happen, and change nothing")
	return cmd
}

// tryable lets cmd's change be a trial.
func (o *options) tryable(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Var((*span)(&o.trial), "for", "a trial: undo it after this long, or sooner if it does harm")
	return cmd
}

// send makes a change to the pool that a person means by typed.
func (s *session) send(ctx context.Context, typed string, command protocol.Command) error {
	p, err := s.pool(typed)
	if err != nil {
		return err
	}
	command.Pool = p.Name
	return s.change(ctx, plan.Plan{Command: command})
}

func (s *session) change(ctx context.Context, p plan.Plan) error {
	report, err := s.carryOut(ctx, p)
	if err != nil {
		return err
	}
	return s.report(p, report)
}

// carryOut asks what needs asking and applies p, or for a dry run previews it.
// With an error nothing was changed.
func (s *session) carryOut(ctx context.Context, p plan.Plan) (viewer.Report, error) {
	if s.dryRun {
		return p.Preview(ctx, s.Monitor), nil
	}
	drops := s.yes
	if s.fleet() && !s.yes {
		preview := p.Preview(ctx, s.Monitor)
		if len(preview.Failed()) == len(preview.Results) {
			return preview, nil
		}
		if s.interactive || preview.Drops() > 0 {
			_ = write(s.log, func(sheet *view.Sheet) { s.results(sheet, p, preview) }) // as a note
			if err := s.approve(ctx, preview); err != nil {
				return preview, err
			}
			drops = preview.Drops() > 0
		}
	}
	report := p.Apply(ctx, s.Monitor, drops)
	if plan.Unconfirmed(report) && !s.fleet() && s.interactive {
		if err := s.approve(ctx, report); err != nil {
			return report, err
		}
		report = p.Retry(ctx, s.Monitor, true, report)
	}
	for s.fleet() && s.interactive && !s.yes && report.Failed() != nil {
		_ = write(s.log, func(sheet *view.Sheet) { s.results(sheet, p, report) }) // as a note
		if again, _ := s.confirm(ctx, "Try the failed ones again?"); !again {     // the report is due even after an interrupt
			break
		}
		report = p.Retry(ctx, s.Monitor, drops || plan.Unconfirmed(report), report)
	}
	return report, nil
}

func (s *session) approve(ctx context.Context, r viewer.Report) error {
	question := "Go ahead?"
	if n := r.Drops(); n > 0 {
		drops := "drops " + protocol.FormatCount(n, "queued task")
		if !s.interactive {
			return fmt.Errorf("this %s, so nothing was changed; add --yes to go ahead", drops)
		}
		question = "This " + drops + ". " + question
	}
	yes, err := s.confirm(ctx, question)
	if err == nil && !yes {
		return errDeclined
	}
	return err
}

// report prints how a change went, and fails unless it went well everywhere.
func (s *session) report(p plan.Plan, r viewer.Report) error {
	err := show(s, reportToJSON(r, p.Describe), func(sheet *view.Sheet) {
		if s.fleet() || r.Err() == nil {
			s.results(sheet, p, r)
		}
	})
	failed := r.Failed()
	switch {
	case err != nil || r.Err() == nil:
		return err
	case plan.Unconfirmed(r) && !s.fleet():
		return fmt.Errorf("%w (add --yes); nothing was changed", r.Err())
	case !s.fleet() || failed == nil:
		return r.Err()
	}
	// For an instance that was not reached, only the session knows why.
	err = errors.Join(errors.New(r.Summary()), s.missed)
	switch {
	case len(failed) == len(r.Results):
		return fmt.Errorf("%w\n%s: %w", err, r.Results[0].Label, r.Results[0].Err)
	case r.Command.Preview:
		return err
	}
	flags := each(failed, func(id viewer.ID) string { return s.flags[id] })
	return fmt.Errorf("%w\nTo retry only the rest, run the command again with these as its agents: %s", err, strings.Join(flags, " "))
}

func (s *session) results(sheet *view.Sheet, p plan.Plan, r viewer.Report) {
	if s.fleet() {
		sheet.Report(r, p.Describe)
		return
	}
	text := p.Describe(r.Results[0])
	if r.Command.Preview {
		text += " (a dry run; nothing was changed)"
	}
	sheet.Text(view.Strong.Of(r.Command.Pool+": "), view.Plain.Of(text))
}
