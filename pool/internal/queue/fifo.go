package queue

import (
	"context"
	"sync"
)

// The tasks arrive in one list of chunks, with a lock at each end. The head looks
// at the tail only when it has used up what it last saw there, so the two seldom
// share a cache line.

const (
	// chunkSize makes a chunk fill the allocator's 4,096-byte size class.
	chunkSize = 169

	// recycleBelow is the backlog above which used chunks go to the collector, so
	// that the memory of a long queue is given back as it drains.
	recycleBelow = 1 << 15
)

type chunk struct {
	next      *chunk
	contexts  *[chunkSize]context.Context // made for the first task that has one
	keys      *[chunkSize]string          // likewise
	sequences *[chunkSize]string          // likewise, for those that differ from the key
	slots     [chunkSize]Slot
}

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

type spot struct {
	chunk *chunk
	index int
}

func (s spot) slot() *Slot { return &s.chunk.slots[s.index] }

// moveSlotTo and then moveRestTo empty the spot into e, which must have no Ctx and no Share.
func (s spot) moveSlotTo(e *Entry) {
	slot := s.slot()
	e.Slot, slot.Task = *slot, nil
}

func (s spot) moveRestTo(e *Entry) {
	if e.Has(HasContext) {
		ctx := &s.chunk.contexts[s.index]
		e.Ctx, *ctx = *ctx, nil
	}
	if e.Has(Shared) {
		key := take(s.chunk.keys, s.index)
		e.Share = Share{Key: key, InOrder: e.order != unordered, Priority: e.priority}
		switch e.order {
		case byKey:
			e.Share.Sequence = key
		case bySequence:
			e.Share.Sequence = take(s.chunk.sequences, s.index)
		}
	}
}

func (s spot) putShare(share *Share) {
	slot := s.slot()
	slot.priority, slot.order = share.Priority, unordered
	if share.Key != "" {
		put(&s.chunk.keys, s.index, share.Key)
	}
	if share.InOrder {
		if slot.order = byKey; share.Sequence != share.Key {
			slot.order = bySequence
			put(&s.chunk.sequences, s.index, share.Sequence)
		}
	}
}

func take(column *[chunkSize]string, i int) (text string) {
	if column != nil {
		text, column[i] = column[i], ""
	}
	return text
}

// A cursor moves along the chunks. Its index is chunkSize when its spot is the
// start of the next chunk.
type cursor struct {
	spot
	seq int64 // the number of spots before it, ever
}

// advance returns c's spot, which must exist, and moves past it.
func (c *cursor) advance() spot {
	if c.index == chunkSize {
		c.chunk, c.index = c.chunk.next, 0
	}
	c.step()
	return spot{c.chunk, c.index - 1}
}

func (c *cursor) step() {
	c.index++
	c.seq++
}

// A Tail is the submitters' end of a queue.
type Tail struct {
	cursor
	lastWatched int64 // the seq just past the newest watched task
}

// Pushed returns the number of pushes so far.
func (t *Tail) Pushed() int64 { return t.seq }

// Push adds e.
func (t *Tail) Push(e *Entry) {
	if t.index == chunkSize {
		t.chunk.next = spareChunks.Get().(*chunk)
	}
	at := t.advance()
	// Field by field, since a wide load of what was just stored stalls the processor.
	s := at.slot()
	s.Task, s.At, s.Name, s.Weight, s.Flags = e.Task, e.At, e.Name, e.Weight, e.Flags
	if e.Flags == 0 {
		return
	}
	if e.Has(HasContext) {
		put(&at.chunk.contexts, at.index, e.Ctx)
	}
	if e.Has(Shared) {
		at.putShare(&e.Share)
	}
	if e.Has(Watched) {
		t.lastWatched = t.seq
	}
	e.moved(Place{spot: at})
}

func put[T any](column **[chunkSize]T, i int, value T) {
	if *column == nil {
		*column = new([chunkSize]T)
	}
	(*column)[i] = value
}

// A fifo is the part of the chunks that the head has seen.
type fifo struct {
	cursor
	end   int64 // the tail's seq when it was last seen
	holes int64 // between seq and end
}

func (f *fifo) len() int { return int(f.end - f.seq - f.holes) }

// peek returns the oldest task's slot. There must be one.
func (f *fifo) peek() *Slot {
	for {
		if f.index == chunkSize {
			f.nextChunk()
		}
		if s := f.slot(); s.Task != nil {
			return s
		}
		f.step()
		f.holes--
	}
}

func (f *fifo) nextChunk() {
	used := f.chunk
	f.chunk, f.index, used.next = used.next, 0, nil
	if f.end-f.seq < recycleBelow {
		spareChunks.Put(used)
	}
}

func (f *fifo) pop(e *Entry) {
	if f.holes > 0 || f.index == chunkSize {
		f.peek()
	}
	if f.moveSlotTo(e); e.Flags != 0 {
		f.moveRestTo(e)
	}
	f.step()
}

// compact closes the holes, by moving every task to the tail.
func (f *fifo) compact(t *Tail) {
	for range f.len() {
		var e Entry
		f.pop(&e)
		t.Push(&e)
	}
	for f.seq < f.end { // only holes are left of the old spots
		f.advance()
	}
	f.end, f.holes = t.seq, 0
}
