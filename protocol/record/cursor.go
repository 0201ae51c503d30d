package record

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"sort"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// maxEventsBack is the most events from before its start that a cursor delivers.
const maxEventsBack = 2000

// A Cursor reads one instance's messages forwards in time. It is not safe for
// concurrent use, but each goroutine can have its own.
type Cursor struct {
	r      *Reader
	x      *index
	buffer []byte
	step   time.Duration // see Skim

	block, frame, event int   // the next of each
	session             int   // the last that was greeted, or -1
	last, next          int64 // the times of the frames either side
	coder               *blockCoder
}

// Cursor returns a cursor at the start of an instance, counted from 0.
func (r *Reader) Cursor(instance int) *Cursor {
	return &Cursor{r: r, x: r.streams[instance], session: -1}
}

// Rewind places c so that [Cursor.Advance] to end delivers the last frames
// before end that cover history, and the events so far. It goes back less far if
// that would take more than about budget bytes, decompressed.
func (c *Cursor) Rewind(end time.Time, history time.Duration, budget int64) {
	*c = Cursor{r: c.r, x: c.x, buffer: c.buffer, step: c.step, session: -1}
	blocks, events, to := c.x.blocks, c.x.events, c.bound(end)
	if after := sort.Search(len(blocks), func(i int) bool { return blocks[i].first > to }); after > 0 {
		c.block = after - 1
		from := min(to, blocks[c.block].reach) - int64(history)
		// The last block may have only just begun, so it does not count.
		for used := int64(0); c.block > 0 && blocks[c.block].first > from && used < budget; {
			c.block--
			used += blocks[c.block].size
		}
		// A short connection's block may lie wholly inside a later one's history.
		for blocks[c.block].last < blocks[c.block].reach {
			c.block--
		}
	}
	c.event = sort.Search(len(events), func(i int) bool { return events[i].time > to })
	for n, used := 0, int64(0); c.event > 0 && n < maxEventsBack && used < min(budget, maxRecordSize); n++ {
		c.event--
		used += events[c.event].size
	}
}

// bound makes the end of a recording take in the events after its last frame.
func (c *Cursor) bound(t time.Time) int64 {
	if !t.Before(time.Unix(0, c.r.last)) {
		return latest
	}
	return nanos(t)
}

// Advance delivers the frames up to a time in order, each connection's after its
// Hello, and then the events up to that time. History comes as Frame too.
func (c *Cursor) Advance(until time.Time, deliver func(protocol.Message)) error {
	to := c.bound(until)
	if err := c.advanceFrames(to, deliver); err != nil {
		return err
	}
	for ; c.event < len(c.x.events) && c.x.events[c.event].time <= to; c.event++ {
		e, err := readJSON[protocol.Event](c, c.x.events[c.event].offset)
		if err != nil {
			return err
		}
		deliver(protocol.Message{Version: protocol.Version, Event: e})
	}
	return nil
}

func (c *Cursor) advanceFrames(to int64, deliver func(protocol.Message)) error {
	var ahead readAhead
	defer ahead.running.Wait()
	for ; c.block < len(c.x.blocks); c.block, c.frame, c.coder = c.block+1, 0, nil {
		b, decoded := c.x.blocks[c.block], ahead.frames(c, to)
		for ; c.frame < len(b.offsets) && b.last >= c.last; c.frame++ {
			h, body, err := c.read(b.offsetOf(c.frame))
			if c.next = h.time; err != nil || h.time > to {
				return err
			}
			var f *protocol.Frame
			if decoded != nil {
				if f = decoded[c.frame]; f == nil {
					continue
				}
			} else if f, err = c.decode(h, body); err != nil {
				return err
			}
			// A link that drops during its backfill leaves blocks that overlap.
			if h.time < c.last || h.time == c.last && b.session == c.session {
				continue
			}
			if b.session != c.session {
				hello, err := readJSON[protocol.Hello](c, c.x.sessions[b.session].hello)
				if err != nil {
					return err
				}
				c.session = b.session
				deliver(protocol.Message{Version: protocol.Version, Hello: hello})
			}
			c.last = h.time
			deliver(protocol.Message{Version: protocol.Version, Frame: f})
		}
	}
	c.next = c.r.last
	return nil
}

// Next returns the time of the frame at which Advance stopped, or the end of
// the recording if it has no more.
func (c *Cursor) Next() time.Time { return time.Unix(0, c.next) }

// Hello returns the instance's first hello.
func (c *Cursor) Hello() (*protocol.Hello, error) {
	return readJSON[protocol.Hello](c, c.x.sessions[0].hello)
}

// Covers reports whether t lies between two frames of one connection.
func (c *Cursor) Covers(t time.Time) bool {
	at := nanos(t)
	return slices.ContainsFunc(c.x.sessions, func(s session) bool { return s.first != 0 && s.first <= at && at <= s.last })
}

func (c *Cursor) decode(h header, body sections) (*protocol.Frame, error) {
	if c.coder == nil {
		c.coder = newBlockCoder(&c.r.plan.plan, true)
	}
	f := &protocol.Frame{Time: time.Unix(0, h.time)}
	if c.coder.decode(body, int64(h.size), f) == nil {
		c.coder.fail(f.Check())
	}
	if err := c.coder.err; err != nil {
		return nil, fmt.Errorf("%w: the frame at %s cannot be decoded: %s", ErrDamaged, f.Time.Format(time.DateTime), err.Error())
	}
	// A writer that was older than its agent dropped the newer figures.
	for i := range f.Pools {
		f.Pools[i].Revision = min(f.Pools[i].Revision, c.r.plan.revision)
	}
	return f, nil
}

func readJSON[T protocol.Hello | protocol.Event](c *Cursor, offset int64) (*T, error) {
	_, body, err := c.read(offset)
	if err != nil {
		return nil, err
	}
	v := new(T)
	if err := json.Unmarshal(body[textSection], v); err != nil {
		return nil, fmt.Errorf("%w at byte %d: %w", ErrDamaged, offset, err)
	}
	return v, nil
}

// read returns a record's sections, decompressed and valid until the next read.
// It checks the record again, since the file may have changed since Open.
func (c *Cursor) read(offset int64) (h header, s sections, err error) {
	damaged := func(cause error) (header, sections, error) {
		return header{}, sections{}, fmt.Errorf("%w at byte %d: %w", ErrDamaged, offset, cause)
	}
	c.buffer = slices.Grow(c.buffer[:0], 2<<10)[:2<<10]
	n, err := c.r.source.ReadAt(c.buffer, offset)
	if n < headerSize {
		return damaged(err)
	}
	if h = parseHeader(c.buffer); h.stored() > 2*maxRecordSize || max(h.size, h.textSize) > maxRecordSize {
		return damaged(ErrTooLarge)
	}
	length := int(h.stored())
	c.buffer = slices.Grow(c.buffer[:n], max(length-n, 0))[:length]
	if length > n {
		if more, err := c.r.source.ReadAt(c.buffer[n:], offset+int64(n)); n+more < length {
			return damaged(err)
		}
	}
	body := c.buffer[:length-checksumSize]
	if crc32.Checksum(body, castagnoli) != order.Uint32(c.buffer[len(body):]) {
		return damaged(errChecksum)
	}
	body = body[headerSize:]
	for i, size := range h.sections {
		s[i], body = body[:size], body[size:]
	}
	if h.sections[textSection] != h.textSize {
		if s[textSection], err = c.r.zstd.DecodeAll(s[textSection], make([]byte, 0, h.textSize)); err != nil {
			return damaged(err)
		}
	}
	return h, s, nil
}
