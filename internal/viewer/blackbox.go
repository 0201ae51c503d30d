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

// A blackBox is an instance's last quarter of an hour as real frames, thinned and
// compressed in memory. An agent's own history dies with it, and the minutes
// before a crash are the ones most worth recording.
type blackBox struct {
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
func (b *blackBox) keep(m protocol.Message, step time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	due := func(f *protocol.Frame, last time.Time) bool { return f.Time.Sub(last).Abs() >= step-step/8 }
	switch {
	case m.Hello != nil:
		b.flushLocked()
		b.hello, b.live, b.past = m.Hello, time.Time{}, time.Time{}
		b.writeLocked(m)
	case m.Frame != nil:
		if b.skipped = m.Frame; due(m.Frame, b.live) {
			b.flushLocked()
		}
	case m.Past != nil && due(m.Past, b.past):
		b.past = m.Past.Time
		b.writeLocked(m)
	case m.Synced:
		b.writeLocked(m)
	}
}

func (b *blackBox) flushLocked() {
	f := b.skipped
	if f == nil {
		return
	}
	b.skipped, b.live = nil, f.Time
	b.writeLocked(protocol.Message{Frame: f})
	last := b.reels[len(b.reels)-1]
	if last.began.IsZero() {
		last.began = f.Time
	}
	if f.Time.Sub(last.began).Abs() > reelLength || last.data.Len() > reelBytes {
		// The frame is in both reels, so they join without a gap.
		b.turnLocked()
		b.writeLocked(protocol.Message{Hello: b.hello})
		b.writeLocked(protocol.Message{Frame: f})
	}
}

func (b *blackBox) turnLocked() {
	if n := len(b.reels); n > 0 {
		b.reels[n-1].stream = nil
	}
	r := new(reel)
	writer, _ := record.NewWriter(&r.data) // a buffer takes anything
	r.stream = writer.Stream()
	b.reels = append(slices.Delete(b.reels, 0, max(0, len(b.reels)+1-reels)), r)
}

func (b *blackBox) writeLocked(m protocol.Message) {
	if len(b.reels) == 0 {
		b.turnLocked()
	}
	_ = b.reels[len(b.reels)-1].stream.Write(m) // a frame that no recording can hold is not missed
}

// snapshot returns the reels as they are now.
func (b *blackBox) snapshot() (recordings [][]byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.flushLocked()
	for _, r := range b.reels {
		recordings = append(recordings, r.data.Bytes()) // they only grow, so these bytes stay
	}
	return recordings
}

// writeBlackBox writes the frames and events of every run but one to a stream.
func writeBlackBox(stream *record.Stream, recordings [][]byte, events []*protocol.Event, except string) {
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
