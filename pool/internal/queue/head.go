package queue

// A Head is the workers' end of a queue. It knows of the tasks that were there at
// the latest [Head.See].
type Head struct {
	fifo        fifo
	fair        *Fair // nil while the order is that of arrival
	lastWatched int64
	scanned     cursor
	newest      stack
	alone       struct {
		entry  *Entry
		ticket *Ticket
	}
}

// Open makes h and t the two ends of an empty queue.
func Open(h *Head, t *Tail) {
	t.chunk = new(chunk)
	h.fifo.chunk = t.chunk
}

// See shows h all that has been pushed. It needs both ends.
func (h *Head) See(t *Tail) { h.fifo.end, h.lastWatched = t.seq, t.lastWatched }

// Compact closes the holes once they outnumber the tasks. Without it, submitting
// and cancelling behind stuck workers would grow the queue for ever. It needs both
// ends, and h must have seen all.
func (h *Head) Compact(t *Tail) {
	if h.fifo.holes >= chunkSize && h.fifo.holes >= int64(h.fifo.len()) {
		h.fifo.compact(t)
		h.See(t)
	}
}

// Reorder makes f decide the order from now on.
func (h *Head) Reorder(f *Fair) { h.fair = f }

// Reordered reports whether Reorder has been called.
func (h *Head) Reordered() bool { return h.fair != nil }

// Fair returns the order that h was given, which there must be, with every task
// that h knows of in it.
func (h *Head) Fair() *Fair {
	for h.issue(); h.fifo.len() > 0; {
		h.sortOne()
	}
	return h.fair
}

func (h *Head) sortOne() {
	n := h.fair.spareNodes.get()
	h.fifo.pop(&n.Entry)
	h.fair.add(n)
}

// Len returns the number of tasks.
func (h *Head) Len() int {
	if h.fair != nil {
		return h.fifo.len() + h.fair.arrivals.Len()
	}
	return h.fifo.len()
}

// Ready reports whether there is a task that may start.
func (h *Head) Ready() bool {
	if h.fair != nil {
		return h.fairReady()
	}
	return h.fifo.len() > 0
}

// Pop moves the oldest task of a queue that has not been reordered into e, which
// must have no Ctx and no Share. The queue must be ready.
func (h *Head) Pop(e *Entry) { h.fifo.pop(e) }

// PopPlain is Pop for a task that has at most a context's values, if the head is right at one.
func (h *Head) PopPlain(e *Entry) bool {
	f := &h.fifo
	if f.seq == f.end || f.index == chunkSize {
		return false
	}
	s := &f.chunk.slots[f.index]
	if s.Flags&^HasContext != 0 || s.Task == nil {
		return false
	}
	if e.Slot, s.Task = *s, nil; e.Flags != 0 {
		ctx := &f.chunk.contexts[f.index]
		e.Ctx, *ctx = *ctx, nil
	}
	f.index++
	f.seq++
	return true
}

// Take is Pop for the task that the fair order starts next, of those that it has sorted.
// [Head.Fair] sorts them all.
func (h *Head) Take(e *Entry) Ticket { return h.fair.take(h.fair.next(), e) }

// TakeAlone is Take for the oldest task, by a worker that knows of no other started task. It
// reports false if that task's name is limited, or if the fair order holds a task that might
// have to go first. The ticket is filled in only if the order is consulted before [Head.Forget],
// which a tiny task seldom lasts long enough for.
func (h *Head) TakeAlone(e *Entry, ticket *Ticket) bool {
	if h.fair.arrivals.Len() > 0 || h.fifo.len() == 0 || h.fair.names[h.fifo.peek().Name].limited() {
		return false
	}
	h.fifo.pop(e)
	h.alone.entry, h.alone.ticket = e, ticket
	return true
}

// Forget is for the holder of a ticket whose task has ended. It reports whether the ticket
// was never filled in.
func (h *Head) Forget(ticket *Ticket) bool {
	if h.alone.ticket != ticket {
		return false
	}
	h.alone.ticket = nil
	return true
}

// issue fills in the ticket that TakeAlone has put off.
func (h *Head) issue() {
	if h.alone.ticket != nil {
		*h.alone.ticket, h.alone.ticket = h.fair.Start(h.alone.entry), nil
	}
}

// fairReady sorts only as many tasks as it takes to tell.
func (h *Head) fairReady() bool {
	for h.issue(); !h.fair.ready(); h.sortOne() {
		if h.fifo.len() == 0 {
			return false
		}
	}
	return true
}

// TakeEarly is Take for the task at pl, ahead of its turn. It reports false if that
// would break a sequence or a limit.
func (h *Head) TakeEarly(pl *Place, e *Entry) (Ticket, bool) {
	if h.fair == nil {
		*e = h.Remove(*pl)
		return Ticket{}, true
	}
	f := h.Fair() // this may move the task, and so change *pl
	if n := pl.node; n.line != nil && f.hasSeat(n.Name, 0) {
		return f.take(n, e), true
	}
	return Ticket{}, false
}

// Oldest returns the task that has waited longest. There must be one.
func (h *Head) Oldest() (*Slot, Place) {
	if h.fair != nil && h.fair.arrivals.Len() > 0 {
		n := h.fair.arrivals.First()
		return &n.Slot, Place{node: n}
	}
	return h.fifo.peek(), Place{spot: h.fifo.spot}
}

// RemoveOldest takes out the task that has waited longest. There must be one.
func (h *Head) RemoveOldest() Entry {
	_, pl := h.Oldest()
	return h.Remove(pl)
}

// Remove takes out a task that will not start.
func (h *Head) Remove(pl Place) (e Entry) {
	if pl.node != nil {
		h.fair.remove(pl.node, &e)
	} else {
		pl.moveSlotTo(&e)
		pl.moveRestTo(&e)
		h.fifo.holes++
	}
	return e
}

// All yields the tasks in order of arrival.
func (h *Head) All(yield func(*Slot) bool) {
	if h.fair != nil {
		for n := range h.fair.arrivals.All {
			if !yield(&n.Slot) {
				return
			}
		}
	}
	for c := h.fifo.cursor; c.seq < h.fifo.end; {
		if s := c.advance().slot(); s.Task != nil && !yield(s) {
			return
		}
	}
}

// Watches reports whether a task may be waiting whose context can end.
func (h *Head) Watches() bool {
	return h.fifo.len() > 0 && h.lastWatched > h.fifo.seq || h.fair != nil && h.fair.watched > 0
}

// Scan looks at up to n tasks, from where it last stopped, and hands over those
// whose context has ended. It reports whether it has come to the end of the queue,
// and so will start again from the oldest.
func (h *Head) Scan(n int, ended func(Entry)) (atEnd bool) {
	if h.fair != nil {
		return h.Fair().scan(n, ended)
	}
	c := &h.scanned
	if c.seq <= h.fifo.seq { // the head has overtaken c, whose chunk may be gone
		*c = h.fifo.cursor
	}
	for end := min(h.lastWatched, c.seq+int64(n)); c.seq < end; {
		at := c.advance()
		if s := at.slot(); s.Task != nil && s.Has(Watched) && at.chunk.contexts[at.index].Err() != nil {
			ended(h.Remove(Place{spot: at}))
		}
	}
	if atEnd = c.seq >= h.lastWatched; atEnd {
		*c = cursor{}
	}
	return atEnd
}
