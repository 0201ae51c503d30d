package protocol

import (
	"slices"
	"unsafe"
)

// Outcomes count how tasks ended. Some are parts of others; the rest do not
// overlap. Each field has a row in [AllOutcomes], in the same order.
type Outcomes struct {
	Succeeded   uint64 `json:"succeeded,omitempty"`
	Failed      uint64 `json:"failed,omitempty"`
	Panicked    uint64 `json:"panicked,omitempty"`    // a part of Failed
	Interrupted uint64 `json:"interrupted,omitempty"` // a part of Failed: its context had ended
	CalledOff   uint64 `json:"calledOff,omitempty"`   // a part of Interrupted: its submitter no longer wanted it
	Rejected    uint64 `json:"rejected,omitempty"`
	Expired     uint64 `json:"expired,omitempty"`
	Withdrawn   uint64 `json:"withdrawn,omitempty"` // a part of Expired: its submitter no longer wanted it
	Discarded   uint64 `json:"discarded,omitempty"`
	Cancelled   uint64 `json:"cancelled,omitempty"` // before it started
	Abandoned   uint64 `json:"abandoned,omitempty"` // by a shutdown
	CallerRan   uint64 `json:"callerRan,omitempty"`
}

var outcomeTable = linkOutcomes([]Outcome{
	{Key: "succeeded", Name: "succeeded", Label: "succeeded", Class: Success, Help: "returned no error"},
	{Key: "failed", Name: "failed", Label: "failed", Class: Failure, Help: "returned an error"},
	{Key: "panicked", Name: "panicked", Label: "panicked", Class: Failure, PartOf: "failed", Help: "panicked"},
	{Key: "interrupted", Name: "interrupted", Label: "interrupted", Class: Failure, PartOf: "failed", Help: "failed after its context had ended"},
	{Key: "calledOff", Name: "called_off", Label: "called off", Class: Harmless, PartOf: "interrupted", Help: "was called off by its submitter while it ran", revision: 1},
	{Key: "rejected", Name: "rejected", Label: "rejected", Class: Loss, Help: "was refused"},
	{Key: "expired", Name: "expired", Label: "expired", Class: Loss, Help: "ran out of time in the queue"},
	{Key: "withdrawn", Name: "withdrawn", Label: "withdrawn", Class: Harmless, PartOf: "expired", Help: "was called off by its submitter while it waited", revision: 1},
	{Key: "discarded", Name: "discarded", Label: "discarded", Class: Loss, Help: "was dropped by the rejection policy"},
	{Key: "cancelled", Name: "cancelled", Label: "cancelled", Class: Harmless, Help: "was cancelled before it started"},
	{Key: "abandoned", Name: "abandoned", Label: "abandoned", Class: Loss, Help: "was left in the queue by a shutdown"},
	{Key: "callerRan", Name: "caller_ran", Label: "caller ran", Class: Harmless, Help: "was run by its submitter, as the pool was full"},
})

// An Outcome describes one field of [Outcomes].
type Outcome struct {
	Key    Figure // in JSON: "callerRan"
	Name   string // in a metric's label or a CSV column: "caller_ran"
	Label  string // for people: "caller ran"
	Help   string // completes "the task ..."
	PartOf Figure // the outcome whose count includes this one's, if any
	Class  Class  // of the tasks that are in none of its parts

	revision int   // the first in which agents sent it
	index    int   // of its field
	parts    []int // the fields that are PartOf it
}

// Class says what an outcome means for the application.
type Class int

// The classes.
const (
	Harmless Class = iota // nothing went wrong, but no worker finished the task
	Success
	Failure // the task ran and went wrong
	Loss    // the task was wanted and never ran
)

// AllOutcomes describes the outcomes. A part comes after its whole.
func AllOutcomes() []Outcome { return slices.Clone(outcomeTable) }

func linkOutcomes(table []Outcome) []Outcome {
	for i := range table {
		table[i].index = i
		for j, part := range table {
			if part.PartOf == table[i].Key {
				table[i].parts = append(table[i].parts, j)
			}
		}
	}
	return table
}

// counts lets the sums below be loops. They run for each task name of each
// frame, where reflection would take most of a viewer's time.
func (o *Outcomes) counts() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(o)), unsafe.Sizeof(*o)/unsafe.Sizeof(o.Succeeded))
}

// Of returns the outcome's count in o, with its parts.
func (row Outcome) Of(o Outcomes) uint64 { return o.counts()[row.index] }

// Own returns the outcome's count in o without its parts. A sum of these over
// all outcomes counts each task once.
func (row Outcome) Own(o Outcomes) uint64 { return row.own(o.counts()) }

func (row *Outcome) own(counts []uint64) uint64 {
	n := counts[row.index]
	for _, part := range row.parts {
		n = minus(n, counts[part])
	}
	return n
}

func (o Outcomes) sum(class Class) (n uint64) {
	for i := range outcomeTable {
		if row := &outcomeTable[i]; row.Class == class {
			n += row.own(o.counts())
		}
	}
	return n
}

// Lost is the number of tasks that were wanted and never ran: those rejected,
// expired but not withdrawn, discarded or abandoned.
func (o Outcomes) Lost() uint64 { return o.sum(Loss) }

// Failures is the number of tasks that ran and went wrong: those that failed
// but were not called off.
func (o Outcomes) Failures() uint64 { return o.sum(Failure) }

// Completed is the number of tasks that a worker ran to an end.
func (o Outcomes) Completed() uint64 { return o.Succeeded + o.Failed }

func (o Outcomes) combine(p Outcomes, op func(a, b uint64) uint64) Outcomes {
	counts := o.counts()
	for i, n := range p.counts() {
		counts[i] = op(counts[i], n)
	}
	return o
}

// Add returns the outcomes of o and p together.
func (o Outcomes) Add(p Outcomes) Outcomes { return o.combine(p, plus) }

// Sub returns what o has gained since it was earlier.
func (o Outcomes) Sub(earlier Outcomes) Outcomes { return o.combine(earlier, minus) }
