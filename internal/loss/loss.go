// Package loss knows which settings let a pool lose tasks. A change that makes
// that worse has to be confirmed. Viewers ask too, for agents that predate the rule.
package loss

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A risk is the worst that a pool's settings can do to a task.
type risk int

const (
	none    risk = iota
	refused      // its submitter is told
	dropped      // after its submitter was told that it would run
)

// endlessQueue is more places than the tasks of one name will fill.
const endlessQueue = 1 << 20

// neverFull reports whether there is always room for a task whose name has a limit, or NoLimit.
func neverFull(s protocol.Settings, limit int, scheduler bool) bool {
	if limit != protocol.NoLimit && limit < s.MaxWorkers {
		// It has the same share of the queue as of the workers.
		return s.QueueCapacity == protocol.Unbounded && int64(s.QueueCapacity)*int64(limit) >= endlessQueue*int64(s.MaxWorkers)
	}
	// A scheduler's queue holds tasks that are not due, which no worker can take.
	return s.QueueCapacity == protocol.Unbounded || s.MaxWorkers == protocol.Unbounded && !scheduler && !s.Paused
}

func riskOf(s protocol.Settings, limit int, scheduler bool) risk {
	switch {
	case s.MaxQueueWait > 0:
		return dropped
	case neverFull(s, limit, scheduler):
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
	from, to := p.Settings, patch.Apply(p.Settings)
	worsens := func(tasks, full string, limitWas, limit int) string {
		was, becomes := riskOf(from, limitWas, p.Scheduler), riskOf(to, limit, p.Scheduler)
		if becomes <= was {
			return ""
		}
		now, then := "loses no task", "refuse "+tasks+" when "+full
		if was == refused {
			now = "runs every task that it accepts"
		}
		switch {
		case to.MaxQueueWait > 0:
			then = "drop tasks that have waited " + protocol.FormatSetting(to.MaxQueueWait)
		case becomes == dropped:
			then = "accept " + tasks + " and drop them when " + full
		}
		return fmt.Sprintf("pool %q %s, but with %v it would %s", p.Name, now, protocol.Diff(from, to), then)
	}
	warning := worsens("tasks", "it is full", protocol.NoLimit, protocol.NoLimit)
	limits := to.NameLimits.Map()
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		tasks := fmt.Sprintf("%q tasks", protocol.Task{Name: name}.Label())
		warning = cmp.Or(warning, worsens(tasks, "they have their share of it", from.NameLimits.Of(name), limits[name]))
	}
	return warning
}
