package change

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// UsualTrial is the length of a trial that one key or click starts.
const UsualTrial = 5 * time.Minute

// A Plan is a change to one pool, with a command for each instance.
type Plan struct {
	Op    protocol.Op
	Pool  string // its name
	label string // of the pool
	named bool   // it is advice that concerns several pools, so its words say which it changes
	steps []step
}

// A step is a plan's part on one instance.
type step struct {
	instance   viewer.ID
	label, app string
	command    protocol.Command
	subject    string // the change or task that the command names

	// run is the agent's run that the step was made for, if it had answered by
	// then. A step that is portable means the same to a later run.
	run      string
	portable bool

	restores   protocol.Patch     // what an undo puts back
	advisedAt  *protocol.Settings // the settings that the advice was given for
	thenCancel protocol.Overdue   // once the command has succeeded
	where      string             // the pool, in a plan that is for several
}

// Set changes a pool's settings on each of its instances. A task name that any
// of them knows is limited on all. For one that none knows, each gives its candidates.
func Set(p *viewer.Pool, patch protocol.Patch) Plan {
	cmd := protocol.Command{Op: protocol.OpSet, Pool: p.Name, Patch: patch}
	if found, err := human.FindLimited(patch, p.TaskNames()); err == nil && found.NameLimits != nil {
		cmd.Patch, cmd.Exact = found, true
	}
	return everywhere(p, cmd)
}

// Pause pauses a pool on each of its instances, or resumes it.
func Pause(p *viewer.Pool, paused bool) Plan { return Set(p, protocol.Patch{Paused: &paused}) }

// CancelTasks cancels a pool's running tasks of a name and an age, on each of
// its instances. The name is matched as in [Set].
func CancelTasks(p *viewer.Pool, name string, olderThan time.Duration) Plan {
	cmd := protocol.Command{Op: protocol.OpCancelTasks, Pool: p.Name, Name: name, OlderThan: olderThan}
	if found, err := human.FindTask(cmp.Or(name, protocol.Task{}.Label()), p.TaskNames()); err == nil {
		cmd.Name, cmd.Exact = found, true
	}
	return everywhere(p, cmd)
}

// Renew replaces a pool's workers on each of its instances.
func Renew(p *viewer.Pool) Plan {
	return everywhere(p, protocol.Command{Op: protocol.OpRenew, Pool: p.Name})
}

// UsualMute is the length of a mute for which none is given.
const UsualMute = time.Hour

// Mute has each of a pool's instances only log its new alerts, for a time. With 0 it ends that.
func Mute(p *viewer.Pool, length time.Duration) Plan {
	if length == 0 {
		return everywhere(p, protocol.Command{Op: protocol.OpUnmute, Pool: p.Name})
	}
	return everywhere(p, protocol.Command{Op: protocol.OpMute, Pool: p.Name, Length: length})
}

// Again makes once more what restarts have undone of one pool's changes.
func Again(events ...viewer.Event) Plan {
	plan := Plan{Op: protocol.OpSet}
	for _, e := range viewer.Only(events, viewer.Event.IsLost) {
		plan.Pool, plan.label = e.Pool, protocol.OneLine(e.Pool)
		// An instance's changes go as one, since a core may fit only under the maximum that went with it.
		i := slices.IndexFunc(plan.steps, func(s step) bool { return s.instance == e.Loss.Instance })
		if i < 0 {
			i, plan.steps = len(plan.steps), append(plan.steps, step{
				instance: e.Loss.Instance, label: e.Loss.Label, app: e.App, run: e.Loss.Run,
				command: protocol.Command{Op: protocol.OpSet, Pool: e.Pool, Exact: true},
			})
		}
		cmd := &plan.steps[i].command
		cmd.Patch = e.Loss.Patch.With(cmd.Patch)
	}
	return plan
}

// everywhere takes in the instances that have not answered, so that a change
// which misses them is not called complete.
func everywhere(p *viewer.Pool, cmd protocol.Command) Plan {
	plan := Plan{Op: cmd.Op, Pool: p.Name, label: p.Label}
	for i := range p.Members {
		if m := &p.Members[i]; !m.Ended {
			plan.steps = append(plan.steps, step{instance: m.Instance, label: m.Label, app: p.Key.App, command: cmd, run: m.RunID, portable: true})
		}
	}
	for i := range p.Unheard {
		in := &p.Unheard[i]
		plan.steps = append(plan.steps, step{instance: in.ID, label: in.Label, app: p.Key.App, command: cmd, portable: true})
	}
	return plan
}

// Keep makes trials permanent, each on the instance that has it.
func Keep(events ...viewer.Event) Plan { return revisit(protocol.OpKeep, events) }

