package gui

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A scene is one reading of the monitor, for the instances that are chosen.
type scene struct {
	monitor   *viewer.Monitor
	replay    bool
	instances []viewer.Instance // all that the monitor has
	chosen    []viewer.Instance
	ids       []viewer.ID // of chosen; empty for all
	pools     []viewer.Pool
	pool      *viewer.Pool // the open one, if it exists
	now       time.Time    // by the agents' clocks
}

func (w *Window) look() scene {
	s := scene{monitor: w.live}
	if w.player.replay != nil {
		s.monitor, s.replay = w.player.replay.Monitor, true
	}
	s.instances = s.monitor.Instances()
	if len(s.instances) == 0 {
		return s
	}
	s.chosen = s.instances
	if !w.place.fleet || len(s.instances) == 1 {
		i := slices.IndexFunc(s.instances, func(in viewer.Instance) bool { return in.ID == w.place.instance })
		i = max(i, 0)
		w.place.instance = s.instances[i].ID
		s.chosen, s.ids = s.instances[i:i+1], []viewer.ID{w.place.instance}
	}
	s.pools, s.now = s.monitor.Pools(s.ids...), s.monitor.Now(s.ids...)
	if i := slices.IndexFunc(s.pools, func(p viewer.Pool) bool { return p.Name == w.place.pool }); i >= 0 && w.place.section == poolSection {
		s.pool = &s.pools[i]
	}
	return s
}

func (s *scene) fleet() bool { return len(s.chosen) > 1 }

func (s *scene) hasData() bool {
	return slices.ContainsFunc(s.chosen, func(in viewer.Instance) bool { return in.Frame != nil })
}

func (s *scene) live() bool {
	return slices.ContainsFunc(s.chosen, func(in viewer.Instance) bool { return in.Status == viewer.Live })
}

// locked says why nothing can be changed, or is empty if something can.
func (s *scene) locked() string {
	switch {
	case s.replay:
		return "Controls are off in a recording."
	case slices.ContainsFunc(s.chosen, viewer.Instance.Controllable):
		return ""
	case s.live():
		return "Controls are off: view-only token."
	default:
		return "Controls are off: the link is down."
	}
}

// beatInterval is how often figures change. Faster is hard to read, and Fyne
// keeps a texture of every string for a minute.
const beatInterval = time.Second

// A pace lets charts move with every sample and figures once a beat, but shows
// a change of settings, verdict or link at once.
type pace struct {
	last  time.Time
	hash  maphash.Hash
	facts uint64
}

func (p *pace) beat(s *scene, force bool) bool {
	type poolFacts struct {
		name         string
		settings     protocol.Settings
		total        viewer.Sizes
		verdict      protocol.Verdict
		renewing     int
		stale, known bool
	}
	type linkFacts struct {
		status       viewer.Status
		data, synced bool
	}
	p.hash.Reset()
	for i := range s.pools {
		pool := &s.pools[i]
		maphash.WriteComparable(&p.hash, poolFacts{pool.Name, pool.Settings, pool.Total, pool.Diagnosis.Verdict, pool.RenewalPending, pool.Stale, pool.Current.Known})
	}
	for i := range s.instances {
		in := &s.instances[i]
		maphash.WriteComparable(&p.hash, linkFacts{in.Status, in.Frame != nil, in.Synced})
	}
	// A little early, so that the fourth sample of a second is not just missed.
	if facts := p.hash.Sum64(); force || facts != p.facts || time.Since(p.last) > beatInterval*9/10 {
		p.facts, p.last = facts, time.Now()
		return true
	}
	return false
}
