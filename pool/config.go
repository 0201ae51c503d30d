package pool

import (
	"cmp"
	"context"
	"math"
	"time"
)

// Unbounded is the QueueCapacity of a queue with no bound. Such a queue grows
// until memory runs out if tasks arrive faster than they finish.
const Unbounded = math.MaxInt32

const (
	defaultKeepAlive    = time.Minute
	defaultRenewalDelay = time.Second
)

// Config describes a pool. The fields that [Settings] shares can be changed
// while it runs. All but the hooks can be read from and written to a file.
//
// Hooks run with no lock held, possibly several at once, and may call back into
// their pool. One that waits on the pool's Done waits for itself. A
// hook's panic goes to OnError.
type Config struct {
	CoreWorkers   int           // kept even when idle
	MaxWorkers    int           // 0 means CoreWorkers; both 0, or any negative size, is an error
	QueueCapacity int           // 0 is direct hand-off; see also Unbounded
	KeepAlive     time.Duration // how long an extra worker idles before it ends; 0 means 60 s
	CoreTimeout   bool          // KeepAlive ends core workers too
	Growth        Growth
	Rejection     Rejection
	MaxQueueWait  time.Duration // a task that has waited longer is dropped and reported; 0 is off
	RenewalDelay  time.Duration // between two renewed workers; 0 means 1 s; negative turns renewal off
	Adaptive      bool          // the pool finds its own limit, up to MaxWorkers; see [Adaptive]

	Prestart bool // start the core workers at once
	Ordered  bool // one task at a time, in order: refuses ResizePool, CallerRuns, Adaptive, keys, priorities and limits

	// LockOSThread gives each worker an OS thread of its own, which ends with it.
	LockOSThread bool

	// OnError gets the failures and drops that no Future reports, each as a
	// [*TaskError]. The default logs them with slog, at most ten in ten seconds.
	OnError func(err error) `json:"-" yaml:"-" toml:"-"`

	// IsFailure says which of the tasks' errors are failures; by default, all are. An
	// error that it excuses, such as "not found", still reaches the task's Future or
	// caller, but counts as a success and does not go to OnError.
	IsFailure func(err error) bool `json:"-" yaml:"-" toml:"-"`

	// OnReject runs in the submitter for each task that is counted as rejected,
	// with the task's name and the error that the submitter is about to get.
	OnReject func(s Service, task string, err error) `json:"-" yaml:"-" toml:"-"`

	// OnWorkerStart runs in a worker's goroutine before its first task, and
	// OnWorkerStop after its last, once its Local resources are closed.
	OnWorkerStart, OnWorkerStop func(s Service, w WorkerInfo) `json:"-" yaml:"-" toml:"-"`

	// Middleware wraps every task, the first one outermost.
	Middleware []Middleware `json:"-" yaml:"-" toml:"-"`
}

// Middleware runs around a task, to trace it for example. It calls next once,
// before it returns. The name is the one given with [Named].
type Middleware func(ctx context.Context, name string, next Task) error

// Fixed is a pool that keeps the same number of workers.
func Fixed(workers, queue int) Config {
	return Config{CoreWorkers: workers, MaxWorkers: workers, QueueCapacity: queue}
}

// Single runs one task at a time, in order of submission.
func Single(queue int) Config {
	c := Fixed(1, queue)
	c.Ordered = true
	return c
}

// Cached has no queue and no core. It starts a worker whenever none is idle,
// and ends those that idle for a minute.
func Cached(maxWorkers int) Config {
	return Config{MaxWorkers: maxWorkers, KeepAlive: defaultKeepAlive}
}

// Standard has the defaults of Tomcat's executor: 25 to 200 workers, added
// before anything is queued, and a minute's keep-alive.
func Standard(queue int) Config {
	return Config{CoreWorkers: 25, MaxWorkers: 200, QueueCapacity: queue, KeepAlive: defaultKeepAlive}
}

// Adaptive is a pool that sizes itself, for work that callers wait for. It keeps as many
// tasks at work as get the most done, between 1 and maxWorkers, and Growth has no effect.
//
// When callers would give up before their turn came, the newest go first, whether queued or
// blocked, and the oldest are shed unless the policy is [Block] or [CallerRuns]. That applies only
// to tasks that are tied to a ctx which can end, and not to [InOrder] ones.
func Adaptive(maxWorkers, queue int) Config {
	return Config{MaxWorkers: maxWorkers, QueueCapacity: queue, KeepAlive: defaultKeepAlive, Adaptive: true}
}

// Scheduled is for [NewScheduler]: a fixed number of workers, and room for
// pending tasks, whether due or not.
func Scheduled(workers, pending int) Config {
	return Fixed(workers, pending)
}

func (c Config) settings() Settings {
	return Settings{
		CoreWorkers:   c.CoreWorkers,
		MaxWorkers:    cmp.Or(c.MaxWorkers, c.CoreWorkers),
		QueueCapacity: c.QueueCapacity,
		KeepAlive:     cmp.Or(c.KeepAlive, defaultKeepAlive),
		CoreTimeout:   c.CoreTimeout,
		Growth:        c.Growth,
		Rejection:     c.Rejection,
		MaxQueueWait:  c.MaxQueueWait,
		RenewalDelay:  cmp.Or(c.RenewalDelay, defaultRenewalDelay),
		Adaptive:      c.Adaptive,
	}
}
