package queue

import (
	"github.com/lifeguard-pools/lifeguard/pool/internal/heap"
	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
)

// turns holds the lines that have tasks, by [line.claim].
//
// The more keys there are, the more of them come with one task and go. Such lines
// arrive in the order of their claims, so they wait in a list, whose cost is the same
// for any number. Only the lines of keys that have had a turn need the heap.
type turns struct {
	newcomers list.List[line]
	others    heap.Heap[*line]
}

// claim orders the lines: the key with the fewest tasks at work goes first and, among
// equals, the one that has used the least worker time.
func (l *line) claim() heap.Rank {
	return heap.Rank{Major: int64(l.account.atWork), Minor: int64(l.used)}
}

func (t *turns) len() int { return t.newcomers.Len() + t.others.Len() }

// first returns the line whose turn it is, or nil.
func (t *turns) first() *line {
	first := t.newcomers.First()
	if t.others.Len() > 0 {
		if l, claim := t.others.First(); first == nil || !first.claim().Before(claim) {
			return l
		}
	}
	return first
}

// put adds l, or moves it after its claim has changed.
func (t *turns) put(l *line) {
	if l.newcomer.Listed() {
		t.newcomers.Remove(&l.newcomer)
	}
	t.others.Put(&l.turn, l.claim())
}

func (t *turns) remove(l *line) {
	if l.newcomer.Listed() {
		t.newcomers.Remove(&l.newcomer)
	}
	t.others.Remove(&l.turn)
}
