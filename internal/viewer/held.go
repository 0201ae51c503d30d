package viewer

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

const (
	reels      = 4
	reelLength = 5 * time.Minute
	reelBytes  = 2 << 20
)

// held is an instance's last quarter of an hour as real frames, thinned and
// compressed in memory. An agent's own history dies with it, and the minutes
// before a crash are the ones most worth recording.
type held struct {
	mu    sync.Mutex // taken after the monitor's, and not under it on the busy path
	reels []*reel    // oldest first
	hello *protocol.Hello

	live, past time.Time       // of the last frames kept
	skipped    *protocol.Frame // the newest live frame, if it was not kept
}

// A reel is a small recording. The oldest is dropped as a whole.
type reel struct {
	data   bytes.Buffer
	stream *record.Stream
	began  time.Time // of its first live frame
}

// keep takes a message. Frames less than step after the last are left out.
func (h *held) keep(m protocol.Message, step time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	due := func(f *protocol.Frame, last time.Time) bool { return f.Time.Sub(last).Abs() >= step-step/8 }
	switch {
	case m.Hello != nil:
		h.flushLocked()
		h.hello, h.live, h.past = m.Hello, time.Time{}, time.Time{}
		h.writeLocked(m)
	case m.Frame != nil:
		if h.skipped = m.Frame; due(m.Frame, h.live) {
			h.flushLocked()
		}
	case m.Past != nil && due(m.Past, h.past):
		h.past = m.Past.Time
		h.writeLocked(m)
	case m.Synced:
		h.writeLocked(m)
	}
}

func (h *held) flushLocked() {
	f := h.skipped
	if f == nil {
		return
	}
	h.skipped, h.live = nil, f.Time
	h.writeLocked(protocol.Message{Frame: f})
	last := h.reels[len(h.reels)-1]
	if last.began.IsZero() {
		last.began = f.Time
	}
	if f.Time.Sub(last.began).Abs() > reelLength || last.data.Len() > reelBytes {
		// The frame is in both reels, so they join without a gap.
		h.turnLocked()
		h.writeLocked(protocol.Message{Hello: h.hello})
		h.writeLocked(protocol.Message{Frame: f})
	}
}

func (h *held) turnLocked() {
	if n := len(h.reels); n > 0 {
		h.reels[n-1].stream = nil
	}
	r := new(reel)
	writer, _ := record.NewWriter(&r.data) // a buffer takes anything
	r.stream = writer.Stream()
	h.reels = append(slices.Delete(h.reels, 0, max(0, len(h.reels)+1-reels)), r)
}

func (h *held) writeLocked(m protocol.Message) {
	if len(h.reels) == 0 {
		h.turnLocked()
	}
	_ = h.reels[len(h.reels)-1].stream.Write(m) // a frame that no recording can hold is not missed
}

// snapshot returns the reels as they are now.
func (h *held) snapshot() (recordings [][]byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.flushLocked()
	for _, r := range h.reels {
		recordings = append(recordings, r.data.Bytes()) // they only grow, so these bytes stay
	}
	return recordings
}

// writeHeld writes the frames and events of every run but one to a stream.
func writeHeld(stream *record.Stream, recordings [][]byte, events []*protocol.Event, except string) {
	// A failure to write is kept by the stream's writer, and reported from there.
	wanted, written := false, false
	for _, data := range recordings {
		reader, err := record.NewReader(bytes.NewReader(data))
		if err != nil {
			continue // it has no frames yet
		}
		_, end := reader.Span()
		_ = reader.Cursor(0).Advance(end, func(m protocol.Message) {
			if m.Hello != nil {
				wanted = except == "" || m.Hello.Run != except
			}
			if wanted {
				written = stream.Write(m) == nil
			}
		})
		_ = reader.Close()
	}
	for _, e := range events {
		if written && (except == "" || e.Run != except) {
			_ = stream.Write(protocol.Message{Event: e})
		}
	}
}
