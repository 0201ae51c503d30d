package record

import (
	"errors"
	"reflect"
)

// A blockCoder writes or reads the frames of one block, in order. After an error
// it is of no more use.
type blockCoder struct {
	coder
	plan *plan
	root *row
}

func newBlockCoder(p *plan, reading bool) *blockCoder {
	c := &blockCoder{coder: coder{reading: reading}, plan: p}
	c.root = c.newRow(p)
	return c
}

// encode codes the struct that frame points to, and returns its decompressed
// size. The sections are valid until the next call.
func (c *blockCoder) encode(frame any) (s sections, size int64, err error) {
	c.size, c.limit, c.run, c.text = 0, maxRecordSize, 0, c.text[:0]
	c.row(c.plan, c.root, reflect.ValueOf(frame).Elem())
	c.quietOut.putDelta(c.run + 1)
	if c.size += int64(len(c.text)); c.size > c.limit {
		c.fail(errFrameSize)
	}
	return sections{c.text, c.busyOut.finish(), c.quietOut.finish()}, c.size, c.err
}

var errLeftOver = errors.New("its fields do not add up to its size")

// decode is the reverse of encode, into a struct that is zero.
func (c *blockCoder) decode(s sections, size int64, frame any) error {
	c.text, c.size, c.limit, c.itemBytes = s[textSection], int64(len(s[textSection])), size, 0
	c.busyIn, c.quietIn = bitReader{bytes: s[busySection]}, bitReader{bytes: s[quietSection]}
	c.run = c.quietIn.getDelta()
	c.row(c.plan, c.root, reflect.ValueOf(frame).Elem())
	if c.size != size || c.run != 1 || len(c.text) > 0 || c.busyIn.overrun() || c.quietIn.overrun() {
		c.fail(errLeftOver)
	}
	return c.err
}
