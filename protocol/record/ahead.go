package record

import (
	"runtime"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Skim lets c leave out frames that come less than step after the one before.
// It can then use several cores, with little memory.
func (c *Cursor) Skim(step time.Duration) { c.step = step }

const (
	mostBlocksAhead = 4

	// A block is decoded ahead only if the frames that are kept take no more than this.
	largestBlockAhead = 64 << 20
)

// A readAhead decodes the blocks that a cursor is about to pass through on other
// cores. Each block stands alone, and decoding is most of the cost of a replay.
type readAhead struct {
	blocks  map[int]chan []*protocol.Frame
	running sync.WaitGroup
}

// frames returns those of the block at which c is, with nil for each that is left
// out, or none if c has to decode them itself. It starts on the next blocks that end by a time.
func (a *readAhead) frames(c *Cursor, to int64) []*protocol.Frame {
	if c.step <= 0 {
		return nil
	}
	if a.blocks == nil {
		a.blocks = map[int]chan []*protocol.Frame{}
	}
	last := min(c.block+min(runtime.GOMAXPROCS(0), mostBlocksAhead), len(c.x.blocks)-1)
	for i := c.block + 1; i <= last && c.x.blocks[i].reach <= to; i++ {
		if b := c.x.blocks[i]; a.blocks[i] == nil {
			done := make(chan []*protocol.Frame, 1)
			a.blocks[i] = done
			a.running.Go(func() { done <- c.r.decodeBlock(b, c.step) })
		}
	}
	if done := a.blocks[c.block]; done != nil {
		delete(a.blocks, c.block)
		return <-done
	}
	return nil
}

// decodeBlock returns nil for a block that is damaged, so that the cursor gets
// as far as it can and says where that is.
func (r *Reader) decodeBlock(b *block, step time.Duration) []*protocol.Frame {
	c, frames := &Cursor{r: r}, make([]*protocol.Frame, len(b.offsets))
	var memory, due int64
	for i := range frames {
		h, body, err := c.read(b.offsetOf(i))
		if err != nil {
			return nil
		}
		f, err := c.decode(h, body)
		if err != nil || memory > largestBlockAhead {
			return nil
		}
		if h.time >= due || i == len(frames)-1 {
			frames[i], due, memory = f, h.time+int64(step-step/8), memory+max(int64(h.size), c.coder.itemBytes)
		}
	}
	return frames
}
