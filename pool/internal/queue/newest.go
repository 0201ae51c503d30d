package queue

import (
	"context"
	"slices"
)

// Under overload the oldest task is the one least likely to end in time, so a newer one can be
// given its turn. Only tasks whose callers may give up change places like this.

// An Overdue reports whether a task, with its ctx, has waited too long to go first.
type Overdue func(context.Context, *Slot) bool

// Movable reports whether the task's caller may give up on it, so that it may lose its turn.
func (s *Slot) Movable() bool { return s.Flags&(Watched|Pinned) == Watched }

func (n *node) overdue(overdue Overdue) bool {
	return n.Movable() && !n.Share.InOrder && overdue(n.Ctx, &n.Slot)
}

// A stack lists the movable tasks of a fifo, the newest last. Some may have left it since.
type stack struct {
	tasks []cursor // each just past its spot
	next  cursor   // the first that has not been looked at
}

// pop returns the spot of f's newest movable task. There must be one.
func (s *stack) pop(f *fifo) spot {
	if s.next.seq <= f.seq { // the head has overtaken it, and its chunk may be gone
		s.next = f.cursor
	}
	gone, _ := slices.BinarySearchFunc(s.tasks, f.seq+1, func(c cursor, seq int64) int { return int(c.seq - seq) })
	clear(s.tasks[:gone])
	for s.tasks = s.tasks[gone:]; s.next.seq < f.end; {
		if s.next.advance().slot().Movable() {
			s.tasks = append(s.tasks, s.next)
		}
	}
	for {
		last := len(s.tasks) - 1
		at := spot{s.tasks[last].chunk, s.tasks[last].index - 1}
		if s.tasks[last], s.tasks = (cursor{}), s.tasks[:last]; at.slot().Task != nil {
			return at
		}
	}
}

func (f *fifo) oldestIs(overdue Overdue) bool {
	s := f.peek()
	return s.Movable() && overdue(f.chunk.contexts[f.index], s)
}

// fresher returns the task that has the turn of n, which is overdue: the newest movable one of its
// line. If that is overdue too, as where each key has one task, it is that of the latest key to come.
func (n *node) fresher(overdue Overdue) *node {
	l := n.line
	for n = l.tasks.Last(); !n.Movable(); {
		n = n.waiting.Prev()
	}
	if latest := l.gate.turns[l.priority].newcomers.Last(); latest != nil && latest != l && !latest.pinned {
		if first := latest.tasks.First(); first.Movable() && n.overdue(overdue) {
			return first
		}
	}
	return n
}

// TakeFresh is Pop or Take, but if the task whose turn it is is overdue, a newer movable
// task has that turn.
func (h *Head) TakeFresh(e *Entry, overdue Overdue) (t Ticket) {
	switch {
	case h.fair != nil:
		n := h.fair.next()
		if n.overdue(overdue) {
			n = n.fresher(overdue)
		}
		return h.fair.take(n, e)
	case h.fifo.oldestIs(overdue):
		*e = h.Remove(Place{spot: h.newest.pop(&h.fifo)})
	default:
		h.fifo.pop(e)
	}
	return t
}

// Stalest returns the overdue task whose place in a full queue goes to e, if there is one: the
// oldest of the line that [Fair.Displaced] would take from, or else of e's own.
func (h *Head) Stalest(e *Entry, s Size, overdue Overdue) (Place, bool) {
	if h.fair == nil {
		if h.fifo.len() == 0 || !h.fifo.oldestIs(overdue) {
			return Place{}, false
		}
		return Place{spot: h.fifo.spot}, true
	}
	place, ok := h.Fair().Displaced(e, s)
	if !ok {
		place, ok = h.fair.OldestLike(e, s)
		ok = ok && place.node.Share.Key == e.Share.Key
	}
	if !ok || place.node.line == nil {
		return Place{}, false
	}
	oldest := place.node.line.tasks.First()
	return Place{node: oldest}, oldest.overdue(overdue)
}
