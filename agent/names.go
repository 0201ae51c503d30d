package agent

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
)

// registrationTime is how long an application has to register the pools that its
// Config names. A name that is still unused then is probably misspelt.
const registrationTime = 10 * time.Second

// keyOf finds a pool among settings by name, as a viewer finds a pool, so that
// a lock is not lost to a capital letter.
func keyOf[T any](byName map[string]T, pool string) (key string, found bool) {
	key, err := human.FindPool(pool, slices.Collect(maps.Keys(byName)))
	return key, err == nil
}

// ownOf returns a pool's own settings, which are zero if it has none.
func ownOf[T any](byName map[string]T, pool string) (own T) {
	if key, found := keyOf(byName, pool); found {
		own = byName[key]
	}
	return own
}

// unusedKeys returns the keys that stand for none of the pools, in order.
func unusedKeys[T any](byName map[string]T, pools []string) []string {
	unused := maps.Clone(byName)
	for _, pool := range pools {
		if key, found := keyOf(byName, pool); found {
			delete(unused, key)
		}
	}
	return slices.Sorted(maps.Keys(unused))
}

func (a *Agent) warnOfUnusedNames() {
	pools := a.watch.Names()
	warn := func(field string, names []string) {
		for _, name := range names {
			a.notifier.Log(slog.LevelWarn, field+" names no registered pool, so that entry does nothing until one has the name",
				slog.String("name", name), slog.Any("pools", pools))
		}
	}
	warn("Limits.Pools", unusedKeys(a.config.Limits.Pools, pools))
	warn("Alerts.Pools", unusedKeys(a.config.Alerts.Pools, pools))
	if a.state != nil {
		warn("StateFile", a.state.Unused(pools))
	}
}
