package pool

import (
	"context"
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// A submitter waits for room. Whoever makes room admits its task for it, so
// that submitters are served in order and none wakes in vain.
type submitter struct {
	entry    entry
	inside   bool      // it holds up one of the pool's workers
	timed    bool      // it has a WaitUpTo
	admitted chan bool // false: the pool has changed, so decide again
	lane     *lane
	link     list.Link[submitter]
}

// A lane holds submitters that are alike, so that if there is no room for the first
// there is none for the rest. Lanes take turns.
type lane struct {
	laneKind
	submitters list.List[submitter]
	link       list.Link[lane]
	hadTurn    bool
}

type laneKind struct {
	inside, timer, limited bool
	name                   queue.Name // if it is limited
	share                  queue.Share
}

// submitters is guarded by the outbox lock.
type submitters struct {
	len   int
	turns list.List[lane] // those that are not empty
	plain lane            // of the zero kind, which is all that most pools have
	other map[laneKind]*lane
}

func (p *Pool) joinLaneLocked(s *submitter) {
	b, e := &p.out.blocked, &s.entry
	kind := laneKind{inside: s.inside, timer: timerOf(e) != nil, limited: p.in.limited[e.Name]}
	if kind.limited {
		kind.name = e.Name
	}
	if e.Share.InOrder {
		kind.share = queue.Share{InOrder: true, Sequence: e.Share.Sequence}
	} else if !kind.limited {
		kind.share = e.Share
	}
	if s.lane = &b.plain; kind != (laneKind{}) {
		if b.other == nil {
			b.other = map[laneKind]*lane{}
		}
		if s.lane = b.other[kind]; s.lane == nil {
			s.lane = &lane{laneKind: kind}
			b.other[kind] = s.lane
		}
	}
	if !s.lane.link.Listed() {
		b.turns.Push(s.lane, &s.lane.link)
	}
	s.lane.submitters.Push(s, &s.link)
	b.len++
}

func (b *submitters) remove(s *submitter) {
	l := s.lane
	l.submitters.Remove(&s.link)
	s.lane = nil
	if l.submitters.Len() == 0 {
		b.turns.Remove(&l.link)
		delete(b.other, l.laneKind)
		l.hadTurn = false
	}
	if b.len--; b.len == 0 {
		b.other = nil
	}
}

// latestLike returns the first movable submitter of the latest lane that differs from l only
// in its key, and has yet to have a turn. There may be none.
func (b *submitters) latestLike(l *lane) *submitter {
	for other := b.turns.Last(); other != l; other = other.link.Prev() {
		kind, s := other.laneKind, other.submitters.First()
		if kind.share.Key = l.share.Key; kind == l.laneKind && !other.hadTurn && s.entry.Movable() {
			return s
		}
	}
	return nil
}

// blocksLocked reports whether the submitter of e waits when there is no room. Under
// CallerRuns it does if running e would break a pause, a limit or an order.
func (p *Pool) blocksLocked(e *entry) bool {
	switch p.out.settings.Rejection {
	case Block:
		return true
	case CallerRuns:
		return p.out.paused || p.in.limited[e.Name] || e.Share.InOrder
	}
	return false
}

// blockAndUnlock waits until e is admitted, ctx ends (the error), the time is up
// or the pool changes. The wait holds up held, which may be nil.
func (p *Pool) blockAndUnlock(ctx context.Context, e *entry, o *options, held *worker) (admitted bool, err error) {
	if err := p.checkWaitLocked(held, sequenceOf(e)); err != nil {
		p.unlock()
		return false, fmt.Errorf("%w; %w", ErrRejected, err)
	}
	s, ok := p.spareSubmitters.Get().(*submitter)
	if !ok {
		s = &submitter{admitted: make(chan bool, 1)}
	}
	s.entry, s.inside, s.timed = *e, held != nil, o.set&setWait != 0
	if e.Movable() {
		s.entry.At = p.now() // for an adaptive pool to tell when it is overdue; accepting it sets this anew
	}
	p.joinLaneLocked(s)
	l := p.lendLocked(held, nil)
	defer func() {
		l.repay(!admitted && (s.timed || err != nil))
		s.entry = entry{}
		p.spareSubmitters.Put(s)
	}()
	p.unlock()

	var timeUp <-chan time.Time
	if s.timed {
		timeUp = time.After(o.wait)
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
	if s.link.Listed() {
		p.out.blocked.remove(s)
		if ctx.Err() != nil && s.entry.Movable() {
			p.out.adaptive.noteEndedLocked(ctx, &s.entry, p.now())
		}
	} else {
		admitted = <-s.admitted
	}
	p.unlock()
	return admitted, ctx.Err()
}

// admitBlockedLocked gives the pool's room to the blocked submitters, and what
// is left of it to the fast path.
func (p *Pool) admitBlockedLocked() {
	b := &p.out.blocked
	for l := b.turns.First(); l != nil; {
		s, next := p.out.adaptive.nextBlockedLocked(l), l.link.Next()
		if p.offerLocked(&s.entry, s.inside) {
			served := s.lane
			b.turns.Remove(&served.link)
			b.turns.Push(served, &served.link)
			served.hadTurn = true
			b.remove(s)
			s.admitted <- true
			if (next == nil || served != l) && l.link.Listed() {
				next = l
			}
		} else if p.roomLocked() <= 0 && !p.out.seats.vacant() {
			break
		}
		l = next
	}
	p.publishRoomLocked()
}

// unblockLocked makes the chosen submitters decide again, and sorts the others into their
// lanes again, since a name's limit may have come or gone.
func (p *Pool) unblockLocked(chosen func(*submitter) bool) {
	b := &p.out.blocked
	var staying []*submitter
	for l := range b.turns.All {
		for s := range l.submitters.All {
			if b.remove(s); chosen(s) {
				s.admitted <- false
			} else {
				staying = append(staying, s)
			}
		}
	}
	for _, s := range staying {
		p.joinLaneLocked(s)
	}
}
