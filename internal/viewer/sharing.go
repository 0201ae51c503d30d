package viewer

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// mostKeys is how many of a fleet's keys are shown: as many as one pool lists.
const mostKeys = 8

// A PriorityWait is how the tasks of one priority have fared in the last [Window].
type PriorityWait struct {
	Priority string      `json:"priority"`
	Queued   int         `json:"queued"`
	Wait     Percentiles `json:"wait"`
}

// PriorityWaits returns the priorities that are in use, the highest first.
func (p *Pool) PriorityWaits() (waits []PriorityWait) {
	var recent []protocol.Priority
	for _, m := range p.Counted() {
		recent = addPriorities(recent, m.recentWaits)
	}
	for _, at := range recent {
		waits = append(waits, PriorityWait{at.Priority, at.Queued, percentiles(at.Wait)})
	}
	return waits
}

// waitsSince returns p's priorities with the waits since it was old, which may be nil.
func waitsSince(old, p *protocol.Pool) []protocol.Priority {
	recent := slices.Clone(p.Priorities)
	for i := range recent {
		if old == nil {
			recent[i].Wait = protocol.Histogram{}
		} else if j := priorityIndex(old.Priorities, recent[i].Priority); j >= 0 {
			recent[i].Wait = recent[i].Wait.Sub(old.Priorities[j].Wait)
		}
	}
	return recent
}

func priorityIndex(list []protocol.Priority, name string) int {
	return slices.IndexFunc(list, func(at protocol.Priority) bool { return at.Priority == name })
}

func addPriorities(sum, more []protocol.Priority) []protocol.Priority {
	for _, at := range more {
		i := priorityIndex(sum, at.Priority)
		if i < 0 {
			i, sum = len(sum), append(sum, protocol.Priority{Priority: at.Priority})
		}
		sum[i].Queued, sum[i].Wait = sum[i].Queued+int(gauge(at.Queued)), sum[i].Wait.Add(at.Wait)
	}
	slices.SortStableFunc(sum, func(a, b protocol.Priority) int { return PriorityRank(b.Priority) - PriorityRank(a.Priority) })
	return sum
}

// PriorityRank is greater for a higher priority.
func PriorityRank(priority string) int {
	return slices.Index([]string{"low", "normal", "high"}, priority)
}

// addKeys adds up the keys that members list, and keeps the heaviest. Each lists only its own
// heaviest, so a sum may be too low.
func addKeys(members []*Member) (keys []protocol.Key) {
	places := map[string]int{}
	for _, m := range members {
		for _, k := range m.Keys {
			i, listed := places[k.Key]
			if !listed {
				i, places[k.Key], keys = len(keys), len(keys), append(keys, protocol.Key{Key: k.Key})
			}
			keys[i].Running += int(gauge(k.Running))
			keys[i].Queued += int(gauge(k.Queued))
			keys[i].Weight += int(gauge(k.Weight))
		}
	}
	slices.SortStableFunc(keys, func(a, b protocol.Key) int { return cmp.Compare(b.Weight, a.Weight) })
	return keys[:min(len(keys), mostKeys)]
}

// TaskNames returns the task names that any member knows, in order.
func (p *Pool) TaskNames() (names []string) {
	for i := range p.Members {
		names = append(names, p.Members[i].TaskNames()...)
	}
	slices.SortFunc(names, CompareNames)
	return slices.Compact(names)
}

// AnyPaused reports whether the pool is paused on some instance. What a viewer
// then offers is to resume it.
func (p *Pool) AnyPaused() bool {
	return slices.ContainsFunc(p.Counted(), func(m *Member) bool { return m.Settings.Paused })
}

// Limit returns a task name's limit, and whether every instance has that one.
func (p *Pool) Limit(name string) (workers int, everywhere bool) {
	workers = p.Settings.NameLimits.Of(name)
	differs := func(m *Member) bool {
		return m.Settings.NameLimits != p.Settings.NameLimits && m.Settings.NameLimits.Of(name) != workers
	}
	return workers, !slices.ContainsFunc(p.Counted(), differs)
}
