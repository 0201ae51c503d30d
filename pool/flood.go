package pool

import (
	"runtime"
	"time"
)

// In a flood of tiny tasks, moving the queue's cache lines between cores costs
// more than the tasks do, and two workers get less done than one. So workers
// that get in each other's way step aside. One of them stands by in the role of
// the worker being woken, and joins in as soon as the pace drops, as it does
// when a task blocks. No task waits more than a few microseconds for this.

const (
	// tinyTask is the run time below which a second worker gains nothing.
	tinyTask = 250 * time.Nanosecond

	// sortingTime is about what it costs to put a task in a fair order.
	sortingTime = time.Microsecond

	// floodEvidence is how many tasks others must have taken while a worker was
	// being woken for it to check their pace before it joins them.
	floodEvidence = 16

	// smallBatch is the number of new tasks below which a look at the tail of
	// the queue slows the submitters more than it helps.
	smallBatch = 64

	// A pause lasts at most a few microseconds, and less than it takes to submit
	// pauseTasks.
	pauseTasks   = 512
	spinsPerTask = 8
)

// flood is what the workers know of the tasks' pace. The outbox lock guards it.
type flood struct {
	on       bool // tasks are tiny, and come in a flood
	unsorted bool // they come in a flood, and run faster than they can be sorted
	meanRun  time.Duration
	wokenAt  uint64 // outbox.taskID when outbox.waking was woken
	trickles int    // looks in a row at the tail that found a small batch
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
	for fast := o.flood.on && o.taskID-o.flood.wokenAt >= floodEvidence; fast && !w.busy(); {
		from, spins := o.taskID, p.pauseLocked()
		o.mu.Unlock()
		start := p.now()
		spin(spins)
		runtime.Gosched()
		took := p.now() - start
		o.mu.Lock()
		fast = time.Duration(o.taskID-from)*tinyTask > took
	}
}

// letBatchGrowLocked keeps a worker that runs right behind the submitters from
// fetching their tasks a few at a time. It needs the outbox lock, and lets go of
// it to wait.
func (p *Pool) letBatchGrowLocked() (waited bool) {
	o := &p.out
	if !o.flood.on || o.flood.trickles < 2 {
		return false
	}
	o.flood.trickles = 0
	spins := p.pauseLocked()
	o.mu.Unlock()
	spin(spins)
	o.mu.Lock()
	return true
}

// noteBatch takes in the number of tasks that a look at the tail found.
func (f *flood) noteBatch(tasks int) {
	if tasks > 0 && tasks < smallBatch {
		f.trickles++
	} else {
		f.trickles = 0
	}
}

// pauseLocked is the length of a pause, which must not let the queue fill up. It
// needs the outbox lock.
func (p *Pool) pauseLocked() int { return spinsPerTask * min(p.out.settings.QueueCapacity, pauseTasks) }

// spin busies the processor without touching memory. A sleep this short would
// last a millisecond.
func spin(spins int) {
	var x uint64
	for range spins {
		x = x*x + 1
	}
	runtime.KeepAlive(x == 0)
}
