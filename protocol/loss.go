package protocol

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A risk is the worst that a pool's settings can do to a task.
type risk int

const (
	lossless risk = iota
	refused       // its submitter is told
	shed          // after it was accepted, but only if its caller waits and it is likely to be too late
	dropped       // after its submitter was told that it would run
)

// endlessQueue is more places than the tasks of one name will fill.
const endlessQueue = 1 << 20

// neverFull reports whether there is always room for a task whose name has a limit, or NoLimit.
func neverFull(s Settings, limit int, scheduler bool) bool {
	if limit != NoLimit && limit < s.MaxWorkers {
		// It has the same share of the queue as of the workers.
		return s.QueueCapacity == Unbounded && int64(s.QueueCapacity)*int64(limit) >= endlessQueue*int64(s.MaxWorkers)
	}
	// A scheduler's queue holds tasks that are not due, which no worker can take.
	return s.QueueCapacity == Unbounded || s.MaxWorkers == Unbounded && !scheduler && !s.Paused
}

// exposed are some of a pool's tasks: all of them, or those of a limited name.
type exposed struct {
	tasks, whenFull string // in words
	neverFull       bool
}

// riskOf returns the worst that any setting can do, and says what that is. Of
// two that are as bad, the later in the table speaks.
func riskOf(s Settings, e exposed) (worst risk, does string) {
	for _, row := range settingTable {
		if row.loses == nil {
			continue
		}
		if r, words := row.loses(s, e); r >= worst {
			worst, does = r, words
		}
	}
	return worst, does
}

// Narrows reports whether a pool can turn away tasks under s that it would have
// run under from. A pause and a name's limit are meant to, and do not count.
func (s Settings) Narrows(from Settings) bool {
	return slices.ContainsFunc(settingTable, func(row Setting) bool { return row.narrows != nil && row.narrows(from, s) })
}

// LossWarning says how a patch would let p lose tasks in a worse way than it can
// now. Such a change has to be confirmed. For any other the warning is empty.
func (p *Pool) LossWarning(patch Patch) string {
	from, to := p.Settings, patch.Apply(p.Settings)
	worsens := func(tasks, full string, limitWas, limit int) string {
		was, _ := riskOf(from, exposed{tasks, full, neverFull(from, limitWas, p.Scheduler)})
		becomes, then := riskOf(to, exposed{tasks, full, neverFull(to, limit, p.Scheduler)})
		if becomes <= was {
			return ""
		}
		now := [...]string{lossless: "loses no task", refused: "runs every task that it accepts", shed: "drops only tasks that would be too late"}[was]
		return fmt.Sprintf("pool %q %s, but with %v it would %s", p.Name, now, Diff(from, to), then)
	}
	warning := worsens("tasks", "it is full", NoLimit, NoLimit)
	before, limits := from.NameLimits.Map(), to.NameLimits.Map()
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		was, limited := before[name]
		if !limited {
			was = NoLimit
		}
		tasks := fmt.Sprintf("%q tasks", Task{Name: name}.Label())
		warning = cmp.Or(warning, worsens(tasks, "they have their share of it", was, limits[name]))
	}
	return warning
}
