package queue

import (
	"time"
)

// A Ticket is a started task's hold on its key, sequence and name in a [Fair]
// order. The zero Ticket, which a task has in any other order, holds nothing.
type Ticket struct {
	fair     *Fair
	line     *line
	sequence *sequence
	name     Name
}

// MayStart reports whether e, which is not queued, could start without breaking a
// sequence or a limit, were the holder of lender to be suspended for it.
func (f *Fair) MayStart(e *Entry, lender Ticket) bool {
	lent := 0
	if lender.fair != nil && lender.name == e.Name {
		lent = 1
	}
	return f.hasSeat(e.Name, lent) && (!e.Share.InOrder || f.sequences.rows[e.Share.Sequence] == nil)
}

// Start counts e, which was not queued, as at work.
func (f *Fair) Start(e *Entry) Ticket {
	a := f.accountOf(e.Share.Key)
	a.tasks++
	t := Ticket{fair: f, line: a.lineOf(f.classOf(e)), name: e.Name}
	if e.Share.InOrder {
		t.sequence = f.beginSequence(e.Share.Sequence)
	}
	t.Resume()
	return t
}

func (f *Fair) beginSequence(key string) *sequence {
	s := &sequence{key: key}
	f.sequences.put(key, s)
	return s
}

// Suspend counts the task as no longer at work. Its sequence goes on waiting for it.
func (t Ticket) Suspend() { t.work(-1) }

// Resume counts the task as at work.
func (t Ticket) Resume() { t.work(+1) }

// MayResume reports whether the name's limit lets a suspended task go on. A limit of
// 0 stops only new tasks.
func (t Ticket) MayResume() bool {
	return t.fair == nil || t.fair.names[t.name].atWork == 0 || t.fair.hasSeat(t.name, 0)
}

func (t Ticket) work(change int) {
	if t.fair == nil {
		return
	}
	t.fair.names[t.name].atWork += change
	t.line.account.atWork += change
	for l := &t.line.account.lines; l != nil; l = l.next {
		l.rank()
	}
}

// End charges the key for the time that a task has used, and gives the turn to the next task
// of its sequence.
func (t Ticket) End(used time.Duration, atWork bool) {
	if t.fair == nil {
		return
	}
	if t.line.used += used; atWork {
		t.Suspend()
	} else {
		t.line.rank()
	}
	t.fair.passTurn(t.sequence)
	t.fair.leave(t.line.account)
}

func (f *Fair) passTurn(s *sequence) {
	if s == nil {
		return
	}
	if n := s.followers.First(); n != nil {
		s.followers.Remove(&n.waiting)
		f.joinLine(n)
	} else {
		f.sequences.delete(s.key)
	}
}

// leave counts one of a's tasks as gone.
func (f *Fair) leave(a *account) {
	if a.tasks--; a.tasks > 0 {
		return
	}
	f.accounts.delete(a.key)
	// A key's debt is forgotten with it. Unless the clock moved on by each line's
	// part of that, a stream of new keys would starve an old one.
	for l := &a.lines; l != nil && l.gate != nil; l = l.next {
		clock := &l.gate.clock[l.priority]
		*clock += max(0, l.used-*clock) / time.Duration(max(1, l.gate.turns[l.priority].len()))
	}
	f.spareAccounts.put(a)
}
