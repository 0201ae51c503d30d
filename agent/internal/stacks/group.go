package stacks

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	maxWorkers       = 2000
	maxStacks        = 50
	maxNamesPerStack = 50
)

// Group returns the workers of the named pool, with their stacks grouped by
// likeness, in at most size bytes of JSON.
func (p Profile) Group(pool string, workers []protocol.Worker, size int) *protocol.Workers {
	stacks := []protocol.Stack{}
	for _, w := range workers {
		calls, idle := p[workerID{pool, w.Name}], w.TaskID == 0
		if calls == nil {
			continue // born since the profile
		}
		// Equal stacks share their calls, so their addresses tell them apart.
		i := slices.IndexFunc(stacks, func(s protocol.Stack) bool { return s.Idle == idle && &s.Calls[0] == &calls[0] })
		if i < 0 {
			i, stacks = len(stacks), append(stacks, protocol.Stack{Idle: idle, Calls: calls})
		}
		if stacks[i].Count++; stacks[i].Count <= maxNamesPerStack {
			stacks[i].Workers = append(stacks[i].Workers, w.Name)
		}
	}
	slices.SortStableFunc(stacks, func(a, b protocol.Stack) int { return cmp.Compare(b.Count, a.Count) })

	// The stacks are the better evidence, so they choose first.
	stacks = fitting(stacks[:min(len(stacks), maxStacks)], size*3/4)
	listed := fitting(workers[:min(len(workers), maxWorkers)], size-encodedSize(stacks)-len(`{"workers":,"omitted":2147483647,"stacks":}`))
	return &protocol.Workers{Workers: listed, Omitted: len(workers) - len(listed), Stacks: stacks}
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
