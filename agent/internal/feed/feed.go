package feed

import (
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Feed is safe for concurrent use.
type Feed struct {
	// mu guards the fields below and those of every Subscription.
	mu      sync.Mutex
	subs    map[*Subscription]struct{}
	latest  *protocol.Frame
	encoded map[wire.Focus]Parts // latest, in the forms that have been needed
	history history
	bases   bases
	log     eventLog
}

// Parts are the WebSocket messages of one [protocol.Message]. They are shared,
// and nobody changes them.
type Parts [][]byte

// Size is the memory that p holds, in bytes.
func (p Parts) Size() (n int) {
	const sliceHeader = 24
	for _, part := range p {
		n += sliceHeader + cap(part)
	}
	return n
}

// New returns a feed that keeps frames for span.
func New(span time.Duration) *Feed {
	return &Feed{subs: map[*Subscription]struct{}{}, history: history{span: span, budget: MaxHistoryBytes}}
}

// Frame publishes the next frame.
func (f *Feed) Frame(frame *protocol.Frame) error {
	// Viewers' writers need the lock, and would fall silent while a huge frame is encoded.
	encoded := f.wantedForms(frame.Time)
	for focus := range encoded {
		encoded[focus], _ = wire.Encode(protocol.Message{Frame: focus.Live(frame)}) // encodeLocked meets the same error
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latest, f.encoded = frame, encoded
	for s := range f.subs {
		parts, err := f.encodeLocked(s.focus)
		if err != nil {
			return err
		}
		s.pushFrameLocked(parts)
	}
	if !f.history.wants(frame.Time) {
		if f.history.span > 0 {
			f.bases.add(frame)
		}
		return nil
	}
	whole, err := f.encodeLocked(wire.Focus{})
	if err == nil {
		f.history.add(frame.Time, whole)
	}
	return err
}

// wantedForms has a key for each form in which a frame of that time is needed.
func (f *Feed) wantedForms(at time.Time) map[wire.Focus]Parts {
	f.mu.Lock()
	defer f.mu.Unlock()
	forms := map[wire.Focus]Parts{}
	for s := range f.subs {
		forms[s.focus] = nil
	}
	if f.history.wants(at) {
		forms[wire.Focus{}] = nil
	}
	return forms
}

func (f *Feed) encodeLocked(focus wire.Focus) (parts Parts, err error) {
	if f.encoded[focus] == nil {
		f.encoded[focus], err = wire.Encode(protocol.Message{Frame: focus.Live(f.latest)})
	}
	return f.encoded[focus], err
}

// Event publishes a new event, or a new version of one. Nobody may change what
// e points to afterwards.
func (f *Feed) Event(e protocol.Event) error {
	parts, err := wire.Encode(protocol.Message{Event: &e})
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.log.put(e, parts)
	for s := range f.subs {
		s.pushLocked(Message{Parts: parts, change: e.Change != nil})
	}
	return nil
}

// Lookup returns the event with this ID, if it is still kept.
func (f *Feed) Lookup(id uint64) (protocol.Event, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i, ok := f.log.find(id); ok {
		return f.log.entries[i].event, true
	}
	return protocol.Event{}, false
}

// Past says which of the kept frames a viewer wants.
type Past struct {
	Span  time.Duration // how far back
	Step  time.Duration // the least time between two
	Focus wire.Focus    // it holds for live frames too
}

// Subscribe starts a viewer off with hello and the newest frame, of which there
// has to be one. Its backlog is the kept events and the frames that it wants.
func (f *Feed) Subscribe(hello protocol.Hello, past Past) (*Subscription, error) {
	greeting, err := wire.Encode(protocol.Message{Hello: &hello})
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	newest, err := f.encodeLocked(past.Focus)
	if err != nil {
		return nil, err
	}
	s := &Subscription{
		feed:      f,
		focus:     past.Focus,
		ready:     make(chan struct{}, 1),
		overrun:   make(chan struct{}),
		lastEvent: f.log.lastID,
		nextFrame: f.latest.Time.Add(-past.Span),
		firstLive: f.latest.Time,
		step:      max(past.Step, time.Nanosecond),
	}
	if parts, at := f.history.from(s.nextFrame); past.Focus.NoTasks && past.Focus.Pool == "" && (parts == nil || !at.Before(s.firstLive)) {
		if s.base, err = f.bases.oldestIn(s.nextFrame, s.firstLive); err != nil {
			return nil, err
		}
	}
	f.subs[s] = struct{}{}
	s.pushLocked(Message{Parts: greeting})
	s.pushFrameLocked(newest)
	return s, nil
}
