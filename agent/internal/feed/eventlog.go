package feed

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Each kind of event has its own allowance, so that a flood of one does not
// wash the others out of the log.
type kind int

const (
	changes kind = iota
	alerts
	stacks
)

var allowance = [...]int{changes: 1000, alerts: 1000, stacks: 64}

func kindOf(e protocol.Event) kind {
	switch {
	case e.Alert != nil:
		return alerts
	case e.Stacks != nil:
		return stacks
	}
	return changes
}

type logged struct {
	event protocol.Event
	parts Parts
}

type eventLog struct {
	entries []*logged // by ID
	counts  [len(allowance)]int
	lastID  uint64
}

func (l *eventLog) find(id uint64) (int, bool) {
	return slices.BinarySearchFunc(l.entries, id, func(e *logged, id uint64) int { return cmp.Compare(e.event.ID, id) })
}

func (l *eventLog) put(e protocol.Event, parts Parts) {
	i, ok := l.find(e.ID)
	if ok {
		l.entries[i] = &logged{e, parts}
		return
	}
	k := kindOf(e)
	l.entries = slices.Insert(l.entries, i, &logged{e, parts})
	l.lastID = max(l.lastID, e.ID)
	for l.counts[k]++; l.counts[k] > allowance[k]; l.counts[k]-- {
		// A trial stays, since a viewer has to see it to keep or undo it.
		oldest := slices.IndexFunc(l.entries, func(old *logged) bool {
			return kindOf(old.event) == k && (k != changes || old.event.Change.Status != protocol.OnTrial)
		})
		if oldest < 0 {
			return
		}
		l.entries = slices.Delete(l.entries, oldest, oldest+1)
	}
}
