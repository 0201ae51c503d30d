package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Advice gives each instance that has advice its own, on the pool where it
// belongs, and leaves the rest alone.
func Advice(p *viewer.Pool) Plan {
	plan := Plan{Op: protocol.OpCancelTasks, Pool: p.Name, label: p.Label}
	var pools []string
	for _, m := range p.Advised() {
		s := step{instance: m.Instance, label: m.Label, app: p.Key.App, run: m.RunID, command: cancelling(m.Offer.Pool, m.Offer.Cancel)}
		if !m.Offer.Patch.IsZero() {
			plan.Op, s.advisedAt, s.thenCancel = protocol.OpSet, new(m.Offer.Given), m.Offer.Cancel
			s.command = protocol.Command{Op: protocol.OpSet, Pool: m.Offer.Pool, Patch: m.Offer.Patch, Exact: true}
		}
		if plan.steps = append(plan.steps, s); !slices.Contains(pools, m.Offer.Pool) {
			pools = append(pools, m.Offer.Pool)
		}
	}
	if len(pools) > 1 {
		for i := range plan.steps {
			plan.steps[i].where = protocol.OneLine(plan.steps[i].command.Pool) + ": "
		}
	}
	if len(pools) > 1 || len(pools) == 1 && pools[0] != p.Name {
		plan.Pool, plan.label = pools[0], protocol.OneLine(strings.Join(pools, ", "))
	}
	plan.named = plan.label != p.Label || p.Cause != nil
	return plan
}

func cancelling(pool string, tasks protocol.Overdue) protocol.Command {
	return protocol.Command{Op: protocol.OpCancelTasks, Pool: pool, Name: tasks.Name, OlderThan: tasks.OlderThan, Exact: true}
}

// Advised is [Advice] for a user who has asked for it, and is owed a reason if
// there is none.
func Advised(p *viewer.Pool) (Plan, error) {
	plan := Advice(p)
	switch cure := p.Diagnosis.Offer(p.Name); {
	case !plan.Empty():
		return plan, nil
	case !p.Stale && !cure.Patch.IsZero():
		return plan, fmt.Errorf("%q has the advised settings already; nothing was changed", cure.Pool)
	}
	return plan, fmt.Errorf("no setting is advised for %q, which is %s; nothing was changed", p.Label, say.Pool(&p.Pool, p.Stale).Word)
}

// Cancels reports whether p cancels tasks by name. That cannot be undone, so a
// user is shown how many first.
func (p Plan) Cancels() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.command.Op == protocol.OpCancelTasks || s.thenCancel.OlderThan > 0 })
}
