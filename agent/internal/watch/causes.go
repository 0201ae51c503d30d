package watch

import (
	"cmp"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// withdrawCuresLocked keeps advice from being applied on top of a change to the pool that it is for.
func (w *Watch) withdrawCuresLocked(pools []*watched) {
	for _, changed := range pools {
		if changed.examined == changed.sample.Settings {
			continue
		}
		changed.examined = changed.sample.Settings
		for _, p := range pools {
			if p != changed && p.diagnosis.Cure.Pool == changed.name {
				p.diagnosis = p.doctor.WithdrawOffer()
			}
		}
	}
}

// causes lists the pools that suffer from each cause, with the pool that is the cause.
type causes map[protocol.Culprit][]*watched

func causeOf(p *watched) protocol.Culprit {
	var cause protocol.Culprit
	if p.hasAnswered() {
		cause = p.doctor.Cause()
	}
	return cmp.Or(cause, protocol.Culprit{Kind: protocol.CulpritPool, Pool: p.name})
}

// causesOf leaves out a pool that is the cause of nothing but its own state.
func causesOf(pools []*watched) causes {
	all := causes{}
	for _, p := range pools {
		if cause := causeOf(p); cause.Pool != p.name {
			all[cause] = append(all[cause], p)
		}
	}
	for cause := range all {
		if i, ok := search(pools, cause.Pool); ok {
			all[cause] = append(all[cause], pools[i])
		}
	}
	return all
}

// companions returns the alarms of the other pools that have p's cause.
func (c causes) companions(p *watched) (others []*alert.Alarms) {
	for _, other := range c[causeOf(p)] {
		if other != p {
			others = append(others, other.alarms)
		}
	}
	return others
}
