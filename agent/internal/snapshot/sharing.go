package snapshot

import (
	"errors"
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/convert"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// settingsOf adds the pause and the limits, which a pool keeps apart from its settings.
func settingsOf(st *pool.Stats) protocol.Settings {
	limits := map[string]int{}
	for _, t := range st.Tasks {
		if t.Limit >= 0 && !t.Other {
			limits[Name(t.Name)] = t.Limit
		}
	}
	return withSharing(convert.Settings(st.Settings), protocol.Settings{Paused: st.Paused, NameLimits: protocol.LimitsByName(limits)})
}

func withSharing(s, from protocol.Settings) protocol.Settings {
	s.Paused, s.NameLimits = from.Paused, from.NameLimits
	return s
}

func key(k pool.KeyStats) protocol.Key {
	return protocol.Key{Key: Name(k.Key), Running: k.Running, Queued: k.Queued, Weight: k.Weight}
}

func priority(p pool.PriorityStats) protocol.Priority {
	return protocol.Priority{Priority: p.Priority.String(), Queued: p.Queued, Wait: histogram(p.Wait)}
}

// OwnName returns the task name that a pool has for one from the wire. It undoes [Name].
func OwnName(st *pool.Stats, name string) string {
	for _, t := range st.Tasks {
		if Name(t.Name) == name {
			return t.Name
		}
	}
	return name
}

// checkSharing refuses what the pool would refuse, or would take and not do.
func checkSharing(st *pool.Stats, wanted protocol.Settings) error {
	if wanted.Paused && st.State != pool.Running {
		return errors.New("a pool that is shutting down cannot be paused")
	}
	for name := range wanted.NameLimits.Map() {
		switch {
		case st.Ordered:
			return errors.New("an ordered pool runs one task at a time, so it cannot limit a name")
		case len(OwnName(st, name)) > pool.MaxNameLength:
			return fmt.Errorf("%.40q… is longer than a task name can be: %d bytes", name, pool.MaxNameLength)
		}
	}
	return nil
}

// share makes the limits and the pause that a patch names. It stops at the first error.
func (s *Service) share(st *pool.Stats, patch protocol.Patch) error {
	for name, workers := range patch.Limits() {
		if err := s.Pool.LimitName(OwnName(st, name), workers); err != nil {
			return err
		}
	}
	switch {
	case patch.Paused == nil:
	case *patch.Paused:
		s.Pool.Pause()
	default:
		s.Pool.Resume()
	}
	return nil
}
