package pool

import "time"

// An Option changes how one task is submitted.
type Option struct {
	name string
	wait time.Duration
	set  optionSet
}

type optionSet uint8

const (
	setName optionSet = 1 << iota
	setWait
	setTied
)

// Named gives the task a name, under which it is counted and shown. Name the
// kind of work, not the instance: see [MaxTaskNames].
func Named(name string) Option { return Option{name: name, set: setName} }

// WaitUpTo makes the submitter of a full pool wait this long for room before the
// rejection policy applies. Under [Block] it then gets [ErrRejected].
func WaitUpTo(d time.Duration) Option { return Option{wait: d, set: setWait} }

// TiedToContext passes the deadline and cancellation of the submitter's ctx on
// to the task. If ctx ends while the task is queued, the task is dropped with
// [ErrExpired], and its place is free within 100 ms. Like an HTTP request's, a
// tied task's ctx ends when the task returns.
func TiedToContext() Option { return Option{set: setTied} }

func (o *Option) merge(opts []Option) {
	for i := range opts {
		opt := &opts[i]
		o.set |= opt.set
		if opt.set&setName != 0 {
			o.name = opt.name
		}
		if opt.set&setWait != 0 {
			o.wait = opt.wait
		}
	}
}
