package pool

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/list"
	"github.com/lifeguard-pools/lifeguard/pool/internal/queue"
	"github.com/lifeguard-pools/lifeguard/pool/internal/sampler"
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
	tasks [otherName + 1]*taskRow

	// Take the outbox lock first. A method whose name ends in Locked needs both
	// locks unless its comment names one. Tasks and hooks run with neither.
	//
	// Whenever both are free:
	//   - if a task waits and a worker could be woken or started for it, one is
	//     being woken, or a submitter is about to wake one
	//   - if a submitter is blocked, there is no room for it
	//   - if a task wants its seat back, there is none for it
	//   - in order of arrival, the queue is empty while belowCoreLocked holds
	_   cacheLinePad
	in  inbox
	_   cacheLinePad
	out outbox
	_   cacheLinePad

	inHooks         atomic.Int32 // calls of OnError and the other hooks that are under way
	callers         callers
	log             errorLog
	spareSubmitters sync.Pool
}

// cacheLinePad is two lines long, since processors fetch them in pairs.
type cacheLinePad [128]byte

// inbox is the submitters' side of a pool.
type inbox struct {
	mu         sync.Mutex
	queue      queue.Tail
	admitBelow int64 // a task fits while queue.Pushed is below this; it may be too low, never too high
	accepted   uint64
	needWake   bool // the next submitter has to wake a worker
	shared     bool // the queue has a fair order
	maxWait    time.Duration
	alarmAt    time.Duration
	sampler    sampler.Sampler
	names      names
	limited    [otherName + 1]bool
	alarm      *time.Timer

	turnstile sync.Mutex // for submitters that step aside; it guards nothing
}

// outbox is the workers' side of a pool.
type outbox struct {
	// Every task writes the end of seats, the start of queue and what lies between,
	// which so fit in a cache line.
	seats  seats
	mu     sync.Mutex
	taskID uint64
	queue  queue.Head

	sampler  sampler.Sampler
	waking   *worker // the one worker on its way to the queue
	ticks    uint64
	changes  uint64 // calls of restoreLocked
	flood    flood
	adaptive *adaptive // nil unless the pool sizes itself
	reports  []report

	settings   Settings
	paused     bool
	startBelow int // queued tasks get new workers while there are fewer than this
	keepUpTo   int // workers above this number end; MaxWorkers, plus those that stood in for others
	state      State
	workers    []*worker
	idle       []*worker // newest last, so that the oldest can time out
	blocked    submitters
	renewal    renewal
	lives      int // goroutines that have yet to end, retired workers' included
	lastLife   uint64
	callers    list.List[worker] // submitters that are running a task under CallerRuns
	timers     *timers           // a scheduler's; set once, before the pool is shared
	sweeping   bool
	reporters  int // sweeps that are still delivering their reports
	scanAt     time.Duration
	reasons    reasons
	errorsRead bool // TakeErrors has been called

	largestWorkers, largestQueued int
	wait                          Histogram
	waitAt                        [queue.Priorities]Histogram // only in a fair order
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
	p.tasks[unnamed], p.tasks[otherName] = newTaskRow(""), newTaskRow("other")
	p.tasks[otherName].Other = true
	p.in.names.ids = map[string]queue.Name{"": unnamed}
	p.in.alarmAt = never
	p.in.sampler, p.out.sampler = sampler.New(), sampler.New()
	queue.Open(&p.out.queue, &p.in.queue)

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
	p.out.lockSoon()
	p.lockInbox()
}

// lockSoon takes the outbox lock. A Mutex does not spin while other
// goroutines are runnable, and parking costs far more than the holder's turn.
func (o *outbox) lockSoon() {
	const tries, spins = 16, 64
	for range tries {
		if o.mu.TryLock() {
			return
		}
		spin(spins)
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
	o.queue.See(&p.in.queue)
	if n := o.queue.Len(); n > o.largestQueued {
		o.largestQueued = max(o.largestQueued, n-p.freeSeatsLocked())
	}
}

// restoreLocked restores the pool's invariants after any change.
func (p *Pool) restoreLocked() {
	p.out.changes++
	p.readTailLocked()
	p.out.queue.Compact(&p.in.queue)
	p.reseatLocked()
	p.admitBlockedLocked()
	p.offerWakeLocked()
	p.terminateLocked()
}

// unlock restores the invariants, lets go of both locks, and delivers the reports
// that the change made.
func (p *Pool) unlock() {
	p.restoreLocked()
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
