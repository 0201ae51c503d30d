// Package heap is a four-way heap whose items can be moved and removed. It keeps
// the ranks in its own array: container/heap would go through an interface and a
// pointer for each comparison, which doubles the cost among a million items.
package heap

import "slices"

const (
	arity = 4

	// A heap gives memory back once it has had room for more items than this.
	smallHeap = 1024
)

// A Rank orders items, the lowest first, by Major and then by Minor.
type Rank struct{ Major, Minor int64 }

// Before reports whether r comes before other.
func (r Rank) Before(other Rank) bool {
	return r.Major < other.Major || r.Major == other.Major && r.Minor < other.Minor
}

// An Item holds a value's place in one heap.
type Item[T any] struct {
	Value    T
	position int // its index plus one; 0 while it is in no heap
}

type slot[T any] struct {
	rank Rank
	item *Item[T]
}

// A Heap holds items by rank. The zero Heap is empty.
type Heap[T any] struct{ slots []slot[T] }

// Len returns the number of items.
func (h *Heap[T]) Len() int { return len(h.slots) }

// First returns the value with the lowest rank. There must be one.
func (h *Heap[T]) First() (T, Rank) { return h.slots[0].item.Value, h.slots[0].rank }

// Put adds item, or moves it if h already holds it.
func (h *Heap[T]) Put(item *Item[T], rank Rank) {
	if item.position == 0 {
		h.slots = append(h.slots, slot[T]{})
		item.position = len(h.slots)
	}
	h.place(item.position-1, slot[T]{rank, item})
}

// Remove takes out item, which must be in h or in no heap.
func (h *Heap[T]) Remove(item *Item[T]) {
	if item.position == 0 {
		return
	}
	i, n := item.position-1, len(h.slots)-1
	last := h.slots[n]
	item.position, h.slots[n], h.slots = 0, slot[T]{}, h.slots[:n]
	if i < n {
		h.place(i, last)
	}
	if cap(h.slots) > smallHeap && n < cap(h.slots)/4 {
		h.slots = slices.Clone(h.slots)
	}
}

// place fills the gap at i, moving it up or down to where s belongs.
func (h *Heap[T]) place(i int, s slot[T]) {
	for i > 0 && s.rank.Before(h.slots[(i-1)/arity].rank) {
		parent := (i - 1) / arity
		h.set(i, h.slots[parent])
		i = parent
	}
	for {
		least, end := h.children(i)
		for c := least + 1; c < end; c++ {
			if h.slots[c].rank.Before(h.slots[least].rank) {
				least = c
			}
		}
		if least >= end || !h.slots[least].rank.Before(s.rank) {
			break
		}
		h.set(i, h.slots[least])
		i = least
	}
	h.set(i, s)
}

func (h *Heap[T]) children(i int) (first, end int) {
	first = arity*i + 1
	return first, min(first+arity, len(h.slots))
}

func (h *Heap[T]) set(i int, s slot[T]) {
	h.slots[i] = s
	s.item.position = i + 1
}

// InOrder yields the values by rank, looking no further than it is asked.
func (h *Heap[T]) InOrder(yield func(T) bool) {
	var frontier Heap[int]
	for from, end := 0, min(1, h.Len()); ; {
		for i := from; i < end; i++ {
			frontier.Put(&Item[int]{Value: i}, h.slots[i].rank)
		}
		if frontier.Len() == 0 {
			return
		}
		next := frontier.slots[0].item
		if frontier.Remove(next); !yield(h.slots[next.Value].item.Value) {
			return
		}
		from, end = h.children(next.Value)
	}
}
