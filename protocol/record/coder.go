package record

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strings"
)

// A column is one number's course through the frames of a block.
type column struct {
	last   int64
	trend  int64  // the mean step, in 256ths
	spread uint64 // the mean coded error, in 256ths
	age    uint8  // frames seen, up to settledAge
}

// A model says how a column's next value is predicted.
type model uint8

const (
	fixed model = iota // as the last, and a change is a rare event
	level              // as the last
	total              // as the last plus the mean step
)

var modelNames = []string{"fixed", "level", "total"}

func (m model) MarshalText() ([]byte, error)     { return []byte(modelNames[m]), nil }
func (m *model) UnmarshalText(text []byte) error { return parseName(m, modelNames, text) }

const (
	settledAge = 16
	// busySpread is the spread from which a column is coded in every frame.
	// Below it, only its errors are, as exceptions.
	busySpread = 64
)

// A coder writes or reads the numbers and strings of frames. The same calls do
// both, so that the two cannot disagree: each takes the value when writing, and
// returns it either way.
type coder struct {
	reading   bool
	err       error // the first; nothing that is coded after it counts
	size      int64 // decompressed, of this frame so far
	limit     int64 // on size
	columns   int   // made for this block
	itemBytes int64 // that the lists of this frame take in memory, when reading

	text              []byte
	busyOut, quietOut bitWriter
	busyIn, quietIn   bitReader
	// run counts quiet columns: since the last exception when writing, and up to
	// and with the next one when reading.
	run uint64
}

func (c *coder) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

var (
	errLength = errors.New("a list or histogram has an impossible length")
	errText   = errors.New("a string is cut short or too long")
)

func (c *coder) number(col *column, m model, v int64) int64 {
	if c.still(col, m, v) {
		return col.last
	}
	c.size += numberSize
	guess := col.last
	if m == total {
		guess += (col.trend + 128) >> 8
	}
	// The error is folded so that 0, 1, -1, 2 become 0, 1, 2, 3.
	miss := guess - v
	code := uint64(miss<<1 ^ miss>>63)
	switch {
	case col.spread >= busySpread:
		k := uint(bits.Len64(col.spread >> 9))
		if c.reading {
			code = c.busyIn.getRice(k)
		} else {
			c.busyOut.putRice(code, k)
		}
	case c.reading:
		code = 0
		if c.run--; c.run == 0 {
			code, c.run = c.quietIn.getDelta(), c.quietIn.getDelta()
		}
	default:
		if c.run++; code != 0 {
			c.quietOut.putDelta(c.run)
			c.quietOut.putDelta(code)
			c.run = 0
		}
	}
	v = guess - (int64(code>>1) ^ -int64(code&1))
	if m != fixed {
		col.learn(v, code)
	}
	col.last = v
	return v
}

// learn moves the means towards this frame, quickly while the column is young.
// The first value is a total, not a step, and teaches nothing.
func (col *column) learn(v int64, code uint64) {
	if col.age > 0 {
		shift := bits.Len8(col.age) - 1
		col.trend += ((v-col.last)<<8 - col.trend + 1<<shift>>1) >> shift
		col.spread = uint64(int64(col.spread) + (int64(min(code, 1<<54)<<8)-int64(col.spread))>>shift)
	}
	col.age = min(col.age+1, settledAge)
	if col.spread == 0 && (col.trend+128)>>8 == 0 {
		col.trend = 0
	}
}

// still is the short way past a column at rest whose value, when writing, is v.
// Most are, such as the far buckets of a histogram. If it returns true, it has
// done what number would do.
func (c *coder) still(col *column, m model, v int64) bool {
	switch {
	case col.spread|uint64(col.trend) != 0 || col.age != settledAge && m != fixed:
		return false
	case c.reading && c.run > 1:
		c.run--
	case !c.reading && v == col.last:
		c.run++
	default:
		return false
	}
	c.size += numberSize
	return true
}

// length codes the length of a list whose items take at least itemSize each.
func (c *coder) length(col *column, n, most int, itemSize int64) int {
	v := c.number(col, fixed, int64(n))
	if v < 0 || v > int64(most) {
		c.fail(errLength)
	} else if c.size+v*itemSize > c.limit {
		c.fail(errFrameSize)
	}
	if c.err != nil {
		return 0
	}
	return int(v)
}

// maxColumns bounds the memory that a block takes to decode.
const maxColumns = maxRecordSize / numberSize

func (c *coder) addColumns(n int) {
	if c.columns += n; c.columns > maxColumns {
		c.fail(errFrameSize)
	}
}

// A phrase is one string's course through the frames of a block. A change is
// stored as the words that differ, since a verdict's sentence keeps all but its
// numbers.
type phrase struct {
	last    string
	changes column
}

func (c *coder) string(p *phrase, s string) string {
	before := p.changes.last
	after := before
	if s != p.last {
		after++
	}
	switch {
	case c.number(&p.changes, fixed, after) == before:
	case c.reading:
		p.last = c.readWords(p.last)
		c.size += int64(len(p.last))
	default:
		c.writeWords(strings.Split(p.last, " "), strings.Split(s, " "))
		p.last = s
		c.size += int64(len(s))
	}
	return p.last
}

// writeWords writes pairs of a number of words that stay and a new word. The
// length of a word is stored plus one, and 0 ends the string.
func (c *coder) writeWords(old, words []string) {
	var kept uint64
	for i, word := range words {
		if i < len(old) && old[i] == word {
			kept++
			continue
		}
		c.text = append(binary.AppendUvarint(binary.AppendUvarint(c.text, kept), uint64(len(word))+1), word...)
		kept = 0
	}
	c.text = append(binary.AppendUvarint(c.text, kept), 0)
}

func (c *coder) readWords(last string) string {
	// With a space after every word, a word that is empty can be told from none.
	var words strings.Builder
	old := last + " "
	nextOld := func() (word string) {
		end := strings.IndexByte(old, ' ') + 1
		word, old = old[:end], old[end:]
		return word
	}
	for c.err == nil && c.size+int64(words.Len()) <= c.limit+1 {
		kept := c.readVarint()
		for ; kept > 0 && old != ""; kept-- {
			words.WriteString(nextOld())
		}
		length := c.readVarint()
		if kept > 0 || length > uint64(len(c.text))+1 {
			break
		}
		if length == 0 {
			return strings.TrimSuffix(words.String(), " ")
		}
		nextOld()
		words.Write(c.text[:length-1])
		words.WriteByte(' ')
		c.text = c.text[length-1:]
	}
	c.fail(errText)
	return ""
}

func (c *coder) readVarint() uint64 {
	v, n := binary.Uvarint(c.text)
	if n <= 0 {
		c.fail(errText)
		return 0
	}
	c.text = c.text[n:]
	return v
}
