package viewer

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The most events, and of those captured stacks, that are kept for an instance.
const (
	maxEvents = 1000
	maxStacks = 32
	maxAlerts = 100 // that wait to be taken, from all instances
)

// An Event is an entry in an instance's log. Its ID means something to the
// agent only while Run is the instance's present one.
type Event struct {
	protocol.Event
	Instance ID
	Label    string
}

func (in *instance) event(e *protocol.Event) Event {
	if e.Run != in.hello.Run {
		// The label may hold the process ID of the present run.
		return Event{*e, in.id, in.label + ", before a restart"}
	}
	return Event{*e, in.id, in.label}
}

// An eventLog holds the latest form of each event, in order of arrival.
type eventLog []*protocol.Event

// put reports whether e is new.
func (l *eventLog) put(e *protocol.Event) bool {
	stacks := 0
	for i, old := range slices.Backward(*l) {
		if old.ID == e.ID && old.Run == e.Run {
			(*l)[i] = e
			return false
		}
		if old.Stacks != nil {
			stacks++
		}
	}
	if e.Stacks != nil && stacks >= maxStacks {
		i := slices.IndexFunc(*l, func(old *protocol.Event) bool { return old.Stacks != nil })
		*l = slices.Delete(*l, i, i+1)
	}
	if len(*l) == maxEvents {
		// A running trial stays, since it has to be seen to be kept or undone.
		i := max(0, slices.IndexFunc(*l, func(old *protocol.Event) bool {
			return old.Run != e.Run || old.Change == nil || old.Change.Status != protocol.OnTrial
		}))
		*l = slices.Delete(*l, i, i+1)
	}
	*l = append(*l, e)
	return true
}

// Events returns the changes, alerts and captured stacks of a pool, or of all
// pools for "", newest first.
func (m *Monitor) Events(pool string, ids ...ID) []Event {
	m.mu.Lock()
	var events []Event
	for _, in := range m.scopeLocked(ids) {
		for _, e := range in.events {
			if pool == "" || e.Pool == pool {
				events = append(events, in.event(e))
			}
		}
	}
	m.mu.Unlock()
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID), cmp.Compare(a.Instance, b.Instance))
	})
	return events
}

// TakeAlerts returns the alerts that were raised since the last call, oldest
// first. Those from before the monitor connected are only in [Monitor.Events].
func (m *Monitor) TakeAlerts() []Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	alerts := m.alerts
	m.alerts = nil
	return alerts
}
