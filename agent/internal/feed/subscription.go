package feed

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// MaxQueuedBytes bounds the frames that wait for a viewer, and apart from
	// them its events and replies. Only the newest frame may pass it.
	MaxQueuedBytes = 8 << 20

	// A viewer on a slow link gets fewer frames rather than older ones.
	maxFrameDelay = 5 * time.Second
)

// A Subscription is what one viewer has yet to be sent.
type Subscription struct {
	feed    *Feed
	ready   chan struct{}
	overrun chan struct{}

	// Guarded by feed.mu.
	queue                  []queued
	frameBytes, otherBytes int

	// The backlog is a place in the feed and not a copy, so that a slow viewer
	// holds on to nothing that the feed has let go of.
	nextEvent, lastEvent uint64
	nextFrame, firstLive time.Time
	step                 time.Duration
}

type queued struct {
	parts Parts
	frame bool
	at    time.Time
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
	parts, err := protocol.Encode(protocol.Message{Reply: &r})
	if err != nil {
		return err
	}
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if _, open := s.feed.subs[s]; open {
		s.pushLocked(parts)
	}
	return nil
}

func (s *Subscription) pushLocked(parts Parts) {
	if s.otherBytes += parts.Size(); s.otherBytes > MaxQueuedBytes {
		s.closeLocked()
		close(s.overrun)
		return
	}
	s.enqueueLocked(queued{parts: parts})
}

func (s *Subscription) pushFrameLocked(parts Parts) {
	now := time.Now()
	s.frameBytes += parts.Size()
	s.queue = slices.DeleteFunc(s.queue, func(q queued) bool {
		skip := q.frame && (s.frameBytes > MaxQueuedBytes || now.Sub(q.at) > maxFrameDelay)
		if skip {
			s.frameBytes -= q.parts.Size()
		}
		return skip
	})
	s.enqueueLocked(queued{parts, true, now})
}

func (s *Subscription) enqueueLocked(q queued) {
	s.queue = append(s.queue, q)
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// Queued is the number of live messages that wait.
func (s *Subscription) Queued() int {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	return len(s.queue)
}

// Next takes the oldest live message, or nil if none waits.
func (s *Subscription) Next() Parts {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	if len(s.queue) == 0 {
		return nil
	}
	q := s.queue[0]
	s.queue[0] = queued{}
	s.queue = s.queue[1:]
	if q.frame {
		s.frameBytes -= q.parts.Size()
	} else {
		s.otherBytes -= q.parts.Size()
	}
	return q.parts
}

// NextKept takes the next message of the backlog, or nil at its end. A frame
// comes in its live form, for [protocol.AppendPast].
func (s *Subscription) NextKept() (parts Parts, frame bool) {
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
	return nil, false
}
