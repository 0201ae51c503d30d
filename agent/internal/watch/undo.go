package watch

import (
	"context"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const whatStays = "; what was changed since stays"

func (w *Watch) undoInTurn(ctx context.Context, r request) (protocol.Reply, error) {
	return w.changeInTurn(ctx, r, func(now protocol.Settings) (plan, error) {
		switch c := r.pool.change(r.Change); {
		case c == nil:
			return plan{}, w.whyGone(r.Change)
		case c.event.Change.Op == protocol.OpUndo:
			return r.pool.planRedo(now, c)
		default:
			return r.pool.planUndo(now, c, "undone by "+r.from)
		}
	})
}

// planUndo puts back the settings that still belong to c.
func (p *watched) planUndo(now protocol.Settings, c *change, why string) (plan, error) {
	if !slices.Contains(p.changes, c) {
		return plan{}, overtaken(c.event)
	}
	own := p.exposed(c)
	wanted := own.Apply(now)
	to := reconciled(wanted, now)
	if partly := to != wanted || !c.restore.Without(own).IsZero(); partly && to == now {
		return plan{}, overtaken(c.event)
	} else if partly {
		why += whatStays
	}
	return plan{from: now, to: to, undoes: c, note: why}, nil
}

// reconciled is for going back from now, when someone has since set the core or
// the maximum. The other of the two goes back as far as that allows.
func reconciled(to, now protocol.Settings) protocol.Settings {
	switch {
	case to.CoreWorkers <= to.MaxWorkers:
	case to.CoreWorkers == now.CoreWorkers:
		to.MaxWorkers = to.CoreWorkers
	default:
		to.CoreWorkers = to.MaxWorkers
	}
	return to
}

// planRedo undoes an undo, by making its change again.
func (p *watched) planRedo(now protocol.Settings, undo *change) (plan, error) {
	entry := undo.event.Change
	again := protocol.Diff(entry.New, entry.Old)
	if again.From(entry.New).Apply(now) != now ||
		slices.ContainsFunc(p.above(undo), func(later *change) bool { return !later.restore.Within(again).IsZero() }) {
		return plan{}, overtaken(undo.event)
	}
	pl := p.planSet(now, again)
	pl.redoes = undo
	return pl, nil
}
