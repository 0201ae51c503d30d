package protocol

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// Unbounded is the queue capacity, or the maximum, of a pool that has no bound on it.
const Unbounded = math.MaxInt32

// A Frame is one sample of a process and all its pools. Once published it is
// shared, and nobody changes it or anything that it points to.
type Frame struct {
	Run     string    `json:"run"` // counters from different runs are not comparable
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"` // moves with the monotonic clock during a run
	Process Process   `json:"process"`
	Pools   []Pool    `json:"pools"` // by name

	// More says that the frame did not fit one message: the next Frame (or the
	// next Past, for a past one) has the same Seq and further pools.
	More bool `json:"more,omitempty"`
}

// Check reports what makes f unsafe to compute with, as an error that matches
// [ErrMalformed]. Odd figures, such as negative gauges, pass.
func (f *Frame) Check() error {
	if len(f.Pools) > MaxPools {
		return fmt.Errorf("%w: the frame has more than %d pools", ErrMalformed, MaxPools)
	}
	if !f.Process.SchedLatency.Valid() {
		return fmt.Errorf("%w: the scheduler latency histogram is impossible", ErrMalformed)
	}
	seen := make(map[string]bool, len(f.Pools))
	for i := range f.Pools {
		p := &f.Pools[i]
		if seen[p.Name] {
			return fmt.Errorf("%w: pool %.40q is in the frame twice", ErrMalformed, p.Name)
		}
		seen[p.Name] = true
		if slices.ContainsFunc(p.Priorities, func(at Priority) bool { return !at.Wait.Valid() }) ||
			!p.Wait.Valid() || !p.Run.Succeeded.Valid() || !p.Run.Failed.Valid() || !p.Run.Interrupted.Valid() {
			return fmt.Errorf("%w: pool %.40q has an impossible histogram", ErrMalformed, p.Name)
		}
	}
	return nil
}

// Process describes the program that hosts the pools. A nil figure is unknown.
type Process struct {
	CPU           *float64 `json:"cpu,omitempty"`        // cores in use over the last interval; 1 is one full core
	CPULimit      float64  `json:"cpuLimit"`             // cores that the process may use
	CPULimited    bool     `json:"cpuLimited,omitempty"` // false: CPULimit is the host's
	Memory        *uint64  `json:"memory,omitempty"`     // resident bytes
	MemoryLimit   uint64   `json:"memoryLimit"`
	MemoryLimited bool     `json:"memoryLimited,omitempty"` // false: MemoryLimit is the host's
	Threads       *int     `json:"threads,omitempty"`
	ChildCPU      *float64 `json:"childCpu,omitempty"` // cores in use by child processes over the last interval

	HostCPU      *float64      `json:"hostCpu,omitempty"` // cores in use on the whole host over the last interval
	HostCores    int           `json:"hostCores"`
	MaxProcs     int           `json:"maxProcs"`
	Goroutines   int           `json:"goroutines"`
	Heap         uint64        `json:"heap"`
	GCCycles     uint64        `json:"gcCycles"`
	GCPause      time.Duration `json:"gcPause"`               // in total
	SchedLatency Histogram     `json:"schedLatency,omitzero"` // from runnable to running
}

// Pool is one sample of a pool.
type Pool struct {
	Name       string        `json:"name"`
	Epoch      uint64        `json:"epoch,omitempty"` // differs when another pool takes over the name
	Kind       Kind          `json:"kind,omitempty"`
	Revision   int           `json:"revision,omitempty"` // the [Revision] of the agent that took the sample
	Age        time.Duration `json:"age,omitempty"`      // how much older than the frame its figures are, when its source does not answer
	Lacks      Lacks         `json:"lacks,omitzero"`
	Scheduler  bool          `json:"scheduler,omitempty"`
	Ordered    bool          `json:"ordered,omitempty"`
	State      State         `json:"state"`
	Settings   Settings      `json:"settings"`
	Coded      *Patch        `json:"coded,omitempty"` // the code's values of the settings that differ from them
	Limits     Limits        `json:"limits"`
	Adaptive   Adaptive      `json:"adaptive,omitzero"`
	WaitsFor   []Dependency  `json:"waitsFor,omitempty"`
	Locked     []SettingKey  `json:"locked,omitempty"`    // settings that viewers may not change
	MutedUntil time.Time     `json:"mutedUntil,omitzero"` // while its alerts are muted
	Gauges
	Counters
	BusySeconds float64      `json:"busySeconds,omitempty"` // worker time in total; it grows while tasks run
	Wait        Histogram    `json:"wait,omitzero"`         // in the queue, of tasks that started or expired
	Waits       Timing       `json:"waits,omitzero"`        // that have ended, of a source that keeps only their sum
	Run         RunTimes     `json:"run,omitzero"`
	Tasks       []Task       `json:"tasks,omitempty"`
	Errors      []ErrorCount `json:"errors,omitempty"` // the commonest; a name's other failures are not listed
	Panic       *Panic       `json:"panic,omitempty"`  // the latest
	Jobs        []Job        `json:"jobs,omitempty"`
	Keys        []Key        `json:"keys,omitempty"`       // the heaviest few, the heaviest first
	Priorities  []Priority   `json:"priorities,omitempty"` // those in use, the highest first
	Diagnosis   Diagnosis    `json:"diagnosis"`
}

