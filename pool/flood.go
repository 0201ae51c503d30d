package pool

import (
	"runtime"
	"time"
)

// In a flood of tiny tasks, moving the queue's cache lines between cores costs
// more than the tasks do, and two workers get less done than one. So workers
// that get in each other's way step aside. One of them stands by in the role of
// the worker being woken, and joins in as soon as the pace drops, as it does
// when a task blocks. Submitters that get in each other's way step aside too.

const (
	// tinyTask is the run time below which a second worker gains nothing.
	tinyTask = 250 * time.Nanosecond

	// sortingTime is about what it costs to put a task in a fair order.
	sortingTime = time.Microsecond

	// floodEvidence is how many tasks others must have taken while a worker was
	// being woken for it to check their pace before it joins them.
	floodEvidence = 16

	// A worker's pause lasts at most a few microseconds, and less than it takes to submit
	// pauseTasks.
	pauseTasks   = 512
	spinsPerTask = 8

	// turnSpins lasts about 10 µs, in which a submitter that has the inbox to itself adds
	// hundreds of tasks.
	turnSpins = 10_000
)

// flood is what the workers know of the tasks' pace. The outbox lock guards it.
type flood struct {
	on       bool // tasks are tiny, and come in a flood
	unsorted bool // they come in a flood, and run faster than they can be sorted
	meanRun  time.Duration
	wokenAt  uint64 // outbox.taskID when outbox.waking was woken
}

// note takes in a sampled run time.
func (f *flood) note(ran time.Duration, flooded bool) {
	f.meanRun += (min(ran, 16*tinyTask) - f.meanRun) / 16
	f.on, f.unsorted = flooded && f.meanRun < tinyTask, flooded && f.meanRun < sortingTime
}

func (f *flood) end() { f.on, f.unsorted = false, false }

// crowdedLocked reports whether w should leave the queue to the workers that
// took tasks while it ran its own. It needs the outbox lock.
func (w *worker) crowdedLocked() bool {
	o := &w.pool.out
	return o.flood.on && o.taskID != w.taskID && o.seats.taken > 0
}

// stepAsideLocked needs the outbox lock, and lets go of it to wait.
func (w *worker) stepAsideLocked() {
	p, o := w.pool, &w.pool.out
	if o.waking == nil {
		o.waking, o.flood.wokenAt = w, o.taskID-floodEvidence
		return
	}
	p.lockInbox()
	w.parkAndRelock()
}

// standByLocked waits for as long as the other workers keep up the pace of tiny
// tasks. It needs the outbox lock, and lets go of it to wait.
func (w *worker) standByLocked() {
	p, o := w.pool, &w.pool.out
	for fast := o.flood.on && o.taskID-o.flood.wokenAt >= floodEvidence; fast && !w.busy() && o.seats.taken > 0; {
		from, spins := o.taskID, spinsPerTask*min(o.settings.QueueCapacity, pauseTasks)
		o.mu.Unlock()
		start := p.now()
		spin(spins)
		runtime.Gosched()
		took := p.now() - start
		o.mu.Lock()
		fast = time.Duration(o.taskID-from)*tinyTask > took
	}
}

// stepAside holds up a submitter whose task is in, but which had to wait for the inbox. Such
// submitters come back one at a time. On the inbox lock, each task would wake one of them.
func (in *inbox) stepAside() {
	in.turnstile.Lock()
	spin(turnSpins)
	in.turnstile.Unlock()
}

// spin busies the processor without touching memory. A sleep this short would
// last a millisecond.
func spin(spins int) {
	var x uint64
	for range spins {
		x = x*x + 1
	}
	runtime.KeepAlive(x == 0)
}
