package serve

import (
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	firstWindow, largestWindow = 32 << 10, 8 << 20

	// queueTime is about the longest that a message waits in the link's buffers.
	// A link whose round trip is longer gets that, so that its window can grow.
	queueTime = 400 * time.Millisecond

	// A longer round trip on an empty link is a viewer that paused, not distance.
	longestRoundTrip = 2 * time.Second

	// maxGrowth keeps a few bytes that got through at once, as they do where a
	// limiter allows bursts, from passing for a fast link.
	maxGrowth = 4

	maxMarks = 1024 // bounds what a viewer that answers no ping costs
)

// A window bounds the bytes that are on their way to a viewer. The buffers of
// sockets and tunnels hold minutes of a slow link's traffic, and nothing that is
// in them can be overtaken or skipped.
//
// Each ping carries the number of bytes sent before it, so its pong says that the
// viewer has read them, and how long that took. The window is then sized to what
// the link carries in a round trip and [queueTime].
type window struct {
	opened chan struct{} // gets a value when there may be more room

	mu         sync.Mutex
	sent, read int64
	readAt     time.Time // when read last grew, or the link last stood empty
	marks      []mark    // unanswered pings, oldest first
	size       int
	roundTrip  time.Duration // of the empty link
	late       bool          // the latest pong came later than it should
}

// A mark is a ping in the stream of bytes.
type mark struct {
	offset int64
	at     time.Time

	// The bytes before it that were unread when it was sent, and since when the
	// link had been carrying them.
	ahead int64
	since time.Time
}

func newWindow() *window {
	return &window{opened: make(chan struct{}, 1), size: firstWindow, roundTrip: longestRoundTrip}
}

func (w *window) allowedLocked() time.Duration { return w.roundTrip + max(queueTime, w.roundTrip) }

// room returns how many more bytes should be sent now. An overdue pong leaves
// none, since the link may just have become slow.
func (w *window) room() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.marks) > 0 && time.Since(w.marks[0].at) > w.allowedLocked() {
		return 0
	}
	return max(0, w.size-int(w.sent-w.read))
}

// capacity returns how many bytes may be on their way at once.
func (w *window) capacity() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.size
}

// wantsProbe reports whether a ping now would tell a longer round trip, as after
// a change of route, from a slower link.
func (w *window) wantsProbe() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.late && len(w.marks) == 0
}

// mark counts n more bytes as sent, and returns the payload of the ping that has
// to follow them.
func (w *window) mark(n int) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if len(w.marks) == 0 {
		w.readAt = now
	}
	w.sent += int64(n)
	if n > 0 || len(w.marks) == 0 {
		w.marks = append(w.marks[:min(len(w.marks), maxMarks-1)], mark{offset: w.sent, at: now, ahead: w.sent - w.read, since: w.readAt})
	}
	return strconv.AppendInt(nil, w.sent, 10)
}

// acknowledge takes a pong. A viewer may answer only the latest of several pings.
func (w *window) acknowledge(payload string) {
	offset, err := strconv.ParseInt(payload, 10, 64)
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.marks, func(m mark) bool { return m.offset == offset })
	if err != nil || i < 0 {
		return
	}
	w.resizeLocked(w.marks[i])
	w.read, w.readAt, w.marks = offset, time.Now(), slices.Delete(w.marks, 0, i+1)
	select {
	case w.opened <- struct{}{}:
	default:
	}
}

// resizeLocked learns from a mark that has just been read. Few bytes that were on
// time say nothing against a large window, so only late ones shrink it.
func (w *window) resizeLocked(m mark) {
	took := time.Since(m.at)
	if m.ahead == 0 {
		w.roundTrip, w.late = min(took, longestRoundTrip), false
		return
	}
	w.roundTrip = min(w.roundTrip, took)
	allowed := w.allowedLocked()
	speed := float64(m.ahead) / max(time.Since(m.since), allowed/maxGrowth).Seconds()
	fitting := int(min(speed*allowed.Seconds(), largestWindow))
	if w.late = took > allowed; w.late {
		w.size = max(1, min(w.size, fitting))
	} else {
		w.size = max(w.size, fitting)
	}
}
