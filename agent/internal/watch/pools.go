package watch

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A watched is a registered pool.
type watched struct {
	service   pool.Service
	name      string
	epoch     uint64
	limits    protocol.Limits
	diagnosis atomic.Pointer[protocol.Diagnosis]

	// Guarded by the watch's mu.
	doctor   *diagnose.Doctor
	alarms   *alert.Alarms
	meter    *trial.Meter
	settings protocol.Settings // as last seen; any other are the application's doing
	renewals uint64            // workers that the renewals seen so far replace
	changes  []*change         // those that can still be undone, oldest first
	latest   *change           // the one whose effect is being measured

	stacksOwed  bool
	stacksTaken time.Time
}

func (p *watched) sample() protocol.Pool {
	s := snapshot.Pool(p.service)
	s.Epoch, s.Limits = p.epoch, p.limits
	return s
}

// Register adds a pool. It takes the place of a pool of the same name that has
// been shut down.
func (w *Watch) Register(s pool.Service) error {
	if v := reflect.ValueOf(s); s == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return errors.New("the pool is nil")
	}
	p := &watched{service: s, name: s.Name(), doctor: diagnose.New()}
	if p.name == "" || len(p.name) > protocol.MaxNameLength || !utf8.ValidString(p.name) {
		return fmt.Errorf("the pool name %.60q must be 1 to %d bytes of UTF-8", p.name, protocol.MaxNameLength)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return ErrClosed
	}
	if old := w.named(p.name); old != nil {
		if old.service.Stats().State == pool.Running {
			return fmt.Errorf("a running pool named %q is already registered; remove it or choose another name", p.name)
		}
		w.removeLocked(old)
	}
	pools := *w.pools.Load()
	if len(pools) == protocol.MaxPools {
		return fmt.Errorf("pool %q is over the limit of %d pools; remove those that have ended", p.name, protocol.MaxPools)
	}

	now, first := w.now(), p.sample()
	w.lastEpoch++
	p.epoch, p.limits = w.lastEpoch, w.config.Limits(p.name, first.Settings)
	p.settings, p.renewals = first.Settings, renewals(&first)
	p.meter, p.alarms = trial.NewMeter(now, &first), alert.New(w.config.Alerts, now, &first)
	p.diagnosis.Store(&protocol.Diagnosis{Verdict: protocol.Healthy, Since: now})
	i, _ := search(pools, p.name)
	w.pools.Store(new(slices.Concat(pools[:i], []*watched{p}, pools[i:])))
	w.nudgeLocked()
	return nil
}

// Remove undoes the named pool's trials and stops watching it. It reports
// whether there was such a pool.
func (w *Watch) Remove(name string) (found bool) {
	w.locked(func() {
		if p := w.named(name); p != nil {
			found = true
			w.removeLocked(p)
		}
	})
	return found
}

func (w *Watch) removeLocked(p *watched) {
	w.endTrialsLocked(p, "the pool was removed from the agent")
	w.alertLocked(p, p.alarms.End())
	pools := *w.pools.Load()
	i, _ := search(pools, p.name)
	w.pools.Store(new(slices.Concat(pools[:i], pools[i+1:])))
	w.nudgeLocked()
}

// Pools returns the registered pools, by name.
func (w *Watch) Pools() []pool.Service {
	var services []pool.Service
	for _, p := range *w.pools.Load() {
		services = append(services, p.service)
	}
	return services
}

// Diagnosis returns the latest diagnosis of the named pool.
func (w *Watch) Diagnosis(name string) (protocol.Diagnosis, bool) {
	if p := w.named(name); p != nil {
		return *p.diagnosis.Load(), true
	}
	return protocol.Diagnosis{}, false
}

func (w *Watch) named(name string) *watched {
	pools := *w.pools.Load()
	if i, ok := search(pools, name); ok {
		return pools[i]
	}
	return nil
}

// meant finds a pool by its name as a person types it.
func (w *Watch) meant(typed string) (*watched, error) {
	pools := *w.pools.Load()
	i, exact := search(pools, typed)
	if !exact {
		names := make([]string, len(pools))
		for i, p := range pools {
			names[i] = p.name
		}
		name, err := protocol.FindPool(typed, names)
		if err != nil {
			return nil, err
		}
		i, _ = search(pools, name)
	}
	return pools[i], nil
}

func search(pools []*watched, name string) (int, bool) {
	return slices.BinarySearchFunc(pools, name, func(p *watched, name string) int { return strings.Compare(p.name, name) })
}
