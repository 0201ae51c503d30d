package pool

import (
	"math"
	"time"
)

const (
	// clockTick bounds the age of a sampler's clock while it skips tasks.
	clockTick = 10 * time.Millisecond

	never = time.Duration(math.MaxInt64)
)

// later returns t+d, or never if that overflows.
func later(t, d time.Duration) time.Duration { return t + min(d, never-t) }

// One timer does all that a pool does by the clock. It is set only while there
// is something to do, so an idle pool costs nothing.

// setAlarmLocked makes sure that the housekeeper runs by the given time. It
// needs the inbox lock.
func (p *Pool) setAlarmLocked(at time.Duration) {
	if at < p.in.alarmAt {
		p.moveAlarmLocked(at)
	}
}

func (p *Pool) moveAlarmLocked(at time.Duration) {
	in := &p.in
	in.alarmAt = at
	switch wait := at - p.now(); {
	case wait <= 0: // a timer that is already due can crash the race detector under synctest
		go p.keepHouse()
	case in.alarm == nil:
		in.alarm = time.AfterFunc(wait, p.keepHouse)
	default:
		in.alarm.Reset(wait)
	}
}

func (p *Pool) keepHouse() {
	p.lock()
	defer p.unlock()
	o := &p.out
	if o.state == Terminated {
		return
	}
	now := p.now()
	p.in.alarmAt = never
	o.ticks++
	o.sampler.Tick(now)
	p.in.sampler.Tick(now)
	if !o.sampler.Flooded() {
		o.flood.end()
	}
	p.fireTimersLocked(now)
	p.timeOutLocked(now)
	p.advanceRenewalLocked(now)
	if o.adaptive != nil {
		o.adaptive.checkStallLocked(now)
	}
	p.planLocked(now)
	p.sweepLocked(now)
}

// planLocked sets the alarm for the next thing to do.
func (p *Pool) planLocked(now time.Duration) {
	o := &p.out
	next := min(p.timeoutLocked(), o.renewal.alarm(), p.nextSweepLocked(now))
	if o.sampler.Flooded() || p.in.sampler.Skipping() {
		next = min(next, now+clockTick)
	}
	if o.timers != nil {
		next = min(next, o.timers.next())
	}
	if o.adaptive != nil {
		next = min(next, o.adaptive.watchLocked(now))
	}
	p.setAlarmLocked(next)
}
