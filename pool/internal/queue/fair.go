package queue

import (
	"cmp"
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/heap"
	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
)

// passLimit is how many starts in a row may pass over a lower priority.
const passLimit = 19

// A Fair order shares the workers among priorities, keys and names.
//
// A task waits in a line with the others of its key, priority and gate. All names
// share one open gate, but a limited name has its own, which is shut while the name
// is at its limit. Of a sequence, only the task whose turn has come is in a line.
//
// The next task comes from the highest priority, and within that from the key that
// has the fewest tasks at work or, among equals, has used the least worker time.
type Fair struct {
	arrivals  list.List[node]
	arrived   uint64
	watched   int
	scanned   *node // the next to scan, or nil for the oldest
	accounts  table[account]
	sequences table[sequence]

	open       gate
	gates      []*gate // the open one first
	names      [math.MaxUint8 + 1]nameState
	queued     [Priorities]int
	inOrder    [Priorities]int // of the queued
	passedOver [Priorities]int
	draining   bool
	crowdedOut [Priorities]bool // see CrowdOut

	spareNodes    spares[node]
	spareAccounts spares[account]
}

// NewFair returns an order with no limits.
func NewFair() *Fair {
	f := new(Fair)
	f.gates = []*gate{&f.open}
	return f
}

// A node is a queued task.
type node struct {
	Entry
	number   uint64 // in order of arrival
	account  *account
	sequence *sequence
	line     *line // nil until its turn in its sequence has come

	arrival, waiting list.Link[node] // the latter is in its line or else its sequence
}

// An account is what a key has in the pool. It lasts while the key has tasks.
type account struct {
	key            string
	tasks          int // queued or started
	queued, atWork int
	lines          line // the first of a chain, and for most keys the only one
}

// A sequence lasts while one of its tasks is in a line or has started.
type sequence struct {
	key       string
	followers list.List[node]
}

type line struct {
	class
	account        *account
	next           *line         // of the account
	used           time.Duration // worker time, by its gate's clock
	tasks          list.List[node]
	turn, byLength heap.Item[*line]
	newcomer       list.Link[line]
}

type class struct {
	gate     *gate
	priority int
	pinned   bool
}

type gate struct {
	name    Name // unless it is the open gate
	limit   int  // negative while the name has none
	turns   [Priorities]turns
	longest [Priorities]heap.Heap[*line] // those that are not pinned

	// clock is the worker time that a line is taken to have used when it joins in, so
	// that it neither saves up while it is empty nor owes for what others did.
	clock [Priorities]time.Duration
}

type nameState struct {
	gate           *gate // nil until the name is first limited
	queued, atWork int
}

func (s *nameState) limited() bool { return s.gate != nil && s.gate.limit >= 0 }

func (f *Fair) accountOf(key string) *account {
	a := f.accounts.rows[key]
	if a == nil {
		a = f.spareAccounts.get()
		a.key = key
		f.accounts.put(key, a)
	}
	return a
}

func (f *Fair) add(n *node) {
	f.arrived++
	n.number, n.account = f.arrived, f.accountOf(n.Share.Key)
	n.account.tasks++
	f.arrivals.Push(n, &n.arrival)
	f.count(n, +1)
	n.moved(Place{node: n})
	if n.Share.InOrder {
		if n.sequence = f.sequences.rows[n.Share.Sequence]; n.sequence != nil {
			n.sequence.followers.Push(n, &n.waiting)
			return
		}
		n.sequence = f.beginSequence(n.Share.Sequence)
	}
	f.joinLine(n)
}

func (f *Fair) count(n *node, change int) {
	n.account.queued += change
	f.names[n.Name].queued += change
	f.queued[n.Share.Priority.Index()] += change
	if n.Share.InOrder {
		if f.inOrder[n.Share.Priority.Index()] += change; f.inOrder == [Priorities]int{} {
			clear(f.crowdedOut[:])
		}
	}
	if n.Has(Watched) {
		f.watched += change
	}
}

func (f *Fair) classOf(e *Entry) class {
	c := class{&f.open, e.Share.Priority.Index(), e.Share.InOrder || e.Has(Pinned)}
	if state := &f.names[e.Name]; state.limited() {
		c.gate = state.gate
	}
	return c
}

// lineOf returns a's line of a class, which it makes if there is none.
func (a *account) lineOf(c class) *line {
	l := &a.lines
	for l.account != nil && l.class != c {
		if l.next == nil {
			l.next = new(line)
		}
		l = l.next
	}
	if l.account == nil {
		l.class, l.account, l.used = c, a, c.gate.clock[c.priority]
		l.turn.Value, l.byLength.Value = l, l
	}
	return l
}

