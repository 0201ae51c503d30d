package watch

import (
	"context"
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	longestTrial = 24 * time.Hour

	// attempts is how often a change is tried while the application keeps
	// changing the same pool.
	attempts = 100
)

var errMoved = wire.Refuse(protocol.CodeConflict, "the application keeps changing the pool's settings; try again")

// A plan is a change of settings, worked out for those that a pool has.
type plan struct {
	from, to protocol.Settings
	holds    protocol.Patch // settings that become the change's own, though they stay as they are
	undoes   *change
	redoes   *change // an undo
	note     string
}

// changeInTurn is the road of every change that the agent makes, whoever asks:
// read the source, plan, vet, swap, log. The application's own changes have
// already happened, and join it at logLocked.
func (w *Watch) changeInTurn(ctx context.Context, r request, planLocked func(protocol.Settings) (plan, error)) (protocol.Reply, error) {
	p := r.pool
	for range attempts {
		s, err := w.readInTurn(p)
		if err != nil {
			return protocol.Reply{}, err
		}
		var (
			pl      plan
			futures []protocol.Settings
		)
		w.locked(func() {
			pl, err = planLocked(s.Settings)
			futures = p.afterTrials(s.Settings)
		})
		if err != nil {
			return protocol.Reply{}, err
		}
		reply, err := r.vetInTurn(&s, &pl, futures)
		if err != nil || r.Preview || pl.from == pl.to && pl.holds.IsZero() && pl.undoes == nil {
			return reply, err
		}
		if err := ctx.Err(); err != nil {
			return protocol.Reply{}, err // its sender has been told that the source does not answer
		}

		swapped := pl.from == pl.to
		if !swapped {
			if swapped, err = p.tunable.Swap(pl.from, pl.to); err != nil {
				return protocol.Reply{}, fmt.Errorf("the change failed: %w", err)
			}
		}
		if swapped {
			w.locked(func() { reply.Event = new(w.logLocked(r, pl)) })
			return reply, nil
		}
	}
	return protocol.Reply{}, errMoved
}

// logLocked records a change that has been made, and starts its trial.
func (w *Watch) logLocked(r request, pl plan) protocol.Event {
	p, now := r.pool, w.now()
	c := &change{pool: p}
	entry := &protocol.Change{Op: protocol.OpSet, From: r.from, Old: pl.from, New: pl.to, Status: protocol.Applied, Note: pl.note}
	p.ledger.outdated = true
	if r.from != protocol.FromApplication {
		entry.Same = pl.holds.Without(entry.Patch())
	}
	if pl.undoes != nil {
		entry.Op, entry.Undoes = protocol.OpUndo, pl.undoes.event.ID
		entry.Same = pl.undoes.event.Change.Same.From(pl.to).Without(entry.Patch())
		w.retireLocked(pl.undoes, protocol.Undone, pl.note)
	} else {
		c.restore = protocol.Diff(pl.from, pl.to).With(pl.holds).From(pl.from)
	}
	if r.For > 0 {
		entry.Status, entry.Until = protocol.OnTrial, now.Add(r.For)
		w.beginTrialLocked(c, pl.to, r.For)
	}

	before, after := p.meter.Changed(now, &p.sample)
	entry.Before, entry.WaitsBefore = before.Tasks, before.Waits
	w.measuredLocked(p, after)
	c.event = w.announceLocked(p, protocol.Event{Change: entry})
	p.sample.Settings, p.latest, p.changes = pl.to, c, append(p.changes, c)
	if pl.redoes != nil {
		w.retireLocked(pl.redoes, protocol.Undone, fmt.Sprintf("undone by %s with change %d", r.from, c.event.ID))
	}
	w.trimLocked(p)
	w.restateLocked(p)
	w.nudgeLocked()
	return c.event
}

// logActLocked records something that was done to a pool and left its settings alone.
func (w *Watch) logActLocked(p *watched, op protocol.Op, from, note string) protocol.Reply {
	settings := p.sample.Settings
	entry := &protocol.Change{Op: op, From: from, Old: settings, New: settings, Status: protocol.Applied, Note: note}
	w.nudgeLocked()
	return protocol.Reply{Settings: &settings, Event: new(w.announceLocked(p, protocol.Event{Change: entry}))}
}

func (w *Watch) measuredLocked(p *watched, after trial.Effect) {
	if after != (trial.Effect{}) {
		w.reviseLocked(p.latest, func(c *protocol.Change) { c.After, c.WaitsAfter = after.Tasks, after.Waits })
	}
}

// noticeLocked logs what the application has done to p since its settings were old.
func (w *Watch) noticeLocked(p *watched, old protocol.Settings) {
	if now := p.sample.Settings; now != old {
		pl := plan{from: old, to: now}
		if now.CoreWorkers != old.CoreWorkers || now.MaxWorkers != old.MaxWorkers {
			// ResizePool sets both, though only one may differ from what a trial had set.
			pl.holds = protocol.Patch{CoreWorkers: &now.CoreWorkers, MaxWorkers: &now.MaxWorkers}
		}
		p.ledger.coded = protocol.Diff(old, now).With(pl.holds.Within(p.onTrial())).Apply(p.ledger.coded)
		w.logLocked(request{pool: p, from: protocol.FromApplication}, pl)
	}
	if renewals(&p.sample) > p.renewals {
		w.logActLocked(p, protocol.OpRenew, protocol.FromApplication, "")
	}
	p.renewals = renewals(&p.sample)
}

func (w *Watch) setInTurn(ctx context.Context, r request) (protocol.Reply, error) {
	switch {
	case r.Patch.IsZero():
		return protocol.Reply{}, wire.Refuse(protocol.CodeInvalid, "the command names no setting to change")
	case r.For < 0:
		return protocol.Reply{}, wire.Refuse(protocol.CodeInvalid, "a trial cannot last %v", r.For)
	case r.For > longestTrial:
		return protocol.Reply{}, wire.Refuse(protocol.CodeLimit, "a trial can last %s at most", human.Duration(longestTrial))
	}
	return w.changeInTurn(ctx, r, func(now protocol.Settings) (_ plan, err error) {
		patch := r.Patch
		if sample := &r.pool.sample; !r.Exact && r.pool.service != nil {
			patch, err = human.FindLimited(patch, sample.TaskNames())
		}
		return r.pool.planSet(now, patch), err
	})
}

func (p *watched) planSet(now protocol.Settings, patch protocol.Patch) plan {
	// Asking for what a trial has set changes nothing now, but has to outlast that trial.
	return plan{from: now, to: patch.Apply(now), holds: patch.Within(p.onTrial())}
}
