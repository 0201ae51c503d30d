package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// longestMute keeps a mute from being forgotten. Longer is for the agent's Config.
const longestMute = 24 * time.Hour

// A mute holds a pool's new alerts back from everyone who would be disturbed by
// them. They are still logged.
type mute struct {
	until time.Time // zero unless the pool is muted

	// The open alerts: those that were held back, and the verdicts of those that were sent.
	held map[protocol.AlertKind]protocol.Event
	sent map[protocol.AlertKind]protocol.Verdict
}

// alertLocked announces alerts. Whoever was told of one is told of its recovery, mute or not.
func (w *Watch) alertLocked(p *watched, alerts []protocol.Alert) {
	m := &p.mute
	for _, a := range alerts {
		verdict, wasSent := m.sent[a.Kind]
		delete(m.held, a.Kind)
		switch {
		case a.Recovered && wasSent:
			a.Verdict = verdict // a receiver may know the alert by it
			delete(m.sent, a.Kind)
		case a.Recovered || !m.until.IsZero():
			a.Muted = true
		default:
			m.sent[a.Kind] = a.Verdict
		}
		if e := w.announceLocked(p, protocol.Event{Alert: &a}); a.Muted && !a.Recovered {
			m.held[a.Kind] = e
		}
	}
}

func (w *Watch) mute(_ context.Context, r request) (protocol.Reply, error) {
	switch {
	case r.Length <= 0:
		return protocol.Reply{}, wire.Refuse(protocol.CodeInvalid, "a mute needs a length above 0")
	case r.Length > longestMute:
		return protocol.Reply{}, wire.Refuse(protocol.CodeLimit, "a mute can last %s at most; for longer, set the agent's Alerts", human.Duration(longestMute))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	r.pool.mute.until = w.now().Add(r.Length)
	return w.logActLocked(r.pool, protocol.OpMute, r.from, "mute alerts for "+protocol.FormatSetting(r.Length)), nil
}

func (w *Watch) unmute(_ context.Context, r request) (protocol.Reply, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if r.pool.mute.until.IsZero() {
		return protocol.Reply{}, nil // so that a viewer can retry
	}
	return w.unmuteLocked(r.pool, r.from, ""), nil
}

// expireMuteLocked ends a mute that has run its time.
func (w *Watch) expireMuteLocked(p *watched, at time.Time) {
	if until := p.mute.until; !until.IsZero() && !at.Before(until) {
		w.unmuteLocked(p, protocol.FromAgent, "the mute ran its time")
	}
}

// unmuteLocked sends the alerts that were held back and are still firing.
func (w *Watch) unmuteLocked(p *watched, from, note string) protocol.Reply {
	m := &p.mute
	m.until = time.Time{}
	reply := w.logActLocked(p, protocol.OpUnmute, from, note)
	for _, kind := range slices.Sorted(maps.Keys(m.held)) {
		e := m.held[kind]
		e.Alert = new(*e.Alert)
		e.Alert.Muted, m.sent[kind] = false, e.Alert.Verdict
		w.report(w.feed.Event(e))
		w.config.Notify(e)
	}
	clear(m.held)
	return reply
}
