// Command soak keeps pools and their agent under load, resizes, renewals and
// passing viewers. It fails if a task is lost, or if the heap or the number of
// goroutines is not flat.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	shortest = 30 * time.Second
	readings = 40

	// stopTimeout bounds each step of stopping, so that a hang fails the run.
	stopTimeout = time.Minute
)

func main() {
	var duration time.Duration
	cmd := &cobra.Command{
		Use:   "soak",
		Short: "Check that a long run loses no task and leaks nothing",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if duration < shortest {
				return cli.Usagef("--duration must be at least %v, or there is no trend to judge", shortest)
			}
			return soak(cmd.Context(), cmd.OutOrStdout(), duration)
		},
	}
	cmd.Flags().DurationVarP(&duration, "duration", "d", 20*time.Minute, "how long to run")
	cli.Main(cmd)
}

func soak(ctx context.Context, out io.Writer, duration time.Duration) error {
	before := runtime.NumGoroutine()
	load, err := newLoad()
	if err != nil {
		return err
	}
	// The heap grows by design until the history is full. The default of 15
	// minutes would leave too little of the run in which it has to be flat.
	history := duration / 4
	a, err := agent.Start(agent.Config{History: history, NoDiscovery: true, Logger: slog.New(slog.DiscardHandler)}, load.services()...)
	if err != nil {
		return errors.Join(err, load.drain())
	}
	fmt.Fprintf(out, "Soaking %d pools for %v. The agent keeps %v of history, and the second half of the run is judged.\n",
		len(load.pools), duration, history)

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	crowd := &viewers{target: client.Target{Addr: a.Addr(), Token: a.Token()}, pools: load.names()}
	var wg sync.WaitGroup
	for _, p := range load.pools {
		wg.Go(func() { stop(p.feed(running)) })
	}
	for range viewersAtOnce {
		wg.Go(func() { stop(crowd.comeAndGo(running)) })
	}
	trend, failure := measure(running, out, duration, load, crowd)
	stop(nil)
	wg.Wait()

	stopErr := errors.Join(a.Close(), load.drain())
	if failure != nil {
		return errors.Join(failure, stopErr)
	}
	fmt.Fprintln(out)
	if err := errors.Join(stopErr, crowd.report(out), load.report(out), trend.report(out), goroutinesReturn(out, before)); err != nil {
		return err
	}
	fmt.Fprintln(out, "PASS")
	return nil
}
