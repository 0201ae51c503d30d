package ctl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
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

func (s *session) open(ctx context.Context, n needs, args []string) error {
	switch {
	case s.replay != "" && s.chosen():
		return cli.Usagef("--replay reads a file, so it takes no --addr, --app, --all or --saved")
	case s.replay != "":
		return s.openRecording(n)
	case s.at != "":
		return cli.Usagef("--at needs --replay; for a live agent's past, use the history command")
	}
	targets, err := s.targets(ctx, s.console, n.anyLocal)
	if err != nil {
		return err
	}
	var focus string
	if n.focused && len(args) > 0 {
		focus = args[0]
	}
	if err := s.dial(ctx, targets, n, focus); err != nil {
		return err
	}
	if focus != "" {
		// An agent knows only a pool's exact name, which its first frame tells.
		if meant, err := viewer.FindPool(focus, s.Pools()); err == nil && meant[0].Name != focus {
			s.Close()
			if err := s.dial(ctx, targets, n, meant[0].Name); err != nil {
				return err
			}
		}
	}
	if n.history == recentHistory {
		s.awaitRates(ctx, focus)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if s.missed != nil && slices.ContainsFunc(s.Instances(), func(in viewer.Instance) bool { return in.NeedsToken }) {
		s.missed = fmt.Errorf("%w\n%s", s.missed, s.tokenHint())
	}
	if !s.answered() {
		return s.missed
	}
	return nil
}

// dial follows the targets with a new monitor, and waits for what they have to send.
func (s *session) dial(ctx context.Context, targets []target, n needs, focus string) error {
	if s.only != nil && (len(targets) == 0 || slices.ContainsFunc(targets, func(t target) bool { return t.Name() == "" })) {
		return cli.Usagef("--only chooses among the addresses of a DNS name, so every agent has to be given by one")
	}
	options := viewer.Options{History: n.history, Pool: focus, NoTasks: n.brief && focus == "", By: cli.ViewerName("lifeguardctl"), Timeout: s.timeout, Only: s.only}
	if n.skims {
		const instancesPerStep, longestStep = 4, 16 * time.Second // as a fleet grows, each says less
		options.Step = min(2*viewer.SkimStep*time.Duration(1+len(targets)/instancesPerStep), longestStep)
	}
	if n.history == recentHistory {
		options.Step = time.Second // current figures need only the two ends of their window
	}
	s.use(viewer.New(options))
	if err := s.connect(targets, n.lasting); err != nil {
		return err
	}
	s.missed = s.await(ctx, n.impatient)
	return nil
}

func (s *session) use(m *viewer.Monitor) {
	if s.Monitor = m; s.oneApp {
		m.AsOneApp()
	}
}

// await waits for the instances. If impatient, it gives slow ones and history
// only a moment once there is something to show.
func (s *session) await(ctx context.Context, impatient bool) error {
	for impatient {
		moment, stop := context.WithTimeout(ctx, 300*time.Millisecond)
		err := s.Wait(moment)
		settled := moment.Err() == nil
		stop()
		if settled || ctx.Err() != nil || s.answered() {
			return err
		}
	}
	return s.Wait(ctx)
}

// awaitRates waits for a second sample where the history had none to compare
// with, as when an agent keeps none or samples seldom. It counts samples and
// not time, since a large or busy agent takes longer than its interval.
func (s *session) awaitRates(ctx context.Context, focus string) {
	const mostSamples = 4 // a source that does not answer never gets a rate
	first := map[viewer.ID]uint64{}
	ctx, stop := context.WithTimeout(ctx, s.timeout)
	defer stop()
	for ctx.Err() == nil {
		pools, patient := s.Pools(), map[viewer.ID]bool{}
		if focus != "" {
			pools, _ = viewer.FindPool(focus, pools) // if there is no such pool, the command says so
		}
		for _, in := range s.Instances() {
			if in.Frame != nil {
				first[in.ID] = cmp.Or(first[in.ID], in.Frame.Seq)
				patient[in.ID] = in.Frame.Seq-first[in.ID] < mostSamples
			}
		}
		if !slices.ContainsFunc(pools, func(p viewer.Pool) bool {
			return slices.ContainsFunc(p.Members, func(m viewer.Member) bool { return !m.Stale && !m.Current.Known && patient[m.Instance] })
		}) {
			return
		}
		select {
		case <-s.Changed():
		case <-ctx.Done():
		}
	}
}

func (s *session) answered() bool {
	return slices.ContainsFunc(s.Instances(), func(in viewer.Instance) bool { return in.Frame != nil })
}

func (s *session) connect(targets []target, lasting bool) error {
	var names []string
	if lasting {
		targets = slices.DeleteFunc(targets, func(t target) bool {
			if t.local != "" {
				names = append(names, t.local)
			}
			return t.local != ""
		})
	}
	ids, err := s.ConnectAll(each(targets, func(t target) client.Target { return t.Target })...)
	if err != nil {
		return err
	}
	s.dialled = make(map[viewer.ID]target, len(ids))
	for i, id := range ids {
		s.dialled[id] = targets[i]
	}
	switch {
	case names == nil:
		return nil
	case s.all:
		return s.FollowLocal()
	}
	return s.FollowLocal(names...)
}

// flagsFor returns those that choose just some instances.
func (s *session) flagsFor(ids []viewer.ID) string {
	var flags []string
	for _, id := range ids {
		in, _ := s.Instance(id)
		// A local application that is followed through restarts has no flag from the start.
		if flag := cmp.Or(s.dialled[in.Origin].flag, fmt.Sprint("--app ", in.Hello.PID)); !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
		if s.only != nil || slices.ContainsFunc(s.Instances(), func(other viewer.Instance) bool { return other.Origin == in.Origin && other.ID != id }) {
			flags = append(flags, "--only "+in.IP.String())
		}
	}
	return strings.Join(flags, " ")
}

func (s *session) tokenHint() string {
	switch _, given := s.token(); {
	case s.tokens != nil:
		return "Check --token."
	case given:
		return "The token came from " + cli.TokenEnv + ". An agent on this machine needs none once that is unset."
	}
	return "Give it with --token or " + cli.TokenEnv + ". An agent on this machine needs none: leave out --addr, or use --app."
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
