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

	// These are of the recent tasks.
	Rate    float64       `json:"rate"`    // completed a second
	Wait    time.Duration `json:"wait"`    // the mean
	Run     time.Duration `json:"run"`     // the mean
	Workers float64       `json:"workers"` // how many workers they kept busy
	Share   float64       `json:"share"`   // their share of the pool's run time, from 0 to 1

	TotalShare float64 `json:"totalShare"` // the same share since the pool was made
}

// Costs returns a pool's task names, those that take most of its workers first.
func (m *Monitor) Costs(pool string, ids ...ID) []Cost {
	m.mu.Lock()
	defer m.mu.Unlock()
	var scope []*instance
	anyLive := false
	for _, in := range m.scopeLocked(ids) {
		if poolIn(in.latest, pool, 0) != nil {
			scope, anyLive = append(scope, in), anyLive || in.status == Live
		}
	}
	var costs []Cost
	var names []protocol.Task
	for _, in := range scope {
		if anyLive && in.status != Live {
			continue
		}
		at := poolIndex(in.latest, pool, 0)
		p := &in.latest.Pools[at]
		old, _, seconds := in.base(p, at)
		for i, task := range p.Tasks {
			j := taskIndex(names, task, i)
			if j < 0 {
				blank := protocol.Task{Name: task.Name, Other: task.Other}
				j, names, costs = len(names), append(names, blank), append(costs, Cost{Name: task.Label(), Total: blank, Recent: blank})
			}
			task, c := rounded(task), &costs[j]
			c.Total = c.Total.Add(task)
			if old == nil {
				continue
			}
			if k := taskIndex(old.Tasks, task, i); k >= 0 {
				task = task.Sub(rounded(old.Tasks[k]))
			}
			c.Recent = c.Recent.Add(task)
			c.Rate += float64(task.Completed()) / seconds
			c.Workers += task.RunTime().Seconds / seconds
		}
	}
	return rank(costs)
}

func rank(costs []Cost) []Cost {
	workers, total := math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat64
	for i := range costs {
		workers += costs[i].Workers
		total += costs[i].Total.RunTime().Seconds
	}
	for i := range costs {
		c := &costs[i]
		c.Wait, c.Run = c.Recent.Wait.Mean(), c.Recent.RunTime().Mean()
		c.Share, c.TotalShare = c.Workers/workers, c.Total.RunTime().Seconds/total
	}
	slices.SortFunc(costs, func(a, b Cost) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(b.TotalShare, a.TotalShare), cmp.Compare(a.Name, b.Name))
	})
	return costs
}

// rounded returns t with its sums within reason and as a recording keeps them, so that a replay
// shows the same figures.
func rounded(t protocol.Task) protocol.Task {
	for _, timing := range []*protocol.Timing{&t.Wait, &t.RunSucceeded, &t.RunFailed, &t.RunInterrupted} {
		timing.Seconds = math.Round(min(max(timing.Seconds, 0), 1e12)*1e6) / 1e6
	}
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
