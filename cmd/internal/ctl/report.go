package ctl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/report"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

const standardOutput = "-"

func (o *options) report() *cobra.Command {
	var since time.Duration
	format := report.Markdown
	cmd := o.reading(&cobra.Command{
		Use:   "report [POOL] FILE",
		Short: "Write up what happened, as HTML or Markdown",
		Long: `Write up the history that the agent holds, or the last hour of a recording: what
went wrong first, the timeline, each change with its effect, charts, errors and
stacks. With a pool, it is about that one and those that held it up.

FILE is new, and ends in .html, or in .md for Markdown. - prints Markdown.`,
		Example: `  lifeguardctl report incident.html
  lifeguardctl report orders ticket.md --since 10m
  lifeguardctl report incident.html --replay incident.lifeguard`,
		Args: arguments(1, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			pools, _ := o.completePool(cmd, args, typed)
			return pools, cobra.ShellCompDirectiveDefault
		},
	})
	cmd.Flags().Var((*durationFlag)(&since), "since", "how far back to go (default all)")
	cmd.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		switch path := args[len(args)-1]; {
		case path != standardOutput:
			format, err = report.FormatOf(path)
		case o.json:
			err = errors.New("--json and the report cannot both go to standard output; give a file")
		}
		return err
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return o.run(needs{history: cmp.Or(since, viewer.Retention), skims: true}, func(ctx context.Context, s *session, args []string) error {
			return s.writeReport(ctx, report.Subject{Since: since}, args[:len(args)-1], args[len(args)-1], format)
		})(cmd, args)
	}
	return cmd
}

func (s *session) writeReport(ctx context.Context, subject report.Subject, pool []string, path string, format report.Format) error {
	if len(pool) > 0 {
		pools, err := s.pools(pool)
		if err != nil {
			return err
		}
		subject.Pools = each(pools, func(p viewer.Pool) viewer.PoolKey { return p.Key })
	}
	r, err := report.Gather(ctx, s.Monitor, subject)
	if err != nil {
		return err
	}
	if path == standardOutput {
		return r.Write(s.out, format)
	}
	var content bytes.Buffer
	if err := r.Write(&content, format); err != nil {
		return err
	}
	result := struct {
		File     string `json:"file"`
		Bytes    int    `json:"bytes"`
		Headline string `json:"headline"`
	}{path, content.Len(), r.Headline}
	if err := create(path, &content); err != nil {
		return err
	}
	return show(s, result, func(sheet *view.Sheet) {
		sheet.Text(view.Plain.Of(r.Headline))
		sheet.Text(view.Faint.Of(fmt.Sprintf("Wrote %s to %s", human.Bytes(uint64(result.Bytes)), path)))
	})
}

// create makes a new file, and leaves none that is cut short.
func create(path string, content *bytes.Buffer) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and is left as it is; give another name", path)
	} else if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // the error to tell of is the first
	}
	return err
}
