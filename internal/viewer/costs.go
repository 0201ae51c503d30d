package viewer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Cost is what the tasks of one name take from a pool.
type Cost struct {
	Name   string        `json:"name"`   // safe to show
	Total  protocol.Task `json:"total"`  // since the pool was made
	Recent protocol.Task `json:"recent"` // in the last [Window]

	// These are of the recent tasks, and mean nothing unless Known.
	Known   bool          `json:"known"`
	Done    float64       `json:"done"`    // successes a second
	Rate    float64       `json:"rate"`    // completed a second, failures too
	Wait    time.Duration `json:"wait"`    // the mean
	Run     time.Duration `json:"run"`     // the mean
	Workers float64       `json:"workers"` // how many workers they kept busy
	Share   float64       `json:"share"`   // their share of the pool's worker time, from 0 to 1

	TotalShare float64 `json:"totalShare"` // the same share since the pool was made

	// EndedOnly says that an older agent counts a task only once it has ended.
	// Those that have run for long are then a cost of their own, [StillRunning].
	EndedOnly bool `json:"endedOnly,omitempty"`

	totalSeconds float64
}

// HasName reports whether c is about one task name, which can be limited or cancelled.
func (c *Cost) HasName() bool { return !c.Total.Other && c.Name == c.Total.Label() }

// A Spread holds the percentiles of one task name. In a fleet each is that of the
// instance where it is highest, which the true one does not pass.
type Spread struct {
	Wait Percentiles `json:"wait"`
	Run  Percentiles `json:"run"`
}

// Spread returns c's percentiles: lately or, if total is set, since the pool was made.
func (c *Cost) Spread(total bool) Spread {
	s := c.Total.Recent
	if total {
		s = c.Total.Overall
	}
	return Spread{fromRanks(s.Wait), fromRanks(s.Run)}
}

func fromRanks(r protocol.Ranks) Percentiles {
	if r.P50 <= 0 {
		return Percentiles{}
	}
	middle := func(bucket int) time.Duration { return protocol.BucketMiddle(min(max(bucket, 1), protocol.MaxBucket)) }
	return Percentiles{Known: true, P50: middle(r.P50), P95: middle(r.P95), P99: middle(r.P99)}
}

// StillRunning is the name of the running tasks whose names are not known.
const StillRunning = "(still running)"

// Costs returns a pool's task names, those that take most of its workers first.
func (m *Monitor) Costs(pool string, ids ...ID) []Cost {
	m.mu.Lock()
	defer m.mu.Unlock()
	var ledger costLedger
	m.eachSampleLocked(pool, ids, func(_ *instance, p, old *protocol.Pool, seconds float64) { ledger.add(p, old, seconds) })
	return ledger.ranked()
}

// eachSampleLocked visits a pool on its live instances, or on all if none is.
// old is the sample that current figures count from, so many seconds before, or nil.
func (m *Monitor) eachSampleLocked(pool string, ids []ID, visit func(in *instance, p, old *protocol.Pool, seconds float64)) {
	scope := slices.DeleteFunc(slices.Clone(m.scopeLocked(ids)), func(in *instance) bool { return poolIn(in.latest, pool, 0) == nil })
	anyLive := slices.ContainsFunc(scope, func(in *instance) bool { return in.status == Live })
	for _, in := range scope {
		if in.status == Live || !anyLive {
			at := poolIndex(in.latest, pool, 0)
			old, _, seconds := in.base(&in.latest.Pools[at], at)
			visit(in, &in.latest.Pools[at], old, seconds)
		}
	}
}

// A costLedger adds up the costs of one pool's instances.
type costLedger struct {
	names   []protocol.Task // in step with costs
	costs   []Cost
	unnamed float64 // workers held by tasks that an older agent has not counted yet
}

// add takes in p, and what it has gained in the seconds since it was old.
func (l *costLedger) add(p, old *protocol.Pool, seconds float64) {
	endedOnly := !p.Reports(protocol.FigureBusy)
	workerSeconds := func(t protocol.Task) float64 {
		if endedOnly {
			return t.RunTime().Seconds
		}
		return t.BusySeconds
	}
	var busy float64
	for i, task := range p.Tasks {
		j := taskIndex(l.names, task, i)
		if j < 0 {
			blank := protocol.Task{Name: task.Name, Other: task.Other}
			j, l.names, l.costs = len(l.names), append(l.names, blank), append(l.costs, Cost{Name: task.Label(), Total: blank, Recent: blank})
		}
		task, c := rounded(task), &l.costs[j]
		c.Total, c.totalSeconds, c.EndedOnly = c.Total.Add(task), c.totalSeconds+workerSeconds(task), c.EndedOnly || endedOnly
		if old == nil {
			continue
		}
		if k := taskIndex(old.Tasks, task, i); k >= 0 {
			task = task.Sub(rounded(old.Tasks[k]))
		}
		workers := workerSeconds(task) / seconds
		if endedOnly && p.Settings.MaxWorkers > 0 {
			// A long task brings all of its time into the seconds in which it ends.
			workers = min(workers, float64(max(p.Settings.MaxWorkers, p.Workers)))
		}
		c.Known, c.Recent, c.Workers, busy = true, c.Recent.Add(task), c.Workers+workers, busy+workers
		c.Done += float64(task.Succeeded) / seconds
		c.Rate += float64(task.Completed()) / seconds
	}
	if endedOnly && old != nil && p.Reports(protocol.FigureTasks) && p.LongestRunning > Window {
		l.unnamed += max(1, math.Round(float64(gauge(p.Active))-busy))
	}
}

func (l *costLedger) ranked() []Cost {
	costs := l.costs
	if l.unnamed > 0 {
		costs = append(costs, Cost{Name: StillRunning, Known: true, Workers: l.unnamed, EndedOnly: true})
	}
	workers, total := math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat64
	for i := range costs {
		workers += costs[i].Workers
		total += costs[i].totalSeconds
	}
	for i := range costs {
		c := &costs[i]
		c.Wait, c.Run = c.Recent.Wait.Mean(), c.Recent.RunTime().Mean()
		c.Share, c.TotalShare = c.Workers/workers, c.totalSeconds/total
	}
	slices.SortFunc(costs, func(a, b Cost) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(b.TotalShare, a.TotalShare), CompareNames(a.Name, b.Name))
	})
	return costs
}

// rounded returns t with its sums within reason and as a recording keeps them, so that a replay
// shows the same figures.
func rounded(t protocol.Task) protocol.Task {
	const mostSeconds, microseconds = 1e12, 1e6
	for _, seconds := range []*float64{&t.Wait.Seconds, &t.RunSucceeded.Seconds, &t.RunFailed.Seconds, &t.RunInterrupted.Seconds, &t.BusySeconds} {
		*seconds = math.Round(min(max(*seconds, 0), mostSeconds)*microseconds) / microseconds
	}
	t.Running, t.LongestRunning = int(gauge(t.Running)), max(t.LongestRunning, 0).Truncate(time.Microsecond)
	return t
}

// taskIndex finds the row for t's name, looking first where it is likely to be.
func taskIndex(tasks []protocol.Task, t protocol.Task, likely int) int {
	for step := range tasks {
		if i := (likely + step) % len(tasks); tasks[i].Name == t.Name && tasks[i].Other == t.Other {
			return i
		}
	}
	return -1
}
