package queue

import "slices"

// Limit lets at most so many tasks of a name be at work. A negative number lifts
// the limit.
func (f *Fair) Limit(name Name, workers int) {
	state := &f.names[name]
	if state.gate == nil {
		state.gate = &gate{name: name, limit: -1}
	}
	g, was := state.gate, state.limited()
	switch g.limit = workers; {
	case was == state.limited():
		return
	case was:
		f.gates = slices.DeleteFunc(f.gates, func(other *gate) bool { return other == g })
	default:
		f.gates = append(f.gates, g)
	}
	for n := range f.arrivals.All { // all of them, so that each line stays in order of arrival
		if n.line != nil {
			n.leaveLine()
			f.joinLine(n)
		}
	}
}

// Drain lets the tasks of a name whose limit is 0 start, one at a time.
func (f *Fair) Drain() { f.draining = true }

// hasSeat reports whether one more task of the name may be at work, once so many
// are suspended.
func (f *Fair) hasSeat(name Name, suspended int) bool {
	state := &f.names[name]
	atWork := state.atWork - suspended
	return !state.limited() || atWork < state.gate.limit || f.draining && atWork == 0
}

// Size is how large a pool is, as the tasks of one name see it.
type Size struct {
	Workers, Queue int
	Pending        int // places that the name in question holds outside the queue
}

// places is the share of the queue that goes with g's share of the workers.
func (g *gate) places(s Size) int {
	workers := int64(s.Workers)
	return int((int64(s.Queue)*min(int64(g.limit), workers) + workers - 1) / workers)
}

// HasPlace reports whether the name holds less than its share of the queue.
func (f *Fair) HasPlace(name Name, s Size) bool {
	state := &f.names[name]
	return !state.limited() || state.queued+s.Pending < state.gate.places(s)
}

// Displaced returns the task whose place in a full queue goes to e: the newest of
// a name that holds more than its share, or else of a lower priority, or else of
// the key that holds the most.
func (f *Fair) Displaced(e *Entry, s Size) (Place, bool) {
	if !f.HasPlace(e.Name, s) {
		return Place{}, false
	}
	overShare := func(g *gate) bool { return g != &f.open && f.names[g.name].queued > g.places(s) }
	for priority := range Priorities {
		if l := f.longestOf(priority, overShare); l != nil {
			return Place{node: l.tasks.Last()}, true
		}
	}
	own, held := e.Share.Priority.Index(), f.queuedOf(e.Share.Key)
	for priority := range own + 1 {
		if l := f.longestOf(priority, everyGate); l != nil && (priority < own || l.tasks.Len() > held+1) {
			return Place{node: l.tasks.Last()}, true
		}
	}
	return Place{}, false
}

func (f *Fair) queuedOf(key string) int {
	if a := f.accounts.rows[key]; a != nil {
		return a.queued
	}
	return 0
}

// CrowdOut notes that a full queue had no place to give to e. The tasks of a sequence never
// give up theirs. So if e asked for less than its share, or outranks a queued task, they
// leave room ahead of need until none of them is queued; see [Fair.LeavesRoom].
func (f *Fair) CrowdOut(e *Entry) {
	if f.inOrder == [Priorities]int{} {
		return
	}
	own := e.Share.Priority.Index()
	modest := 2*f.queuedOf(e.Share.Key)*len(f.accounts.rows) < f.arrivals.Len()
	if modest || slices.ContainsFunc(f.queued[:own], func(n int) bool { return n > 0 }) {
		f.crowdedOut[own] = true
	}
}

// Contested reports whether a task has been crowded out since the queue last held no task of a sequence.
func (h *Head) Contested() bool { return h.fair != nil && h.fair.crowdedOut != [Priorities]bool{} }

// LeavesRoom reports whether e has to leave the free places of a contested queue to others. A task
// of a sequence does if its key holds as many, or the sequences of its priority do and a higher one was crowded out.
func (f *Fair) LeavesRoom(e *Entry, free int64) bool {
	own, held := e.Share.Priority.Index(), f.queuedOf(e.Share.Key)
	if slices.Contains(f.crowdedOut[own+1:], true) {
		held = max(held, f.inOrder[own])
	}
	return e.Share.InOrder && int64(held) >= free
}

// OldestLike returns the task to drop for e when the newest are to be kept: the
// oldest of its sequence or of its line or, if it has none, of its priority's
// longest line.
func (f *Fair) OldestLike(e *Entry, s Size) (Place, bool) {
	var n *node
	c, a := f.classOf(e), f.accounts.rows[e.Share.Key]
	c.pinned = false
	switch sequence := f.sequences.rows[e.Share.Sequence]; {
	case e.Share.InOrder && sequence != nil:
		if n = sequence.followers.First(); n != nil && (n.Has(Pinned) || n.Name != e.Name && !f.HasPlace(e.Name, s)) {
			n = nil
		}
	case a != nil && a.lineOf(c).tasks.Len() > 0:
		n = a.lineOf(c).tasks.First()
	case f.HasPlace(e.Name, s):
		if l := f.longestOf(c.priority, everyGate); l != nil {
			n = l.tasks.First()
		}
	}
	return Place{node: n}, n != nil
}

func everyGate(*gate) bool { return true }

func (f *Fair) longestOf(priority int, among func(*gate) bool) (longest *line) {
	for _, g := range f.gates {
		if g.longest[priority].Len() == 0 || !among(g) {
			continue
		}
		if l, _ := g.longest[priority].First(); longest == nil || l.tasks.Len() > longest.tasks.Len() {
			longest = l
		}
	}
	return longest
}
