package feed

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// MaxQueuedBytes bounds the frames that wait for a viewer, and apart from
	// them its events and replies. Only the newest frame may pass it.
	MaxQueuedBytes = 8 << 20

	// A viewer that pauses for up to this long, and then catches up, misses no frame.
	maxFrameDelay = 5 * time.Second
)

// A Subscription is what one viewer has yet to be sent.
type Subscription struct {
	feed    *Feed
	focus   wire.Focus
	ready   chan struct{}
	overrun chan struct{}

	// Guarded by feed.mu.
	queue                  []Message
	frameBytes, otherBytes int

	// The backlog is a place in the feed and not a copy, so that a slow viewer
	// holds on to nothing that the feed has let go of.
	nextEvent, lastEvent uint64
	nextFrame, firstLive time.Time
	step                 time.Duration
	base                 Parts // stands in for a history that has no frame in that time
}

// A Message is a live message that waits for a viewer.
type Message struct {
	Parts Parts
	Frame bool

	// Confirms marks the reply to a command that changed something. No frame
	// from before it may end after it.
	Confirms bool

	reply  bool
	change bool      // an event of a change
	at     time.Time // when a frame was queued
}

// Ready gets a value when a live message is queued.
func (s *Subscription) Ready() <-chan struct{} { return s.ready }

// Overrun is closed when the viewer is so far behind that events or replies
// were lost. It gets nothing more.
func (s *Subscription) Overrun() <-chan struct{} { return s.overrun }

// Close ends the subscription.
func (s *Subscription) Close() {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	s.closeLocked()
}

func (s *Subscription) closeLocked() {
	delete(s.feed.subs, s)
	s.queue, s.frameBytes, s.otherBytes = nil, 0, 0
}

// Reply queues a reply for this viewer alone.
func (s *Subscription) Reply(r protocol.Reply) error {
	parts, err := wire.Encode(protocol.Message{Reply: &r})
	if err != nil {
		return err
	}
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if _, open := s.feed.subs[s]; open {
		s.pushLocked(Message{Parts: parts, Confirms: r.Event != nil, reply: true})
	}
	return nil
}

func (s *Subscription) pushLocked(m Message) {
	if s.otherBytes += m.Parts.Size(); s.otherBytes > MaxQueuedBytes {
		s.closeLocked()
		close(s.overrun)
		return
	}
	s.enqueueLocked(m)
}

func (s *Subscription) pushFrameLocked(parts Parts) {
	now := time.Now()
	s.frameBytes += parts.Size()
	s.skipFramesLocked(len(s.queue), func(m Message) bool { return s.frameBytes > MaxQueuedBytes || now.Sub(m.at) > maxFrameDelay })
	s.enqueueLocked(Message{Parts: parts, Frame: true, at: now})
}

// skipFramesLocked drops some of the frames among the first n messages, oldest first.
func (s *Subscription) skipFramesLocked(n int, skip func(Message) bool) {
	kept := slices.DeleteFunc(s.queue[:n], func(m Message) bool {
		if !m.Frame || !skip(m) {
			return false
		}
		s.frameBytes -= m.Parts.Size()
		return true
	})
	s.queue = slices.Delete(s.queue, len(kept), n)
}

func (s *Subscription) enqueueLocked(m Message) {
	s.queue = append(s.queue, m)
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// Next takes the next live message, for a link that can take room more bytes.
//
// With room, messages come in order, less the older frames if not all fit. With
// none, only replies and changes come, ahead of the rest. A change drops the
// frames that it overtakes, since they would seem to undo it.
func (s *Subscription) Next(room int) (Message, bool) {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if room > 0 {
		s.skipFramesLocked(len(s.queue), func(m Message) bool { return s.frameBytes > max(room, m.Parts.Size()) })
	}
	i := slices.IndexFunc(s.queue, func(m Message) bool { return room > 0 || m.reply || m.change })
	if i < 0 {
		return Message{}, false
	}
	m := s.queue[i]
	s.queue = slices.Delete(s.queue, i, i+1)
	if m.Frame {
		s.frameBytes -= m.Parts.Size()
	} else {
		s.otherBytes -= m.Parts.Size()
	}
	if m.change {
		s.skipFramesLocked(i, func(Message) bool { return true })
	}
	return m, true
}

// NextKept takes the next message of the backlog, or nil at its end. A frame
// comes in its live form, for [wire.AppendPast].
func (s *Subscription) NextKept() (parts Parts, frame bool) {
	if parts, frame = s.nextKept(); frame {
		parts = s.focus.Past(parts)
	}
	return parts, frame
}

func (s *Subscription) nextKept() (parts Parts, frame bool) {
	f := s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if i, _ := f.log.find(s.nextEvent); i < len(f.log.entries) && f.log.entries[i].event.ID <= s.lastEvent {
		s.nextEvent = f.log.entries[i].event.ID + 1
		return f.log.entries[i].parts, false
	}
	if parts, at := f.history.from(s.nextFrame); parts != nil && at.Before(s.firstLive) {
		s.nextFrame = at.Add(s.step)
		return parts, true
	}
	parts, s.base = s.base, nil
	return parts, parts != nil
}
