// Command drill stages incidents in a small HTTP service on PostgreSQL, and
// presses whatever button Lifeguard offers. It fails unless the verdict names
// the culprit in time, and the advice saves what can be saved and does no harm.
// It also fails unless an adaptive pool does nearly as well as the best fixed size.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/postgres"
	"github.com/lifeguard-pools/lifeguard/internal/human"
)

type options struct {
	seed      uint64
	atOnce    int
	knownCure bool
}

func main() { cli.Main(newCommand()) }

func newCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "drill [INCIDENT...]",
		Short: "Stage incidents, follow the advice, and check that it helps",
		Long: "Stage incidents, follow the advice, and check that it helps.\n\nThe incidents are " + namesOf(incidents(1)) +
			".\nAn adaptive pool is compared with fixed sizes in " + namesOf(loads(1)) + ".",
		RunE: func(cmd *cobra.Command, names []string) error {
			if o.atOnce < 1 {
				return cli.Usagef("--at-once must be at least 1")
			}
			chosen, err := choose(append(incidents(scaleOf(o.seed)), loads(scaleOf(o.seed))...), names)
			if err != nil {
				return err
			}
			return drill(cmd.Context(), cmd.OutOrStdout(), chosen, o)
		},
	}
	cmd.Flags().Uint64Var(&o.seed, "seed", 1, "draws the requests and, unless it is 1, scales the sizes and the load")
	cmd.Flags().IntVar(&o.atOnce, "at-once", 4, "how many incidents run side by side")
	cmd.Flags().BoolVar(&o.knownCure, "known-cure", false, "apply each incident's known cure in place of the advice, to show what can be saved")
	return cmd
}

func namesOf(all []incident) string {
	var names []string
	for _, in := range all {
		names = append(names, in.name)
	}
	return strings.Join(names, ", ")
}

// choose returns the named incidents, or all if none is named.
func choose(all []incident, names []string) (chosen []incident, err error) {
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(in incident) bool { return strings.EqualFold(in.name, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, cli.Usagef("no incident is named %q; there are %s", name, namesOf(all))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func drill(ctx context.Context, out io.Writer, chosen []incident, o options) (err error) {
	server, err := postgres.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(out, "Seed %d, scale %.2f.\n", o.seed, scaleOf(o.seed))
	staged := slices.DeleteFunc(slices.Clone(chosen), func(in incident) bool { return in.isLoad() })
	compared := slices.DeleteFunc(slices.Clone(chosen), func(in incident) bool { return !in.isLoad() })
	missed, err := stageAll(ctx, out, server.URL(), staged, o)
	if err != nil {
		return err
	}
	short, err := compareSizes(ctx, out, server.URL(), compared, o.seed)
	if err != nil {
		return err
	}
	if missed += short; missed > 0 {
		return fmt.Errorf("%d of %s missed", missed, human.Count(len(chosen), "incident"))
	}
	fmt.Fprintln(out, "PASS")
	return nil
}

// stageAll returns how many of the incidents missed.
func stageAll(ctx context.Context, out io.Writer, databaseURL string, chosen []incident, o options) (missed int, err error) {
	if len(chosen) == 0 {
		return 0, nil
	}
	how, tending := followAdvice, "a newcomer presses whatever is offered"
	if o.knownCure {
		how, tending = applyKnownCure, "the known cure is applied after "+human.Duration(verdictDue)
	}
	fmt.Fprintf(out, "Each incident takes a minute, and %d run at once.\n", min(o.atOnce, len(chosen)))
	fmt.Fprintf(out, "Two shops get the same requests. One is left alone; in the other, %s.\n", tending)

	var results []result
	for wave := range slices.Chunk(chosen, o.atOnce) {
		staged, errs := make([]result, len(wave)), make([]error, len(wave))
		var shops sync.WaitGroup
		for i := range wave {
			shops.Go(func() { staged[i], errs[i] = stageTwice(ctx, databaseURL, &wave[i], o.seed, how) })
		}
		shops.Wait()
		if err := errors.Join(errs...); err != nil {
			return 0, err
		}
		for _, r := range staged {
			r.tell(out)
		}
		results = append(results, staged...)
	}
	return summarize(out, results), nil
}
