package feed

import (
	"math"
	"slices"
	"time"
)

// MaxHistoryBytes bounds the memory of the kept frames.
const MaxHistoryBytes = 32 << 20

const (
	// Frames older than fineSpan are kept about a second apart, or further.
	fineSpan  = time.Minute
	coarseGap = 900 * time.Millisecond

	// Encoding more than this for the history alone would cost the host CPU for
	// frames that are thinned out again within moments.
	intakePerSecond = 256 << 10

	// Short of room, the spacing of frames grows with their age plus this.
	ageBias = 2 * time.Minute

	keptSize = 2 * 48 // a kept in a slice that may be half empty
)

type kept struct {
	at    time.Time
	parts Parts
}

func (k kept) size() int { return keptSize + k.parts.Size() }

// history holds encoded frames, which the garbage collector need not scan and
// whose size is known exactly. Frames are cumulative, so dropping one costs
// resolution and nothing else.
type history struct {
	span   time.Duration
	budget int

	frames []kept // oldest first
	bytes  int
	next   time.Time // no frame is wanted before this
}

func (h *history) wants(at time.Time) bool { return h.span > 0 && !at.Before(h.next) }

func (h *history) add(k kept) {
	h.next = k.at.Add(time.Duration(k.size()) * time.Second / intakePerSecond)
	h.frames, h.bytes = append(h.frames, k), h.bytes+k.size()

	var previous time.Time
	h.frames = slices.DeleteFunc(h.frames, func(old kept) bool {
		if age := k.at.Sub(old.at); age > h.span || age > fineSpan && old.at.Sub(previous) < coarseGap {
			h.bytes -= old.size()
			return true
		}
		previous = old.at
		return false
	})
	for h.bytes > h.budget {
		i := h.leastMissed(k.at)
		h.bytes -= h.frames[i].size()
		h.frames = slices.Delete(h.frames, i, i+1)
	}
}

// leastMissed picks the frame that leaves the smallest hole for its age. The
// two ends go last, so that the history covers its whole span.
func (h *history) leastMissed(now time.Time) (index int) {
	least := math.Inf(1)
	for i := 1; i < len(h.frames)-1; i++ {
		hole := h.frames[i+1].at.Sub(h.frames[i-1].at)
		if cost := float64(hole) / float64(now.Sub(h.frames[i].at)+ageBias); cost < least {
			index, least = i, cost
		}
	}
	return index
}

// from returns the oldest frame that is not before t.
func (h *history) from(t time.Time) (kept, bool) {
	i, _ := slices.BinarySearchFunc(h.frames, t, func(k kept, t time.Time) int { return k.at.Compare(t) })
	if i == len(h.frames) {
		return kept{}, false
	}
	return h.frames[i], true
}
