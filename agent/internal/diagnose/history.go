package diagnose

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// slotLength is just under half a second, so that a sampler's jitter does
	// not add a whole sample to a slot.
	slotLength = 450 * time.Millisecond
	maxSlots   = 32
)

// timing is a number of durations and their sum in seconds.
type timing struct{ n, sum float64 }

func timingOf(t protocol.Timing) timing { return timing{float64(t.Count), t.Seconds} }

func timingOfAll(h protocol.Histogram) timing { return timing{float64(h.Count()), h.Seconds} }

func (t timing) plus(o timing) timing   { return timing{t.n + o.n, t.sum + o.sum} }
func (t timing) minus(o timing) timing  { return timing{max(0, t.n-o.n), max(0, t.sum-o.sum)} }
func (t timing) scale(f float64) timing { return timing{t.n * f, t.sum * f} }
func (t timing) mean() float64          { return ratio(t.sum, t.n) }

// ratio is a/b, or 0 if there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// runs are run times by outcome.
type runs struct{ succeeded, failed, interrupted timing }

func (r runs) plus(o runs) runs {
	return runs{r.succeeded.plus(o.succeeded), r.failed.plus(o.failed), r.interrupted.plus(o.interrupted)}
}

func (r runs) minus(o runs) runs {
	return runs{r.succeeded.minus(o.succeeded), r.failed.minus(o.failed), r.interrupted.minus(o.interrupted)}
}

func (r runs) all() timing { return r.succeeded.plus(r.failed).plus(r.interrupted) }

// flow holds the figures that add up over time.
type flow struct {
	finished float64 // by a worker
	refused  float64 // found the pool full, whatever the policy did with them
	expired  float64
	skipped  float64 // ticks of periodic jobs
	wait     timing
	run      runs
	runnable float64 // seconds that the goroutines sampled by the runtime waited for a CPU
}

func flowOf(p *protocol.Pool, proc *protocol.Process) flow {
	return flow{
		finished: float64(p.Completed()),
		refused:  float64(p.Rejected + p.Discarded + p.CallerRan),
		expired:  float64(p.Expired),
		skipped:  float64(p.Skipped),
		wait:     timingOfAll(p.Wait),
		run:      runs{timingOfAll(p.Run.Succeeded), timingOfAll(p.Run.Failed), timingOfAll(p.Run.Interrupted)},
		runnable: proc.SchedLatency.Seconds,
	}
}

func (f flow) plus(o flow) flow {
	return flow{
		f.finished + o.finished, f.refused + o.refused, f.expired + o.expired, f.skipped + o.skipped,
		f.wait.plus(o.wait), f.run.plus(o.run), f.runnable + o.runnable,
	}
}

func (f flow) minus(o flow) flow {
	return flow{
		max(0, f.finished-o.finished), max(0, f.refused-o.refused), max(0, f.expired-o.expired), max(0, f.skipped-o.skipped),
		f.wait.minus(o.wait), f.run.minus(o.run), max(0, f.runnable-o.runnable),
	}
}

// lost is the number of tasks that no worker ran.
func (f flow) lost() float64 { return f.refused + f.expired + f.skipped }

// A span is what happened over one slot or several.
type span struct {
	flow
	seconds float64
	growth  float64 // change in the number of tasks that wait or run

	// Integrals over the samples, in seconds.
	backlogged float64 // some task waited for a worker
	blocked    float64 // submitters waited for room
	active     float64
	cpu        timing // n is the time for which the figure was known
	hostCPU    timing

	leastWaiting float64 // the shortest backlog seen
	leastWait    float64 // the lowest age seen of the oldest queued task
}

