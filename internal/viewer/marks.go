package viewer

import (
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// IsDeed reports whether e may have changed how a pool does, as a mute does not.
func (e Event) IsDeed() bool {
	return e.IsRestart() || e.IsChange() && e.Change.Op != protocol.OpMute && e.Change.Op != protocol.OpUnmute
}

// IsMarked reports whether charts point e out. What the state file has given a pool, or
// could not, is a part of its restart.
func (e Event) IsMarked() bool {
	return e.IsRestart() || e.IsDeed() && e.Change.From != protocol.FromStateFile
}

// Marks returns what a pool's charts point out: its [Monitor.Changes] and the restarts.
func (m *Monitor) Marks(p *Pool) []Event {
	return Only(m.Events("", p.Scope...), func(e Event) bool { return e.IsMarked() && (e.IsRestart() || p.isChangedBy(&e)) })
}
