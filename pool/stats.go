package pool

import "time"

// Stats is one consistent snapshot of a pool. These sums always hold:
//
//	InFlight  = Active + Queued
//	Completed = Succeeded + Failed
//	Accepted  = Scheduled + InFlight + Completed +
//	            Expired + Discarded + Cancelled + Abandoned + CallerRan
//
// Each field of Outcomes is also the sum of that field over Tasks.
//
// Counts are exact. Every task is timed up to about 100,000 a second. Above
// that a fair random sample is, and the timings are scaled to stand for all.
type Stats struct {
	Settings Settings
	State    State
	Ordered  bool
	Paused   bool
	Adaptive AdaptiveStats // zero unless Settings.Adaptive is on

	Workers        int // busy and idle; above MaxWorkers after a shrink, or after tasks lent their seats
	Active         int // tasks that run, or that a worker is on its way to
	Waiting        int // the part of Active that waits for this pool, and has lent its seats
	Queued         int // tasks that wait for a worker; a scheduler's count once due
	InFlight       int
	Blocked        int // submitters that wait for room
	HeldBack       int // of Queued and Blocked, those that a limit or an order keeps from a free seat
	Scheduled      int // a scheduler's tasks that are not yet due
	RenewalPending int // workers that a renewal has yet to replace
	LargestWorkers int
	LargestQueued  int // may miss a brief peak while timing is sampled

	OldestQueued   time.Duration // how long the next task in the queue has waited
	LongestRunning time.Duration // how long the oldest running task has run

	Accepted  uint64 // submits that returned no error, and further runs of periodic tasks
	Completed uint64 // tasks that a worker ran to an end
	Outcomes
	Renewed uint64 // workers replaced by a renewal
	Skipped uint64 // ticks that periodic tasks missed, counted as they pass

	BusySeconds float64 // the time that tasks have held a seat, the running ones included

	Wait  Histogram // time in the queue, of tasks that started or expired
	Run   RunTimes[Histogram]
	Tasks []TaskStats // in order of first use; unnamed tasks only once one has started

	Callers []CallerStats // the first 64 other pools whose tasks have submitted to this one

	// These are empty until a task has had a key or a priority, or a name a limit.
	Keys       []KeyStats      // the MaxKeys that hold the most of the workers and the queue, the most first
	Priorities []PriorityStats // those in use, the highest first
}

// Outcomes count how tasks ended. Panicked and Interrupted are parts of Failed,
// CalledOff of Interrupted, and Withdrawn of Expired. The rest do not overlap.
//
// Withdrawn and CalledOff are no sign of trouble: the task's ctx was cancelled on
// purpose, as that of a failed task's siblings is. The pool takes a cancellation to be
// on purpose if it has a cause of its own, comes from [Future.Cancel], or comes within
// 200 ms of the submit, too soon for a caller to have lost patience. A cause that is a deadline never is.
type Outcomes struct {
	Succeeded   uint64
	Failed      uint64 // returned an error, panicked or called runtime.Goexit
	Panicked    uint64 // panicked or called runtime.Goexit
	Interrupted uint64 // returned an error after its ctx had ended
	Rejected    uint64 // refused because the pool was full or shut down
	Expired     uint64 // dropped in the queue by MaxQueueWait, the end of its ctx, or an adaptive pool
	Discarded   uint64 // dropped from a full queue, or by Discard
	Cancelled   uint64 // cancelled through its Future before it started
	Abandoned   uint64 // left unrun by a shutdown
	CallerRan   uint64 // run by its submitter under CallerRuns, whatever came of it
	Withdrawn   uint64 // its ctx was cancelled on purpose before it started
	CalledOff   uint64 // its ctx was cancelled on purpose, and it failed because of that
}

// RunTimes splits run time by outcome, since interrupted tasks would make a
// slow pool look quick. Here Failed leaves out the interrupted ones.
type RunTimes[T Histogram | Timing] struct {
	Succeeded, Failed, Interrupted T
}

// TaskStats holds the totals of the tasks that share a name; see [Named].
type TaskStats struct {
	Name  string // "" for unnamed tasks
	Other bool   // the row stands for all names past MaxTaskNames
	Outcomes
	Wait Timing
	Run  RunTimes[Timing]

	Recent  Spread // of the last 4 to 6 seconds
	Overall Spread

	Running        int // those that have lent their seats included
	LongestRunning time.Duration
	BusySeconds    float64
	LastError      error // of the latest failure that was not called off
	Limit          int   // see [Pool.LimitName]; negative if it has none
}

// MaxKeys is the most keys that [Stats] lists.
const MaxKeys = 8

// KeyStats is what the tasks of one [Key] hold now. Those with no key have the key "".
type KeyStats struct {
	Key             string // cut to MaxNameLength bytes
	Running, Queued int

	// Weight ranks the keys. It is Queued, plus the same share of all queued tasks as the key
	// has of the running ones, and at least Running. By tasks alone, the key that holds every
	// worker would come after those that it keeps waiting.
	Weight int
}

// PriorityStats describes the tasks of one priority.
type PriorityStats struct {
	Priority Priority
	Queued   int
	Wait     Histogram
}

// WorkerInfo describes a worker and what it is doing.
type WorkerInfo struct {
	Name    string // such as "orders-3"; also its goroutine's pprof label WorkerLabel
	ID      string // unique in the process; see WorkerIDLabel
	Born    time.Time
	Stale   bool   // a renewal has yet to replace it
	TaskID  uint64 // for CancelTask; 0 when it is idle
	Task    string // the running task's name
	Running time.Duration

	Waiting         bool // the task waits for this pool, and has lent its seat
	CancelRequested bool // the task's ctx was cancelled through the pool, but it has not returned
}

// The pprof labels of a worker's goroutine. Goroutines that a task starts
// inherit them. Where one task runs another on its own goroutine, through [Pool.Do],
// WorkerIDLabel lists the workers of both, outermost first, with commas between.
const (
	PoolLabel     = "pool"
	WorkerLabel   = "worker"
	WorkerIDLabel = "worker_id"
)
