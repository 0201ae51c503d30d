package pool

import (
	"context"
	"time"
)

// A submitter waits for room. Whoever makes room admits its task for it, so
// that submitters are served in order and none wakes in vain.
type submitter struct {
	entry      entry
	timed      bool      // it has a WaitUpTo
	admitted   chan bool // false: the pool has changed, so decide again
	waiting    bool
	prev, next *submitter
}

// submitters is a list, oldest first. The outbox lock guards it.
type submitters struct {
	first, last *submitter
	len         int
	timers      int // how many of them want to schedule a task
}

func (l *submitters) push(s *submitter) {
	s.prev, s.waiting = l.last, true
	if l.last == nil {
		l.first = s
	} else {
		l.last.next = s
	}
	l.last = s
	l.len++
	if s.entry.timer() != nil {
		l.timers++
	}
}

func (l *submitters) remove(s *submitter) {
	if s.prev == nil {
		l.first = s.next
	} else {
		s.prev.next = s.next
	}
	if s.next == nil {
		l.last = s.prev
	} else {
		s.next.prev = s.prev
	}
	s.prev, s.next, s.waiting = nil, nil, false
	l.len--
	if s.entry.timer() != nil {
		l.timers--
	}
}

// blockAndUnlock waits until e is admitted, ctx ends (the error), the time is up
// or the pool changes.
func (p *Pool) blockAndUnlock(ctx context.Context, e *entry, timed bool, wait time.Duration) (admitted bool, err error) {
	s, ok := p.spareSubmitters.Get().(*submitter)
	if !ok {
		s = &submitter{admitted: make(chan bool, 1)}
	}
	defer func() {
		s.entry = entry{}
		p.spareSubmitters.Put(s)
	}()
	s.entry, s.timed = *e, timed
	p.out.blocked.push(s)
	p.unlock()

	var timeUp <-chan time.Time
	if timed {
		timeUp = time.After(wait)
	} else if ctx.Done() == nil {
		return <-s.admitted, nil
	}
	select {
	case admitted = <-s.admitted:
		return admitted, nil
	case <-timeUp:
	case <-ctx.Done():
	}

	p.lock()
	if s.waiting {
		p.out.blocked.remove(s)
	} else {
		admitted = <-s.admitted
	}
	p.unlock()
	return admitted, ctx.Err()
}

// admitBlockedLocked gives the pool's room to the blocked submitters, and what
// is left of it to the fast path.
func (p *Pool) admitBlockedLocked() {
	l := &p.out.blocked
	for s := l.first; s != nil; {
		next := s.next
		if p.offerLocked(&s.entry) {
			l.remove(s)
			s.admitted <- true
		} else if s.entry.timer() == nil || l.timers == l.len {
			break // a timer is passed over, since a free worker is room only for the others
		}
		s = next
	}
	p.publishRoomLocked()
}

// unblockLocked makes the chosen submitters decide again.
func (p *Pool) unblockLocked(chosen func(*submitter) bool) {
	l := &p.out.blocked
	for s := l.first; s != nil; {
		next := s.next
		if chosen(s) {
			l.remove(s)
			s.admitted <- false
		}
		s = next
	}
}
