package pool

import (
	"context"
	"sync"
	"time"
)

// An entry is an accepted task.
type entry struct {
	slot
	ctx context.Context // the submitter's; nil if it has nothing to pass on; a *job if hasJob
}

// A slot is the part of an entry that every task needs. One with no task is a
// hole, left by a removal.
type slot struct {
	task Task
	at   time.Duration // when it was accepted, or a little later if it is not timed
	marks
}

type marks struct {
	name   nameID
	weight uint8 // how many tasks its wait stands for; 0 if it is not timed
	flags  flags
}

type flags uint8

const (
	hasContext flags = 1 << iota
	hasJob
	isTied
	canEnd // it is tied, and not to context.Background
)

func (m marks) tied() bool { return m.flags&isTied != 0 }

// watched reports whether the task's context has to be checked while it waits.
func (m marks) watched() bool { return m.flags&canEnd != 0 }

func (e *entry) job() *job {
	if e.flags&hasJob == 0 {
		return nil
	}
	return e.ctx.(*job)
}

// chunkSize makes a chunk fill the allocator's 4,096-byte size class.
const chunkSize = 169

type chunk struct {
	next     *chunk
	contexts *[chunkSize]context.Context // made for the first task that has one
	slots    [chunkSize]slot
}

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// recycleBelow is the backlog above which used chunks go to the collector, so
// that the memory of a long queue is given back as it drains.
const recycleBelow = 1 << 15

// A place is where a task is in the queue.
type place struct {
	chunk *chunk
	index int
}

func (pl place) slot() *slot { return &pl.chunk.slots[pl.index] }

// moveTo empties the place into e.
func (pl place) moveTo(e *entry) {
	s := pl.slot()
	e.slot, s.task = *s, nil
	if e.flags&hasContext != 0 {
		ctx := &pl.chunk.contexts[pl.index]
		e.ctx, *ctx = *ctx, nil
	}
}

// The queue is one list of chunks with a lock at each end. Submitters add at the
// tail. Workers take from the head, and look at the tail only when they have
// used up what they last saw there, so the two seldom share a cache line.

// A cursor moves along the queue. Its index is chunkSize when its place is the
// start of the next chunk.
type cursor struct {
	place
	seq int64 // the number of places before it, ever
}

// advance returns c's place, which must exist, and moves past it.
func (c *cursor) advance() place {
	if c.index == chunkSize {
		c.chunk, c.index = c.chunk.next, 0
	}
	c.step()
	return place{c.chunk, c.index - 1}
}

func (c *cursor) step() {
	c.index++
	c.seq++
}

type head struct {
	cursor
	end   int64 // the tail's seq when it was last read
	holes int64 // between seq and end
}

// len is the number of tasks that the head knows of.
func (h *head) len() int64 { return h.end - h.seq - h.holes }

// peek returns the oldest task's slot. There must be one.
func (h *head) peek() *slot {
	for {
		if h.index == chunkSize {
			h.nextChunk()
		}
		if s := h.slot(); s.task != nil {
			return s
		}
		h.advance()
		h.holes--
	}
}

func (h *head) nextChunk() {
	used := h.chunk
	h.chunk, h.index, used.next = used.next, 0, nil
	if h.end-h.seq < recycleBelow {
		spareChunks.Put(used)
	}
}

// pop moves the oldest task, which must exist, into e, which must have no ctx.
func (h *head) pop(e *entry) {
	h.peek()
	h.moveTo(e)
	h.step()
}

// ready reports that the head is at a task, so that peek has nothing to do.
func (h *head) ready() bool { return h.holes == 0 && h.index < chunkSize }

// remove takes a task out of the middle of the queue.
func (h *head) remove(pl place) (e entry) {
	pl.moveTo(&e)
	h.holes++
	return e
}

// compactLocked closes the holes once they outnumber the tasks. Without it,
// submitting and cancelling behind stuck workers would grow the queue for ever.
func (p *Pool) compactLocked() {
	q := &p.out.queue
	n := q.len()
	if q.holes < max(n, chunkSize) {
		return
	}
	for range n {
		var e entry
		q.pop(&e)
		p.placeLocked(&e)
	}
	for q.seq < q.end { // only holes are left of the old places
		q.advance()
	}
	q.end, q.holes = p.in.queue.seq, 0
}

// placeLocked puts e at the end of the queue. It needs the inbox lock.
func (p *Pool) placeLocked(e *entry) {
	tail := &p.in.queue
	if tail.index == chunkSize {
		tail.chunk.next = spareChunks.Get().(*chunk)
	}
	pl := tail.advance()
	// Field by field, since a wide load of what was just stored stalls the processor.
	s := pl.slot()
	s.task, s.at, s.name, s.weight, s.flags = e.task, e.at, e.name, e.weight, e.flags
	if e.flags == 0 {
		return
	}
	if pl.chunk.contexts == nil {
		pl.chunk.contexts = new([chunkSize]context.Context)
	}
	pl.chunk.contexts[pl.index] = e.ctx
	if j := e.job(); j != nil {
		j.queued = pl
	}
	if e.watched() {
		p.in.lastTied = tail.seq
	}
}
