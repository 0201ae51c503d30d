package stacks

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	maxWorkers       = 2000
	maxStacks        = 50
	maxNamesPerStack = 50
)

// Group returns the workers of a pool as they are now, with their stacks grouped
// by likeness, in at most size bytes of JSON.
//
// A stack names only the workers that are still on the task that it shows. Tasks
// may be too short for that, so a new profile counts the others too.
func (p Profile) Group(of pool.Service, size int) *protocol.Workers {
	return p.group(time.Since(p.taken), of.Workers(), size)
}

func (p Profile) group(age time.Duration, infos []pool.WorkerInfo, size int) *protocol.Workers {
	var (
		workers = snapshot.Workers(infos)
		stacks  []protocol.Stack
		index   = map[*stack]int{}
	)
	for _, w := range infos {
		s, current := p.stackOf(w, age)
		if s == nil || !current && p.old {
			continue
		}
		if _, ok := index[s]; !ok {
			index[s], stacks = len(stacks), append(stacks, protocol.Stack{Workers: []string{}, Idle: s.idle, Calls: s.calls})
		}
		group := &stacks[index[s]]
		if group.Count++; current && len(group.Workers) < maxNamesPerStack {
			group.Workers = append(group.Workers, w.Name)
		}
	}
	slices.SortStableFunc(stacks, func(a, b protocol.Stack) int { return cmp.Compare(b.Count, a.Count) })

	// The stacks are the better evidence, so they choose first.
	stacks = fitting(stacks[:min(len(stacks), maxStacks)], size*3/4)
	listed := fitting(workers[:min(len(workers), maxWorkers)], size-encodedSize(stacks)-len(`{"workers":,"omitted":2147483647,"stacks":,"taken":}`)-encodedSize(p.taken))
	return &protocol.Workers{Workers: listed, Omitted: len(workers) - len(listed), Stacks: stacks, Taken: p.taken}
}

// stackOf returns the stack that w had, if known, and whether w is still at what that shows.
func (p Profile) stackOf(w pool.WorkerInfo, age time.Duration) (s *stack, current bool) {
	c := p.workers[w.ID]
	if w.TaskID != 0 && w.Running >= age {
		return c.atWork(), true
	}
	s = cmp.Or(c.caller, c.own)
	return s, s != nil && s.idle && w.TaskID == 0
}

// fitting copies as many of the first items as fit size bytes of JSON.
func fitting[T protocol.Stack | protocol.Worker](items []T, size int) []T {
	size -= len("[]")
	for i, item := range items {
		if size -= encodedSize(item) + len(","); size < 0 {
			items = items[:i]
			break
		}
	}
	return append([]T{}, items...)
}

func encodedSize[T any](v T) int {
	data, _ := json.Marshal(v)
	return len(data)
}
