package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Stream is the part of a recording that comes from one instance.
type Stream struct {
	w  *Writer
	id int

	// The Writer's lock guards these.
	run        string
	live, past chain
	now        int64                   // of the newest live frame
	events     map[eventKey]filedEvent // since the run began
}

// A chain is the block that frames of one kind are being added to.
type chain struct {
	coder  *blockCoder
	frames int
	size   int64
	last   int64
}

// isFull leaves room for one more frame of the largest size.
func (ch *chain) isFull() bool {
	return ch.frames == blockFrames || ch.size > maxBlockSize/2 || ch.coder.columns > maxColumns/2
}

// Stream returns a new stream. A reader has the instances in this order.
func (w *Writer) Stream() *Stream {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.streams++; w.streams > maxInstances {
		w.failLocked(fmt.Errorf("a recording holds at most %d instances", maxInstances))
	}
	return &Stream{w: w, id: w.streams - 1}
}

// Write adds a message, in the order in which a connection delivers them. Each
// connection starts with its Hello. Replies are left out, as are frames with no
// usable time and events that are in the recording already.
//
// A message that cannot be stored, such as a frame with a NaN, is refused with
// an error, and the recording goes on.
func (s *Stream) Write(m protocol.Message) error {
	w := s.w
	w.mu.Lock()
	defer w.mu.Unlock()
	var err error
	switch {
	case w.progress.Err != nil:
	case w.closed:
		return fs.ErrClosed
	case m.Hello != nil:
		err = s.hello(m.Hello)
	case s.events == nil:
		return errors.New("a stream must start with a hello")
	case m.Frame != nil:
		s.now = max(s.now, nanos(m.Frame.Time))
		err = s.frame(m.Frame, &s.live, kindLiveKey, kindLive)
	case m.Past != nil:
		err = s.frame(m.Past, &s.past, kindPastKey, kindPast)
	case m.Event != nil:
		err = s.event(m.Event)
	case m.Synced:
		s.past = chain{}
	}
	if err != nil {
		w.refused, w.refusal = w.refused+1, cmp.Or(w.refusal, err)
	}
	return cmp.Or(w.progress.Err, err)
}

func (s *Stream) hello(h *protocol.Hello) error {
	s.live, s.past, s.now = chain{}, chain{}, 0
	if err := s.json(kindHello, 0, h); err != nil {
		s.events = nil // its frames must not pass for those of the last connection
		return err
	}
	if s.events == nil || h.Run != s.run {
		s.run, s.events = h.Run, map[eventKey]filedEvent{}
	}
	return nil
}

func (s *Stream) json(k kind, at int64, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return s.text(k, at, text)
}

func (s *Stream) text(k kind, at int64, text []byte) error {
	if len(text) > maxEventSize {
		return tooLarge("a message", int64(len(text)), maxEventSize)
	}
	s.w.writeLocked(header{kind: k, stream: uint16(s.id), time: at, size: uint32(len(text))}, sections{text})
	return nil
}

func (s *Stream) frame(f *protocol.Frame, ch *chain, key, next kind) error {
	at := nanos(f.Time)
	if at == 0 {
		return nil
	}
	if err := f.Check(); err != nil {
		return err
	}
	h := header{kind: next, stream: uint16(s.id), time: at}
	if ch.coder == nil || ch.isFull() || at <= ch.last {
		h.kind, *ch = key, chain{coder: newBlockCoder(s.w.plan, false)}
	}
	body, size, err := ch.coder.encode(f)
	if err != nil {
		*ch = chain{} // its columns have seen a part of f, which no reader will
		return err
	}
	h.size = uint32(size)
	ch.frames, ch.size, ch.last = ch.frames+1, ch.size+size, at
	if s.w.writeLocked(h, body); s.w.progress.Err == nil {
		s.w.progress.Frames++
	}
	return nil
}
