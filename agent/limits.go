package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Limits bound what viewers can do. A zero field has its default.
type Limits struct {
	// MaxWorkers and QueueCapacity are the largest sizes that a viewer may give
	// a pool. The default is ten times the size that it was registered with: for
	// workers at least 64 and, unless registered with more, at most 2,000; for
	// the queue at least 10,000.
	MaxWorkers, QueueCapacity int

	// Locked are the settings that viewers may not change in any pool, named as
	// in pool.Settings ("MaxQueueWait") or as lifeguardctl's flags
	// ("max-queue-wait"). "*" stands for all.
	Locked []string

	Pools   map[string]PoolLimits // by name
	Viewers int                   // connected at once; default: 32
}

// PoolLimits are the [Limits] of one pool.
type PoolLimits struct {
	MaxWorkers, QueueCapacity int      // in place of those for all pools
	Locked                    []string // besides those for all pools
}

func (l Limits) clone() Limits {
	l.Locked, l.Pools = slices.Clone(l.Locked), maps.Clone(l.Pools)
	for name, own := range l.Pools {
		own.Locked = slices.Clone(own.Locked)
		l.Pools[name] = own
	}
	return l
}

func (l Limits) check() error {
	var errs []error
	if min(l.MaxWorkers, l.QueueCapacity, l.Viewers) < 0 {
		errs = append(errs, errors.New("the Limits cannot be negative; use 0 for a default"))
	}
	if _, err := settingKeys(l.Locked); err != nil {
		errs = append(errs, fmt.Errorf("in Limits.Locked, %w", err))
	}
	for _, name := range slices.Sorted(maps.Keys(l.Pools)) {
		own := l.Pools[name]
		if min(own.MaxWorkers, own.QueueCapacity) < 0 {
			errs = append(errs, fmt.Errorf("the Limits of pool %q cannot be negative; use 0 for a default", name))
		}
		if _, err := settingKeys(own.Locked); err != nil {
			errs = append(errs, fmt.Errorf("in the Locked of pool %q, %w", name, err))
		}
	}
	return errors.Join(errs...)
}

func settingKeys(typed []string) (keys []protocol.SettingKey, err error) {
	for _, name := range typed {
		settings := protocol.AllSettings()
		if strings.TrimSpace(name) != "*" {
			one, err := protocol.FindSetting(name)
			if err != nil {
				return nil, err
			}
			settings = []protocol.Setting{one}
		}
		for _, s := range settings {
			keys = append(keys, s.Key)
		}
	}
	return keys, nil
}

func (l Limits) of(pool string, registered protocol.Settings) protocol.Limits {
	own, standard := ownOf(l.Pools, pool), snapshot.DefaultLimits(registered)
	return protocol.Limits{
		MaxWorkers:    cmp.Or(own.MaxWorkers, l.MaxWorkers, standard.MaxWorkers),
		QueueCapacity: cmp.Or(own.QueueCapacity, l.QueueCapacity, standard.QueueCapacity),
	}
}

func (l Limits) locked(pool string) []protocol.SettingKey {
	keys, _ := settingKeys(slices.Concat(l.Locked, ownOf(l.Pools, pool).Locked)) // check has passed them
	return keys
}
