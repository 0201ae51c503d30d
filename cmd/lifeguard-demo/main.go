// Command lifeguard-demo runs the sample app: a make-believe shop with real
// pools and an agent, for the monitor and lifeguardctl to find.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/sample"
)

func main() { cli.Main(command()) }

func command() *cobra.Command {
	var options sample.Options
	var metrics string
	var quiet bool
	cmd := &cobra.Command{
		Use:   sample.Name,
		Short: "Run a sample app with live pools to try Lifeguard on",
		Long:  long(),
		Example: `  lifeguard-demo                           # then run lifeguard, or lifeguardctl top
  lifeguard-demo --incident stale-work
  lifeguard-demo --metrics 127.0.0.1:9464
  LIFEGUARD_TOKEN=secret lifeguard-demo --addr 127.0.0.1:7070`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !quiet {
				options.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			}
			return run(cmd.Context(), cmd.OutOrStdout(), options, strings.TrimSpace(metrics))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Addr, "addr", "", "`host:port` or :port on loopback for the agent (default: a free port)")
	flags.StringVar(&options.Token, "token", "", "the agent's `token` (default: LIFEGUARD_TOKEN, else a random one)")
	flags.StringVar(&options.Incident, "incident", "", "stage the incident with this `name`")
	flags.StringVar(&metrics, "metrics", "", "serve Prometheus metrics at /metrics on this `host:port`")
	flags.BoolVarP(&quiet, "quiet", "q", false, "do not log alerts and changes")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("incident", cobra.FixedCompletions(sample.IncidentNames(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func long() string {
	var b strings.Builder
	b.WriteString("Run a make-believe shop with real pools, until interrupted. Its orders pool is too small\n" +
		"from the start. The monitor and lifeguardctl on this machine find it by themselves.\n\nIncidents:\n")
	for _, in := range sample.Incidents() {
		fmt.Fprintf(&b, "  %-16s %s, in the pool %s\n", in.Name, in.Title, in.Pool)
	}
	return strings.TrimSpace(b.String())
}

func run(ctx context.Context, out io.Writer, options sample.Options, metricsAddr string) (err error) {
	var metrics net.Listener
	if metricsAddr != "" {
		if metrics, err = net.Listen("tcp", metricsAddr); err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		defer func() { _ = metrics.Close() }() // the server has closed it, if it got that far
	}
	app, err := sample.Start(options)
	if errors.Is(err, sample.ErrUnknownIncident) {
		return cli.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.Close()) }()

	fmt.Fprintf(out, "The agent listens on %s\n", app.Addr())
	if metrics != nil {
		fmt.Fprintf(out, "Metrics are at http://%s/metrics\n", metrics.Addr())
	}
	for _, in := range sample.Incidents() {
		if in.Name == app.Staged() {
			fmt.Fprintf(out, "Staging %s in the pool %s: %s\n", in.Name, in.Pool, in.Description)
		}
	}
	fmt.Fprintln(out, `Open it with "lifeguard" or "lifeguardctl top", and see why orders pile up. Ctrl-C stops it.`)

	if metrics != nil {
		return serveMetrics(ctx, metrics, app)
	}
	<-ctx.Done()
	return nil
}
