// Package scene knows where in the window the user is, and reads from a monitor
// what there is to see from there.
package scene

import (
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Location is where the user is.
type Location struct {
	Instance viewer.ID
	All      bool   // all instances, added up
	App      string // with All, only those of this application
	Section  intent.Section
	Pool     viewer.PoolKey
	Tab      intent.Tab
	Capture  *viewer.Event // the stacks to show in the Workers tab, in place of the present ones
}

// A Scene is one reading of a monitor.
type Scene struct {
	*part.View
	At        Location
	Monitor   *viewer.Monitor
	Instances []viewer.Instance // all that the monitor has
	IDs       []viewer.ID       // of Chosen; empty for all

	// AllEvents returns those of the chosen instances. They are read once, so that the sidebar and the page agree.
	AllEvents func() []viewer.Event
}

func read(m *viewer.Monitor, replay bool, at Location) *Scene {
	s := &Scene{View: &part.View{Replay: replay}, At: at, Monitor: m, Instances: m.Instances()}
	s.AllEvents = sync.OnceValue(func() []viewer.Event { return m.Events("", s.IDs...) })
	s.Events = s.AllEvents
	if len(s.Instances) == 0 {
		return s
	}
	s.Chosen = s.Instances
	if at.All && at.App != "" {
		s.chooseApp()
	} else if !at.All || len(s.Instances) == 1 {
		i := slices.IndexFunc(s.Instances, func(in viewer.Instance) bool { return in.ID == at.Instance })
		if i < 0 && !at.All && at.Instance != "" {
			// Another instance's pool must not take the place of the one that the user is working on.
			s.At = Location{}
		}
		i = max(i, 0)
		s.At.Instance = s.Instances[i].ID
		s.Chosen, s.IDs = s.Instances[i:i+1], []viewer.ID{s.At.Instance}
	}
	s.Pools, s.Now = m.Pools(s.IDs...), m.Now(s.IDs...)
	if i := s.indexOf(s.At.Pool); i >= 0 && s.At.Section == intent.Pool {
		s.Pool = &s.Pools[i]
		s.Events = sync.OnceValue(func() []viewer.Event { return m.Events(s.Pool.Name, s.Pool.Scope...) })
	}
	return s
}

func (s *Scene) chooseApp() {
	s.Chosen = slices.DeleteFunc(slices.Clone(s.Instances), func(in viewer.Instance) bool { return in.App != s.At.App })
	for i := range s.Chosen {
		s.IDs = append(s.IDs, s.Chosen[i].ID)
	}
	if len(s.Chosen) == 0 {
		s.At, s.Chosen = Location{All: true}, s.Instances
	}
	s.At.Instance = s.Chosen[0].ID
}

func (s *Scene) indexOf(key viewer.PoolKey) int {
	return slices.IndexFunc(s.Pools, func(p viewer.Pool) bool { return p.Key == key })
}

// Onset is when the open pool's trouble began, or zero if it has none.
func (s *Scene) Onset() time.Time {
	if s.Pool.InTrouble() {
		return s.Pool.Diagnosis.Since
	}
	return time.Time{}
}

// Has reports whether the open pool has a tab.
func (s *Scene) Has(t intent.Tab) bool {
	return s.Pool != nil &&
		(t != intent.Jobs || s.Pool.Scheduler) &&
		(t != intent.Instances || s.Fleet()) &&
		(t != intent.Compare || len(s.Pools) > 1 || len(s.Instances) > 1) &&
		(t.Main() != intent.Tasks || s.Pool.Reports(protocol.FigureTasks)) &&
		(t != intent.Workers || s.Pool.Supports(protocol.OpWorkers))
}

// Tab is the one on show: the one that was chosen, if the open pool has it.
func (s *Scene) Tab() intent.Tab {
	if s.Has(s.At.Tab) {
		return s.At.Tab
	}
	return intent.Charts
}

// A Subject is the pool that the user is working on, and on which instances.
type Subject struct {
	monitor  *viewer.Monitor
	instance viewer.ID // empty for all
	pool     viewer.PoolKey
}

// Subject stays the same as the user goes between sections and tabs.
func (s *Scene) Subject() Subject {
	if s.Fleet() {
		return Subject{s.Monitor, "", s.At.Pool}
	}
	return Subject{s.Monitor, s.At.Instance, s.At.Pool}
}
