package watch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lifeguard-pools/lifeguard/agent/internal/alert"
	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/agent/internal/waits"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A watched is a registered source.
type watched struct {
	name    string
	source  source.Source
	tunable source.Tunable // nil if it cannot be changed
	service pool.Service   // nil for a source of another kind
	frames  []string       // in which goroutines wait for it
	lacking []protocol.Op
	locked  []protocol.SettingKey
	turn    *guard.Turn

	// Guarded by turn.
	reworded      snapshot.Texts[errorKey, string]
	errors        snapshot.Failures
	workersListed time.Time

	// Guarded by the watch's mu.
	epoch      uint64
	removed    bool
	sample     protocol.Pool     // the latest, with any settings that the agent has given it since
	sampled    time.Time         // or, if it has never answered, when it was added
	unseen     bool              // the doctor and the alarms have yet to see the sample
	workers    []protocol.Worker // likewise, if the doctor needs them
	failure    string            // of the latest reading
	passedOver int               // frames in a row that had no new sample
	diagnosis  protocol.Diagnosis
	alarms     *alert.Alarms
	mute       mute
	examined   protocol.Settings // as the doctors last saw them

	callers  waits.Callers
	census   waits.Census
	waitsFor []protocol.Dependency

	// Likewise, and set with the first sample.
	doctor *diagnose.Doctor
	meter  *trial.Meter
	ledger ledger

	renewals uint64    // workers that the renewals seen so far replace
	changes  []*change // those that can still be undone, oldest first; changed only in turn
	latest   *change   // the one whose effect is being measured
	blame    *blame    // while it is being checked

	stacksOwed  bool
	stacksTaken time.Time
}

func (p *watched) hasAnswered() bool { return p.meter != nil }

func (w *Watch) newWatched(s source.Source) (*watched, error) {
	p := &watched{source: s, turn: guard.NewTurn(), sampled: w.now()}
	if guard.IsNil(s) {
		return nil, errors.New("the source is nil")
	}
	if made, ok := s.(interface{ Validate() error }); ok {
		if err := made.Validate(); err != nil {
			return nil, err
		}
	}
	if own, ok := s.(*snapshot.Service); ok {
		if p.service = own.Pool; guard.IsNil(p.service) {
			return nil, errors.New("the pool is nil")
		}
	}
	if p.name = s.Name(); p.name == "" || len(p.name) > protocol.MaxNameLength || !utf8.ValidString(p.name) {
		return nil, fmt.Errorf("the pool name %.60q must be 1 to %d bytes of UTF-8", p.name, protocol.MaxNameLength)
	}
	p.mute = mute{held: map[protocol.AlertKind]protocol.Event{}, sent: map[protocol.AlertKind]protocol.Verdict{}}
	p.tunable, _ = s.(source.Tunable)
	if awaited, ok := s.(source.Awaited); ok {
		p.frames = awaited.WaitFrames()
	}
	for _, command := range protocol.AllOps() {
		if !handlers[command.Op].suits(p) {
			p.lacking = append(p.lacking, command.Op)
		}
	}
	p.sample, p.locked = unknownSample(p.name), w.config.Locked(p.name)
	return p, nil
}

// Add starts to watch a source. It takes the place of one of the same name that
// has been shut down.
func (w *Watch) Add(s source.Source) error {
	p, err := w.newWatched(s)
	if err != nil {
		return err
	}
	asked := []*watched{p}
	if old := w.named(p.name); old != nil {
		asked = append(asked, old)
	}
	w.refresh(asked, callerPatience)

	var replaced []*watched
	w.locked(func() { replaced, err = w.addLocked(p) })
	w.release(whyRemoved, replaced...)
	if err == nil && w.config.State != nil && len(w.config.State.Of(p.name)) > 0 {
		w.refresh(asked[:1], callerPatience) // so that it has its kept changes before its first task
	}
	return err
}

func (w *Watch) addLocked(p *watched) (replaced []*watched, err error) {
	i, taken := search(w.pools, p.name)
	switch {
	case w.closed:
		return nil, ErrClosed
	case taken && w.pools[i].sample.State == protocol.Running:
		return nil, fmt.Errorf("a running pool named %q is already registered; remove it or choose another name", p.name)
	case taken:
		replaced = []*watched{w.pools[i]}
		w.removeLocked(i)
	case len(w.pools) == protocol.MaxPools:
		return nil, fmt.Errorf("pool %q is over the limit of %d pools; remove those that have ended", p.name, protocol.MaxPools)
	}
	w.lastEpoch++
	p.epoch, p.alarms = w.lastEpoch, alert.New(w.config.Alerts(p.name), p.sampled, &p.sample)
	w.pools = slices.Concat(w.pools[:i], []*watched{p}, w.pools[i:])
	w.nudgeLocked()
	return replaced, nil
}

const whyRemoved = "the pool was removed from the agent"

// Remove undoes the named pool's trials and stops watching it. It reports
// whether there was such a pool.
func (w *Watch) Remove(name string) bool {
	var removed []*watched
	w.locked(func() {
		if i, ok := search(w.pools, name); ok && !w.closed {
			removed = []*watched{w.pools[i]}
			w.removeLocked(i)
		}
	})
	w.release(whyRemoved, removed...)
	return removed != nil
}

func (w *Watch) removeLocked(i int) {
	p := w.pools[i]
	p.removed, w.pools = true, slices.Concat(w.pools[:i], w.pools[i+1:])
	w.alertLocked(p, p.alarms.End())
	for _, c := range w.trials {
		c.judge.Forget(p.meter)
	}
	w.nudgeLocked()
}

func (w *Watch) all() []*watched {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pools
}

// Pools returns the sources that are pools or schedulers, by name.
func (w *Watch) Pools() (services []pool.Service) {
	for _, p := range w.all() {
		if p.service != nil {
			services = append(services, p.service)
		}
	}
	return services
}

// Diagnosis returns the latest diagnosis of the named pool.
func (w *Watch) Diagnosis(name string) (d protocol.Diagnosis, found bool) {
	p := w.named(name)
	if p != nil {
		w.locked(func() { d = p.diagnosis })
	}
	return d, p != nil
}

func (w *Watch) named(name string) *watched {
	pools := w.all()
	if i, ok := search(pools, name); ok {
		return pools[i]
	}
	return nil
}

// meant finds a pool by its name as a person types it.
func (w *Watch) meant(typed string) (*watched, error) {
	pools := w.all()
	names := namesOf(pools)
	name, err := human.FindPool(typed, names)
	if err != nil {
		return nil, err
	}
	return pools[slices.Index(names, name)], nil
}

// Names returns those of all sources, in order.
func (w *Watch) Names() []string { return namesOf(w.all()) }

func namesOf(pools []*watched) []string {
	names := make([]string, len(pools))
	for i, p := range pools {
		names[i] = p.name
	}
	return names
}

func search(pools []*watched, name string) (int, bool) {
	return slices.BinarySearchFunc(pools, name, func(p *watched, name string) int { return strings.Compare(p.name, name) })
}
