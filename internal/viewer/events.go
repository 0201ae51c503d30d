package viewer

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The most events, and of those captured stacks, that are kept for an instance.
const (
	maxEvents = 1000
	maxStacks = 32
	maxAlerts = 100 // that wait to be taken, from all instances
)

// An Event is an entry in an instance's log.
type Event struct {
	protocol.Event
	Instance ID
	Label    string
	App      string

	// Past says that the run which logged it has ended. Its trial or alert ended
	// with the run, and its ID means nothing to the agent that runs now.
	Past         bool
	Stale        bool // the link is down, so its status may have changed
	Firing       bool // it is an alert that has had no recovery
	Controllable bool // its instance takes commands now

	MutedUntil time.Time // of a firing alert, while its pool is muted
	Loss       *Loss     // of a kept change that a restart has undone, until someone sets it again
	Restart    *Restart  // it is the viewer's own entry for a restart, which has no ID and no pool
}

func (in *instance) event(e protocol.Event) Event {
	event := Event{
		Event: e, Instance: in.id, Label: in.label, App: in.app(),
		Past: e.Run != in.hello.Run || in.ended(), Stale: in.status != Live,
		Controllable: in.uncontrollable() == nil,
	}
	if e.Run != in.hello.Run {
		event.Label += ", before a restart" // it may hold the process ID of the present run
	}
	return event
}

// String says what happened, without the pool's name or the time.
func (e Event) String() string {
	if e.IsRestart() {
		return "the application restarted"
	}
	return e.Event.String()
}

// Key tells e from all other events, and stays the same as its status changes.
func (e Event) Key() string { return e.Run + "#" + strconv.FormatUint(e.ID, 10) }

// IsRestart reports whether e marks the start of a new run.
func (e Event) IsRestart() bool { return e.Restart != nil }

// InChangeLog reports whether e is a change, or a restart, which may undo some.
func (e Event) InChangeLog() bool { return e.IsChange() || e.IsRestart() }

// IsChange reports whether e is something that was done to a pool.
func (e Event) IsChange() bool { return e.Change != nil }

// IsAlert reports whether e is an alert or its recovery notice.
func (e Event) IsAlert() bool { return e.Alert != nil }

// IsCapture reports whether e holds the stacks taken as a pool turned unhealthy.
func (e Event) IsCapture() bool { return e.Stacks != nil }

func (e Event) isSet() bool { return e.IsChange() && e.Change.Op == protocol.OpSet }

// OnTrial reports whether e is a change that is on trial.
func (e Event) OnTrial() bool { return e.InForce() && e.Change.Status == protocol.OnTrial }

// InForce reports whether e is a change of settings that still holds.
func (e Event) InForce() bool {
	return e.isSet() && !e.Past && (e.Change.Status == protocol.OnTrial || e.Change.Status == protocol.Applied)
}

// CanKeep reports whether e can be made permanent now.
func (e Event) CanKeep() bool { return e.Controllable && e.OnTrial() }

// CanUndo reports whether e can be taken back now.
func (e Event) CanUndo() bool { return e.Controllable && e.InForce() }

// Only returns the events of one kind, such as [Event.IsAlert].
func Only(events []Event, kind func(Event) bool) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !kind(e) })
}

// An eventLog holds the latest form of each event, in order of arrival.
type eventLog []*protocol.Event

// put reports whether e is news: it is new, or an alert that has outlasted its mute.
func (l *eventLog) put(e *protocol.Event) bool {
	stacks := 0
	for i, old := range slices.Backward(*l) {
		if old.ID == e.ID && old.Run == e.Run {
			(*l)[i] = e
			return old.Alert != nil && e.Alert != nil && old.Alert.Muted && !e.Alert.Muted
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
// pools for "", and the restarts, newest first.
func (m *Monitor) Events(pool string, ids ...ID) []Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	var events []Event
	heirs := m.heirsLocked()
	for _, in := range m.scopeLocked(ids) {
		first := len(events)
		for _, e := range in.events {
			switch {
			case pool != "" && e.Pool != pool:
			case m.rewound:
				events = append(events, in.event(in.rewind(e)))
			default:
				events = append(events, in.event(*e))
			}
		}
		markLost(events[first:], cmp.Or(heirs[in], in))
		events = append(events, in.restarts(events[first:])...)
	}
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID), cmp.Compare(a.Instance, b.Instance))
	})
	m.markFiringLocked(events)
	return events
}
