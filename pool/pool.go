package pool

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Pool runs tasks on a bounded, changing set of workers. It is safe for
// concurrent use. Its workers live until it is shut down.
type Pool struct {
	name        string
	config      Config // only the fields that are not in Settings are read
	service     Service
	epoch       time.Time // the pool's times are monotonic durations since this
	done        chan struct{}
	errShutdown error

	// tasks has a row for each name. A row is added under the inbox lock and
	// then changed under the outbox lock.
	tasks [otherName + 1]*TaskStats

	// Take the outbox lock first. A method whose name ends in Locked needs both
	// locks unless its comment names one. Tasks and hooks run with neither.
	//
	// Whenever both are free:
	//   - if a task waits and a worker could be woken or started for it, one is
	//     being woken, or a submitter is about to wake one
	//   - if a submitter is blocked, there is no room for it
	//   - the queue is empty while there are fewer workers than the core
	_   cacheLinePad
	in  inbox
	_   cacheLinePad
	out outbox
	_   cacheLinePad

	log             errorLog
	spareSubmitters sync.Pool
}

// cacheLinePad is two lines long, since processors fetch them in pairs.
type cacheLinePad [128]byte

// inbox is the submitters' side of a pool.
type inbox struct {
	mu         sync.Mutex
	queue      cursor
	admitBelow int64 // a task fits while queue.seq is below this; it may be too low, never too high
	accepted   uint64
	needWake   bool // the next submitter has to wake a worker
	maxWait    time.Duration
	alarmAt    time.Duration
	sampler    sampler
	lastTied   int64 // the seq just past the newest watched entry
	names      names
	alarm      *time.Timer
}

// outbox is the workers' side of a pool.
type outbox struct {
	// Every task writes these, so they stay together.
	mu      sync.Mutex
	running int // workers that hold a task
	taskID  uint64
	queue   head
	sampler sampler

	waking  *worker // the one worker on its way to the queue
	ticks   uint64
	flood   flood
	reports []error

	settings   Settings
	startBelow int // queued tasks get new workers while there are fewer than this
	state      State
	workers    []*worker
	idle       []*worker // newest last, so that the oldest can time out
	blocked    submitters
	renewal    renewal
	lives      int // goroutines that have yet to end, retired workers' included
	lastLife   uint64
	callers    map[*worker]struct{} // submitters that are running a task under CallerRuns
	timers     *timers              // a scheduler's; set once, before the pool is shared
	sweeping   bool
	reporters  int // sweeps that are still delivering their reports
	scanAt     time.Duration
	reasons    reasons

	largestWorkers, largestQueued int
	wait                          Histogram
	run                           RunTimes[Histogram]
}

// New returns a running pool. Its name appears in errors, profiles and the
// monitor.
func New(name string, c Config) (*Pool, error) {
	p := new(Pool)
	if err := p.init(name, c, p); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Pool) init(name string, c Config, s Service) error {
	if strings.TrimSpace(name) == "" {
		return fmt.Errorf("%w: a pool needs a name", ErrInvalidConfig)
	}
	c.Middleware = slices.Clone(c.Middleware)
	p.name, p.config, p.service = name, c, s
	if err := p.Check(c.settings()); err != nil {
		return err
	}
	if slices.ContainsFunc(c.Middleware, func(m Middleware) bool { return m == nil }) {
		return p.invalid("a Middleware is nil")
	}
	p.epoch, p.done = time.Now(), make(chan struct{})
	p.errShutdown = &reason{name, ErrShutdown}
	p.tasks[unnamed], p.tasks[otherName] = &TaskStats{}, &TaskStats{Name: "other", Other: true}
	p.in.names.ids = map[string]nameID{"": unnamed}
	p.in.alarmAt = never
	p.in.sampler, p.out.sampler = newSampler(), newSampler()
	p.in.queue.chunk = new(chunk)
	p.out.queue.chunk = p.in.queue.chunk
	p.out.callers = map[*worker]struct{}{}

	p.lock()
	defer p.unlock()
	if c.Prestart {
		for range c.CoreWorkers {
			p.prestartLocked()
		}
	}
	p.applyLocked(c.settings())
	return nil
}

// Name returns the pool's name.
func (p *Pool) Name() string { return p.name }

func (p *Pool) engine() *Pool { return p }

func (p *Pool) now() time.Duration { return time.Since(p.epoch) }

// lock takes both locks, for everything but the fast paths.
func (p *Pool) lock() {
	p.out.mu.Lock()
	p.lockInbox()
}

// lockSoon takes the outbox lock for a worker. A Mutex does not spin while other
// goroutines are runnable, and parking costs far more than the holder's turn.
func (o *outbox) lockSoon() {
	const tries, spins = 16, 64
	for range tries {
		if o.mu.TryLock() {
			return
		}
		pause(spins)
	}
	o.mu.Lock()
}

// lockInbox adds the inbox lock to the outbox lock, and shows the workers'
// side all that has been submitted.
func (p *Pool) lockInbox() {
	p.in.mu.Lock()
	p.readTailLocked()
}

func (p *Pool) readTailLocked() {
	o := &p.out
	o.queue.end = p.in.queue.seq
	if o.queue.len() > int64(o.largestQueued) {
		o.largestQueued = max(o.largestQueued, p.queuedLocked())
	}
}

// unlock restores the pool's invariants after any change, lets go of both
// locks, and delivers the reports that the change made.
func (p *Pool) unlock() {
	p.compactLocked()
	p.admitBlockedLocked()
	p.offerWakeLocked()
	p.terminateLocked()
	reports := p.takeReportsLocked()
	p.release()
	if len(reports) > 0 {
		p.deliver(reports...)
	}
}

// release lets go of both locks when nothing was changed.
func (p *Pool) release() {
	p.in.mu.Unlock()
	p.out.mu.Unlock()
}
