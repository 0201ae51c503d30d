package pool

import (
	"math/rand/v2"
	"time"
)

// The most errors that are kept for each task name. An error may hold on to much
// memory, so there are few until somebody takes them.
const (
	errorsKeptUnread = 16
	errorsKept       = 256
)

// An ErrorSample is why the tasks of one name have failed; see [Pool.TakeErrors].
type ErrorSample struct {
	Name   string
	Other  bool    // it stands for all names past MaxTaskNames
	Errors []error // since the last call: all of them, or a fair sample of too many

	Panic      *PanicError // the latest, whenever it was; nil if there has been none
	PanickedAt time.Time
}

// failures are a taskRow's.
type failures struct {
	errors []error
	seen   uint64 // since errors were last taken

	panic      *PanicError
	panickedAt time.Duration
}

// noteFailureLocked keeps err without looking at it, which would run the
// application's code. It needs the outbox lock.
func (p *Pool) noteFailureLocked(row *taskRow, err error, how ending) {
	f, most := &row.failures, errorsKeptUnread
	if p.out.errorsRead {
		most = errorsKept
	}
	row.LastError = err
	if f.seen++; len(f.errors) < most {
		f.errors = append(f.errors, err)
	} else if i := rand.Uint64N(f.seen); i < uint64(most) {
		f.errors[i] = err
	}
	if how == panicked {
		f.panic, _ = err.(*PanicError) //nolint:errorlint // the pool made it
		f.panickedAt = p.now()
	}
}

// TakeErrors returns a sample for each task name that has failed, and forgets its
// errors. Each has up to 256, or 16 at the first call. Tasks that were called off
// are left out. An agent that watches the pool calls it for each of its frames.
func (p *Pool) TakeErrors() (samples []ErrorSample) {
	p.lock()
	rows := p.tasks
	p.in.mu.Unlock()
	defer p.out.mu.Unlock()
	p.out.errorsRead = true
	for _, row := range rows {
		if row == nil || row.LastError == nil {
			continue
		}
		f := &row.failures
		sample := ErrorSample{Name: row.Name, Other: row.Other, Errors: f.errors, Panic: f.panic}
		if f.panic != nil {
			sample.PanickedAt = p.epoch.Add(f.panickedAt)
		}
		f.errors, f.seen, samples = nil, 0, append(samples, sample)
	}
	return samples
}
