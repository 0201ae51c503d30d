package snapshot

import (
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Settings returns s in its wire form.
func Settings(s pool.Settings) protocol.Settings {
	return protocol.Settings{
		CoreWorkers:   s.CoreWorkers,
		MaxWorkers:    s.MaxWorkers,
		QueueCapacity: s.QueueCapacity,
		KeepAlive:     s.KeepAlive,
		CoreTimeout:   s.CoreTimeout,
		Growth:        protocol.Growth(s.Growth.String()),
		Rejection:     protocol.Rejection(s.Rejection.String()),
		MaxQueueWait:  s.MaxQueueWait,
		RenewalDelay:  s.RenewalDelay,
	}
}

// ParseSettings is the reverse of [Settings]. It fails on a growth order or a
// rejection policy that does not exist.
func ParseSettings(s protocol.Settings) (pool.Settings, error) {
	growth, err := pool.ParseGrowth(string(s.Growth))
	if err != nil {
		return pool.Settings{}, err
	}
	rejection, err := pool.ParseRejection(string(s.Rejection))
	if err != nil {
		return pool.Settings{}, err
	}
	return pool.Settings{
		CoreWorkers:   s.CoreWorkers,
		MaxWorkers:    s.MaxWorkers,
		QueueCapacity: s.QueueCapacity,
		KeepAlive:     s.KeepAlive,
		CoreTimeout:   s.CoreTimeout,
		Growth:        growth,
		Rejection:     rejection,
		MaxQueueWait:  s.MaxQueueWait,
		RenewalDelay:  s.RenewalDelay,
	}, nil
}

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
