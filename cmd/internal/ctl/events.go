package ctl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (o *options) changes() *cobra.Command {
	return o.eventLog(viewer.Event.InChangeLog, (*session).writeChanges, &cobra.Command{
		Use:   "changes [POOL]",
		Short: "Show the change log",
		Long:  "Show each change, oldest first: when, from where, old and new, and how the pool\ndid before and after. With --follow it shows restarts too, and what they undid.",
		Example: `  lifeguardctl changes
  lifeguardctl changes orders --follow`,
	})
}

func (s *session) writeChanges(sheet *view.Sheet, events []viewer.Event, _ []viewer.Pool) {
	if len(events) == 0 {
		sheet.Text(view.Plain.Of(say.EmptyLog(s.Instances())))
	}
	s.oldestFirst(sheet, events)
}

func (o *options) alerts() *cobra.Command {
	var firing bool
	wanted := func(e viewer.Event) bool { return e.IsAlert() && (e.Firing || !firing) }
	write := func(s *session, sheet *view.Sheet, events []viewer.Event, pools []viewer.Pool) {
		switch {
		case len(events) > 0:
		case firing:
			sheet.Text(view.Plain.Of("No alert is firing."))
		default:
			sheet.Text(view.Plain.Of("There has been no alert."))
		}
		s.writeAlerts(sheet, events, pools)
	}
	cmd := o.eventLog(wanted, write, &cobra.Command{
		Use:   "alerts [POOL]",
		Short: "Show alerts, the firing ones first",
		Example: `  lifeguardctl alerts --firing
  lifeguardctl alerts --match "queue-wait shop-2"
  lifeguardctl alerts --follow --json`,
	})
	cmd.Flags().BoolVar(&firing, "firing", false, "only those that have had no recovery")
	return cmd
}

func (s *session) writeAlerts(sheet *view.Sheet, events []viewer.Event, pools []viewer.Pool) {
	firing := viewer.Only(viewer.FiringFirst(events), func(e viewer.Event) bool { return e.Firing })
	for _, e := range firing {
		s.event(sheet, e)
	}
	if len(firing) > 0 && len(firing) < len(events) {
		sheet.Gap()
		sheet.Text(view.Strong.Of("Earlier:"))
	}
	s.oldestFirst(sheet, viewer.Only(events, func(e viewer.Event) bool { return !e.Firing }))
	if mutes := say.Mutes(pools); mutes != "" {
		sheet.Gap()
		sheet.Text(view.Plain.Of(mutes))
	}
}

// eventLog makes cmd list the events of one kind, which write gets newest first.
func (o *options) eventLog(kind func(viewer.Event) bool, write func(*session, *view.Sheet, []viewer.Event, []viewer.Pool), cmd *cobra.Command) *cobra.Command {
	var follow bool
	var filter string
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing them as they come; with --json, one a line")
	cmd.Flags().StringVar(&filter, "match", "", "only those that have all these `words`")
	cmd.Args, cmd.ValidArgsFunction = arguments(0, 1), o.completePool
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if follow && o.replay != "" {
			return cli.Usagef("a recording has nothing new to --follow")
		}
		return o.run(needs{history: noHistory, brief: true, lasting: follow}, func(ctx context.Context, s *session, args []string) error {
			var pool string
			var scope []viewer.ID // with none, instances that come later count too
			pools, err := s.pools(args)
			if err != nil {
				return err
			}
			if len(args) > 0 {
				pool = pools[0].Name
				if namesakes, _ := s.pools([]string{pool}); len(namesakes) > len(pools) {
					scope = pools[0].Scope
				}
			}
			list := func() []viewer.Event {
				return say.Matching(viewer.Only(s.Events(pool, scope...), kind), filter, s.Now())
			}
			if follow {
				return s.follow(ctx, list)
			}
			events := list()
			asJSON := each(events, eventToJSON)
			slices.Reverse(asJSON)
			return show(s, asJSON, func(sheet *view.Sheet) {
				if len(events) == 0 && strings.TrimSpace(filter) != "" {
					sheet.Text(view.Plain.Of(fmt.Sprintf("Nothing in the log has %q.", filter)))
				} else {
					write(s, sheet, events, pools)
				}
			})
		})(cmd, args)
	}
	return o.reading(cmd)
}

func (s *session) oldestFirst(sheet *view.Sheet, events []viewer.Event) {
	for _, e := range slices.Backward(events) {
		s.event(sheet, e)
	}
}

// event adds an entry of the log, with the commands that would make good what it says is lost.
func (s *session) event(sheet *view.Sheet, e viewer.Event) {
	sheet.Event(e, s.Now(), s.fleet())
	var lost map[string]protocol.Patch
	where := e.Instance
	switch {
	case s.recording != nil:
	case e.IsRestart():
		lost = e.Restart.Lost
	case e.IsLost() && !e.Past:
		lost, where = map[string]protocol.Patch{e.Pool: e.Loss.Patch}, e.Loss.Instance
	}
	for _, pool := range slices.Sorted(maps.Keys(lost)) {
		command := []string{s.suggestOn(where, "set", pool)}
		for _, setting := range lost[pool].Settings() {
			value := setting.Format(lost[pool].Apply(protocol.Settings{}))
			if setting.Kind == protocol.NameLimitsSetting {
				value = lost[pool].NameLimits.String() // with those that it lifts
			}
			command = append(command, "--"+setting.Flag+"="+quoted(value))
		}
		sheet.Indented(view.Faint.Of("To make it again: "), view.Plain.Of(strings.Join(command, " ")))
	}
}

// follow prints each event once, until ctx ends.
func (s *session) follow(ctx context.Context, list func() []viewer.Event) error {
	var seen map[string]bool
	return s.watch(ctx, func() error {
		events, before := list(), seen
		seen = make(map[string]bool, len(events))
		for _, e := range slices.Backward(events) {
			seen[e.Key()] = true
			var err error
			switch {
			case before[e.Key()]:
			case s.json:
				err = printJSON(s.out, eventToJSON(e), false)
			default:
				err = write(s.out, func(sheet *view.Sheet) { s.event(sheet, e) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
