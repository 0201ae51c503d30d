// Package loss knows which settings let a pool lose tasks. A change that makes
// that worse has to be confirmed. Viewers ask too, for agents that predate the rule.
package loss

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A risk is the worst that a pool's settings can do to a task.
type risk int

const (
	none    risk = iota
	refused      // its submitter is told
	dropped      // after its submitter was told that it would run
)

func riskOf(s protocol.Settings, scheduler bool) risk {
	// A scheduler's queue holds tasks that are not due, which no worker can take.
	neverFull := s.QueueCapacity == protocol.Unbounded || s.MaxWorkers == protocol.Unbounded && !scheduler
	switch {
	case s.MaxQueueWait > 0:
		return dropped
	case neverFull:
		return none
	case s.Rejection == protocol.Discard || s.Rejection == protocol.DiscardOldest:
		return dropped
	case s.Rejection == protocol.Abort:
		return refused
	}
	return none
}

// Warning says how a patch would let p lose tasks in a worse way than it can
// now. If it would not, the warning is empty.
func Warning(p *protocol.Pool, patch protocol.Patch) string {
	to := patch.Apply(p.Settings)
	was, becomes := riskOf(p.Settings, p.Scheduler), riskOf(to, p.Scheduler)
	if becomes <= was {
		return ""
	}
	now, then := "loses no task", "refuse tasks when it is full"
	if was == refused {
		now = "runs every task that it accepts"
	}
	switch {
	case to.MaxQueueWait > 0:
		then = "drop tasks that have waited " + protocol.FormatSetting(to.MaxQueueWait)
	case becomes == dropped:
		then = "accept tasks and drop them when it is full"
	}
	return fmt.Sprintf("pool %q %s, but with %v it would %s", p.Name, now, protocol.Diff(p.Settings, to), then)
}
