package watch

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
	"github.com/lifeguard-pools/lifeguard/agent/internal/state"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// ErrClosed is the error of a watch that has been closed.
var ErrClosed = errors.New("the agent is closed")

// Config is what a watch needs. Every field but ErrorText and State has to be set.
type Config struct {
	Run      string
	Interval time.Duration
	History  time.Duration

	// Alerts returns a pool's rules.
	Alerts func(pool string) alert.Rules
	// Limits returns the largest sizes for a pool that is registered with s.
	Limits func(pool string, s protocol.Settings) protocol.Limits
	// Locked returns the settings of a pool that viewers may not change.
	Locked func(pool string) []protocol.SettingKey
	// ErrorText is the application's rewording of an error, or nil.
	ErrorText func(pool, task, text string) string
	// State is where kept changes outlast a restart, or nil.
	State *state.File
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
	profiler *stacks.Profiler // for viewers

	ctx        context.Context // ends on Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup
	nudged     chan struct{} // asks for a frame ahead of time
	evidence   chan capture
	troubled   chan struct{} // asks for a count of where workers wait
	framing    chan struct{} // held while a frame is made; take it before a source's turn
	closeOnce  sync.Once

	// mu guards the fields below and every watched. Take it after a source's turn
	// and before the feed's lock. No code of the application's runs under it, and
	// it is never held while waiting for any.
	mu        sync.Mutex
	closed    bool
	pools     []*watched      // by name; replaced, never changed
	trials    []*change       // of all pools, oldest first
	keepers   map[string]bool // the names of pools that the state file has had changes for in this run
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
		troubled: make(chan struct{}, 1),
		framing:  make(chan struct{}, 1),
		keepers:  map[string]bool{},
		outdated: true,
	}
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.measureProcess()
	w.goroutines.Go(w.sampleUntilClosed)
	w.goroutines.Go(w.captureUntilClosed)
	w.goroutines.Go(w.countUntilClosed)
	return w
}

// Close undoes the changes that are on trial and stops the watch. It is safe to
// call more than once.
func (w *Watch) Close() {
	w.closeOnce.Do(func() {
		var pools []*watched
		w.locked(func() { w.closed, pools = true, w.pools })
		w.release("the agent closed", pools...)
		w.publish(anyAge)
		w.stop()
		w.goroutines.Wait()
	})
}

// Subscribe adds a viewer. Its first frame shows every change made so far.
func (w *Watch) Subscribe(hello protocol.Hello, past feed.Past) (*feed.Subscription, error) {
	w.publish(freshEnough)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, ErrClosed
	}
	hello.Run, hello.Started, hello.Interval = w.config.Run, w.started, w.config.Interval
	return w.feed.Subscribe(hello, past)
}

// now is the time for frames and events. Setting the wall clock does not move it.
func (w *Watch) now() time.Time { return w.started.Add(time.Since(w.started)) }

func (w *Watch) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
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
