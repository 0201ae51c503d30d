package viewer

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// maxRuns is how many of an instance's runs are remembered: an hour of a crash loop.
const maxRuns = 360

// A run is one life of an instance's agent.
type run struct {
	id      string
	started time.Time
}

// A Restart is the start of a run that followed another.
type Restart struct {
	Lost map[string]protocol.Patch // by pool: what has been kept before it, and is missing still
}

// A Loss is the part of a kept change that a restart has undone.
type Loss struct {
	Patch protocol.Patch
	Since time.Time

	// Where it is missing. That is another instance than the change's, if one has taken its place.
	Instance     ID
	Label, Run   string
	Controllable bool
}

// IsLost reports whether e is a kept change that a restart has undone.
func (e Event) IsLost() bool { return e.Loss != nil }

// CanRepeat reports whether e is lost, and can be made again now.
func (e Event) CanRepeat() bool { return e.IsLost() && e.Loss.Controllable }

// noteRun is for when the present run's log has arrived, which may say what it has restored.
func (in *instance) noteRun() {
	if !in.knowsRun() {
		in.runs = append(in.runs[max(0, len(in.runs)+1-maxRuns):], run{in.hello.Run, in.hello.Started})
	}
}

func (in *instance) knowsRun() bool {
	return len(in.runs) > 0 && in.runs[len(in.runs)-1].id == in.hello.Run
}

// restarts returns an entry for each, given the instance's other events.
func (in *instance) restarts(events []Event) (restarts []Event) {
	var newest time.Time
	for i, r := range in.runs {
		// Behind a load balancer a new connection may reach a process that has run all along.
		if !r.started.After(newest) {
			continue
		}
		if newest = r.started; i > 0 {
			e := in.event(protocol.Event{Run: r.id, Time: r.started})
			e.Restart, e.Label = new(Restart), in.label
			restarts = append(restarts, e)
		}
	}
	for _, e := range events {
		i := slices.IndexFunc(restarts, func(restart Event) bool {
			return e.IsLost() && (restart.Time.After(e.Time) || restart.Run == e.Run && e.Change.Status == protocol.Lost)
		})
		if i < 0 {
			continue
		}
		r := restarts[i].Restart
		if r.Lost == nil {
			r.Lost = map[string]protocol.Patch{}
		}
		r.Lost[e.Pool] = r.Lost[e.Pool].With(e.Loss.Patch)
	}
	return restarts
}

// heirsLocked pairs each instance that has ended with one of its application's that
// began later. A rolling deploy starts the new process before the old one ends.
func (m *Monitor) heirsLocked() map[*instance]*instance {
	if !slices.ContainsFunc(m.instances, (*instance).ended) {
		return nil
	}
	byStart := slices.SortedStableFunc(slices.Values(distinct(m.instances)), func(a, b *instance) int { return b.hello.Started.Compare(a.hello.Started) })
	heirs, newcomers := map[*instance]*instance{}, map[string][]*instance{}
	for _, in := range byStart {
		switch later := newcomers[in.app()]; {
		case !in.ended() && len(in.runs) == 1:
			newcomers[in.app()] = append(later, in)
		case in.ended() && len(later) > 0:
			heirs[in], newcomers[in.app()] = later[0], later[1:]
		}
	}
	return heirs
}

// markLost finds, among one instance's events in order of arrival, the kept changes
// that heir lacks. A setting is left alone once anyone has dealt with it since.
func markLost(events []Event, heir *instance) {
	if heir.ended() || !heir.knowsRun() || heir.latest == nil || heir.latest.Run != heir.hello.Run {
		return
	}
	for i := range events {
		e := &events[i]
		if !wasKept(&e.Event) || e.Change.From == protocol.FromApplication ||
			e.Change.Status != protocol.Lost && !heir.beganAfter(e) {
			continue
		}
		p := poolIn(heir.latest, e.Pool, 0)
		if p == nil {
			continue
		}
		missing := protocol.Diff(p.Settings, e.Change.Patch().Apply(p.Settings))
		original := e.Change.Old
		for j := len(events) - 1; j >= 0 && !missing.IsZero(); j-- {
			switch other := &events[j].Event; {
			case other.Pool != e.Pool || other.Change == nil:
			case j > i && overrides(other, &e.Event):
				missing = missing.Without(other.Change.Patch())
			case j < i && other.Run == e.Run:
				original = other.Change.Old
			}
		}
		// Going back to what the code gave is no change to lose, whatever the code gives now.
		missing = missing.Within(protocol.Diff(original, e.Change.New))
		for _, other := range heir.events {
			if heir.id != e.Instance && other.Pool == e.Pool && overrides(other, &e.Event) {
				missing = missing.Without(other.Change.Patch())
			}
		}
		if !missing.IsZero() {
			e.Loss = &Loss{missing, heir.hello.Started, heir.id, heir.label, heir.hello.Run, heir.uncontrollable() == nil}
		}
	}
}

// beganAfter reports whether the present run is later than e. Its own runs go by their
// starts, which holds even if the clock has been set back between them.
func (in *instance) beganAfter(e *Event) bool {
	if i := slices.IndexFunc(in.runs, func(r run) bool { return r.id == e.Run }); i >= 0 {
		return in.hello.Started.After(in.runs[i].started)
	}
	return !e.Time.After(in.hello.Started)
}

// wasKept reports whether e is a change of settings that was no trial in the end, and was not undone.
func wasKept(e *protocol.Event) bool {
	c := e.Change
	return c != nil && c.Op == protocol.OpSet && c.Until.IsZero() && c.Status != protocol.Undone
}

// overrides reports whether later has the last word on the settings that it shares with e.
func overrides(later, e *protocol.Event) bool {
	c := later.Change
	if later.Run == e.Run {
		return wasKept(later)
	}
	return c != nil && c.Op == protocol.OpSet && c.From != protocol.FromApplication
}
