package feed

import (
	"cmp"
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

	keptSize = 2 * 32 // a kept in a slice that may be half empty
)

type kept struct {
	at    time.Duration // since the history's origin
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
	coarse int    // how many of them have been thinned for their age
	bytes  int
	origin time.Time
	next   time.Time // no frame is wanted before this
}

func (h *history) wants(at time.Time) bool { return h.span > 0 && !at.Before(h.next) }

func (h *history) add(at time.Time, parts Parts) {
	if h.origin.IsZero() {
		h.origin = at
	}
	now := at.Sub(h.origin)
	k := kept{now, parts}
	h.next = at.Add(time.Duration(k.size()) * time.Second / intakePerSecond)
	h.frames, h.bytes = append(h.frames, k), h.bytes+k.size()

	for now-h.frames[0].at > h.span {
		h.drop(0)
	}
	for now-h.frames[h.coarse].at > fineSpan {
		if h.coarse > 0 && h.frames[h.coarse].at-h.frames[h.coarse-1].at < coarseGap {
			h.drop(h.coarse)
		} else {
			h.coarse++
		}
	}
	for h.bytes > h.budget {
		h.drop(h.leastMissed(now))
	}
}

func (h *history) drop(i int) {
	h.bytes -= h.frames[i].size()
	if i < h.coarse {
		h.coarse--
	}
	if i == 0 {
		h.frames[0], h.frames = kept{}, h.frames[1:]
	} else {
		h.frames = slices.Delete(h.frames, i, i+1)
	}
}

// leastMissed picks the frame that leaves the smallest hole for its age. The
// two ends go last, so that the history covers its whole span.
func (h *history) leastMissed(now time.Duration) (index int) {
	least := math.Inf(1)
	for i := 1; i < len(h.frames)-1; i++ {
		hole := h.frames[i+1].at - h.frames[i-1].at
		if cost := float64(hole) / float64(now-h.frames[i].at+ageBias); cost < least {
			index, least = i, cost
		}
	}
	return index
}

// from returns the oldest frame that is not before t, and its time.
func (h *history) from(t time.Time) (Parts, time.Time) {
	i, _ := slices.BinarySearchFunc(h.frames, t.Sub(h.origin), func(k kept, t time.Duration) int { return cmp.Compare(k.at, t) })
	if i == len(h.frames) {
		return nil, time.Time{}
	}
	return h.frames[i].parts, h.origin.Add(h.frames[i].at)
}
