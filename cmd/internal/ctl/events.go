package ctl

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

func (o *options) changes() *cobra.Command {
	return o.eventLog(viewer.Event.IsChange, "No change has been made.", &cobra.Command{
		Use:   "changes [POOL]",
		Short: "Show the change log",
		Long:  "Show each change, oldest first: when, from where, old and new, and how the pool\ndid before and after.",
		Example: `  lifeguardctl changes
  lifeguardctl changes orders --follow`,
	})
}

func (o *options) alerts() *cobra.Command {
	return o.eventLog(viewer.Event.IsAlert, "There has been no alert.", &cobra.Command{
		Use:   "alerts [POOL]",
		Short: "Show alerts and their recoveries",
		Example: `  lifeguardctl alerts
  lifeguardctl alerts --follow --json`,
	})
}

// eventLog makes cmd list the events of one kind.
func (o *options) eventLog(kind func(viewer.Event) bool, none string, cmd *cobra.Command) *cobra.Command {
	var follow bool
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing them as they come; with --json, one a line")
	cmd.Args, cmd.ValidArgsFunction = arguments(0, 1), o.completePool
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if follow && o.replay != "" {
			return cli.Usagef("a recording has nothing new to --follow")
		}
		return o.run(needs{history: noHistory, brief: true, lasting: follow}, func(ctx context.Context, s *session, args []string) error {
			var pool string
			var scope []viewer.ID // with none, instances that come later count too
			if len(args) > 0 {
				pools, err := s.pools(args)
				if err != nil {
					return err
				}
				pool = pools[0].Name
				if namesakes, _ := s.pools([]string{pool}); len(namesakes) > len(pools) {
					scope = pools[0].Scope
				}
			}
			list := func() []viewer.Event { return viewer.Only(s.Events(pool, scope...), kind) }
			if follow {
				return s.follow(ctx, list)
			}
			events := list()
			asJSON := each(events, eventToJSON)
			slices.Reverse(asJSON)
			return show(s, asJSON, func(sheet *view.Sheet) {
				if len(events) == 0 {
					sheet.Text(view.Plain.Of(none))
				}
				s.oldestFirst(sheet, events)
			})
		})(cmd, args)
	}
	return o.reading(cmd)
}

func (s *session) oldestFirst(sheet *view.Sheet, events []viewer.Event) {
	now, fleet := s.Now(), s.fleet()
	for _, e := range slices.Backward(events) {
		sheet.Event(e, now, fleet)
	}
}

// follow prints each event once, until ctx ends.
func (s *session) follow(ctx context.Context, list func() []viewer.Event) error {
	type key struct {
		run string
		id  uint64
	}
	var seen map[key]bool
	return s.watch(ctx, func() error {
		events, before := list(), seen
		seen = make(map[key]bool, len(events))
		for _, e := range slices.Backward(events) {
			k := key{e.Run, e.ID}
			seen[k] = true
			var err error
			switch {
			case before[k]:
			case s.json:
				err = printJSON(s.out, eventToJSON(e), "")
			default:
				err = write(s.out, func(sheet *view.Sheet) { sheet.Event(e, s.Now(), s.fleet()) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
