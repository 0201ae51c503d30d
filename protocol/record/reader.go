package record

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A Reader is an open recording. It is safe for concurrent use.
type Reader struct {
	source      io.ReaderAt
	file        *os.File // nil unless the Reader opened it
	zstd        *zstd.Decoder
	streams     []*index
	first, last int64
	frames      int
	ending      Ending
}

// Ending says how a recording ends.
type Ending int

// The endings. Everything before a cut or the damage can be read.
const (
	Complete Ending = iota
	CutOff          // by a crash, or it is still being written
	Damaged         // a record fails its checksum, and more follows
)

// An index says where a stream's records are.
type index struct {
	sessions []session
	blocks   []*block // by the time of their first frames
	events   []eventEntry

	live, past *block // the blocks that are open, while scanning
}

// A session is one connection to an agent.
type session struct {
	hello       int64 // its offset
	first, last int64 // the times of its frames; 0 if it has none
}

type block struct {
	session     int
	first, last int64
	size        int64
	start       int64
	offsets     []uint32 // of its frames, from start
}

func (b *block) offsetOf(frame int) int64 { return b.start + int64(b.offsets[frame]) }

type eventEntry struct{ time, offset, size int64 }

// Open reads through a recording once, to check and index it. An error matches
// [ErrNotRecording], [ErrEmpty] or [ErrTooLarge], or is a [*VersionError] or the
// system's.
func Open(path string) (*Reader, error) {
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w: it is not an ordinary file", path, ErrNotRecording)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(file)
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.file = file
	return r, nil
}

// NewReader is [Open] for a recording that is not in a file.
func NewReader(source io.ReaderAt) (*Reader, error) {
	in := bufio.NewReaderSize(io.NewSectionReader(source, 0, math.MaxInt64), 256<<10)
	offset, err := readVersion(in)
	if err != nil {
		return nil, err
	}
	r := &Reader{source: source, first: latest}
	if r.ending, err = r.scan(in, offset); err != nil {
		return nil, err
	}
	if r.frames == 0 {
		if r.ending == Damaged {
			return nil, fmt.Errorf("%w, where it is damaged", ErrEmpty)
		}
		return nil, ErrEmpty
	}
	r.streams = slices.DeleteFunc(r.streams, func(x *index) bool { return len(x.blocks) == 0 })
	for _, x := range r.streams {
		slices.SortStableFunc(x.blocks, func(a, b *block) int { return cmp.Compare(a.first, b.first) })
		slices.SortStableFunc(x.events, func(a, b eventEntry) int { return cmp.Compare(a.time, b.time) })
	}
	r.zstd, err = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxRecordSize))
	return r, err
}

