package pool

import (
	"fmt"
	"time"
)

// Settings are what can be changed in a running pool. They mean what they do in
// [Config], but hold the values in force: zero never stands for a default.
type Settings struct {
	CoreWorkers   int
	MaxWorkers    int
	QueueCapacity int
	KeepAlive     time.Duration
	CoreTimeout   bool
	Growth        Growth
	Rejection     Rejection
	MaxQueueWait  time.Duration
	RenewalDelay  time.Duration
	Adaptive      bool
}

// Settings returns the settings in force.
func (p *Pool) Settings() Settings {
	p.out.mu.Lock()
	defer p.out.mu.Unlock()
	return p.out.settings
}

// Update changes any of the settings in one step, and returns those in force.
// If edit returns an error, or the result is invalid ([ErrInvalidConfig]),
// nothing changes. If someone else changes the settings while edit runs, it is
// called again with the new ones.
//
// A change disturbs no running task and drops no queued one, except those that
// have waited longer than a new MaxQueueWait. Settings can be changed while a
// pool drains; after it has terminated, Update returns [ErrShutdown].
func (p *Pool) Update(edit func(*Settings) error) (Settings, error) {
	for {
		old := p.Settings()
		s := old
		if err := edit(&s); err != nil {
			return old, err
		}
		if err := p.Check(s); err != nil {
			return old, err
		}
		p.lock()
		terminated, current := p.out.state == Terminated, p.out.settings == old
		if current && !terminated {
			p.applyLocked(s)
		}
		p.unlock()
		if terminated {
			return old, p.errShutdown
		}
		if current {
			return s, nil
		}
	}
}

// ResizePool sets the core and the maximum number of workers together. Queued
// tasks start at once on the workers that they gain. Workers above a lower
// maximum end as they finish their tasks.
func (p *Pool) ResizePool(core, max int) error {
	if p.config.Ordered {
		return p.invalid("an ordered pool has one worker and cannot be resized")
	}
	_, err := p.Update(func(s *Settings) error {
		s.CoreWorkers, s.MaxWorkers = core, max
		return nil
	})
	return err
}

// ResizeQueue sets the queue's capacity. Tasks past a lower capacity stay, and
// the queue counts as full until it is shorter than that.
func (p *Pool) ResizeQueue(capacity int) error {
	_, err := p.Update(func(s *Settings) error {
		s.QueueCapacity = capacity
		return nil
	})
	return err
}

// Check returns the reason, matching [ErrInvalidConfig], for which the pool
// would refuse s, or nil.
func (p *Pool) Check(s Settings) error {
	switch {
	case s.CoreWorkers < 0:
		return p.invalid("CoreWorkers (%d) is negative", s.CoreWorkers)
	case s.MaxWorkers < 1:
		return p.invalid("MaxWorkers (%d) must be at least 1", s.MaxWorkers)
	case s.MaxWorkers < s.CoreWorkers:
		return p.invalid("MaxWorkers (%d) is below CoreWorkers (%d); raise it or lower CoreWorkers", s.MaxWorkers, s.CoreWorkers)
	case s.MaxWorkers > Unbounded:
		return p.invalid("MaxWorkers (%d) is above the limit of %d", s.MaxWorkers, Unbounded)
	case s.QueueCapacity < 0:
		return p.invalid("QueueCapacity (%d) is negative; use 0 for direct hand-off or Unbounded for no bound", s.QueueCapacity)
	case s.QueueCapacity > Unbounded:
		return p.invalid("QueueCapacity (%d) is above Unbounded (%d)", s.QueueCapacity, Unbounded)
	case s.QueueCapacity == 0 && p.out.timers != nil:
		return p.invalid("a scheduler's QueueCapacity counts its pending tasks, so it must be at least 1")
	case s.KeepAlive <= 0:
		return p.invalid("KeepAlive (%v) must be above 0", s.KeepAlive)
	case s.MaxQueueWait < 0:
		return p.invalid("MaxQueueWait (%v) is negative; use 0 to turn it off", s.MaxQueueWait)
	case s.RenewalDelay == 0:
		return p.invalid("RenewalDelay must be above 0, or negative to turn renewal off")
	case s.Growth != Eager && s.Growth != QueueFirst:
		return p.invalid("Growth is %v", s.Growth)
	case s.Rejection < Abort || s.Rejection > DiscardOldest:
		return p.invalid("Rejection is %v", s.Rejection)
	case p.config.Ordered && s.MaxWorkers != 1:
		return p.invalid("an ordered pool has one worker, so MaxWorkers cannot be %d", s.MaxWorkers)
	case p.config.Ordered && s.Rejection == CallerRuns:
		return p.invalid("an ordered pool cannot use CallerRuns, which would run a task out of turn")
	case p.config.Ordered && s.Adaptive:
		return p.invalid("an ordered pool has one worker and keeps its order, so it cannot be adaptive")
	}
	return nil
}

func (p *Pool) invalid(format string, args ...any) error {
	return fmt.Errorf("pool %q: %w: %s", p.name, ErrInvalidConfig, fmt.Sprintf(format, args...))
}

func (p *Pool) applyLocked(s Settings) {
	o := &p.out
	p.settleLocked() // what the old settings promised still holds
	if s.RenewalDelay != o.settings.RenewalDelay {
		o.renewal.pace(s.RenewalDelay)
	}
	if s.MaxWorkers != o.settings.MaxWorkers {
		o.keepUpTo = s.MaxWorkers + o.seats.lent
	}
	o.settings = s
	o.flood.end()
	o.reasons = newReasons(p.name, s)
	p.in.maxWait = s.MaxQueueWait
	o.startBelow = s.MaxWorkers
	if s.Growth == QueueFirst && !s.Adaptive {
		o.startBelow = max(s.CoreWorkers, 1)
	}
	p.retireIdleLocked(len(o.workers) - o.keepUpTo)
	now := p.now()
	p.applyAdaptiveLocked(now)
	p.openSeatsLocked(now)
	p.unblockLocked(func(s *submitter) bool { return !s.timed && !p.blocksLocked(&s.entry) })
	p.planLocked(now)
}
