package viewer

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An Offer is the part of a diagnosis's advice that is still to be followed. It
// may be for another pool of the same instance.
type Offer struct {
	protocol.Cure
	Given protocol.Settings // those that the cure's pool has

	locked error // why that pool would refuse it
}

func offerOf(f *protocol.Frame, p *protocol.Pool) Offer {
	cure := p.Diagnosis.Offer(p.Name)
	if cure.IsZero() {
		return Offer{}
	}
	target := poolIn(f, cure.Pool, 0)
	if target == nil {
		return Offer{}
	}
	if cure.Patch.Apply(target.Settings) == target.Settings {
		cure.Patch = protocol.Patch{} // sending it again would take over its trial
	}
	if target.Reports(protocol.FigureLongestRunning) && target.LongestRunning < cure.Cancel.OlderThan {
		cure.Cancel = protocol.Overdue{}
	}
	o := Offer{Cure: cure, Given: target.Settings}
	if slices.ContainsFunc(cure.Patch.Settings(), func(s protocol.Setting) bool { return !target.CanSet(s) }) {
		o.locked = wire.Refuse(protocol.CodeLocked, "the application does not let a viewer give %.80q %s", cure.Pool, cure.Patch)
	}
	return o
}

// Advised returns the live members whose own advice has not been followed yet.
func (p *Pool) Advised() []*Member {
	return p.membersThat(func(m *Member) bool { return !m.Stale && !m.Offer.IsZero() })
}

// CannotFollow says why no member's advice can be followed now. It is nil if
// one's can, or if there is none.
func (p *Pool) CannotFollow() (reason error) {
	for _, m := range p.Advised() {
		if reason = cmp.Or(m.uncontrollable, m.Offer.locked); reason == nil {
			break
		}
	}
	return reason
}

// Changes returns a pool's changes, and those of the pool that its advice has
// last been for, newest first. So a cure is kept or undone where it was offered.
func (m *Monitor) Changes(p *Pool) []Event {
	return Only(m.Events("", p.Scope...), func(e Event) bool { return p.isChangedBy(&e) })
}

func (p *Pool) isChangedBy(e *Event) bool {
	return e.IsChange() && (e.Pool == p.Name ||
		slices.ContainsFunc(p.Members, func(m Member) bool { return m.Instance == e.Instance && m.curedOn == e.Pool }))
}
