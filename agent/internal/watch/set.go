package watch

import (
	"errors"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	longestTrial = 24 * time.Hour

	// attempts is how often a change is tried while the application keeps
	// changing the same pool.
	attempts = 100

	// hookPatience is how long a change waits for the pool's OnError, and
	// hookRounds how many times if that hook changes the settings again.
	hookPatience = 100 * time.Millisecond
	hookRounds   = 20
)

var errMoved = protocol.Refuse(protocol.CodeConflict, "the application keeps changing the pool's settings; try again")

// retry repeats a change that was worked out for settings that no longer hold.
func retry(attempt func() (protocol.Reply, error)) (reply protocol.Reply, err error) {
	for range attempts {
		if reply, err = attempt(); !errors.Is(err, errMoved) {
			break
		}
	}
	return reply, err
}

func (w *Watch) setLocked(p *watched, cmd protocol.Command, from string) (protocol.Reply, error) {
	switch {
	case cmd.Patch.IsZero():
		return protocol.Reply{}, protocol.Refuse(protocol.CodeInvalid, "the command names no setting to change")
	case cmd.For < 0:
		return protocol.Reply{}, protocol.Refuse(protocol.CodeInvalid, "a trial cannot last %v", cmd.For)
	case cmd.For > longestTrial:
		return protocol.Reply{}, protocol.Refuse(protocol.CodeLimit, "a trial can last %s at most", protocol.FormatDuration(longestTrial))
	}
	return retry(func() (protocol.Reply, error) { return w.trySetLocked(p, w.currentLocked(p), cmd, from) })
}

func (w *Watch) trySetLocked(p *watched, s *protocol.Pool, cmd protocol.Command, from string) (protocol.Reply, error) {
	to, err := p.valid(cmd.Patch.Apply(s.Settings))
	if err == nil {
		err = p.withinLimits(s.Settings, to)
	}
	if err != nil {
		return protocol.Reply{}, err
	}
	reply, err := p.confirm(s, to, cmd)
	// Asking for what a trial has set changes nothing now, but has to outlast that trial.
	held := fieldsOf(protocol.Diff(s.Settings, to)) | fieldsOf(cmd.Patch)&p.onTrial()
	if err != nil || cmd.Preview || held == 0 {
		return reply, err
	}
	if err := p.swap(s.Settings, to); err != nil {
		return protocol.Reply{}, err
	}

	c := &change{held: held, restore: s.Settings}
	entry := protocol.Change{Op: protocol.OpSet, From: from, Old: s.Settings, New: to, Status: protocol.Applied}
	if cmd.For > 0 {
		entry.Status, entry.Until = protocol.OnTrial, w.now().Add(cmd.For)
		w.beginTrialLocked(p, c, s, cmd.For)
	}
	w.recordLocked(p, c, entry, s)
	reply.Event = new(c.event)
	return reply, nil
}

// valid returns s as the pool would hold it, or the reason why it would not.
func (p *watched) valid(s protocol.Settings) (protocol.Settings, error) {
	parsed, err := snapshot.ParseSettings(s)
	if err != nil {
		return s, err
	}
	return snapshot.Settings(parsed), p.service.Check(parsed)
}

// withinLimits lets a size come down from wherever the application has put it.
func (p *watched) withinLimits(from, to protocol.Settings) error {
	const over = "%s is over the limit of %d for pool %q; the application sets it in the agent's Limits"
	switch limit := p.limits.MaxWorkers; {
	case to.MaxWorkers > max(limit, from.MaxWorkers):
		return protocol.Refuse(protocol.CodeLimit, over, protocol.Patch{MaxWorkers: &to.MaxWorkers}, limit, p.name)
	case to.CoreWorkers > max(limit, from.CoreWorkers):
		return protocol.Refuse(protocol.CodeLimit, over, protocol.Patch{CoreWorkers: &to.CoreWorkers}, limit, p.name)
	case to.QueueCapacity > max(p.limits.QueueCapacity, from.QueueCapacity):
		return protocol.Refuse(protocol.CodeLimit, over, protocol.Patch{QueueCapacity: &to.QueueCapacity}, p.limits.QueueCapacity, p.name)
	}
	return nil
}

// confirm says what a change would come to, and refuses one that drops queued
// tasks without the sender's word.
func (p *watched) confirm(s *protocol.Pool, to protocol.Settings, cmd protocol.Command) (protocol.Reply, error) {
	if s.State == protocol.Terminated {
		return protocol.Reply{}, protocol.Refuse(protocol.CodeInvalid, "pool %q has shut down", p.name)
	}
	reply := protocol.Reply{Settings: &to}
	if old := s.Settings.MaxQueueWait; to.MaxQueueWait > 0 && (old == 0 || to.MaxQueueWait < old) {
		reply.Drops = p.service.QueuedLongerThan(to.MaxQueueWait)
	}
	if reply.Drops == 0 || cmd.Confirm || cmd.Preview {
		return reply, nil
	}
	return protocol.Reply{Drops: reply.Drops}, protocol.Refuse(protocol.CodeUnconfirmed,
		"%v would drop %d of the tasks queued in pool %q; confirm it to go ahead",
		protocol.Patch{MaxQueueWait: &to.MaxQueueWait}, reply.Drops, p.name)
}

// swap changes the pool's settings if they are still from.
//
// The pool reports the tasks that a change drops before Update returns. That
// runs the application's OnError, which may block or call the agent, so it
// happens on a goroutine that the watch can leave behind.
func (p *watched) swap(from, to protocol.Settings) error {
	parsed, err := snapshot.ParseSettings(to)
	if err != nil || from == to {
		return err
	}
	done := make(chan error, 1)
	go func() {
		var err, failure error
		defer func() { done <- errors.Join(err, failure) }()
		failure = guard.Run(func() {
			_, err = p.service.Update(func(s *pool.Settings) error {
				if snapshot.Settings(*s) != from {
					return errMoved
				}
				*s = parsed
				return nil
			})
		})
	}()
	for round := 1; ; round++ {
		select {
		case err := <-done:
			return err
		case <-time.After(hookPatience):
			if p.service.Settings() == parsed || round == hookRounds {
				return nil
			}
		}
	}
}
