package feed

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// baseGap keeps the older base within the 6 s that a viewer asks for to get rates.
const baseGap = 2500 * time.Millisecond

// bases are two recent frames without task names, the older first. A history of
// large frames has one in minutes, and without these a new viewer would have to
// wait for the next frame, and take its rates over a fraction of a second.
type bases [2]*protocol.Frame

func (b *bases) add(f *protocol.Frame) {
	if b[1] == nil || f.Time.Sub(b[1].Time) >= baseGap {
		*b = bases{b[1], wire.Focus{NoTasks: true}.Live(f)}
	}
}

// oldestIn returns the oldest that is in [from, to), or nil.
func (b *bases) oldestIn(from, to time.Time) (Parts, error) {
	for _, f := range b {
		if f != nil && !f.Time.Before(from) && f.Time.Before(to) {
			return wire.Encode(protocol.Message{Frame: f})
		}
	}
	return nil, nil
}
