package ctl

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (o *options) resize() *cobra.Command {
	return o.setting(&cobra.Command{
		Use:   "resize POOL [--core N] [--max N]",
		Short: "Change a pool's core and max workers",
		Long: `Change a pool's core and max workers, together or one alone. A size that is not
given stays as it is. Shrinking never interrupts a task.`,
		Example: `  lifeguardctl resize orders --core 8 --max 16
  lifeguardctl resize orders --max 32 --for 5m
  lifeguardctl resize orders --max 32 --saved --dry-run`,
	}, protocol.Patch{CoreWorkers: new(0), MaxWorkers: new(0)}.Settings())
}

func (o *options) set() *cobra.Command {
	return o.setting(&cobra.Command{
		Use:   "set POOL --SETTING VALUE...",
		Short: "Change any of a pool's settings, all or none",
		Long: `Change any of a pool's settings in one step: all apply, or none does.

A change that would drop queued tasks, or have the pool lose tasks where it
loses none now, says so and asks first.`,
		Example: `  lifeguardctl set orders --max-queue-wait 500ms
  lifeguardctl set orders --max-queue-wait 500ms --yes --for 5m
  lifeguardctl set search --growth eager --max 32 --queue 1000`,
	}, protocol.AllSettings())
}

// setting makes cmd change some settings, each through a flag.
func (o *options) setting(cmd *cobra.Command, settings []protocol.Setting) *cobra.Command {
	typed := map[string]string{}
	for _, s := range settings {
		cmd.Flags().Func(s.Flag, s.Help, func(text string) error {
			if earlier, repeated := typed[s.Flag]; repeated && s.Kind == protocol.NameLimitsSetting {
				text = earlier + ", " + text
			}
			typed[s.Flag] = text
			return nil
		})
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(s.Flag, cobra.FixedCompletions(s.Choices, cobra.ShellCompDirectiveNoFileComp)))
	}
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), o.completePool
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if len(typed) == 0 {
			return errors.New("say what to change, with any of --" + strings.Join(each(settings, func(s protocol.Setting) string { return s.Flag }), ", --"))
		}
		return nil
	}
	return o.patching(cmd, func([]string) map[string]string { return typed })
}

func (o *options) resizeQueue() *cobra.Command {
	return o.patching(&cobra.Command{
		Use:   "resize-queue POOL CAPACITY",
		Short: "Change how many tasks may wait",
		Long: `Change how many tasks may wait: a number, 0 for direct hand-off, or unbounded.
Shrinking drops no task; new ones are turned away until there is room.`,
		Example: `  lifeguardctl resize-queue orders 500
  lifeguardctl resize-queue orders 10k --for 10m`,
		Args: arguments(2, 2), ValidArgsFunction: o.completePool,
	}, func(args []string) map[string]string { return map[string]string{"queue": args[1]} })
}

// patching makes cmd set what typed gives, by the settings' flags.
func (o *options) patching(cmd *cobra.Command, typed func(args []string) map[string]string) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		patch, err := protocol.ParsePatch(typed(args), protocol.Limits{})
		if err != nil {
			// Only the pool knows which sizes it takes.
			if pools, _ := viewer.FindPool(args[0], o.glance(cmd, args)); len(pools) == 1 {
				_, err = pools[0].ParsePatch(typed(args))
			}
			return cli.Usagef("%w", err)
		}
		return o.run(needs{history: noHistory, focused: true}, func(ctx context.Context, s *session, args []string) error {
			return s.changeEach(ctx, args, func(p *viewer.Pool) change.Plan { return change.Set(p, patch) })
		})(cmd, args)
	}
	return o.changing(o.tryable(cmd))
}

func (o *options) keep() *cobra.Command {
	return o.revisiting(protocol.OpKeep, &cobra.Command{
		Use:   "keep POOL|CHANGE",
		Short: "Make a change that is on trial permanent",
		Long:  "Make permanent a pool's newest trial, or the one with a number from the log.",
		Example: `  lifeguardctl keep orders
  lifeguardctl keep 12`,
	})
}

func (o *options) undo() *cobra.Command {
	return o.revisiting(protocol.OpUndo, &cobra.Command{
		Use:   "undo POOL|CHANGE",
		Short: "Take back a change",
		Long: `Take back a pool's newest change that is still in force, or the one with a
number from the log. An undo never overwrites a later change.`,
		Example: `  lifeguardctl undo orders
  lifeguardctl undo 12`,
	})
}

func (o *options) revisiting(op protocol.Op, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), o.completePool
	cmd.RunE = o.run(needs{history: noHistory, brief: true}, func(ctx context.Context, s *session, args []string) error {
		_, notAPool := s.pools(args)
		switch id, numbered := parseID(args[0]); {
		case numbered && notAPool == nil && !strings.Contains(args[0], "#") && !s.fleet():
			return fmt.Errorf("%d is also the name of a pool; find the change's number with the changes command, and write it as '#N'", id)
		case numbered && notAPool != nil:
			plan, err := change.Numbered(s.Monitor, op, id)
			if err == nil {
				_, err = s.carryOut(ctx, plan)
			}
			return err
		}
		_, err := s.change(ctx, args, func(p *viewer.Pool) (change.Plan, error) { return change.Newest(p, s.Events(p.Name, p.Scope...), op) })
		return err
	})
	return o.changing(cmd)
}

func parseID(text string) (uint64, bool) {
	id, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 64)
	return id, err == nil
}
