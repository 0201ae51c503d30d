package watch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// ErrClosed is the error of a watch that has been closed.
var ErrClosed = errors.New("the agent is closed")

// Config is what a watch needs. Every field has to be set.
type Config struct {
	Run      string
	Interval time.Duration
	History  time.Duration
	Alerts   alert.Rules

	// Limits returns the largest sizes for a pool that is registered with s.
	Limits func(pool string, s protocol.Settings) protocol.Limits
	// Process measures the process. It is never called twice at once.
	Process func(now time.Time) protocol.Process
	// Notify gets each new event, and a trial again when it is kept. It must not block.
	Notify func(protocol.Event)
	// Trouble gets the failures that have no caller. It must not block.
	Trouble func(error)
}

// A Watch is safe for concurrent use.
type Watch struct {
	config   Config
	started  time.Time
	feed     *feed.Feed
	profiler *stacks.Profiler

	ctx        context.Context // ends on Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup
	nudged     chan struct{} // asks for a frame ahead of time
	evidence   chan capture

	// pools is sorted by name. It is replaced under mu and read without it.
	pools atomic.Pointer[[]*watched]

	// mu guards the fields below and every watched. Take it before the feed's
	// lock and a pool's. No code of the application's runs under it.
	mu        sync.Mutex
	closed    bool
	process   protocol.Process
	sampled   time.Time
	outdated  bool // the latest frame lacks a change
	lastSeq   uint64
	lastEvent uint64
	lastEpoch uint64
}

// Start starts a watch with no pools.
func Start(c Config) *Watch {
	w := &Watch{
		config:   c,
		started:  time.Now(),
		feed:     feed.New(c.History),
		profiler: stacks.NewProfiler(),
		nudged:   make(chan struct{}, 1),
		evidence: make(chan capture, captureQueue),
		outdated: true,
	}
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.pools.Store(new([]*watched))
	w.measureProcess()
	w.goroutines.Go(w.sampleUntilClosed)
	w.goroutines.Go(w.captureUntilClosed)
	return w
}

// Close undoes the changes that are on trial and stops the watch. It is safe to
// call more than once.
func (w *Watch) Close() {
	w.locked(func() {
		defer func() { w.closed = true }()
		for _, p := range *w.pools.Load() {
			w.guarded(func() { w.endTrialsLocked(p, "the agent closed") })
		}
		if w.outdated {
			w.sampleLocked()
		}
	})
	w.stop()
	w.goroutines.Wait()
}

// Subscribe adds a viewer. Its first frame shows every change made so far.
func (w *Watch) Subscribe(hello protocol.Hello, past feed.Past) (*feed.Subscription, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, ErrClosed
	}
	if w.outdated || time.Since(w.sampled) > freshEnough {
		w.sampleLocked()
	}
	hello.Run, hello.Started, hello.Interval = w.config.Run, w.started, w.config.Interval
	return w.feed.Subscribe(hello, past)
}

// now is the time for frames and events. Setting the wall clock does not move it.
func (w *Watch) now() time.Time { return w.started.Add(time.Since(w.started)) }

// locked runs f under mu, unless the watch is closed.
func (w *Watch) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.guarded(f)
	}
}

func (w *Watch) guarded(f func()) { w.report(guard.Run(f)) }

func (w *Watch) report(err error) {
	if err != nil {
		w.config.Trouble(err)
	}
}

// announceLocked gives e its place in the log and publishes it.
func (w *Watch) announceLocked(p *watched, e protocol.Event) protocol.Event {
	w.lastEvent++
	e.ID, e.Run, e.Time, e.Pool = w.lastEvent, w.config.Run, w.now(), p.name
	w.report(w.feed.Event(e))
	w.config.Notify(e)
	return e
}
