package record

import (
	"bufio"
	"bytes"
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
	plan        *framePlan
	layoutAt    int64 // the offset of the layout's record; 0 if there is none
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
	whole := io.NewSectionReader(source, 0, math.MaxInt64)
	in := bufio.NewReaderSize(whole, 256<<10)
	fileVersion, offset, err := readVersion(in)
	if err != nil {
		return nil, err
	}
	r := &Reader{source: source, first: latest}
	if r.ending, err = r.scan(in, offset); err != nil {
		return nil, err
	}
	if r.ending == CutOff && hasEndMark(whole) {
		r.ending = Damaged // a wrong length made a record seem to run past the end
	}
	if r.frames == 0 {
		if r.ending == Damaged {
			return nil, fmt.Errorf("%w, where it is damaged", ErrEmpty)
		}
		return nil, ErrEmpty
	}
	r.streams = slices.DeleteFunc(r.streams, func(x *index) bool { return len(x.blocks) == 0 })
	for _, x := range r.streams {
		x.sort()
	}
	if r.zstd, err = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxRecordSize)); err != nil {
		return nil, err
	}
	if err := r.readLayout(fileVersion); err != nil {
		r.zstd.Close()
		return nil, err
	}
	return r, nil
}

// hasEndMark reports whether what has been read ends as a complete recording does.
func hasEndMark(read *io.SectionReader) bool {
	mark := header{kind: kindEnd}.seal(nil, sections{})
	tail := make([]byte, len(mark))
	at, _ := read.Seek(-int64(len(mark)), io.SeekCurrent) // if it is too short, at is 0 and the bytes differ
	n, _ := read.ReadAt(tail, at)
	return bytes.Equal(tail[:n], mark)
}

func (r *Reader) readLayout(fileVersion int) (err error) {
	text := layout1
	if fileVersion > 1 {
		if r.layoutAt == 0 {
			return fmt.Errorf("%w: it does not describe its fields", ErrDamaged)
		}
		_, body, err := (&Cursor{r: r}).read(r.layoutAt)
		if err != nil {
			return err
		}
		text = body[textSection]
	}
	if r.plan, err = parseLayout(text, frameType); err != nil {
		return fmt.Errorf("%w: the description of its fields: %w", ErrDamaged, err)
	}
	return nil
}

func readVersion(in *bufio.Reader) (got int, offset int64, err error) {
	start, err := in.Peek(len(magic) + 10)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, 0, err
	}
	line, _, whole := strings.Cut(string(start), "\n")
	digits, ours := strings.CutPrefix(line, magic)
	got, err = strconv.Atoi(digits)
	switch {
	case len(start) == 0:
		return 0, 0, fmt.Errorf("%w: the file is empty", ErrNotRecording)
	case ours && err == nil && got > version:
		return 0, 0, &VersionError{Got: got}
	case !whole && (strings.HasPrefix(magic, line) || ours && got > 0):
		return 0, 0, ErrEmpty
	case ours && strings.HasSuffix(digits, "\r"):
		return 0, 0, fmt.Errorf("%w: its line ends were changed; copy it as a binary file", ErrDamaged)
	case !ours || err != nil || got < 1:
		return 0, 0, ErrNotRecording
	}
	n, err := in.Discard(len(line) + 1)
	return got, int64(n), err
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
		case max(h.size, h.textSize) > maxRecordSize:
			return 0, tooLarge("a record", int64(max(h.size, h.textSize)), maxRecordSize)
		case (h.kind == kindEvent || h.kind == kindHello || h.kind == kindLayout) && h.size > maxEventSize:
			return 0, tooLarge("a message", int64(h.size), maxEventSize)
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
	if h = parseHeader(b); h.stored() > 2*maxRecordSize {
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
