package ctl

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// How much history a command asks for. Less is quicker.
const (
	noHistory     = -1
	recentHistory = viewer.Window + time.Second
	allHistory    = 0
)

// needs are what a command wants of its session.
type needs struct {
	history   time.Duration
	skims     bool // it needs the course of its history, and not each sample
	focused   bool // of the pool that its first argument names, it alone needs a past and task names
	brief     bool // no pool needs task names, unless one is in focus
	anyLocal  bool // with no choice, take all local agents, or none
	lasting   bool // follow local applications through restarts, and keep trying those that fail
	impatient bool // start with the first frame from any instance
}

// A session is one run of a command, on live agents or a recording.
type session struct {
	*viewer.Monitor
	*console
	*options
	recording *viewer.Replay       // nil when live
	dialled   map[viewer.ID]target // by the origin of its instances
	named     bool                 // the command line names each agent or app, and takes no list of them
	missed    error                // of the instances that did not answer
}

// An action is the work of a command.
type action func(ctx context.Context, s *session, args []string) error

// run does act on the chosen agents. Those that do not answer fail the command,
// but only after it has done what it can with the rest.
func (o *options) run(n needs, act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s := &session{console: newConsole(cmd), options: o, named: o.chosen() && !o.all && !o.saved}
		defer s.close()
		if err := s.open(cmd.Context(), n, args); err != nil {
			return err
		}
		if err := act(cmd.Context(), s, args); err != nil || n.lasting {
			return err
		}
		return s.missed
	}
}

// reading gives cmd, which changes nothing, the flags to work on a recording.
func (o *options) reading(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&o.replay, "replay", "", "read this recording `file`, at its end, in place of an agent")
	cmd.Flags().StringVar(&o.at, "at", "", "read it at this `moment`: 14:03:20, 90s in, or -90s from the end")
	return cmd
}

func (s *session) close() {
	if s.recording != nil {
		s.recording.Close()
	} else if s.Monitor != nil {
		s.Close()
	}
}

func (s *session) fleet() bool { return len(s.Instances()) > 1 }

// pools returns the pools that args name, one for each app that has such a
// pool, or with no args all of them.
func (s *session) pools(args []string) ([]viewer.Pool, error) {
	if len(args) == 0 {
		return s.Pools(), nil
	}
	pools, err := viewer.FindPool(args[0], s.Pools())
	if err != nil {
		return nil, errors.Join(err, s.missed)
	}
	return pools, nil
}

// onePool is pools for a command that would have to add them up.
func (s *session) onePool(args []string) (*viewer.Pool, error) {
	pools, err := s.pools(args)
	switch {
	case err != nil:
		return nil, err
	case len(pools) > 1:
		return nil, ambiguous(pools)
	}
	return &pools[0], nil
}

func ambiguous(pools []viewer.Pool) error {
	return cli.Usagef("%d apps have a pool named %q; write one of %s, or add --one-app if they are instances of one",
		len(pools), pools[0].Name, strings.Join(each(pools, func(p viewer.Pool) string { return quoted(p.Key.String()) }), ", "))
}

// scopeOf returns the instances of the apps that some pools belong to.
func scopeOf(pools []viewer.Pool) []viewer.ID {
	return slices.Concat(each(pools, func(p viewer.Pool) []viewer.ID { return p.Scope })...)
}

// limited ends ctx after d, unless d is 0.
func limited(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if d == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, d)
}

// errDone ends a watch without an error.
var errDone = errors.New("done")

// watch calls look many times a second, until it fails or ctx ends.
// It says when an instance is lost or back, so that silence can be trusted.
func (s *session) watch(ctx context.Context, look func() error) error {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	lost := map[viewer.ID]bool{}
	for {
		for _, in := range s.Instances() {
			if down := in.Status == viewer.Stale || in.Err != nil; down && !lost[in.ID] {
				s.note(view.Link(in))
				lost[in.ID] = true
			} else if in.Status == viewer.Live && lost[in.ID] {
				s.note(in.Label + " is back")
				delete(lost, in.ID)
			}
		}
		if err := look(); errors.Is(err, errDone) {
			return nil
		} else if err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}
