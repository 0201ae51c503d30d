package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func init() { register(rule{protocol.Saturated, saturated, stillSaturated, explainSaturated}) }

// saturated takes the place of undersized where it is not the maximum that keeps tasks waiting.
func saturated(e *evidence) bool { return e.holdsItsLimit() && undersized(e) }

func stillSaturated(e *evidence) bool { return e.holdsItsLimit() && stillUndersized(e) }

func (e *evidence) keepsItselfTo() string {
	return "The pool keeps itself to " + human.Count(e.pool.Adaptive.Settled, "worker")
}

func explainSaturated(e *evidence) protocol.Diagnosis {
	l := e.load()
	d := protocol.Diagnosis{
		Summary: fmt.Sprintf("%s: %s tasks arrive a second and %s succeed, and %s.",
			e.keepsItselfTo(), human.Number(l.rate), human.Number(l.window.rate(l.window.succeeded)), e.harmOr("tasks have been piling up")),
		Advice: e.adviseOnItsLimit(),
	}
	if bursts := l.window.lost() > 0 && !l.throttled && !reaches(e.backlogFor, sustained); bursts && l.window.refused > l.window.expired &&
		l.busy() < comfortable*float64(e.pool.Adaptive.Settled) {
		if advice, fix := e.adviseQueue(max(e.losses().largest, e.overflows.pattern().largest)); advice != "" {
			d.Advice, d.Fix = advice, fix
		}
	}
	return d
}
