package pool

import (
	"context"
	"sync"
	"time"
)

// An entry is an accepted task. One with no task is a hole, left by a removal.
type entry struct {
	task   Task
	ctx    context.Context // the submitter's; nil if it has nothing to pass on; a *job if hasJob
	at     time.Duration   // when it was accepted, or a little later if not timed
	name   nameID
	weight uint8 // how many tasks its wait stands for; 0 if it is not timed
	tied   bool
	hasJob bool
}

func (e *entry) job() *job {
	if !e.hasJob {
		return nil
	}
	return e.ctx.(*job)
}

// ended returns the error of a tied task's context.
func (e *entry) ended() error {
	if !e.tied {
		return nil
	}
	return e.ctx.Err()
}

// chunkSize makes a chunk fill the allocator's 4,096-byte size class.
const chunkSize = 102

type chunk struct {
	entries [chunkSize]entry
	next    *chunk
}

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// recycleBelow is the backlog above which used chunks go to the collector, so
// that the memory of a long queue is given back as it drains.
const recycleBelow = 1 << 15

// The queue is one list of chunks with a lock at each end. Submitters add at the
// tail. Workers take from the head, and look at the tail only when they have
// used up what they last saw there, so the two seldom share a cache line.

// A cursor is a position in the queue.
type cursor struct {
	chunk *chunk
	index int   // chunkSize when the position is the start of the next chunk
	seq   int64 // the number of entries before it, ever
}

// advance returns the entry at c, which must exist, and moves past it.
func (c *cursor) advance() *entry {
	if c.index == chunkSize {
		c.chunk, c.index = c.chunk.next, 0
	}
	c.index++
	c.seq++
	return &c.chunk.entries[c.index-1]
}

type tail struct{ cursor }

// add returns a new, empty entry at the end of the queue.
func (t *tail) add() *entry {
	if t.index == chunkSize {
		t.chunk.next = spareChunks.Get().(*chunk)
	}
	return t.advance()
}

type head struct {
	cursor
	end   int64 // the tail's seq when it was last read
	holes int64 // between seq and end
}

// len is the number of tasks that the head knows of.
func (h *head) len() int64 { return h.end - h.seq - h.holes }

// peek returns the oldest task's entry. There must be one.
func (h *head) peek() *entry {
	for {
		if h.index == chunkSize {
			h.nextChunk()
		}
		if e := &h.chunk.entries[h.index]; e.task != nil {
			return e
		}
		h.index++
		h.seq++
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

// pop moves the oldest task into e. There must be one.
func (h *head) pop(e *entry) {
	slot := h.peek()
	*e, *slot = *slot, entry{}
	h.index++
	h.seq++
}

// remove takes a task out of the middle of the queue.
func (h *head) remove(slot *entry) entry {
	e := *slot
	*slot = entry{}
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
	var e entry
	for range n {
		q.pop(&e)
		p.placeLocked(&e)
	}
	for q.seq < q.end { // only holes are left of the old entries
		if q.index == chunkSize {
			q.nextChunk()
		}
		q.advance()
	}
	q.end, q.holes = p.in.queue.seq, 0
}

// placeLocked puts e at the end of the queue. It needs the inbox lock.
func (p *Pool) placeLocked(e *entry) {
	in := &p.in
	slot := in.queue.add()
	*slot = *e
	if e.hasJob {
		e.job().slot = slot
	}
	if e.tied {
		in.lastTied = in.queue.seq
	}
}
