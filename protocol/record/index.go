package record

import (
	"cmp"
	"math"
	"slices"
)

// An index says where a stream's records are.
type index struct {
	sessions []session
	blocks   []*block // by the time of their first frames
	events   []eventEntry

	live, past *block // the blocks that are open, while scanning
}

// A session is one connection to an agent.
type session struct {
	hello       int64 // its offset
	first, last int64 // the times of its frames; 0 if it has none
}

type block struct {
	session     int
	first, last int64
	reach       int64 // the latest time in this block or in any before it
	size        int64
	start       int64
	offsets     []uint32 // of its frames, from start
}

func (b *block) offsetOf(frame int) int64 { return b.start + int64(b.offsets[frame]) }

type eventEntry struct{ time, offset, size int64 }

// add indexes a record. It passes over kinds that it does not know.
func (r *Reader) add(h header, offset int64) error {
	switch h.kind {
	case kindHello, kindEvent, kindLiveKey, kindLive, kindPastKey, kindPast:
		return r.addMessage(h, offset)
	case kindLayout:
		r.layoutAt = cmp.Or(r.layoutAt, offset)
	case kindEnd:
	}
	return nil
}

func (r *Reader) addMessage(h header, offset int64) error {
	for int(h.stream) >= len(r.streams) {
		r.streams = append(r.streams, new(index))
	}
	x := r.streams[h.stream]
	if h.kind != kindHello && len(x.sessions) == 0 || h.time < earliest || h.time > latest || h.textSize > h.size {
		return ErrDamaged
	}
	switch h.kind {
	case kindHello:
		x.sessions, x.live, x.past = append(x.sessions, session{hello: offset}), nil, nil
	case kindEvent:
		x.events = append(x.events, eventEntry{h.time, offset, int64(h.size)})
	case kindLiveKey, kindLive:
		return r.addFrame(x, &x.live, h, offset)
	default:
		return r.addFrame(x, &x.past, h, offset)
	}
	return nil
}

func (r *Reader) addFrame(x *index, open **block, h header, offset int64) error {
	b := *open
	if h.kind == kindLiveKey || h.kind == kindPastKey {
		b = &block{session: len(x.sessions) - 1, first: h.time, start: offset}
	}
	if b == nil || h.time <= b.last || offset-b.start > math.MaxUint32 {
		return ErrDamaged
	}
	if b != *open {
		*open, x.blocks = b, append(x.blocks, b)
	}
	// Even a frame with no pools costs that much to decode.
	if b.size += max(int64(h.size), 256); b.size > maxBlockSize {
		return tooLarge("a block of frames", b.size, maxBlockSize)
	}
	b.last, b.offsets = h.time, append(b.offsets, uint32(offset-b.start))
	s := &x.sessions[b.session]
	s.first, s.last = min(cmp.Or(s.first, h.time), h.time), max(s.last, h.time)
	r.first, r.last = min(r.first, h.time), max(r.last, h.time)
	r.frames++
	return nil
}

func (x *index) sort() {
	slices.SortStableFunc(x.blocks, func(a, b *block) int { return cmp.Compare(a.first, b.first) })
	slices.SortStableFunc(x.events, func(a, b eventEntry) int { return cmp.Compare(a.time, b.time) })
	var reach int64
	for _, b := range x.blocks {
		reach = max(reach, b.last)
		b.reach = reach
	}
}