// Undo takes back changes, each on the instance that has it.
func Undo(events ...viewer.Event) Plan { return revisit(protocol.OpUndo, events) }

func revisit(op protocol.Op, events []viewer.Event) Plan {
	plan := Plan{Op: op}
	for _, e := range events {
		plan.Pool, plan.label = e.Pool, protocol.OneLine(e.Pool)
		s := step{
			instance: e.Instance, label: e.Label, app: e.App, run: e.Run,
			command: protocol.Command{Op: op, Pool: e.Pool, Change: e.ID}, subject: fmt.Sprintf("change %d (%s)", e.ID, e),
		}
		if op == protocol.OpUndo {
			s.restores = protocol.Diff(e.Change.New, e.Change.Old)
		}
		plan.steps = append(plan.steps, s)
	}
	return plan
}

// Newest keeps a pool's newest trial, or undoes its newest change that is still
// in force, among its events.
func Newest(p *viewer.Pool, events []viewer.Event, op protocol.Op) (Plan, error) {
	find, missing := viewer.NewestInForce, "%q has no change to undo"
	if op == protocol.OpKeep {
		find, missing = viewer.NewestTrial, "%q has no change on trial"
	}
	rollout := find(events)
	if rollout == nil {
		return Plan{}, fmt.Errorf(missing, p.Label)
	}
	return revisit(op, rollout), nil
}

// Numbered keeps or undoes the change with an ID.
func Numbered(m *viewer.Monitor, op protocol.Op, id uint64) (Plan, error) {
	if len(m.Instances()) != 1 {
		return Plan{}, errors.New("each instance numbers its own changes; choose one instance, or name the pool in place of a number")
	}
	events := viewer.Only(m.Events(""), func(e viewer.Event) bool { return e.IsChange() && e.ID == id && !e.Past })
	if len(events) == 0 {
		return Plan{}, fmt.Errorf("the log has no change %d", id)
	}
	return revisit(op, events), nil
}

// Cancel cancels the context of the task that a worker had at a look.
func Cancel(l viewer.Look, w protocol.Worker) Plan {
	subject := fmt.Sprintf("task %d", w.TaskID)
	if w.Task != "" {
		subject += " (" + protocol.OneLine(w.Task) + ")"
	}
	return Plan{Op: protocol.OpCancel, Pool: l.Pool, label: protocol.OneLine(l.Pool), steps: []step{{
		instance: l.Instance, label: l.Label, run: l.Run, subject: subject,
		command: protocol.Command{Op: protocol.OpCancel, Pool: l.Pool, Task: w.TaskID},
	}}}
}

// Join makes one plan of the same change to several applications' pools. It is
// only for a user who has asked for each of them.
func Join(first Plan, more ...Plan) Plan {
	first.steps = slices.Clone(first.steps)
	for _, plan := range more {
		first.label = protocol.OneLine(first.Pool)
		for _, s := range plan.steps {
			if !slices.ContainsFunc(first.steps, func(other step) bool { return other.instance == s.instance }) {
				first.steps = append(first.steps, s)
			}
		}
	}
	return first
}

// Len is the number of instances that p is for.
func (p Plan) Len() int { return len(p.steps) }

// Empty reports whether p has nothing to do.
func (p Plan) Empty() bool { return len(p.steps) == 0 }

// CanTry reports whether p can be a trial.
func (p Plan) CanTry() bool { return p.Op.Info().Trial }

// For returns p as a trial of a length, or for 0 as a lasting change.
func (p Plan) For(trial time.Duration) Plan {
	return p.withCommands(func(c *protocol.Command) {
		if c.Op.Info().Trial {
			c.For = trial
		}
	})
}

// Confirmed returns p with consent to whatever it risks, for a user who has
// said so in advance.
func (p Plan) Confirmed() Plan {
	return p.withCommands(func(c *protocol.Command) { c.Confirm = true })
}

// EvenIfUnseen returns p for task names that the pool need not have run yet.
func (p Plan) EvenIfUnseen() Plan {
	return p.withCommands(func(c *protocol.Command) { c.Exact = true })
}

func (p Plan) withCommands(edit func(*protocol.Command)) Plan {
	p.steps = slices.Clone(p.steps)
	for i := range p.steps {
		edit(&p.steps[i].command)
	}
	return p
}

// Only returns the part of p that is for some instances.
func (p Plan) Only(ids ...viewer.ID) Plan {
	p.steps = slices.DeleteFunc(slices.Clone(p.steps), func(s step) bool { return !slices.Contains(ids, s.instance) })
	return p
}
