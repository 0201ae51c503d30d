package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
)

// Version is the version of the format that this package writes.
const Version = 1

// Extension is the usual ending of a recording's name. Nothing depends on it.
const Extension = ".lifeguard"

// A file starts with magic, its version in decimal, and a line feed.
const magic = "lifeguard-recording "

// Limits on decompressed sizes, in bytes, and on counts.
const (
	MaxRecordSize = 64 << 20  // one frame
	MaxEventSize  = 4 << 20   // one event or hello
	MaxBlockSize  = 256 << 20 // the frames of one block
	MaxInstances  = 1 << 16

	maxRows = 4096 // task names, or jobs, of one pool
)

// The reasons why a file cannot be read.
var (
	ErrNotRecording = errors.New("not a Lifeguard recording")
	ErrEmpty        = errors.New("the recording ends before its first frame")
	ErrTooLarge     = errors.New("over the size limit")
	ErrDamaged      = errors.New("the recording is damaged")

	errChecksum = errors.New("the checksum is wrong")
)

// A VersionError says that a recording is from a newer release.
type VersionError struct{ Got int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the recording is version %d, from a newer Lifeguard; this one reads version %d, so upgrade it", e.Got, Version)
}

func tooLarge(what string, size, limit int64) error {
	return fmt.Errorf("%w: %s takes %d MiB decompressed, and the limit is %d MiB", ErrTooLarge, what, (size+1<<20-1)>>20, limit>>20)
}

// A kind says what a record holds.
type kind byte

const (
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

// The sections of a record.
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

// stored is the length of the whole record in the file.
func (h header) stored() int64 {
	return headerSize + int64(h.sections[0]) + int64(h.sections[1]) + int64(h.sections[2]) + checksumSize
}

// Times outside this range are not stored, so that no difference overflows.
const (
	earliest = 0
	latest   = math.MaxInt64 - math.MaxInt64/8
)
