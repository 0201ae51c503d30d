package pool

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
)

// An Option changes how one task is submitted.
type Option struct {
	kind   optionSet
	text   string
	number int64
}

type optionSet uint8

const (
	setName optionSet = 1 << iota
	setWait
	setTied
	setKey
	setOrder
	setPriority
	setGroup // the submit is Group.Go

	setsShare = setKey | setOrder | setPriority
)

// Named gives the task a name, under which it is counted and shown. Name the
// kind of work, not the instance: see [MaxTaskNames].
func Named(name string) Option { return Option{kind: setName, text: name} }

// WaitUpTo makes the submitter of a full pool wait this long for room before the
// rejection policy applies. Under [Block] it then gets [ErrRejected].
func WaitUpTo(d time.Duration) Option { return Option{kind: setWait, number: int64(d)} }

// TiedToContext passes the deadline and cancellation of the submitter's ctx on
// to the task. If ctx ends while the task is queued, the task is dropped with
// [ErrExpired], and its place is free within 100 ms, or in proportion if tens of
// thousands are queued. Like an HTTP request's, a tied task's ctx ends when the task
// returns.
func TiedToContext() Option { return Option{kind: setTied} }

// Key says whose task it is: a tenant's, say. Keys share the workers and the queue
// fairly, and cost memory only while they have tasks. Tasks with no key share one.
func Key(key string) Option { return Option{kind: setKey, text: key} }

// InOrder makes the tasks of a key run one at a time, in order of submission,
// whatever their priorities. It is also the task's [Key], unless that is given too.
func InOrder(key string) Option { return Option{kind: setOrder, text: key} }

// AtPriority makes the task start before those of a lower priority, and take the
// place of one in a full queue. A lower priority still gets one start in twenty.
func AtPriority(p Priority) Option { return Option{kind: setPriority, number: int64(p)} }

// Priority is how urgent a task is.
type Priority int

// The priorities.
const (
	Low Priority = iota - 1
	Normal
	High
)

func (p Priority) valid() bool { return Low <= p && p <= High }

func (p Priority) String() string { return word([]string{"low", "normal", "high"}, int(p-Low)) }

// options are those of one submit, taken together. The last of a kind counts.
type options struct {
	set                 optionSet
	name, key, sequence string
	wait                time.Duration
	priority            Priority
}

func (o *options) merge(opts []Option) {
	for i := range opts {
		opt := &opts[i]
		o.set |= opt.kind
		switch opt.kind {
		case setName:
			o.name = opt.text
		case setWait:
			o.wait = time.Duration(opt.number)
		case setKey:
			o.key = opt.text
		case setOrder:
			o.sequence = opt.text
		case setPriority:
			o.priority = Priority(opt.number)
		}
	}
}

func (o *options) share() queue.Share {
	s := queue.Share{Key: o.key, Sequence: o.sequence, InOrder: o.set&setOrder != 0, Priority: queue.Priority(o.priority)}
	if o.set&setKey == 0 {
		s.Key = o.sequence
	}
	return s
}
