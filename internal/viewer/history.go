package viewer

import (
	"math/bits"
	"slices"
	"sort"
	"time"
)

// Retention is how much of the past a monitor keeps.
const Retention = time.Hour

// tick is the narrowest step of a history or a series, in nanoseconds.
const tick = int64(250 * time.Millisecond)

// An interval is what happened between two frames, or several such merged. Times are
// Unix nanoseconds. Where one interval does not begin at the end of the last, the
// history has a gap.
type interval[T any] struct {
	from, to int64
	data     T
}

func (s interval[T]) seconds() float64 { return time.Duration(s.to - s.from).Seconds() }

// A history is a list of intervals in order of time that grows coarser with age.
type history[T any] struct {
	intervals []interval[T]
	tidyAt    int // the length at which to thin again

	// doubted is the time of a sample whose counters were impossible. Counting
	// from it would draw a spike if they come back.
	doubted int64
}

// insert adds s unless its time is covered already.
func (h *history[T]) insert(s interval[T]) {
	i := len(h.intervals)
	if i > 0 && h.intervals[i-1].to > s.from {
		i = h.after(s.from)
		if h.intervals[i].from < s.to {
			return
		}
	}
	h.intervals = slices.Insert(h.intervals, i, s)
}

// after returns the index of the first interval that ends after t.
func (h *history[T]) after(t int64) int {
	return sort.Search(len(h.intervals), func(i int) bool { return h.intervals[i].to > t })
}

// ending returns the intervals that end in [from, to].
func (h *history[T]) ending(from, to int64) []interval[T] {
	first := h.after(from - 1)
	return h.intervals[first:max(first, h.after(to))]
}

func (h *history[T]) dropAfter(t int64) {
	h.intervals = slices.Delete(h.intervals, h.after(t), len(h.intervals))
}

// detailFor returns how many intervals to keep for each doubling of age, so that
// the histories of all pools together take some 15 MB. Up to some 60 pools keep every
// sample for a minute or more.
func detailFor(pools int) int64 {
	const budget = 1 << 13
	return min(max(floorPowerOfTwo(budget/int64(max(pools, 1))), 16), 256)
}

// widthAt returns how long the intervals of some age become.
func widthAt(age, detail int64) int64 { return tick * floorPowerOfTwo(age/detail/tick) }

func floorPowerOfTwo(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

// tidy forgets what is past Retention and merges neighbours as they age. The
// work is spread: it does nothing until the history has grown by an eighth.
func (h *history[T]) tidy(now, detail int64, merge func([]interval[T]) T) {
	if len(h.intervals) < h.tidyAt {
		return
	}
	kept := h.intervals[:0]
	for rest := h.intervals[h.after(now-int64(Retention)):]; len(rest) > 0; {
		n := 1
		if width := widthAt(now-rest[0].to, detail); width > tick {
			n = together(rest, width)
		}
		s := rest[0]
		if n > 1 {
			s.to, s.data = rest[n-1].to, merge(rest[:n])
		}
		kept, rest = append(kept, s), rest[n:]
	}
	clear(h.intervals[len(kept):])
	// A link that keeps failing leaves intervals that cannot merge.
	kept = slices.Delete(kept, 0, max(0, len(kept)-int(16*detail+256)))
	h.tidyAt = len(kept) + len(kept)/8 + 16
	h.intervals = kept
	if cap(kept) < h.tidyAt || cap(kept) > 2*h.tidyAt {
		h.intervals = append(make([]interval[T], 0, h.tidyAt+h.tidyAt/8), kept...)
	}
}

// together counts the leading intervals that have no gap between them and end in
// the same step. Steps are fixed in time, so a moving chart does not shimmer.
func together[T any](intervals []interval[T], step int64) int {
	end := (intervals[0].to + step - 1) / step * step
	n := 1
	for n < len(intervals) && intervals[n].from == intervals[n-1].to && intervals[n].to <= end {
		n++
	}
	return n
}
