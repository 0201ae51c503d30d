package source

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Unlimited is the size of a pool or a queue that has no limit.
const Unlimited = protocol.Unbounded

// Figures are what a pool knows of itself. One that is left nil is shown as
// unknown. Totals only rise.
type Figures struct {
	Max           *int // the most tasks that run at once, or Unlimited
	QueueCapacity *int // the most tasks that wait, or Unlimited

	Workers *int // busy and idle
	Active  *int // tasks that are running
	Queued  *int // tasks, or callers, that wait for a worker
	Blocked *int // submitters that wait for room in the queue

	Accepted  *uint64 // tasks that were taken on
	Rejected  *uint64 // tasks that were refused
	Succeeded *uint64
	Failed    *uint64
	Expired   *uint64 // ran out of time before they started
	Cancelled *uint64 // before they started

	// Waits are the waits for a worker that have ended.
	Waits *protocol.Timing

	// Closed says that the pool takes no more tasks.
	Closed bool
}

// An Option adds to what the agent knows of a source.
type Option func(*reader)

// WaitsIn names the functions in which a goroutine waits for the source, as a
// stack trace does: "example.com/shop/mail.(*Sender).acquire". See [Awaited].
func WaitsIn(functions ...string) Option {
	return func(r *reader) { r.frames = append(r.frames, functions...) }
}

// Func returns the source of a pool of the application's own.
func Func(name string, read func() Figures, opts ...Option) Source {
	r := newReader(name, "custom", read, opts...)
	r.require(read != nil, "its function is nil")
	return r
}

// ResizableFunc is [Func] for a pool whose Max can be changed. Once resize has
// returned nil, read has to report the new Max.
func ResizableFunc(name string, read func() Figures, resize func(size int) error, opts ...Option) Source {
	r := newReader(name, "custom", read, opts...)
	r.require(read != nil && resize != nil, "one of its functions is nil")
	return &resizer{reader: r, resize: resize}
}

// A reader is a source that is made of Figures.
type reader struct {
	name    string
	kind    protocol.Kind
	read    func() Figures
	frames  []string
	invalid error
}

func newReader(name string, kind protocol.Kind, read func() Figures, opts ...Option) *reader {
	r := &reader{name: name, kind: kind, read: read}
	for _, opt := range opts {
		opt(r)
	}
	return r
}

// require keeps a mistake for Agent.Watch to report, so that a source stays one line.
func (r *reader) require(ok bool, otherwise string) {
	if !ok && r.invalid == nil {
		r.invalid = fmt.Errorf("source %q cannot be watched: %s", r.name, otherwise)
	}
}

func (r *reader) Name() string         { return r.name }
func (r *reader) Validate() error      { return r.invalid }
func (r *reader) WaitFrames() []string { return slices.Clone(r.frames) }

func (r *reader) Sample() (protocol.Pool, error) {
	f := r.read()
	s := sample{Pool: protocol.Pool{Kind: r.kind, State: f.state()}}
	s.Lacks.Figures = protocol.AllFigures()
	for _, setting := range protocol.AllSettings() {
		s.Lacks.Settings = append(s.Lacks.Settings, setting.Key)
	}
	s.size(protocol.SettingMax, &s.Settings.MaxWorkers, f.Max)
	s.size(protocol.SettingQueue, &s.Settings.QueueCapacity, f.QueueCapacity)
	report(&s, protocol.FigureWorkers, &s.Workers, f.Workers)
	report(&s, protocol.FigureActive, &s.Active, f.Active)
	report(&s, protocol.FigureQueued, &s.Queued, f.Queued)
	report(&s, protocol.FigureBlocked, &s.Blocked, f.Blocked)
	report(&s, protocol.FigureAccepted, &s.Accepted, f.Accepted)
	report(&s, protocol.FigureWaits, &s.Waits, f.Waits)
	report(&s, "succeeded", &s.Succeeded, f.Succeeded)
	report(&s, "failed", &s.Failed, f.Failed)
	report(&s, "rejected", &s.Rejected, f.Rejected)
	report(&s, "expired", &s.Expired, f.Expired)
	report(&s, "cancelled", &s.Cancelled, f.Cancelled)
	if min(s.Settings.MaxWorkers, s.Settings.QueueCapacity, s.Workers, s.Active, s.Queued, s.Blocked) < 0 {
		return s.Pool, errors.New("a size or a number of tasks is negative; a size that has no limit is source.Unlimited")
	}
	return s.Pool, nil
}

func (f Figures) state() protocol.State {
	holds := func(n *int) bool { return n != nil && *n > 0 }
	switch {
	case !f.Closed:
		return protocol.Running
	case holds(f.Workers) || holds(f.Active) || holds(f.Queued):
		return protocol.Draining
	}
	return protocol.Terminated
}

// A sample lacks everything until it is told otherwise, so that a figure or a
// setting that the protocol gains is never shown as 0.
type sample struct{ protocol.Pool }

func report[T any](s *sample, figure protocol.Figure, field, value *T) {
	if value != nil {
		*field, s.Lacks.Figures = *value, without(s.Lacks.Figures, figure)
	}
}

func (s *sample) size(key protocol.SettingKey, field, value *int) {
	if value != nil {
		*field, s.Lacks.Settings, s.Locked = min(*value, Unlimited), without(s.Lacks.Settings, key), append(s.Locked, key)
	}
}

func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(list, func(v T) bool { return v == unwanted })
}

// A resizer is a reader whose Max can be changed.
type resizer struct {
	*reader
	resize func(size int) error

	// These may be nil.
	fixed func() bool                 // it cannot be resized after all
	fit   func(size int) (int, error) // the size that it would take
}

func (r *resizer) Sample() (protocol.Pool, error) {
	s, err := r.reader.Sample()
	if r.fixed == nil || !r.fixed() {
		s.Locked = without(s.Locked, protocol.SettingMax)
	}
	return s, err
}

func (r *resizer) Check(s protocol.Settings) (_ protocol.Settings, err error) {
	if s.MaxWorkers = min(s.MaxWorkers, Unlimited); r.fit != nil {
		s.MaxWorkers, err = r.fit(s.MaxWorkers)
	}
	return s, err
}

// Swap cannot be atomic, as no library has a way to compare and set its size.
func (r *resizer) Swap(from, to protocol.Settings) (bool, error) {
	s, err := r.Sample()
	if err != nil || s.Settings != from {
		return false, err
	}
	err = r.resize(to.MaxWorkers)
	return err == nil, err
}

// limitOf reads a size as most libraries give it, where none above 0 means no limit.
func limitOf(size int) *int {
	if size <= 0 {
		return new(Unlimited)
	}
	return &size
}

// zeroIfUnlimited is the reverse of limitOf.
func zeroIfUnlimited(size int) int {
	if size == Unlimited {
		return 0
	}
	return size
}
