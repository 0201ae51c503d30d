package ctl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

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

func (s *session) tokenHint() string {
	switch _, given := s.token(); {
	case s.tokens != nil:
		return "Check --token."
	case given:
		return "The token came from " + cli.TokenEnv + ". An agent on this machine needs none once that is unset."
	}
	return "Give it with --token or " + cli.TokenEnv + ". An agent on this machine needs none: leave out --addr, or use --app."
}
