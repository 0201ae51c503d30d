package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"
)

// version is that of the format which this package writes. New fields do not
// raise it, since each file describes its own.
const version = 2

// Extension is the usual ending of a recording's name. Nothing depends on it.
const Extension = ".lifeguard"

// A file starts with magic, its version in decimal, and a line feed.
const magic = "lifeguard-recording "

// Limits on decompressed sizes, in bytes, and on counts.
const (
	maxRecordSize = 64 << 20  // one frame
	maxEventSize  = 4 << 20   // one event or hello
	maxBlockSize  = 256 << 20 // the frames of one block
	maxInstances  = 1 << 16

	numberSize = 8 // what a number counts for in these sizes
)

// The reasons why a file cannot be read.
var (
	ErrNotRecording = errors.New("not a Lifeguard recording")
	ErrEmpty        = errors.New("the recording ends before its first frame")
	ErrTooLarge     = errors.New("over the size limit")
	ErrDamaged      = errors.New("the recording is damaged")

	errChecksum  = errors.New("the checksum is wrong")
	errFrameSize = fmt.Errorf("%w: a frame takes over %d MiB decompressed", ErrTooLarge, maxRecordSize>>20)
)

// A VersionError says that a recording is from a newer release.
type VersionError struct{ Got int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the recording is version %d, from a newer Lifeguard; this one reads version %d, so upgrade it", e.Got, version)
}

func tooLarge(what string, size, limit int64) error {
	return fmt.Errorf("%w: %s takes %d MiB decompressed, and the limit is %d MiB", ErrTooLarge, what, (size+1<<20-1)>>20, limit>>20)
}

// A kind says what a record holds.
type kind byte

const (
	kindLayout  kind = 'L' // the first record
	kindHello   kind = 'H'
	kindEvent   kind = 'E'
	kindLiveKey kind = 'K' // a live frame that starts a block
	kindLive    kind = 'F'
	kindPastKey kind = 'k' // the same for history, which arrives mixed with live frames
	kindPast    kind = 'f'
	kindEnd     kind = 'Z'
)

// A record is a header, three sections, and a checksum of all that.
type header struct {
	kind     kind
	stream   uint16
	time     int64  // Unix nanoseconds
	size     uint32 // decompressed: the text, and 8 bytes for each number
	textSize uint32 // if the text section is as long, it is not compressed
	sections [3]uint32
}

// sections are the body of a record.
type sections [3][]byte

const (
	textSection = iota
	busySection
	quietSection
)

const (
	headerSize   = 1 + 2 + 8 + 4 + 4 + 3*4
	checksumSize = 4
)

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func (h header) append(b []byte) []byte {
	b = order.AppendUint16(append(b, byte(h.kind)), h.stream)
	b = order.AppendUint64(b, uint64(h.time))
	for _, n := range [...]uint32{h.size, h.textSize, h.sections[0], h.sections[1], h.sections[2]} {
		b = order.AppendUint32(b, n)
	}
	return b
}

func parseHeader(b []byte) header {
	return header{
		kind: kind(b[0]), stream: order.Uint16(b[1:]), time: int64(order.Uint64(b[3:])),
		size: order.Uint32(b[11:]), textSize: order.Uint32(b[15:]),
		sections: [3]uint32{order.Uint32(b[19:]), order.Uint32(b[23:]), order.Uint32(b[27:])},
	}
}

// seal returns a whole record in b. The text section is as it will be stored.
func (h header) seal(b []byte, s sections) []byte {
	h.sections = [3]uint32{uint32(len(s[0])), uint32(len(s[1])), uint32(len(s[2]))}
	b = append(append(append(h.append(b[:0]), s[0]...), s[1]...), s[2]...)
	return order.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

// stored is the length of the whole record in the file.
func (h header) stored() int64 {
	return headerSize + int64(h.sections[0]) + int64(h.sections[1]) + int64(h.sections[2]) + checksumSize
}

// Times outside this range are not stored, so that no difference overflows.
const (
	earliest = 0
	latest   = math.MaxInt64 - math.MaxInt64/8
)

// nanos returns the time for a record's header, or 0 if t is out of range.
func nanos(t time.Time) int64 {
	if t.Before(time.Unix(0, earliest)) || t.After(time.Unix(0, latest)) {
		return 0
	}
	return t.UnixNano()
}
