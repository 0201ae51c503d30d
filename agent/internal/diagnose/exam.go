package diagnose

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The windows that the rules look at, in seconds.
const (
	briefly   = 2.0 // what is happening now
	sustained = 6.0 // longer than a short burst, with time left to say so within 10 s
)

// An exam holds the evidence about one pool.
type exam struct {
	history
	paces

	pool  protocol.Pool // the latest sample
	proc  protocol.Process
	began time.Time
	now   float64 // seconds since began

	brief, long span // the last briefly and sustained seconds

	quiet       float64 // seconds since a task finished
	quietSlots  int
	backlogFor  float64 // seconds since the backlog was last seen empty
	lastRun     float64 // mean run time in the last slot that had one
	lastSuccess float64 // likewise, of the tasks that succeeded
	resized     float64 // when the number of workers allowed last changed
}

// add takes a sample, and reports whether there is new evidence to judge.
func (e *exam) add(at time.Time, p *protocol.Pool, proc *protocol.Process, stuck bool) bool {
	first := e.began.IsZero()
	if first {
		e.began = at
	}
	if was, is := e.pool.Settings, p.Settings; was.MaxWorkers != is.MaxWorkers || was.CoreWorkers != is.CoreWorkers || was.Growth != is.Growth {
		e.resized = e.now
	}
	e.pool, e.proc = *p, *proc
	closed := e.history.add(at, p, proc)
	if first {
		e.begin(p, e.totals.run)
	}
	if !closed {
		return false
	}

	slot := e.latest()
	e.now = at.Sub(e.began).Seconds()
	e.brief, e.long = e.last(briefly), e.last(sustained)
	// Tasks that were stuck would spoil the usual run time for minutes.
	e.paces.add(e.now, p, slot.run, !stuck)

	e.quiet, e.quietSlots = e.quiet+slot.seconds, e.quietSlots+1
	if slot.finished > 0 {
		e.quiet, e.quietSlots = 0, 0
	}
	e.backlogFor += slot.seconds
	if e.idled() {
		e.brief.leastWaiting = 0
	}
	if slot.leastWaiting == 0 || e.idled() {
		e.backlogFor = 0
	}
	if all := slot.run.all(); all.n > 0 {
		e.lastRun = all.mean()
	}
	if slot.run.succeeded.n > 0 {
		e.lastSuccess = slot.run.succeeded.mean()
	}
	return true
}

// idled reports whether the run times prove that workers stood idle. Bursts
// that keep step with the samples can show a backlog in every one.
func (e *exam) idled() bool {
	s, run := e.brief, e.brief.run.all()
	return s.finished >= 40 && run.mean() >= 0.001 && e.pool.LongestRunning.Seconds() < s.seconds/10 &&
		e.now-e.resized > s.seconds && run.sum < 0.8*e.workers()*s.seconds
}

// workers is the number of workers that share the load.
func (e *exam) workers() float64 { return float64(max(e.pool.Workers, 1)) }
