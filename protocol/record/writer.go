package record

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// blockFrames trades size, since a block's first frames are large, against
	// the work of reaching a frame in the middle.
	blockFrames = 240
	// syncEvery bounds what a power cut loses. A crash of the program loses
	// only the record that was being written.
	syncEvery = 5 * time.Second
	// shortText is too few bytes to gain by compressing.
	shortText = 64
)

// sharedEncoder serves all writers, since a viewer has one for each instance
// and an encoder's tables take megabytes.
var sharedEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(256<<10))
})

// A Writer writes a recording. It and its streams are safe for concurrent use.
// After a failure to write it writes nothing more, and every call returns that
// error.
type Writer struct {
	mu       sync.Mutex
	out      io.Writer
	file     *os.File // nil unless the Writer made it
	synced   time.Time
	zstd     *zstd.Encoder
	plan     *plan
	buffer   []byte
	streams  int
	progress Progress
	closed   bool

	refused int   // messages that could not be stored
	refusal error // why the first could not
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
	p, err := ownPlan()
	if err != nil {
		return nil, err
	}
	n, err := fmt.Fprintf(out, "%s%d\n", magic, version)
	if err != nil {
		return nil, err
	}
	w := &Writer{out: out, zstd: encoder, plan: &p.plan, progress: Progress{Bytes: int64(n)}}
	w.writeLocked(header{kind: kindLayout, size: uint32(len(p.text))}, sections{p.text})
	if w.progress.Err != nil {
		return nil, w.progress.Err
	}
	return w, nil
}

// Progress returns what has been written so far.
func (w *Writer) Progress() Progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.progress
}

// Close marks the recording as complete, and closes the file if Create made it.
// Its error also tells of messages that were refused. It is safe to call more
// than once.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.writeLocked(header{kind: kindEnd}, sections{})
		w.closed = true
		if w.file != nil {
			w.failLocked(w.file.Sync())
			w.failLocked(w.file.Close())
		}
	}
	if w.progress.Err == nil && w.refused > 0 {
		return fmt.Errorf("the recording lacks %d of the messages; the first: %w", w.refused, w.refusal)
	}
	return w.progress.Err
}

func (w *Writer) failLocked(err error) {
	if w.progress.Err == nil {
		w.progress.Err = err
	}
}

func (w *Writer) writeLocked(h header, s sections) {
	if w.progress.Err != nil {
		return
	}
	text := s[textSection]
	h.textSize = uint32(len(text))
	if len(text) > shortText {
		if packed := w.zstd.EncodeAll(text, nil); len(packed) < len(text) {
			s[textSection] = packed
		}
	}
	w.buffer = h.seal(w.buffer, s)
	n, err := w.out.Write(w.buffer)
	w.progress.Bytes += int64(n)
	w.failLocked(err)
	if w.file != nil && time.Since(w.synced) > syncEvery {
		w.failLocked(w.file.Sync())
		w.synced = time.Now()
	}
}
