package serve

import (
	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
)

const (
	// Each part repeats the process's figures, so smaller ones would waste the link.
	smallestPart = 8 << 10

	// A message of this many windows takes the link well over a second.
	windowsPerMessage = 4
)

// split cuts a frame into parts of about a window each, if it would otherwise
// hold up replies for long.
func split(frame feed.Parts, window int) feed.Parts {
	size := max(window, smallestPart)
	if len(frame[0]) <= windowsPerMessage*size {
		return frame
	}
	return wire.Split(frame, size)
}
