package ctl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

func (o *options) record() *cobra.Command {
	var duration time.Duration
	cmd := &cobra.Command{
		Use:   "record FILE",
		Short: "Save everything to a file, starting with the agent's history",
		Long: `Save frames, verdicts, stacks and changes to a new file, starting with the
history that the agent holds, until --duration is over or a signal comes.

Open the file with "lifeguard FILE", or with --replay here.`,
		Example: `  lifeguardctl record incident.lifeguard --duration 10s
  lifeguardctl record night.lifeguard --saved
  lifeguardctl stats --replay incident.lifeguard`,
		Args: arguments(1, 1),
	}
	cmd.Flags().Var((*durationFlag)(&duration), "duration", "stop after this long")
	cmd.RunE = o.run(needs{history: noHistory, lasting: true}, func(ctx context.Context, s *session, args []string) error {
		path := args[0]
		recorder, err := s.Record(path)
		if err != nil {
			return err
		}
		if duration == 0 {
			s.note("Recording to " + path + ". Press Ctrl-C to stop.")
		}
		timed, stop := limited(ctx, duration)
		defer stop()
		err = s.watch(timed, func() error { return recorder.Progress().Err })
		if err == nil && ctx.Err() == nil {
			_ = recorder.Wait(ctx) // for history that outlasts a short duration; watch has named who is missing
		}
		if err := errors.Join(err, recorder.Close()); err != nil {
			return err
		}
		saved := recorder.Progress()
		result := struct {
			File   string `json:"file"`
			Frames int    `json:"frames"`
			Bytes  uint64 `json:"bytes"`
		}{path, saved.Frames, uint64(saved.Bytes)}
		err = show(s, result, func(sheet *view.Sheet) {
			sheet.Text(view.Plain.Of(fmt.Sprintf("Saved %s, %s, to %s", human.Count(result.Frames, "frame"), human.Bytes(result.Bytes), path)))
		})
		for _, in := range s.Instances() {
			if in.Frame == nil && in.Err != nil {
				err = errors.Join(err, fmt.Errorf("not in the recording: %w", in.Err))
			}
		}
		return err
	})
	return cmd
}

func (o *options) export() *cobra.Command {
	var since time.Duration
	cmd := o.reading(&cobra.Command{
		Use:   "export POOL [FILE]",
		Short: "Write a pool's history as CSV",
		Long:  "Write every sample of a pool's history as CSV, to a new file or standard output.",
		Example: `  lifeguardctl export orders orders.csv --since 5m
  lifeguardctl export orders --replay incident.lifeguard > orders.csv`,
		Args: arguments(1, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return o.completePool(cmd, args, typed)
		},
	})
	o.past(cmd, &since, true, func(ctx context.Context, s *session, args []string) error {
		if s.json {
			return cli.Usagef("export writes CSV; for JSON, use: lifeguardctl history POOL --rows 0 --json")
		}
		p, err := s.onePool(args)
		if err != nil {
			return err
		}
		points, err := s.WholeSeries(ctx, p.Name, s.lastly(since), p.Scope...)
		if err != nil {
			return err
		}
		if len(args) == 1 || args[1] == standardOutput {
			return viewer.WriteCSV(s.out, p.Name, points)
		}
		var content bytes.Buffer
		if err := viewer.WriteCSV(&content, p.Name, points); err != nil {
			return err
		}
		if err := create(args[1], &content); err != nil {
			return err
		}
		s.note(fmt.Sprintf("Wrote %s to %s", human.Count(len(points), "row"), args[1]))
		return nil
	})
	return cmd
}
