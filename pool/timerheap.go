package pool

import (
	"container/heap"
	"slices"
	"time"
)

// timerHeap is a four-way heap by due time, and then by order of scheduling.
// container/heap would go through an interface and a pointer for each
// comparison, which doubles the cost among a million timers.
type timerHeap []heapItem

type heapItem struct {
	due   time.Duration
	timer *timer
}

const heapArity = 4

func (a heapItem) before(b heapItem) bool {
	return a.due < b.due || a.due == b.due && a.timer.id < b.timer.id
}

func (h *timerHeap) push(t *timer) {
	*h = append(*h, heapItem{})
	h.place(len(*h)-1, heapItem{t.due, t})
}

func (h *timerHeap) remove(i int) {
	n := len(*h) - 1
	last := (*h)[n]
	(*h)[n], *h = heapItem{}, (*h)[:n]
	if i < n {
		h.place(i, last)
	}
	if cap(*h) > 1024 && n < cap(*h)/4 {
		*h = append(make(timerHeap, 0, 2*n), *h...)
	}
}

// place fills the gap at i, moving it up or down to where item belongs.
func (h timerHeap) place(i int, item heapItem) {
	for i > 0 && item.before(h[(i-1)/heapArity]) {
		parent := (i - 1) / heapArity
		h.set(i, h[parent])
		i = parent
	}
	for {
		least, end := h.children(i)
		for c := least + 1; c < end; c++ {
			if h[c].before(h[least]) {
				least = c
			}
		}
		if least >= end || !h[least].before(item) {
			break
		}
		h.set(i, h[least])
		i = least
	}
	h.set(i, item)
}

func (h timerHeap) children(i int) (first, end int) {
	first = heapArity*i + 1
	return first, min(first+heapArity, len(h))
}

func (h timerHeap) set(i int, item heapItem) {
	h[i] = item
	item.timer.index = int32(i)
}

// inOrder yields the timers soonest first, looking no further than it is asked.
func (h timerHeap) inOrder(yield func(*timer) bool) {
	next := frontier(slices.Clone(h[:min(1, len(h))]))
	for len(next) > 0 {
		t := heap.Pop(&next).(heapItem).timer
		if !yield(t) {
			return
		}
		for c, end := h.children(int(t.index)); c < end; c++ {
			heap.Push(&next, h[c])
		}
	}
}

// A frontier is a [heap.Interface] of the timers that inOrder may yield next.
// Unlike a timerHeap, it leaves their indexes alone.
type frontier []heapItem

func (f *frontier) Len() int           { return len(*f) }
func (f *frontier) Less(i, j int) bool { return (*f)[i].before((*f)[j]) }
func (f *frontier) Swap(i, j int)      { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }
func (f *frontier) Push(item any)      { *f = append(*f, item.(heapItem)) }

func (f *frontier) Pop() any {
	n := len(*f) - 1
	item := (*f)[n]
	*f = (*f)[:n]
	return item
}
