package pool

import "time"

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
	o.sampler.tick(now)
	p.in.sampler.tick(now)
	p.fireTimersLocked(now)
	p.timeOutLocked(now)
	p.advanceRenewalLocked(now)
	p.planLocked(now)
	p.sweepLocked(now)
}

// planLocked sets the alarm for the next thing to do.
func (p *Pool) planLocked(now time.Duration) {
	o := &p.out
	next := min(p.timeoutLocked(), o.renewal.alarm(), p.nextSweepLocked(now))
	if o.sampler.skipping() || p.in.sampler.skipping() {
		next = min(next, now+clockTick)
	}
	if o.timers != nil {
		next = min(next, o.timers.next())
	}
	p.setAlarmLocked(next)
}
