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

	Workers        int // busy and idle; above MaxWorkers only after a shrink
	Active         int // tasks that run, or that a worker is on its way to
	Queued         int // tasks that wait for a worker; a scheduler's count once due
	InFlight       int
	Blocked        int // submitters that wait for room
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
	Skipped uint64 // ticks that periodic tasks missed

	Wait  Histogram // time in the queue, of tasks that started or expired
	Run   RunTimes[Histogram]
	Tasks []TaskStats // in order of first use; only names that have an outcome or a timing
}

// Outcomes count how tasks ended. Panicked and Interrupted are parts of Failed;
// the rest do not overlap.
type Outcomes struct {
	Succeeded   uint64
	Failed      uint64 // returned an error, panicked or called runtime.Goexit
	Panicked    uint64 // panicked or called runtime.Goexit
	Interrupted uint64 // returned an error after its ctx had ended
	Rejected    uint64 // refused because the pool was full or shut down
	Expired     uint64 // dropped in the queue by MaxQueueWait or the end of its ctx
	Discarded   uint64 // dropped by Discard or DiscardOldest
	Cancelled   uint64 // cancelled through its Future before it started
	Abandoned   uint64 // left unrun by a shutdown
	CallerRan   uint64 // run by its submitter under CallerRuns, whatever came of it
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
}

// WorkerInfo describes a worker and what it is doing.
type WorkerInfo struct {
	Name    string // such as "orders-3"; also its goroutine's pprof label WorkerLabel
	Born    time.Time
	Stale   bool   // a renewal has yet to replace it
	TaskID  uint64 // for CancelTask; 0 when it is idle
	Task    string // the running task's name
	Running time.Duration
}

// The pprof labels of a worker's goroutine. Goroutines that a task starts
// inherit them.
const (
	PoolLabel   = "pool"
	WorkerLabel = "worker"
)
