package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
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
	name, workers := p.soleLimit()
	switch {
	case p.Op == protocol.OpCancelTasks:
		return "cancel the overdue tasks" + where
	case name != "":
		return fmt.Sprintf("limit %q to %s%s%s", name, human.Count(workers, "worker"), where, p.cancelling())
	}
	return "set " + cmp.Or(p.Settings(), "what each instance is advised") + where + p.cancelling()
}

// Button is [Plan.Deed] in few enough words for a button.
func (p Plan) Button() string {
	const longestSettings, longestName = 36, 20
	label, preposition, settings := "Apply the advice", " to ", p.Settings()
	switch name, workers := p.soleLimit(); {
	case p.Op == protocol.OpCancelTasks:
		label, preposition = "Cancel overdue tasks", " in "
	case name != "":
		label, preposition = fmt.Sprintf("Limit %q to %d", say.Shortened(name, longestName), workers), " in "
	case settings != "" && len(settings) <= longestSettings:
		label = "Apply " + settings
	}
	if p.named {
		label += preposition + say.Shortened(p.label, longestName)
	}
	if p.Op == protocol.OpSet && p.Cancels() {
		label += ", cancel overdue"
	}
	return label
}

// soleLimit returns the task name that p limits, if it makes no other setting.
func (p Plan) soleLimit() (name string, workers int) {
	if p.Settings() == "" {
		return "", 0
	}
	patch := p.steps[0].command.Patch
	for name, workers := range patch.Limits() {
		if len(patch.Limits()) == 1 && len(patch.Settings()) == 1 && workers >= 0 {
			return protocol.Task{Name: name}.Label(), workers
		}
	}
	return "", 0
}