func (f *Fair) joinLine(n *node) {
	l := n.account.lineOf(f.classOf(&n.Entry))
	n.line = l
	l.tasks.Push(n, &n.waiting)
	l.measure()
	if l.tasks.Len() == 1 {
		clock := &l.gate.clock[l.priority]
		*clock++ // so that keys which are otherwise equal go in order of arrival
		if l.used = max(l.used, *clock); l.used == *clock && l.account.atWork == 0 {
			l.gate.turns[l.priority].newcomers.Push(l, &l.newcomer)
		} else {
			l.rank()
		}
	}
}

func (n *node) leaveLine() {
	l := n.line
	l.tasks.Remove(&n.waiting)
	n.line = nil
	if l.tasks.Len() > 0 {
		l.measure()
		return
	}
	l.gate.turns[l.priority].remove(l)
	l.gate.longest[l.priority].Remove(&l.byLength)
}

// rank puts l in its place for the next turn.
func (l *line) rank() {
	if l.tasks.Len() > 0 {
		l.gate.turns[l.priority].put(l)
	}
}

func (l *line) measure() {
	if !l.pinned {
		l.gate.longest[l.priority].Put(&l.byLength, heap.Rank{Major: -int64(l.tasks.Len())})
	}
}

func (f *Fair) isOpen(g *gate) bool { return g == &f.open || f.hasSeat(g.name, 0) }

func (f *Fair) ready() bool {
	for _, g := range f.gates {
		if g.turns[0].len()+g.turns[1].len()+g.turns[2].len() > 0 && f.isOpen(g) {
			return true
		}
	}
	return false
}

// next chooses the task to start. There must be one that may.
func (f *Fair) next() (chosen *node) {
	var waits [Priorities]bool
	for priority := Priorities - 1; priority >= 0; priority-- {
		n := f.firstOf(priority)
		if waits[priority] = n != nil; n != nil && (chosen == nil || f.passedOver[priority] >= passLimit) {
			chosen = n
		}
	}
	for priority := range Priorities {
		if f.passedOver[priority]++; !waits[priority] || priority == chosen.line.priority {
			f.passedOver[priority] = 0
		}
	}
	l := chosen.line
	l.gate.clock[l.priority] = max(l.gate.clock[l.priority], l.used)
	return chosen
}

// firstOf returns the task whose turn it is within a priority, or nil. Each gate has
// a clock of its own, so between gates the older task goes first.
func (f *Fair) firstOf(priority int) (first *node) {
	for _, g := range f.gates {
		l := g.turns[priority].first()
		if l == nil || !f.isOpen(g) {
			continue
		}
		n := l.tasks.First()
		if first == nil || cmp.Or(cmp.Compare(n.account.atWork, first.account.atWork), cmp.Compare(n.number, first.number)) < 0 {
			first = n
		}
	}
	return first
}

// take moves n, which must be in a line, into e, and counts it as at work.
func (f *Fair) take(n *node, e *Entry) Ticket {
	t := Ticket{f, n.line, n.sequence, n.Name}
	f.unlink(n, e)
	t.Resume()
	return t
}

// remove moves n, which will not start, into e.
func (f *Fair) remove(n *node, e *Entry) {
	a, s, hadTurn := n.account, n.sequence, n.line != nil
	f.unlink(n, e)
	if hadTurn {
		f.passTurn(s)
	}
	f.leave(a)
}

func (f *Fair) unlink(n *node, e *Entry) {
	if f.scanned == n {
		f.scanned = n.arrival.Next()
	}
	f.arrivals.Remove(&n.arrival)
	f.count(n, -1)
	if n.line != nil {
		n.leaveLine()
	} else {
		n.sequence.followers.Remove(&n.waiting)
	}
	*e = n.Entry
	f.spareNodes.put(n)
}

func (f *Fair) scan(most int, ended func(Entry)) (atEnd bool) {
	if f.scanned == nil {
		f.scanned = f.arrivals.First()
	}
	for ; most > 0 && f.scanned != nil; most-- {
		n := f.scanned
		f.scanned = n.arrival.Next()
		if n.Has(Watched) && n.Ctx.Err() != nil {
			var e Entry
			f.remove(n, &e)
			ended(e)
		}
	}
	return f.scanned == nil
}
