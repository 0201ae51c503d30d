package viewer

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

const (
	searchEvery = 500 * time.Millisecond
	// keepEnded is how long an application that has ended stays on show, for
	// its last minutes to be read and for its restart to take its place.
	keepEnded = 15 * time.Minute
)

// A localAgent is the run that a local instance follows.
type localAgent struct {
	discovery.Entry
	ended time.Time // zero while it runs
}

// A finder is a monitor's search for local agents.
type finder struct {
	started bool
	names   []string
	seen    map[string]bool // the runs in the last list
}

// FollowLocal follows this user's agents on this machine, those that run now and
// those that start later: all of them, or those with one of names. One that
// restarts keeps its instance and its history. The search goes on after an error.
func (m *Monitor) FollowLocal(names ...string) error {
	m.mu.Lock()
	m.finder.names = slices.Clone(names)
	if !m.finder.started && m.replay == nil && m.ctx.Err() == nil {
		m.finder.started = true
		m.running.Go(m.searchOn)
	}
	m.mu.Unlock()
	return m.search()
}

func (m *Monitor) searchOn() {
	ticker := time.NewTicker(searchEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = m.search() // FollowLocal has reported what lasts
		case <-m.ctx.Done():
			return
		}
	}
}

func (m *Monitor) search() error {
	entries, err := discovery.List()
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if names := m.finder.names; len(names) > 0 {
		entries = slices.DeleteFunc(entries, func(e discovery.Entry) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), e.Name) })
		})
	}
	seen, running := m.finder.seen, make(map[string]bool, len(entries))
	for _, e := range entries {
		running[e.Run] = true
	}
	m.finder.seen = running
	entries = slices.DeleteFunc(entries, func(e discovery.Entry) bool { return seen[e.Run] })

	for _, in := range slices.Clone(m.instances) {
		switch {
		case in.local == nil:
		case running[in.local.Run]:
			in.local.ended = time.Time{}
			entries = slices.DeleteFunc(entries, func(e discovery.Entry) bool { return e.Run == in.local.Run })
		case in.local.ended.IsZero():
			in.local.ended = time.Now()
		case time.Since(in.local.ended) > keepEnded || in.latest == nil:
			m.removeLocked(in)
		}
	}
	if len(entries) == 0 {
		return nil
	}
	fleet := len(m.instances) + len(entries)
	for _, e := range entries {
		i := slices.IndexFunc(m.instances, func(in *instance) bool { return in.local != nil && in.ended() && in.local.Name == e.Name })
		if i >= 0 {
			m.instances[i].local = &localAgent{Entry: e}
			m.retargetLocked(m.instances[i], client.Local(e))
		} else if err = m.addLocked(&instance{id: ID("local:" + e.Run), target: client.Local(e), local: &localAgent{Entry: e}}, fleet); err != nil {
			break
		}
	}
	relabel(m.instances)
	return err
}

// ended reports whether in is known to be gone.
func (in *instance) ended() bool {
	return in.local != nil && !in.local.ended.IsZero() || in.seat != nil && errors.Is(in.err, discovery.ErrLeft)
}