// then returns the span of s followed by o.
func (s span) then(o span) span {
	if s.seconds == 0 {
		return o
	}
	return span{
		flow:         s.plus(o.flow),
		seconds:      s.seconds + o.seconds,
		growth:       s.growth + o.growth,
		backlogged:   s.backlogged + o.backlogged,
		blocked:      s.blocked + o.blocked,
		active:       s.active + o.active,
		cpu:          s.cpu.plus(o.cpu),
		hostCPU:      s.hostCPU.plus(o.hostCPU),
		leastWaiting: min(s.leastWaiting, o.leastWaiting),
		leastWait:    min(s.leastWait, o.leastWait),
	}
}

// arrivals is the number of tasks that wanted a worker. Counting them as they
// leave takes a scheduler's from their due time.
func (s span) arrivals() float64 { return max(0, s.finished+s.lost()+s.growth) }

// rate turns a count in the span into a count a second.
func (s span) rate(n float64) float64 { return ratio(n, s.seconds) }

func waiting(p *protocol.Pool) int { return p.Queued + p.Blocked }

// history is a pool's last few slots.
type history struct {
	slots []span // oldest first
	open  span   // the slot being filled

	sampled time.Time
	totals  flow // as the open slot began
	held    int  // tasks waiting or running, likewise
}

// add takes a sample, and reports whether it closed a slot.
func (h *history) add(at time.Time, p *protocol.Pool, proc *protocol.Process) bool {
	held := waiting(p) + p.Active
	if h.sampled.IsZero() {
		h.sampled, h.totals, h.held = at, flowOf(p, proc), held
		return false
	}
	dt := at.Sub(h.sampled).Seconds()
	if dt <= 0 {
		return false
	}
	h.sampled = at
	h.open = h.open.then(sampleSpan(dt, p, proc))
	if h.open.seconds < slotLength.Seconds() {
		return false
	}

	slot, totals := h.open, flowOf(p, proc)
	slot.flow, slot.growth = totals.minus(h.totals), float64(held-h.held)
	h.open, h.totals, h.held = span{}, totals, held

	// Leave out the losses that no lack of workers caused.
	if p.Scheduler || p.State != protocol.Running {
		slot.refused = 0
	}
	if slot.backlogged == 0 {
		slot.skipped = 0
		if p.Settings.MaxQueueWait == 0 {
			slot.expired = 0
		}
	}

	switch len(h.slots) {
	case 0:
		h.slots = make([]span, 0, maxSlots)
	case maxSlots:
		h.keep(maxSlots - 1)
	}
	h.slots = append(h.slots, slot)
	return true
}

func sampleSpan(dt float64, p *protocol.Pool, proc *protocol.Process) span {
	s := span{
		seconds:      dt,
		active:       dt * float64(p.Active),
		leastWaiting: float64(waiting(p)),
		leastWait:    p.OldestQueued.Seconds(),
	}
	if waiting(p) > 0 {
		s.backlogged = dt
	}
	// A submitter that pauses between tasks is not always caught waiting.
	full := p.Settings.Rejection == protocol.Block && p.Queued > 0 && float64(p.Queued) >= 0.8*float64(p.Settings.QueueCapacity)
	if (p.Blocked > 0 || full) && !p.Scheduler {
		s.blocked = dt
	}
	if proc.CPU != nil {
		s.cpu = timing{dt, dt * *proc.CPU}
	}
	if proc.HostCPU != nil {
		s.hostCPU = timing{dt, dt * *proc.HostCPU}
	}
	return s
}

// keep forgets all but the last n slots.
func (h *history) keep(n int) {
	n = min(n, len(h.slots))
	h.slots = h.slots[:copy(h.slots, h.slots[len(h.slots)-n:])]
}

func (h *history) latest() *span { return &h.slots[len(h.slots)-1] }

// last returns the latest slots that cover about the given seconds, or all
// that there are.
func (h *history) last(seconds float64) span {
	var s span
	for i := len(h.slots) - 1; i >= 0 && !s.covers(seconds); i-- {
		s = s.then(h.slots[i])
	}
	return s
}

func (s span) covers(seconds float64) bool { return s.seconds >= seconds-slotLength.Seconds()/2 }
