package viewer

import (
	"slices"
	"time"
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
