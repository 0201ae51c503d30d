package diagnose

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// slotLength is just under half a second, so that a sampler's jitter does
	// not add a whole sample to a slot.
	slotLength = 0.45
	maxSlots   = 32

	// A submitter that pauses between tasks is not always caught waiting, so
	// under Block a queue this full counts as holding one up.
	nearlyFull = 0.8
)

// A window is what happened over one slot or several.
type window struct {
	flow
	seconds     float64
	growth      float64 // change in the number of tasks that wait or run
	unscheduled float64 // tasks that a scheduler had no room to hold until they are due
	shed        float64 // of the expired tasks, those that an adaptive pool dropped
	outOfTurn   float64 // tasks that found the queue full of those that wait for their turn

	// Integrals over the samples.
	backlogged float64 // some task waited for a worker
	waiting    float64 // the tasks that did
	blocked    float64 // submitters waited for room
	active     float64

	cpu, childCPU, hostCPU timing // n is the time for which the figure was known

	leastWaiting float64 // the shortest backlog seen
	leastWait    float64 // the lowest age seen of the oldest queued task
}

// join returns the window of w and o together.
func (w window) join(o window) window {
	if w.seconds == 0 {
		return o
	}
	return window{
		flow:         w.plus(o.flow),
		seconds:      w.seconds + o.seconds,
		growth:       w.growth + o.growth,
		unscheduled:  w.unscheduled + o.unscheduled,
		shed:         w.shed + o.shed,
		outOfTurn:    w.outOfTurn + o.outOfTurn,
		backlogged:   w.backlogged + o.backlogged,
		waiting:      w.waiting + o.waiting,
		blocked:      w.blocked + o.blocked,
		active:       w.active + o.active,
		cpu:          w.cpu.plus(o.cpu),
		childCPU:     w.childCPU.plus(o.childCPU),
		hostCPU:      w.hostCPU.plus(o.hostCPU),
		leastWaiting: min(w.leastWaiting, o.leastWaiting),
		leastWait:    min(w.leastWait, o.leastWait),
	}
}

// arrivals is the number of tasks that wanted a worker. Counting them as they
// leave takes a scheduler's from their due time.
func (w window) arrivals() float64 { return max(0, w.finished+w.lost()+w.growth) }

// samplesOnlyPeaks sees bursts that keep step with the samples, and so show a backlog
// in each. It has turned over many times, and the waits add up to far less than it would need.
func (w window) samplesOnlyPeaks() bool {
	const turnovers = 4
	return w.leastWait < slotLength && w.wait.n >= turnovers*w.rate(w.waiting) && w.wait.sum < w.waiting/2
}

// rate turns a count in the window into a count a second.
func (w window) rate(n float64) float64 { return ratio(n, w.seconds) }

// covers reports whether w is as long as seconds, to the nearest slot.
func (w window) covers(seconds float64) bool { return reaches(w.seconds, seconds) }

func reaches(have, want float64) bool { return have >= want-slotLength/2 }

func backlogOf(p *protocol.Pool) int { return p.Queued + p.Blocked }

// history is a pool's last few slots.
type history struct {
	slots []window // oldest first
	open  window   // the slot being filled

	sampled  time.Time
	totals   flow // as the open slot began
	inFlight int  // tasks waiting or running, likewise
}

// add takes a sample, and reports whether it closed a slot.
func (h *history) add(at time.Time, p *protocol.Pool, proc *protocol.Process) bool {
	inFlight := backlogOf(p) + p.Active + p.Waiting
	if h.sampled.IsZero() {
		h.sampled, h.totals, h.inFlight = at, flowOfPool(p, proc), inFlight
		return false
	}
	dt := at.Sub(h.sampled).Seconds()
	if dt <= 0 {
		return false
	}
	h.sampled = at
	h.open = h.open.join(sampleWindow(dt, p, proc))
	if h.open.seconds < slotLength {
		return false
	}

	slot, totals := h.open, flowOfPool(p, proc)
	slot.flow, slot.growth = totals.minus(h.totals), float64(inFlight-h.inFlight)
	h.open, h.totals, h.inFlight = window{}, totals, inFlight
	slot.inferBacklog(p)

	// Leave out the losses that no lack of workers caused.
	if p.State != protocol.Running {
		slot.refused = 0
	}
	if p.Scheduler {
		slot.unscheduled, slot.refused = slot.refused, 0
	}
	if slot.backlogged == 0 {
		slot.skipped = 0
		if p.Settings.MaxQueueWait == 0 {
			slot.expired = 0
		}
	}
	if p.Settings.Adaptive {
		slot.shed = slot.expired
	}

	h.keep(maxSlots - 1)
	h.slots = append(h.slots, slot)
	return true
}

func sampleWindow(dt float64, p *protocol.Pool, proc *protocol.Process) window {
	cores := func(inUse *float64) timing {
		if inUse == nil {
			return timing{}
		}
		return timing{dt, dt * *inUse}
	}
	w := window{
		seconds:      dt,
		waiting:      dt * float64(backlogOf(p)),
		active:       dt * float64(p.Active),
		cpu:          cores(proc.CPU),
		childCPU:     cores(proc.ChildCPU),
		hostCPU:      cores(proc.HostCPU),
		leastWaiting: float64(backlogOf(p)),
		leastWait:    p.OldestQueued.Seconds(),
	}
	if backlogOf(p) > 0 {
		w.backlogged = dt
	}
	full := p.Settings.Rejection == protocol.Block && p.Queued > 0 && float64(p.Queued) >= nearlyFull*float64(p.Settings.QueueCapacity)
	if (p.Blocked > 0 || full) && !p.Scheduler {
		w.blocked = dt
	}
	return w
}

// keep forgets all but the last n slots.
func (h *history) keep(n int) { h.slots = lastOf(h.slots, n) }

// lastOf moves the last n of list to its front, and drops the rest.
func lastOf[T any](list []T, n int) []T {
	if len(list) <= n {
		return list
	}
	return list[:copy(list, list[len(list)-n:])]
}

func (h *history) latest() *window { return &h.slots[len(h.slots)-1] }

// last returns the latest slots that cover about the given seconds, or all
// that there are.
func (h *history) last(seconds float64) window {
	var w window
	for i := len(h.slots) - 1; i >= 0 && !w.covers(seconds); i-- {
		w = w.join(h.slots[i])
	}
	return w
}