// State is where a pool is in its life.
type State string

// The states, in order.
const (
	Running    State = "running"
	Draining   State = "draining"
	Stopping   State = "stopping"
	Terminated State = "terminated"
)

// Limits are the largest sizes that a viewer may set.
type Limits struct {
	MaxWorkers    int `json:"maxWorkers"`
	QueueCapacity int `json:"queueCapacity"`
}

// Gauges are a pool's figures that describe one instant.
type Gauges struct {
	Workers        int           `json:"workers"`
	Active         int           `json:"active"`
	Waiting        int           `json:"waiting,omitempty"` // tasks that have lent their seat while they wait for this pool; not in Active
	Queued         int           `json:"queued"`
	Blocked        int           `json:"blocked,omitempty"`   // submitters waiting for room
	Held           int           `json:"held,omitempty"`      // of Queued and Blocked, those that a limit or an order keeps from a free worker
	Scheduled      int           `json:"scheduled,omitempty"` // timers not yet due
	RenewalPending int           `json:"renewalPending,omitempty"`
	LargestWorkers int           `json:"largestWorkers,omitempty"`
	LargestQueued  int           `json:"largestQueued,omitempty"`
	OldestQueued   time.Duration `json:"oldestQueued,omitempty"`
	LongestRunning time.Duration `json:"longestRunning,omitempty"`
}

// Counters are a pool's totals since it was made.
type Counters struct {
	Outcomes
	Accepted uint64 `json:"accepted,omitempty"`
	Renewed  uint64 `json:"renewed,omitempty"`
	Skipped  uint64 `json:"skipped,omitempty"` // ticks of periodic jobs
}

// RunTimes splits run time by outcome. The three do not overlap.
type RunTimes struct {
	Succeeded   Histogram `json:"succeeded,omitzero"`
	Failed      Histogram `json:"failed,omitzero"`
	Interrupted Histogram `json:"interrupted,omitzero"`
}

// All is the run time of every completed task.
func (r RunTimes) All() Histogram { return r.Succeeded.Add(r.Failed).Add(r.Interrupted) }

// Task holds the totals of the tasks that share a name. Unnamed tasks have the
// name "".
type Task struct {
	Name  string `json:"name"`
	Other bool   `json:"other,omitempty"` // stands for all names past the pool's cap
	Outcomes
	Wait           Timing `json:"wait,omitzero"`
	RunSucceeded   Timing `json:"runSucceeded,omitzero"`
	RunFailed      Timing `json:"runFailed,omitzero"`
	RunInterrupted Timing `json:"runInterrupted,omitzero"`
	Recent         Spread `json:"recent,omitzero"` // of the last 4 to 6 seconds
	Overall        Spread `json:"overall,omitzero"`

	BusySeconds    float64       `json:"busySeconds,omitempty"` // worker time in total; it grows while tasks run
	Running        int           `json:"running,omitempty"`     // at this instant
	LongestRunning time.Duration `json:"longestRunning,omitempty"`
	LastError      string        `json:"lastError,omitempty"` // the first line of the latest failure
}

// Key is what the tasks of one key hold at this instant. Those with no key have
// the key "". A key may be private: it belongs in no alert and no metric.
type Key struct {
	Key     string `json:"key"`
	Running int    `json:"running,omitempty"`
	Queued  int    `json:"queued,omitempty"`
	Weight  int    `json:"weight,omitempty"` // what it holds of the workers and the queue together, in places of the queue
}

// Priority describes the tasks of one priority.
type Priority struct {
	Priority string    `json:"priority"` // "high", "normal" or "low"
	Queued   int       `json:"queued,omitempty"`
	Wait     Histogram `json:"wait,omitzero"`
}

// TaskNames returns the names that p's tasks, jobs and limits are known to have, in order.
func (p *Pool) TaskNames() []string {
	names := slices.Collect(maps.Keys(p.Settings.NameLimits.Map()))
	for _, t := range p.Tasks {
		if !t.Other {
			names = append(names, t.Name)
		}
	}
	for _, j := range p.Jobs {
		names = append(names, j.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Timing is a number of durations and their sum.
type Timing struct {
	Count   uint64  `json:"count"`
	Seconds float64 `json:"seconds"`
}

// Job is a scheduler's periodic or delayed task.
type Job struct {
	ID         uint64        `json:"id"`
	Name       string        `json:"name"`
	Kind       string        `json:"kind"` // "once", "fixed-rate" or "fixed-delay"
	Period     time.Duration `json:"period,omitempty"`
	Next       time.Time     `json:"next,omitzero"` // zero while it runs
	Running    bool          `json:"running,omitempty"`
	RunningFor time.Duration `json:"runningFor,omitempty"`
	Lateness   time.Duration `json:"lateness,omitempty"` // of the latest run
	Runs       uint64        `json:"runs,omitempty"`
	Failures   uint64        `json:"failures,omitempty"`
	Skipped    uint64        `json:"skipped,omitempty"`
	LastError  string        `json:"lastError,omitempty"`
}
