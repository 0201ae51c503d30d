package viewer

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// rewind returns e as it stood at a replay's position. An older agent does not
// say when a status ended, so a recording that began after that holds only the
// last. But what ended it is in the log, and the settings show it.
func (in *instance) rewind(e *protocol.Event) protocol.Event {
	c := e.Change
	if c == nil || c.Op != protocol.OpSet || len(c.Earlier) > 0 {
		return *e
	}
	ended := c.Status == protocol.Undone || c.Status == protocol.Superseded
	p, set := poolIn(in.latest, e.Pool, 0), protocol.Diff(c.Old, c.New)
	if !ended || p == nil || in.latest.Time.After(e.Time) && set.Apply(p.Settings) != p.Settings ||
		slices.ContainsFunc(in.events, func(later *protocol.Event) bool { return ends(later, e) }) {
		return *e
	}
	then := *e
	then.Change = new(*c)
	then.Change.Status, then.Change.Note = protocol.Applied, ""
	if !c.Until.IsZero() {
		then.Change.Status = protocol.OnTrial
	}
	return then
}

// ends reports whether later is what gave e's change its last status.
func ends(later, e *protocol.Event) bool {
	c := later.Change
	switch {
	case c == nil || later.Run != e.Run || later.Pool != e.Pool || later.ID <= e.ID:
		return false
	case e.Change.Status == protocol.Undone:
		return c.Undoes == e.ID
	}
	// Asking for the same values again takes them over too.
	return c.Op == protocol.OpSet && (c.Old == c.New || !setByBoth(c, e.Change).IsZero())
}
