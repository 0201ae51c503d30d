package viewer

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// One order reaches a fleet's instances within atOnce, even by clocks that
	// are a little off. A retry of it comes within retriedWithin.
	atOnce        = 2 * time.Second
	retriedWithin = 5 * time.Minute

	// A change that is no trial is news for this long.
	changeLingers = time.Minute

	// One that was lost is, for about as long as a deploy is watched. The log goes on offering it.
	lossLingers = 15 * time.Minute
)

// A Rollout is one change of settings as it reached each instance, newest first.
// The functions that find one take events newest first, and
// return nil if there is none.
type Rollout []Event

// NewestTrial returns the newest change that is on trial.
func NewestTrial(events []Event) Rollout { return newest(events, Event.OnTrial) }

// NewestInForce returns the newest change that still holds.
func NewestInForce(events []Event) Rollout { return newest(events, Event.InForce) }

// RecentChange returns the change that is worth a line beside a pool: the newest
// trial, or else the one that was made or undone a moment ago, or else a pool's changes
// that a restart has just undone.
func RecentChange(events []Event, now time.Time) Rollout {
	if trial := NewestTrial(events); trial != nil {
		return trial
	}
	recent := Only(events, func(e Event) bool {
		return !e.Past && now.Sub(e.Time) <= changeLingers && (e.isSet() || e.IsChange() && e.Change.Op == protocol.OpUndo)
	})
	lost := Only(events, func(e Event) bool { return e.IsLost() && now.Sub(e.Loss.Since) <= lossLingers })
	switch {
	case len(lost) > 0 && (len(recent) == 0 || recent[0].Change.From == protocol.FromStateFile):
		return Only(lost, func(e Event) bool { return e.Pool == lost[0].Pool && e.App == lost[0].App })
	case len(recent) == 0:
		return nil
	case recent[0].isSet():
		return newest(recent, func(e Event) bool { return e.isSet() && e.Change.Status == recent[0].Change.Status })
	}
	return newest(events, func(e Event) bool {
		return e.isSet() && e.Change.Status == protocol.Undone &&
			slices.ContainsFunc(recent, func(undo Event) bool { return undo.Run == e.Run && undo.Change.Undoes == e.ID })
	})
}

// OnTrial reports whether the change is on trial on any instance.
func (r Rollout) OnTrial() bool { return slices.ContainsFunc(r, Event.OnTrial) }

// InForce reports whether the change still holds on any instance.
func (r Rollout) InForce() bool { return slices.ContainsFunc(r, Event.InForce) }

// Lost reports whether a restart has undone the change on any instance.
func (r Rollout) Lost() bool { return slices.ContainsFunc(r, Event.IsLost) }

// newest leaves out the instances that missed the newest change of a kind,
// whose own newest one is about something else.
func newest(events []Event, kind func(Event) bool) (r Rollout) {
	seen := map[ID]bool{}
	for _, e := range events {
		if seen[e.Instance] || !kind(e) || r != nil && e.Pool != r[0].Pool {
			continue
		}
		if seen[e.Instance] = true; r == nil || oneOrder(e, r[0]) {
			r = append(r, e)
		}
	}
	return r
}

// oneOrder reports whether two instances' changes look like one order. At the
// same moment they change the same setting, as advice does, or end up alike, as
// when one instance had a part of the order already. Soon after each other they
// give a setting the same value, as a retry does, or one had it all already.
func oneOrder(earlier, later Event) bool {
	a, b, apart := earlier.Change, later.Change, later.Time.Sub(earlier.Time)
	unlike := protocol.Diff(a.New, b.New)
	switch {
	case (a.From == protocol.FromApplication) != (b.From == protocol.FromApplication), apart > retriedWithin:
		return false
	case apart < atOnce, a.Old == a.New, b.Old == b.New:
		return !setByBoth(a, b).IsZero() || unlike.Within(a.Patch().With(b.Patch())).IsZero()
	}
	return !setByBoth(a, b).Without(unlike).IsZero()
}

func setByBoth(a, b *protocol.Change) protocol.Patch {
	return a.Patch().Within(b.Patch())
}
