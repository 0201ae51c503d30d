package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() {
	register(rule{protocol.MaxUnreachable, unreachable, stillUnreachable, explainUnreachable})
}

func unreachable(e *evidence) bool {
	if !e.heldBelowMax() {
		return false
	}
	atCore := e.pool.Workers <= max(e.pool.Settings.CoreWorkers, 1)
	queues := atCore && e.standing(soonHorizon) && e.brief.leastWait >= noticeableWait && e.beyondChance(soonHorizon)
	return (queues || e.overloaded()) && e.sizeIsTheCause()
}

func stillUnreachable(e *evidence) bool { return e.heldBelowMax() && e.stillOverloaded() }

// heldBelowMax reports whether queue-first growth keeps workers from starting.
func (e *evidence) heldBelowMax() bool {
	s := e.pool.Settings
	return queuesFirst(s) && e.pool.Workers < s.MaxWorkers && e.pool.Workers >= s.CoreWorkers
}

func queuesFirst(s protocol.Settings) bool {
	return s.Growth == protocol.QueueFirst && s.QueueCapacity > 0 && !s.Adaptive
}

func explainUnreachable(e *evidence) protocol.Diagnosis {
	const nearlyAll = 0.9
	s := e.pool.Settings
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("Only %d of up to %d workers run while %s, because queue-first growth adds none until the queue is full.",
			e.pool.Workers, s.MaxWorkers, e.harmOr("tasks queue")),
		Advice: "Grow eagerly, so that workers start before tasks queue, or raise the core size.",
		Fix:    protocol.Patch{Growth: new(protocol.Eager)},
	}
	l := e.load()
	need := e.allowed(protocol.SettingMax, e.workersNeeded(l))
	switch {
	case !e.canSet(protocol.SettingGrowth):
		core := min(max(need, s.CoreWorkers+1), s.MaxWorkers)
		d.Advice, d.Fix = fmt.Sprintf("Raise the core size to %d, so that workers start before tasks queue.", core), protocol.Patch{CoreWorkers: &core}
	case l.busy() > nearlyAll*float64(s.MaxWorkers) && need > s.MaxWorkers && e.canSet(protocol.SettingMax):
		d.Advice = fmt.Sprintf("Grow eagerly, so that workers start before tasks queue, and raise the maximum to %d for this load.", need)
		d.Fix.MaxWorkers = &need
	}
	return d
}
