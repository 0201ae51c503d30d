package viewer

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Drift is how a pool's settings differ from those that its code gave, on the
// instances where they differ alike.
type Drift struct {
	Instances []string          `json:"instances"` // their labels
	Code      protocol.Settings `json:"code"`
	Live      protocol.Settings `json:"live"`
	OnTrial   protocol.Patch    `json:"onTrial,omitzero"`
	Stale     bool              `json:"stale,omitempty"`
}

// Drifted reports whether p is known to differ from its code on any instance.
func (p *Pool) Drifted() bool {
	return p.membersThat(func(m *Member) bool { return m.Coded != nil && !m.Ended }) != nil
}

// Drifts returns the ways in which p differs from its code, given events that
// include its own, and the labels of the instances that are too old to say.
func (p *Pool) Drifts(events []Event) (drifts []Drift, unknown []string) {
	trials := Only(events, func(e Event) bool { return e.OnTrial() && e.Pool == p.Name })
	for _, m := range p.membersThat(func(m *Member) bool { return !m.Ended }) {
		code, known := m.Code()
		if !known {
			unknown = append(unknown, m.Label)
		}
		if code == m.Settings {
			continue
		}
		d := Drift{Code: code, Live: m.Settings, Stale: m.Stale}
		for _, e := range trials {
			if set := e.Change.Patch(); e.Instance == m.Instance {
				d.OnTrial = d.OnTrial.With(set.Without(protocol.Diff(set.Apply(d.Live), d.Live))) // less what a later change has taken
			}
		}
		i := slices.IndexFunc(drifts, func(o Drift) bool {
			return o.Code == d.Code && o.Live == d.Live && o.Stale == d.Stale && o.OnTrial.String() == d.OnTrial.String()
		})
		if i < 0 {
			i, drifts = len(drifts), append(drifts, d)
		}
		drifts[i].Instances = append(drifts[i].Instances, m.Label)
	}
	return drifts, unknown
}
