package ctl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/plan"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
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
	}, "core", "max")
}

func (o *options) set() *cobra.Command {
	return o.setting(&cobra.Command{
		Use:   "set POOL --SETTING VALUE...",
		Short: "Change any of a pool's settings, all or none",
		Long: `Change any of a pool's settings in one step: all apply, or none does.

A change that would drop queued tasks says how many, and asks first.`,
		Example: `  lifeguardctl set orders --max-queue-wait 500ms
  lifeguardctl set orders --max-queue-wait 500ms --yes --for 5m
  lifeguardctl set search --growth eager --max 32 --queue 1000`,
	}, each(viewer.Fields(), func(f viewer.Field) string { return f.Name })...)
}

// setting makes cmd change the settings with these names, each through a flag.
func (o *options) setting(cmd *cobra.Command, names ...string) *cobra.Command {
	var patch protocol.Patch
	for _, f := range viewer.Fields() {
		if slices.Contains(names, f.Name) {
			cmd.Flags().Func(f.Name, f.Help, func(text string) error { return f.Parse(text, &patch) })
			must(cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(f.Choices, cobra.ShellCompDirectiveNoFileComp)))
		}
	}
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), o.completePool
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if patch.IsZero() {
			return errors.New("say what to change, with any of --" + strings.Join(names, ", --"))
		}
		return nil
	}
	return o.patching(cmd, &patch)
}

func (o *options) resizeQueue() *cobra.Command {
	var patch protocol.Patch
	return o.patching(&cobra.Command{
		Use:   "resize-queue POOL CAPACITY",
		Short: "Change how many tasks may wait",
		Long: `Change how many tasks may wait: a number, 0 for direct hand-off, or unbounded.
Shrinking drops no task; new ones are turned away until there is room.`,
		Example: `  lifeguardctl resize-queue orders 500
  lifeguardctl resize-queue orders 10k --for 10m`,
		Args: arguments(2, 2), ValidArgsFunction: o.completePool,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			patch, err = viewer.ParsePatch(map[string]string{"queue": args[1]})
			return err
		},
	}, &patch)
}

func (o *options) patching(cmd *cobra.Command, patch *protocol.Patch) *cobra.Command {
	cmd.RunE = o.run(needs{history: noHistory}, func(ctx context.Context, s *session, args []string) error {
		return s.send(ctx, args[0], protocol.Command{Op: protocol.OpSet, Patch: *patch, For: s.trial})
	})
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
	cmd.RunE = o.run(needs{history: noHistory}, func(ctx context.Context, s *session, args []string) error {
		var change plan.Plan
		p, err := s.pool(args[0])
		id, numbered := parseID(args[0])
		switch {
		case numbered && err == nil && !strings.Contains(args[0], "#") && !s.fleet():
			err = fmt.Errorf("%d is also the name of a pool; find the change's number with the changes command, and write it as '#N'", id)
		case err == nil:
			change, err = plan.Latest(s.Monitor, op, p.Name)
		case numbered:
			change, err = plan.Numbered(s.Monitor, op, id)
		}
		if err != nil {
			return err
		}
		return s.change(ctx, change)
	})
	return o.changing(cmd)
}

func parseID(text string) (uint64, bool) {
	id, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 64)
	return id, err == nil
}
