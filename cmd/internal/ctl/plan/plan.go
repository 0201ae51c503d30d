package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Plan is a change to one pool on one or more instances.
type Plan struct {
	Command protocol.Command // for every instance that has the pool, unless there are steps
	steps   []step
}

type step struct {
	instance viewer.ID
	command  protocol.Command
	effect   string // for a command whose preview the agent does not word
}

// Advice applies each instance's own advice.
func Advice(p viewer.Pool) (Plan, error) {
	plan := Plan{Command: protocol.Command{Op: protocol.OpSet, Pool: p.Name}}
	for _, m := range p.Members {
		if command := plan.Command; !m.Diagnosis.Fix.IsZero() {
			command.Patch = m.Diagnosis.Fix
			plan.steps = append(plan.steps, step{instance: m.Instance, command: command})
		}
	}
	if plan.steps == nil {
		return Plan{}, fmt.Errorf("no setting is advised for %q, which is %s; nothing was changed", p.Name, p.Diagnosis.Verdict)
	}
	return plan, nil
}

// Latest keeps a pool's newest trial, or undoes its newest change of settings
// that is still in force. In a fleet it leaves alone the instances that missed
// that change, whose own newest one is about something else.
func Latest(m *viewer.Monitor, op protocol.Op, pool string) (Plan, error) {
	var latest []viewer.Event
	for _, in := range m.Instances() {
		events := changes(m, in, pool)
		if i := slices.IndexFunc(events, func(e viewer.Event) bool {
			c := e.Change
			return c.Op == protocol.OpSet && (c.Status == protocol.OnTrial || op == protocol.OpUndo && c.Status == protocol.Applied)
		}); i >= 0 {
			latest = append(latest, events[i])
		}
	}
	switch {
	case latest == nil && op == protocol.OpKeep:
		return Plan{}, fmt.Errorf("%q has no change on trial", pool)
	case latest == nil:
		return Plan{}, fmt.Errorf("%q has no change to undo", pool)
	}
	plan := Plan{Command: protocol.Command{Op: op, Pool: pool}}
	newest := slices.MaxFunc(latest, func(a, b viewer.Event) int { return a.Time.Compare(b.Time) })
	for _, e := range latest {
		if e.Instance == newest.Instance || together(e, newest) {
			plan.steps = append(plan.steps, revisit(op, e))
		}
	}
	return plan, nil
}

// together reports whether two instances' changes look like one order: they
// give a setting the same value, as a retry does, or change it at the same
// moment, as advice does.
func together(earlier, later viewer.Event) bool {
	atOnce := later.Time.Sub(earlier.Time) < 2*time.Second
	a, b := earlier.Change, later.Change
	return slices.ContainsFunc(viewer.Fields(), func(f viewer.Field) bool {
		both := f.Format(a.Old) != f.Format(a.New) && f.Format(b.Old) != f.Format(b.New)
		return both && (atOnce || f.Format(a.New) == f.Format(b.New))
	})
}

// Numbered keeps or undoes the change with an ID.
func Numbered(m *viewer.Monitor, op protocol.Op, id uint64) (Plan, error) {
	instances := m.Instances()
	if len(instances) != 1 {
		return Plan{}, errors.New("each instance numbers its own changes; choose one instance, or name the pool in place of a number")
	}
	for _, e := range changes(m, instances[0], "") {
		if e.ID == id {
			return Plan{Command: protocol.Command{Op: op, Pool: e.Pool}, steps: []step{revisit(op, e)}}, nil
		}
	}
	return Plan{}, fmt.Errorf("the log has no change %d", id)
}

// changes leaves out earlier runs, whose IDs would name other changes now.
func changes(m *viewer.Monitor, in viewer.Instance, pool string) []viewer.Event {
	return slices.DeleteFunc(m.Events(pool, in.ID), func(e viewer.Event) bool { return e.Change == nil || e.Run != in.Hello.Run })
}

func revisit(op protocol.Op, e viewer.Event) step {
	return step{e.Instance, protocol.Command{Op: op, Pool: e.Pool, Change: e.ID}, fmt.Sprintf("%s change %d (%s)", op, e.ID, e)}
}

// For returns p as a trial of a length.
func (p Plan) For(trial time.Duration) Plan {
	p.Command.For = trial
	return p
}

// Preview says what Apply would do, and changes nothing.
func (p Plan) Preview(ctx context.Context, m *viewer.Monitor) viewer.Report {
	return p.send(ctx, m, nil, func(c *protocol.Command) { c.Preview = true })
}

// Apply makes the change on the instances with ids, or on all that it is for.
// Unless drops is set, an agent refuses a change that would drop queued tasks.
func (p Plan) Apply(ctx context.Context, m *viewer.Monitor, drops bool, ids ...viewer.ID) viewer.Report {
	return p.send(ctx, m, ids, func(c *protocol.Command) { c.Confirm = drops })
}

// Retry applies the change again where it failed, and returns r brought up to date.
func (p Plan) Retry(ctx context.Context, m *viewer.Monitor, drops bool, r viewer.Report) viewer.Report {
	failed := r.Failed()
	if failed == nil {
		return r
	}
	return r.Updated(p.Apply(ctx, m, drops, failed...))
}

func (p Plan) send(ctx context.Context, m *viewer.Monitor, ids []viewer.ID, mark func(*protocol.Command)) viewer.Report {
	report := viewer.Report{Command: p.Command}
	mark(&report.Command)
	if p.steps == nil {
		return m.Apply(ctx, report.Command, ids...)
	}
	steps := slices.DeleteFunc(slices.Clone(p.steps), func(s step) bool { return ids != nil && !slices.Contains(ids, s.instance) })
	results := make([][]viewer.Result, len(steps))
	var sending sync.WaitGroup
	for i, s := range steps {
		s.command.For = p.Command.For
		mark(&s.command)
		sending.Go(func() { results[i] = m.Apply(ctx, s.command, s.instance).Results })
	}
	sending.Wait()
	report.Results = slices.Concat(results...)
	return report
}

// Describe says what the change did, or would do, on one instance.
func (p Plan) Describe(r viewer.Result) string {
	e := r.Reply.Event
	switch i := slices.IndexFunc(p.steps, func(s step) bool { return s.instance == r.Instance }); {
	case r.Err != nil:
		return r.String()
	case e == nil && i >= 0 && p.steps[i].effect != "":
		if n := r.Reply.Drops; n > 0 {
			return p.steps[i].effect + "; drops " + protocol.FormatCount(n, "queued task")
		}
		return p.steps[i].effect
	case e == nil && p.Command.Op == protocol.OpRenew:
		return protocol.Change{Op: protocol.OpRenew}.String()
	case e == nil && p.Command.Op == protocol.OpCancel:
		return fmt.Sprintf("cancel task %d", p.Command.Task)
	case e == nil || e.Change == nil:
		return r.String()
	case p.Command.Op == protocol.OpKeep:
		return fmt.Sprintf("kept %s (change %d)", r, e.ID)
	case e.Change.Status == protocol.OnTrial:
		return fmt.Sprintf("%s (change %d, on trial for %s)", r, e.ID, protocol.FormatDuration(p.Command.For))
	}
	return fmt.Sprintf("%s (change %d)", r, e.ID)
}

// Unconfirmed reports whether an agent held back because tasks would be dropped.
func Unconfirmed(r viewer.Report) bool {
	return slices.ContainsFunc(r.Results, func(r viewer.Result) bool {
		return r.Reply.Refusal != nil && r.Reply.Refusal.Code == protocol.CodeUnconfirmed
	})
}
