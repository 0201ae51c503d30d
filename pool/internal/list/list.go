// Package list is a doubly linked list whose links live in its elements, so that
// joining and leaving it allocate nothing.
package list

// A Link holds an element's place in one list.
type Link[T any] struct {
	prev, next *Link[T]
	element    *T // nil while it is in no list
}

// Listed reports whether the link is in a list.
func (l *Link[T]) Listed() bool { return l.element != nil }

// Next returns the element after this one, or nil.
func (l *Link[T]) Next() *T { return l.next.get() }

// Prev returns the element before this one, or nil.
func (l *Link[T]) Prev() *T { return l.prev.get() }

func (l *Link[T]) get() *T {
	if l == nil {
		return nil
	}
	return l.element
}

// A List holds elements in the order in which they were pushed. The zero List is
// empty.
type List[T any] struct {
	first, last *Link[T]
	len         int
}

// Len returns the number of elements.
func (l *List[T]) Len() int { return l.len }

// First returns the oldest element, or nil.
func (l *List[T]) First() *T { return l.first.get() }

// Last returns the newest element, or nil.
func (l *List[T]) Last() *T { return l.last.get() }

// Push adds element at the end. The link, a field of element, must be in no list.
func (l *List[T]) Push(element *T, link *Link[T]) {
	link.element, link.prev = element, l.last
	if l.last == nil {
		l.first = link
	} else {
		l.last.next = link
	}
	l.last = link
	l.len++
}

// Remove takes out the element that link, which must be in l, belongs to.
func (l *List[T]) Remove(link *Link[T]) {
	if link.prev == nil {
		l.first = link.next
	} else {
		link.prev.next = link.next
	}
	if link.next == nil {
		l.last = link.prev
	} else {
		link.next.prev = link.prev
	}
	*link = Link[T]{}
	l.len--
}

// All yields the elements, oldest first. The one just yielded may be removed.
func (l *List[T]) All(yield func(*T) bool) {
	for link := l.first; link != nil; {
		next := link.next
		if !yield(link.element) {
			return
		}
		link = next
	}
}
