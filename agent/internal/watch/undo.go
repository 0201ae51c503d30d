package watch

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (w *Watch) undoLocked(p *watched, cmd protocol.Command, from string) (protocol.Reply, error) {
	c := p.change(cmd.Change)
	if c.event.Change.Op == protocol.OpUndo {
		return retry(func() (protocol.Reply, error) { return w.tryRedoLocked(p, c, cmd, from) })
	}
	return retry(func() (protocol.Reply, error) { return w.tryUndoLocked(p, c, cmd, from, "undone by "+from) })
}

func (w *Watch) tryUndoLocked(p *watched, c *change, cmd protocol.Command, from, why string) (protocol.Reply, error) {
	s := w.currentLocked(p)
	if !slices.Contains(p.changes, c) {
		return protocol.Reply{}, overtaken(c.event)
	}
	own := p.exposed(c)
	wanted := own.copied(s.Settings, c.restore)
	to := wanted
	if to.CoreWorkers > to.MaxWorkers {
		// Someone has since set one of the two. The other goes back as far as that allows.
		if to.CoreWorkers == s.Settings.CoreWorkers {
			to.MaxWorkers = to.CoreWorkers
		} else {
			to.CoreWorkers = to.MaxWorkers
		}
	}
	partly := own != c.held || to != wanted
	if to == s.Settings && partly {
		return protocol.Reply{}, overtaken(c.event)
	}
	reply, err := p.confirm(s, to, cmd)
	if err != nil || cmd.Preview {
		return reply, err
	}
	if err := p.swap(s.Settings, to); err != nil {
		return protocol.Reply{}, err
	}

	if partly {
		why += "; what was changed since stays"
	}
	w.retireLocked(p, c, protocol.Undone, why)
	undo := new(change)
	w.recordLocked(p, undo, protocol.Change{
		Op: protocol.OpUndo, From: from, Old: s.Settings, New: to, Status: protocol.Applied, Undoes: c.event.ID, Note: why,
	}, s)
	reply.Event = new(undo.event)
	return reply, nil
}

// tryRedoLocked undoes an undo, by making its change again.
func (w *Watch) tryRedoLocked(p *watched, undo *change, cmd protocol.Command, from string) (protocol.Reply, error) {
	s, entry := w.currentLocked(p), undo.event.Change
	cmd.Patch = protocol.Diff(entry.New, entry.Old)
	own := fieldsOf(cmd.Patch)
	if !slices.Contains(p.changes, undo) || own.copied(s.Settings, entry.New) != s.Settings ||
		slices.ContainsFunc(p.above(undo), func(later *change) bool { return later.held&own != 0 }) {
		return protocol.Reply{}, overtaken(undo.event)
	}
	reply, err := w.trySetLocked(p, s, cmd, from)
	if reply.Event != nil {
		w.retireLocked(p, undo, protocol.Undone, fmt.Sprintf("undone by %s with change %d", from, reply.Event.ID))
	}
	return reply, err
}
