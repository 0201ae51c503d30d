package ctl

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// errBlankName keeps a script's empty variable from standing for the unnamed tasks.
var errBlankName = errors.New("the task name is empty; for tasks that have none, write '(unnamed)'")

func (o *options) limit() *cobra.Command {
	var workers int
	var unseen bool
	cmd := &cobra.Command{
		Use:   "limit POOL NAME N|off",
		Short: "Limit the workers of one task name",
		Long: `Let the tasks of one name have at most N workers on each instance, and the same
share of the queue. With 0 none starts, and off lifts the limit. Running tasks
go on, and other names' limits stay. The tasks command shows the names.`,
		Example: `  lifeguardctl limit orders export 2 --for 10m
  lifeguardctl limit orders export off`,
		Args: arguments(3, 3),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return o.completeTask(cmd, args, typed)
			}
			return o.completePool(cmd, args, typed)
		},
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if strings.TrimSpace(args[1]) == "" {
				return errBlankName
			}
			workers, err = protocol.ParseLimit(args[2])
			return err
		},
		RunE: o.run(needs{history: noHistory, focused: true}, func(ctx context.Context, s *session, args []string) error {
			return s.changeEach(ctx, args, func(p *viewer.Pool) change.Plan {
				plan := change.Set(p, protocol.LimitName(args[1], workers))
				if unseen {
					return plan.EvenIfUnseen()
				}
				return plan
			})
		}),
	}
	cmd.Flags().BoolVar(&unseen, "unseen", false, "allow a name that the pool has not run yet")
	return o.changing(o.tryable(cmd))
}

func (o *options) pause() *cobra.Command {
	return o.pausing(true, &cobra.Command{
		Use:   "pause POOL",
		Short: "Have a pool accept tasks but start none",
		Long: `Have a pool start no task until it is resumed. Running tasks go on. New ones
queue, and meet the rejection policy once the queue is full.`,
		Example: `  lifeguardctl pause mail
  lifeguardctl pause mail --for 2m`,
	})
}

func (o *options) resume() *cobra.Command {
	return o.pausing(false, &cobra.Command{
		Use:   "resume POOL",
		Short: "End a pause",
		Long:  "Have a paused pool start tasks again, whoever paused it.",
		Example: `  lifeguardctl resume mail
  lifeguardctl resume mail --all`,
	})
}

func (o *options) pausing(paused bool, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), o.completePool
	cmd.RunE = o.run(needs{history: noHistory, focused: true}, func(ctx context.Context, s *session, args []string) error {
		return s.changeEach(ctx, args, func(p *viewer.Pool) change.Plan { return change.Pause(p, paused) })
	})
	return o.changing(o.tryable(cmd))
}

func (o *options) cancel() *cobra.Command {
	var name, age string
	var olderThan time.Duration
	cmd := &cobra.Command{
		Use:   "cancel POOL TASK-ID|--name NAME",
		Short: "Cancel one running task, or those of a name",
		Long: `Cancel the context of one running task, or of all that have a name and have run
for some time. The workers command shows the IDs and the names. Queued tasks
stay, and a task that never looks at its context runs on.`,
		Example: `  lifeguardctl cancel orders 4211
  lifeguardctl cancel orders --name export --older-than 10s
  lifeguardctl cancel orders --name export --dry-run`,
		Args: arguments(1, 2), ValidArgsFunction: o.completePool,
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			switch byID, byName, byAge := len(args) == 2, cmd.Flags().Changed("name"), cmd.Flags().Changed("older-than"); {
			case byID && (byName || byAge):
				return errors.New("give a task's ID or --name and --older-than, not both")
			case !byID && !byName:
				return errors.New("an argument is missing; say which tasks to cancel, with an ID or --name NAME")
			case byName && strings.TrimSpace(name) == "":
				return errBlankName
			case byAge:
				olderThan, err = protocol.ParseDuration(age)
			}
			return err
		},
		RunE: o.run(needs{history: noHistory, focused: true}, func(ctx context.Context, s *session, args []string) error {
			if len(args) == 2 {
				return s.cancelOne(ctx, args)
			}
			return s.changeEach(ctx, args, func(p *viewer.Pool) change.Plan { return change.CancelTasks(p, name, olderThan) })
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "cancel the running tasks with this `name`")
	cmd.Flags().StringVar(&age, "older-than", "", "only those that have run for this `time`")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("name", o.completeTask))
	return o.changing(cmd)
}

func (s *session) cancelOne(ctx context.Context, args []string) error {
	id, ok := parseID(args[1])
	switch {
	case !ok:
		return cli.Usagef("%q is not a task ID; the workers command shows them, and --name takes a name", args[1])
	case s.fleet():
		return cli.Usagef("each instance numbers its own tasks; choose one instance")
	}
	return s.changeEach(ctx, args, func(p *viewer.Pool) change.Plan {
		m := p.Telling()
		return change.Cancel(viewer.Look{Instance: m.Instance, Label: m.Label, Pool: p.Name, Run: m.RunID}, protocol.Worker{TaskID: id})
	})
}