func readVersion(in *bufio.Reader) (offset int64, err error) {
	start, err := in.Peek(len(magic) + 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	line, _, whole := strings.Cut(string(start), "\n")
	digits, ours := strings.CutPrefix(line, magic)
	version, err := strconv.Atoi(digits)
	switch {
	case len(start) == 0:
		return 0, fmt.Errorf("%w: the file is empty", ErrNotRecording)
	case ours && err == nil && version > Version:
		return 0, &VersionError{Got: version}
	case !whole && strings.HasPrefix(magic+strconv.Itoa(Version), line):
		return 0, ErrEmpty
	case ours && strings.HasSuffix(digits, "\r"):
		return 0, fmt.Errorf("%w: its line ends were changed; copy it as a binary file", ErrDamaged)
	case !ours || err != nil || version < 1:
		return 0, ErrNotRecording
	}
	n, err := in.Discard(len(line) + 1)
	return int64(n), err
}

func (r *Reader) scan(in *bufio.Reader, offset int64) (Ending, error) {
	for {
		h, sound, err := checkRecord(in)
		switch {
		case errors.Is(err, io.EOF):
			return CutOff, nil
		case err != nil:
			return 0, err
		case !sound:
			// After a power cut, a file may end in zeros.
			if rest, _ := in.Peek(headerSize); !slices.ContainsFunc(rest, func(b byte) bool { return b != 0 }) {
				return CutOff, nil
			}
			return Damaged, nil
		case h.kind == kindEnd:
			return Complete, nil
		case max(h.size, h.textSize) > MaxRecordSize:
			return 0, tooLarge("a record", int64(max(h.size, h.textSize)), MaxRecordSize)
		case (h.kind == kindEvent || h.kind == kindHello) && h.size > MaxEventSize:
			return 0, tooLarge("a message", int64(h.size), MaxEventSize)
		}
		if err := r.add(h, offset); errors.Is(err, ErrDamaged) {
			return Damaged, nil
		} else if err != nil {
			return 0, err
		}
		offset += h.stored()
	}
}

// checkRecord reads past a record and reports whether its checksum is right.
func checkRecord(in *bufio.Reader) (h header, sound bool, err error) {
	b, err := in.Peek(headerSize)
	if err != nil {
		return h, false, err
	}
	if h = parseHeader(b); h.stored() > 2*MaxRecordSize {
		return h, false, nil
	}
	var sum uint32
	for left := int(h.stored() - checksumSize); left > 0; left -= len(b) {
		if b, err = in.Peek(min(left, in.Size())); err != nil {
			return h, false, err
		}
		sum = crc32.Update(sum, castagnoli, b)
		_, _ = in.Discard(len(b)) // they are in the buffer
	}
	if b, err = in.Peek(checksumSize); err != nil {
		return h, false, err
	}
	sound = order.Uint32(b) == sum
	_, err = in.Discard(checksumSize)
	return h, sound, err
}

// add indexes a record. It passes over kinds that it does not know.
func (r *Reader) add(h header, offset int64) error {
	for int(h.stream) >= len(r.streams) {
		r.streams = append(r.streams, new(index))
	}
	x := r.streams[h.stream]
	if h.kind != kindHello && len(x.sessions) == 0 || h.time < earliest || h.time > latest || h.textSize > h.size {
		return ErrDamaged
	}
	switch h.kind {
	case kindHello:
		x.sessions, x.live, x.past = append(x.sessions, session{hello: offset}), nil, nil
	case kindEvent:
		x.events = append(x.events, eventEntry{h.time, offset, int64(h.size)})
	case kindLiveKey, kindLive:
		return r.addFrame(x, &x.live, h, offset)
	case kindPastKey, kindPast:
		return r.addFrame(x, &x.past, h, offset)
	case kindEnd:
	}
	return nil
}

func (r *Reader) addFrame(x *index, open **block, h header, offset int64) error {
	b := *open
	if h.kind == kindLiveKey || h.kind == kindPastKey {
		b = &block{session: len(x.sessions) - 1, first: h.time, start: offset}
	}
	if b == nil || h.time <= b.last || offset-b.start > math.MaxUint32 {
		return ErrDamaged
	}
	if b != *open {
		*open, x.blocks = b, append(x.blocks, b)
	}
	// Even a frame with no pools costs that much to decode.
	if b.size += max(int64(h.size), 256); b.size > MaxBlockSize {
		return tooLarge("a block of frames", b.size, MaxBlockSize)
	}
	b.last, b.offsets = h.time, append(b.offsets, uint32(offset-b.start))
	s := &x.sessions[b.session]
	s.first, s.last = min(cmp.Or(s.first, h.time), h.time), max(s.last, h.time)
	r.first, r.last = min(r.first, h.time), max(r.last, h.time)
	r.frames++
	return nil
}

// Span returns the times of the first frame and the last.
func (r *Reader) Span() (from, to time.Time) { return time.Unix(0, r.first), time.Unix(0, r.last) }

// Frames is the number of frames, of all instances.
func (r *Reader) Frames() int { return r.frames }

// Instances is the number of instances that have frames.
func (r *Reader) Instances() int { return len(r.streams) }

// Ending says whether the recording is complete.
func (r *Reader) Ending() Ending { return r.ending }

// Close releases the recording. Its cursors must be out of use.
func (r *Reader) Close() error {
	r.zstd.Close()
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}
