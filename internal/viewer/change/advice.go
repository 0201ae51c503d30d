package change

import (
	"cmp"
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

func (p Plan) cancelling() string {
	if p.Cancels() {
		return ", and cancel the overdue tasks"
	}
	return ""
}

// Deed says in full what a piece of advice does: "set max 20 on db".
func (p Plan) Deed() string {
	var where string
	if p.named {
		where = " on " + p.label
	}
	if p.Op == protocol.OpCancelTasks {
		return "cancel the overdue tasks" + where
	}
	return "set " + cmp.Or(p.Settings(), "what each instance is advised") + where + p.cancelling()
}

// Button says what a piece of advice does, in few enough words for a button. It
// names the pool wherever more than one is concerned.
func (p Plan) Button() string {
	const longestSettings, longestName = 36, 24
	what, name := p.Settings(), say.Shortened(p.label, longestName)
	if what == "" || len(what) > longestSettings {
		what = "the advice"
	}
	switch {
	case p.Op == protocol.OpCancelTasks && p.named:
		return "Cancel overdue tasks in " + name
	case p.Op == protocol.OpCancelTasks:
		return "Cancel overdue tasks"
	case p.named:
		what += " to " + name
	}
	if p.Cancels() {
		what += ", cancel overdue"
	}
	return "Apply " + what
}
