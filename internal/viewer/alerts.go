package viewer

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// FiringFirst puts the alerts that are firing before other events, and among them
// the muted ones last. Otherwise the order stays.
func FiringFirst(events []Event) []Event {
	rank := func(e Event) int {
		switch {
		case !e.Firing:
			return 2
		case !e.MutedUntil.IsZero():
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(events), func(a, b Event) int { return rank(a) - rank(b) })
}

// Mutes returns when the last of p's mutes ends, and the instances on which it has one.
func (p *Pool) Mutes() (until time.Time, instances []ID) {
	for i := range p.Members {
		if m := &p.Members[i]; !m.Stale && !m.MutedUntil.IsZero() {
			instances = append(instances, m.Instance)
			if m.MutedUntil.After(until) {
				until = m.MutedUntil
			}
		}
	}
	return until, instances
}

// markFiringLocked takes events newest first.
func (m *Monitor) markFiringLocked(events []Event) {
	type condition struct {
		run, pool string
		kind      protocol.AlertKind
	}
	seen := map[condition]bool{}
	for i := range events {
		if e := &events[i]; e.IsAlert() && !e.Past {
			c := condition{e.Run, e.Pool, e.Alert.Kind}
			e.Firing, seen[c] = !seen[c] && !e.Alert.Recovered, true
		}
		if e := &events[i]; e.Firing {
			if p := poolIn(m.byID[e.Instance].latest, e.Pool, 0); p != nil {
				e.MutedUntil = p.MutedUntil
			}
		}
	}
}

// TakeAlerts returns the alerts that were raised since the last call, oldest
// first. Those from before the monitor connected are only in [Monitor.Events],
// as are muted ones.
func (m *Monitor) TakeAlerts() []Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	alerts := m.alerts
	m.alerts = nil
	return alerts
}
