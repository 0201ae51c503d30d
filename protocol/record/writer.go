package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// blockFrames trades size, since a block's first frames are large, against
	// the work of reaching a frame in the middle.
	blockFrames = 240
	// syncEvery bounds what a power cut loses. A crash of the program loses
	// only the record that was being written.
	syncEvery = 5 * time.Second
)

// sharedEncoder serves all writers, since a viewer has one for each instance
// and an encoder's tables take megabytes.
var sharedEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(256<<10))
})

// A Writer writes a recording. It and its streams are safe for concurrent use.
// After a failure it writes nothing more, and every call returns that error.
type Writer struct {
	mu       sync.Mutex
	out      io.Writer
	file     *os.File // nil unless the Writer made it
	synced   time.Time
	zstd     *zstd.Encoder
	buffer   []byte
	streams  int
	progress Progress
	closed   bool
}

// Progress says how far a recording has come.
type Progress struct {
	Frames int
	Bytes  int64
	Err    error // what stopped it, such as a full disk
}

// Create starts a recording that only its user can read. If path holds anything
// already, it is left alone and the error matches [fs.ErrExist].
func Create(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		// Save dialogs and mktemp make the file first.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 0 {
			return nil, fmt.Errorf("%s: %w, and a recording never overwrites one", path, fs.ErrExist)
		}
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_ = file.Chmod(0o600) // not every file system has modes
		}
	}
	if err != nil {
		return nil, err
	}
	w, err := NewWriter(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	w.file, w.synced = file, time.Now()
	return w, nil
}

// NewWriter starts a recording on out, which gets one Write for each record.
func NewWriter(out io.Writer) (*Writer, error) {
	encoder, err := sharedEncoder()
	if err != nil {
		return nil, err
	}
	n, err := fmt.Fprintf(out, "%s%d\n", magic, Version)
	if err != nil {
		return nil, err
	}
	return &Writer{out: out, zstd: encoder, progress: Progress{Bytes: int64(n)}}, nil
}

// Progress returns what has been written so far.
func (w *Writer) Progress() Progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.progress
}

// Close marks the recording as complete, and closes the file if Create made it.
// It is safe to call more than once.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.writeLocked(header{kind: kindEnd}, nil, nil, nil)
		w.closed = true
		if w.file != nil {
			w.failLocked(w.file.Sync())
			w.failLocked(w.file.Close())
		}
	}
	return w.progress.Err
}

func (w *Writer) failLocked(err error) {
	if w.progress.Err == nil {
		w.progress.Err = err
	}
}

func (w *Writer) writeLocked(h header, text, busy, quiet []byte) {
	if w.progress.Err != nil {
		return
	}
	h.textSize = uint32(len(text))
	if len(text) > 64 {
		if packed := w.zstd.EncodeAll(text, nil); len(packed) < len(text) {
			text = packed
		}
	}
	h.sections = [3]uint32{uint32(len(text)), uint32(len(busy)), uint32(len(quiet))}
	b := append(append(append(h.append(w.buffer[:0]), text...), busy...), quiet...)
	w.buffer = order.AppendUint32(b, crc32.Checksum(b, castagnoli))
	n, err := w.out.Write(w.buffer)
	w.progress.Bytes += int64(n)
	w.failLocked(err)
	if w.file != nil && time.Since(w.synced) > syncEvery {
		w.failLocked(w.file.Sync())
		w.synced = time.Now()
	}
}

// A Stream is the part of a recording that comes from one instance.
type Stream struct {
	w  *Writer
	id int

	// The Writer's lock guards these.
	run        string
	live, past chain
	now        int64               // of the newest live frame
	events     map[eventKey]uint32 // a checksum of each event since the run began, as last written
}

type eventKey struct {
	run string
	id  uint64
}

// A chain is the block that frames of one kind are being added to.
type chain struct {
	coder  *frameCoder
	frames int
	size   int64
	last   int64
	names  []string
}

// Stream returns a new stream. A reader has the instances in this order.
func (w *Writer) Stream() *Stream {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.streams++; w.streams > MaxInstances {
		w.failLocked(fmt.Errorf("a recording holds at most %d instances", MaxInstances))
	}
	return &Stream{w: w, id: w.streams - 1}
}

// Write adds a message, in the order in which a connection delivers them. Each
// connection starts with its Hello. Replies are left out, as are frames with no
// usable time and events that are in the recording already.
func (s *Stream) Write(m protocol.Message) error {
	w := s.w
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.progress.Err != nil:
	case w.closed:
		return fs.ErrClosed
	case m.Hello != nil:
		w.failLocked(s.hello(m.Hello))
	case s.events == nil:
		return errors.New("a stream must start with a hello")
	case m.Frame != nil:
		s.now = max(s.now, nanos(m.Frame.Time))
		w.failLocked(s.frame(m.Frame, &s.live, kindLiveKey, kindLive))
	case m.Past != nil:
		w.failLocked(s.frame(m.Past, &s.past, kindPastKey, kindPast))
	case m.Event != nil:
		w.failLocked(s.event(m.Event))
	case m.Synced:
		s.past = chain{}
	}
	return w.progress.Err
}

func (s *Stream) hello(h *protocol.Hello) error {
	if s.events == nil || h.Run != s.run {
		s.run, s.events = h.Run, map[eventKey]uint32{}
	}
	s.live, s.past, s.now = chain{}, chain{}, 0
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return s.text(kindHello, 0, text)
}

// event files e under the time when it became known, so that a replay shows a
// trial as running until it ends.
func (s *Stream) event(e *protocol.Event) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	sum := crc32.Checksum(text, castagnoli)
	key := eventKey{e.Run, e.ID}
	old, seen := s.events[key]
	if seen && old == sum {
		return nil
	}
	s.events[key] = sum
	at := nanos(e.Time)
	if seen {
		at = max(at, s.now)
	}
	return s.text(kindEvent, at, text)
}

func (s *Stream) text(k kind, at int64, text []byte) error {
	if len(text) > MaxEventSize {
		return tooLarge("a message", int64(len(text)), MaxEventSize)
	}
	s.w.writeLocked(header{kind: k, stream: uint16(s.id), time: at, size: uint32(len(text))}, text, nil, nil)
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
	samePools := slices.EqualFunc(ch.names, f.Pools, func(name string, p protocol.Pool) bool { return name == p.Name })
	if ch.coder == nil || ch.frames == blockFrames || ch.size > MaxBlockSize/2 || ch.coder.columns > MaxRecordSize/16 || at <= ch.last || !samePools {
		h.kind, *ch = key, chain{coder: new(frameCoder)}
		for i := range f.Pools {
			ch.names = append(ch.names, f.Pools[i].Name)
		}
	}
	c := ch.coder
	c.size, c.limit, c.run, c.text = 0, MaxRecordSize, 0, c.text[:0]
	c.frame(f)
	c.quietOut.putDelta(c.run + 1)
	if c.size += int64(len(c.text)); c.bad || c.size > MaxRecordSize {
		return fmt.Errorf("%w: a frame takes over %d MiB decompressed, or a pool has over %d task names or jobs", ErrTooLarge, MaxRecordSize>>20, maxRows)
	}
	h.size = uint32(c.size)
	ch.frames, ch.size, ch.last = ch.frames+1, ch.size+c.size, at
	if s.w.writeLocked(h, c.text, c.busyOut.finish(), c.quietOut.finish()); s.w.progress.Err == nil {
		s.w.progress.Frames++
	}
	return nil
}
