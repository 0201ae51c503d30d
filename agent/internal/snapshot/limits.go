package snapshot

import "github.com/lifeguard-pools/lifeguard/protocol"

// DefaultLimits returns the largest sizes that a viewer may give a pool that
// was registered with s.
func DefaultLimits(s protocol.Settings) protocol.Limits {
	const (
		growth = 10

		// Each worker may hold a thread, and Go ends a process that has 10,000.
		leastWorkers, mostWorkers = 64, 2000
		leastQueue                = 10_000
	)
	workers := min(max(growth*int64(s.MaxWorkers), leastWorkers), mostWorkers)
	queue := min(max(growth*int64(s.QueueCapacity), leastQueue), protocol.Unbounded-1)
	return protocol.Limits{MaxWorkers: max(int(workers), s.MaxWorkers), QueueCapacity: max(int(queue), s.QueueCapacity)}
}
