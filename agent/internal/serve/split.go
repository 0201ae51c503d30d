package serve

import (
	"encoding/json"

	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// Each part repeats the process's figures, so smaller ones would waste the link.
	smallestPart = 8 << 10

	// A message of this many windows takes the link well over a second.
	windowsPerMessage = 4
)

// split cuts a frame into parts of about a window each, if it would otherwise
// hold up replies for long. Viewers share encoded frames, so this decodes one;
// the slow link bounds how often.
func split(frame feed.Parts, window int) (feed.Parts, error) {
	size := max(window, smallestPart)
	if len(frame[0]) <= windowsPerMessage*size {
		return frame, nil
	}
	var parts feed.Parts
	for _, large := range frame {
		var m protocol.Message
		if err := json.Unmarshal(large, &m); err != nil {
			return nil, err
		}
		pools, more := m.Frame.Pools, m.Frame.More
		each := max(1, len(pools)*size/len(large))
		for start := 0; start == 0 || start < len(pools); start += each {
			end := min(start+each, len(pools))
			m.Frame.Pools, m.Frame.More = pools[start:end], more || end < len(pools)
			encoded, err := wire.Encode(m)
			if err != nil {
				return nil, err
			}
			parts = append(parts, encoded...)
		}
	}
	return parts, nil
}
