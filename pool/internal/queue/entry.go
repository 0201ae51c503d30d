// Package queue holds the tasks that a pool has accepted. It has no locks and no
// clock.
//
// Submitters add at the [Tail], always in order of arrival. Workers take from the
// [Head], in that order too, unless the head has been given a [Fair] order, into
// which it then moves the tasks as it comes to see them.
package queue

import (
	"context"
	"time"
)

// An Entry is an accepted task.
type Entry struct {
	Slot
	Ctx   context.Context // the submitter's, if Flags has HasContext
	Share Share           // zero unless Flags has Shared
}

// A Slot is the part of an entry that every task needs.
type Slot struct {
	Task func(context.Context) error // nil in a hole that a removal has left
	At   time.Duration               // when it was accepted, or a little later if it is not timed
	Marks

	// In a chunk, the small parts of a Share fill what would be padding.
	priority Priority
	order    order
}

type order uint8

const (
	unordered order = iota
	byKey
	bySequence
)

// Marks are the small facts about a task.
type Marks struct {
	Name   Name
	Weight uint8 // how many tasks its wait stands for; 0 if it is not timed
	Flags  Flags
}

// A Name is the number that a pool has given to a task name.
type Name uint8

// Flags say what an entry has beyond its Slot, and how to treat it.
type Flags uint8

// The flags.
const (
	HasContext Flags = 1 << iota
	HasJob           // Ctx is a Job
	Tied
	Watched  // it is tied to a context that can end
	Labelled // its context has pprof labels
	Shared
	Call   // its submitter waits to run it
	Pinned // no other task may take its place
)

// Has reports whether the task has any of the flags.
func (m Marks) Has(flags Flags) bool { return m.Flags&flags != 0 }

// A Job stands in for the context of a task that may have to be found again.
type Job interface {
	context.Context
	Moved(to Place)
}

// A Place is where a task is in the queue. The zero Place is nowhere.
type Place struct {
	spot
	node *node // in a Fair order
}

func (e *Entry) moved(to Place) {
	if e.Has(HasJob) {
		e.Ctx.(Job).Moved(to)
	}
}

// A Share is what a [Fair] order needs to know of a task.
type Share struct {
	Key      string
	Sequence string // if InOrder: the tasks that run one at a time
	InOrder  bool
	Priority Priority
}

// Priority is -1, 0 or 1, for low, normal or high.
type Priority int8

// Priorities is the number of priorities.
const Priorities = 3

// Index numbers the priorities from 0, the lowest first.
func (p Priority) Index() int { return int(p) + 1 }
