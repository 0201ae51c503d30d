package pool

import (
	"context"
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
)

// A submitter waits for room. Whoever makes room admits its task for it, so
// that submitters are served in order and none wakes in vain.
type submitter struct {
	entry    entry
	timed    bool      // it has a WaitUpTo
	admitted chan bool // false: the pool has changed, so decide again
	link     list.Link[submitter]
}

// submitters is guarded by the outbox lock.
type submitters struct {
	list.List[submitter]
	timers int // how many of them want to schedule a task
}

func (l *submitters) push(s *submitter) {
	l.Push(s, &s.link)
	if timerOf(&s.entry) != nil {
		l.timers++
	}
}

func (l *submitters) remove(s *submitter) {
	l.Remove(&s.link)
	if timerOf(&s.entry) != nil {
		l.timers--
	}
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
// or the pool changes.
func (p *Pool) blockAndUnlock(ctx context.Context, e *entry, timed bool, wait time.Duration) (admitted bool, err error) {
	if err := p.checkWaitLocked(ctx, p.fillingSequenceLocked(e)); err != nil {
		p.unlock()
		return false, fmt.Errorf("%w; %w", ErrRejected, err)
	}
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
	defer p.lendLocked(p.taskIn(ctx), nil).repay()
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
	if s.link.Listed() {
		p.out.blocked.remove(s)
	} else {
		admitted = <-s.admitted
	}
	p.unlock()
	return admitted, ctx.Err()
}

// fillingSequenceLocked returns the sequence of e if all that is queued waits for it,
// so that there will be no room until its running task has returned.
func (p *Pool) fillingSequenceLocked(e *entry) *string {
	if !e.Share.InOrder || !p.out.queue.Fair().HoldsOnly(e.Share.Sequence) {
		return nil
	}
	return sequenceOf(e)
}

// admitBlockedLocked gives the pool's room to the blocked submitters, and what
// is left of it to the fast path.
func (p *Pool) admitBlockedLocked() {
	l := &p.out.blocked
	for s := range l.All {
		if p.offerLocked(&s.entry) {
			l.remove(s)
			s.admitted <- true
		} else if !p.mayFitOthersLocked(&s.entry) {
			break
		}
	}
	p.publishRoomLocked()
}

// mayFitOthersLocked reports whether a task could be admitted where e was not.
func (p *Pool) mayFitOthersLocked(e *entry) bool {
	if o := &p.out; timerOf(e) != nil { // a free worker is room only for the others
		return o.blocked.timers < o.blocked.Len()
	}
	return p.out.queue.Reordered() && (p.roomLocked() > 0 || p.freeLocked() > 0)
}

// unblockLocked makes the chosen submitters decide again.
func (p *Pool) unblockLocked(chosen func(*submitter) bool) {
	l := &p.out.blocked
	for s := range l.All {
		if chosen(s) {
			l.remove(s)
			s.admitted <- false
		}
	}
}
