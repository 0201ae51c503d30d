package pool

import (
	"fmt"
	"slices"
	"time"
)

// renewal is the state of a pool's calls to ContextStopping.
type renewal struct {
	due     bool          // the next stale worker to finish a task is to be replaced
	nextAt  time.Duration // no worker is replaced before this
	begun   bool          // a worker has been replaced
	lastAt  time.Duration // when the latest was
	rounds  []round       // unfinished, oldest first
	renewed uint64
}

// A round waits for the lives up to lastLife to end.
type round struct {
	lastLife uint64
	left     int
	done     chan struct{}
}

// ContextStopping replaces every worker that was born before the call, one for
// each RenewalDelay, idle ones too and never during a task. Each closes its
// [Local] resources. The channel is closed when all of them are gone.
//
// It returns [ErrRenewalOff] if RenewalDelay is negative, and [ErrShutdown]
// after a shutdown.
func (p *Pool) ContextStopping() (<-chan struct{}, error) {
	p.lock()
	defer p.unlock()
	o, r := &p.out, &p.out.renewal
	switch {
	case o.state != Running:
		return nil, p.errShutdown
	case o.settings.RenewalDelay < 0:
		return nil, &reason{p.name, fmt.Errorf("%w; set a RenewalDelay above 0", ErrRenewalOff)}
	case o.lives == 0:
		return closed, nil
	case r.latest().lastLife != o.lastLife:
		r.rounds = append(r.rounds, round{lastLife: o.lastLife, left: o.lives, done: make(chan struct{})})
		now := p.now()
		p.advanceRenewalLocked(now)
		p.planLocked(now)
	}
	return r.latest().done, nil
}

func (r *renewal) latest() round {
	if len(r.rounds) == 0 {
		return round{}
	}
	return r.rounds[len(r.rounds)-1]
}

func (r *renewal) stale(l *life) bool { return l.id <= r.latest().lastLife }

// alarm is when the renewal next needs the housekeeper.
func (r *renewal) alarm() time.Duration {
	if len(r.rounds) == 0 || r.due {
		return never
	}
	return r.nextAt
}

func (r *renewal) ended(l *life) {
	if l.renewed {
		r.renewed++
	}
	for i := range r.rounds {
		if round := &r.rounds[i]; l.id <= round.lastLife {
			if round.left--; round.left == 0 {
				close(round.done)
			}
		}
	}
	r.rounds = slices.DeleteFunc(r.rounds, func(round round) bool { return round.left == 0 })
	r.due = r.due && len(r.rounds) > 0
}

// advanceRenewalLocked replaces an idle worker if one is due, or else leaves
// word for a busy one.
func (p *Pool) advanceRenewalLocked(now time.Duration) {
	o, r := &p.out, &p.out.renewal
	if len(r.rounds) == 0 || now < r.nextAt {
		return
	}
	r.due = true
	if i := slices.IndexFunc(o.idle, func(w *worker) bool { return r.stale(w.life) }); i >= 0 {
		w := o.idle[i]
		o.idle = slices.Delete(o.idle, i, i+1)
		p.renewLocked(w, now)
		w.wake <- struct{}{}
	}
}

// renewLocked ends the life of a worker that is neither busy nor parked.
func (p *Pool) renewLocked(w *worker, now time.Duration) {
	r := &p.out.renewal
	w.life.renewed = true
	w.newLifeLocked()
	r.begun, r.lastAt = true, now
	r.pace(p.out.settings.RenewalDelay)
	p.setAlarmLocked(r.nextAt)
}

// pace puts the next replacement at delay after the last.
func (r *renewal) pace(delay time.Duration) {
	if delay < 0 { // turned off since this round began
		delay = defaultRenewalDelay
	}
	if r.begun {
		r.due, r.nextAt = false, later(r.lastAt, delay)
	}
}
