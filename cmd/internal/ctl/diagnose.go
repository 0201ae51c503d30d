package ctl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (o *options) diagnose() *cobra.Command {
	var apply bool
	cmd := &cobra.Command{
		Use:   "diagnose [POOL]",
		Short: "Say what is wrong with a pool, and what to do",
		Long: `Say what is wrong with a pool, or with each pool, worst first. A pool that holds
up others comes before them.

The first word is the verdict. The exit status is 0 for all of them.
` + verdictHelp(),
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
	cmd.RunE = o.run(needs{history: noHistory, brief: true}, func(ctx context.Context, s *session, args []string) error {
		pools, err := s.pools(args)
		if err != nil {
			return err
		}
		slices.SortStableFunc(pools, func(a, b viewer.Pool) int { return viewer.WorstFirst(&a, &b) })
		fill := func(sheet *view.Sheet) {
			for i := range pools {
				sheet.Diagnosis(&pools[i])
				sheet.OtherDiagnoses(&pools[i])
				if hint := s.nextStep(&pools[i], len(args) > 0); hint != "" && (len(args) > 0 || !pools[i].Echoes()) && !apply && s.recording == nil {
					sheet.Text(view.Faint.Of(hint))
				}
			}
		}
		switch asJSON := each(pools, diagnosisToJSON); {
		case len(args) == 0:
			return show(s, asJSON, fill)
		case !apply:
			asJSON[0].OtherApps = asJSON[1:]
			return show(s, asJSON[0], fill)
		case !s.json:
			if err := write(s.out, fill); err != nil {
				return err
			}
		}
		report, err := s.change(ctx, args, func(p *viewer.Pool) (change.Plan, error) {
			// The advice is that which was printed, though a new sample may have come.
			if i := slices.IndexFunc(pools, func(shown viewer.Pool) bool { return shown.Key == p.Key }); i >= 0 {
				p = &pools[i]
			}
			return change.Advised(p)
		})
		if other := report.Plan.Pool; err == nil && other != pools[0].Name && s.trial > 0 && !s.dryRun && !s.json && report.Plan.CanTry() {
			return write(s.out, func(sheet *view.Sheet) {
				sheet.Text(view.Faint.Of("To end the trial: " + s.suggest("keep", other) + ", or " + s.suggest("undo", other)))
			})
		}
		return err
	})
	return o.reading(o.changing(o.tryable(cmd)))
}

func verdictHelp() (help string) {
	for _, v := range protocol.Verdicts() {
		help += fmt.Sprintf("\n  %-16s %s", v.Verdict, v.Meaning)
	}
	return help
}

// nextStep gives the command that cures a pool, or tells more about it.
func (s *session) nextStep(p *viewer.Pool, named bool) string {
	name, how := p.Name, "Add --apply"
	if p.Label != name {
		name = p.Key.String()
	}
	if !named {
		how = "Add " + quoted(name) + " --apply"
	}
	switch advice := change.Advice(p); {
	case advice.CanTry():
		return how + " to " + advice.Deed() + ", and --for 5m to make that a trial."
	case !advice.Empty():
		return how + " to " + advice.Deed() + "."
	}
	switch _, evidence := say.NextStep(p); evidence {
	case protocol.EvidenceStacks:
		return "For the stacks: " + s.suggest("workers", name)
	case protocol.EvidenceTasks:
		return "For the cost by name: " + s.suggest("tasks", name)
	case protocol.EvidenceErrors:
		return "For the errors: " + s.suggest("errors", name)
	}
	return ""
}
