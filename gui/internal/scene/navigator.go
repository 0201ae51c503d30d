package scene

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A Navigator keeps the user's location. It is an [intent.Navigator].
type Navigator struct {
	moved  func()
	at     Location
	scene  *Scene // the latest
	wanted string // a pool's name as the user gave it, until it is found or given up
}

// NewNavigator returns a navigator that calls moved after each move.
func NewNavigator(moved func()) *Navigator {
	return &Navigator{moved: moved, scene: &Scene{View: new(part.View)}}
}

// Scene returns the latest reading.
func (n *Navigator) Scene() *Scene { return n.scene }

// Read takes a new reading. An error says that a wanted pool cannot be opened.
func (n *Navigator) Read(m *viewer.Monitor, replay bool) (err error) {
	if n.wanted != "" {
		err = n.findWanted(m)
	}
	n.scene = read(m, replay, n.at)
	n.at = n.scene.At
	return err
}

// Want opens the pool that a person means by typed, once an instance reports it.
func (n *Navigator) Want(typed string) {
	n.wanted = typed
	n.moved()
}

// Searching reports whether the wanted pool may yet be found.
func (n *Navigator) Searching() bool { return n.wanted != "" }

func (n *Navigator) findWanted(m *viewer.Monitor) error {
	// The instances are read first, so that one that answers just now is waited for.
	instances := m.Instances()
	found, err := viewer.FindPool(n.wanted, m.Pools())
	awaited := slices.ContainsFunc(instances, func(in viewer.Instance) bool { return in.Frame == nil && in.Err == nil })
	answered := slices.ContainsFunc(instances, func(in viewer.Instance) bool { return in.Frame != nil })
	if !answered || awaited && (err != nil || n.at.All) {
		return nil
	}
	if n.wanted = ""; err != nil {
		return err
	}
	if !n.at.All {
		has := func(m viewer.Member) bool { return m.Instance == n.at.Instance }
		if i := slices.IndexFunc(found, func(p viewer.Pool) bool { return slices.ContainsFunc(p.Members, has) }); i >= 0 {
			found = found[i : i+1]
		} else if len(found) == 1 {
			n.at.Instance = found[0].Telling().Instance
		}
	}
	if len(found) > 1 {
		return fmt.Errorf("%d apps have a pool named %q; say which, as in %q", len(found), found[0].Name, found[0].Label)
	}
	n.at.Section, n.at.Pool, n.at.Tab = intent.Pool, found[0].Key, intent.Charts
	return nil
}

// GoTo moves to a location.
func (n *Navigator) GoTo(to Location) {
	n.at, n.wanted = to, ""
	n.moved()
}

func (n *Navigator) move(edit func(to *Location)) {
	to := n.at
	to.Capture = nil
	edit(&to)
	n.GoTo(to)
}

// OpenSection implements [intent.Navigator].
func (n *Navigator) OpenSection(s intent.Section) { n.move(func(to *Location) { to.Section = s }) }

// OpenPool implements [intent.Navigator].
func (n *Navigator) OpenPool(key viewer.PoolKey) {
	if n.at.Section == intent.Pool {
		n.OpenTab(key, n.at.Tab)
	} else {
		n.OpenTab(key, intent.Charts)
	}
}

// OpenTab implements [intent.Navigator].
func (n *Navigator) OpenTab(key viewer.PoolKey, t intent.Tab) {
	n.move(func(to *Location) { to.Section, to.Pool, to.Tab = intent.Pool, key, t })
}

// OpenEvent implements [intent.Navigator].
func (n *Navigator) OpenEvent(e viewer.Event) {
	in, _ := n.scene.Monitor.Instance(e.Instance)
	n.move(func(to *Location) {
		to.Section, to.Pool, to.Tab = intent.Pool, viewer.PoolKey{App: in.App, Name: e.Pool}, intent.Charts
		if e.IsCapture() {
			to.Tab, to.Capture = intent.Workers, &e
		}
	})
}

// OpenInstance implements [intent.Navigator]. The open pool stays open if the instance has it.
func (n *Navigator) OpenInstance(id viewer.ID) {
	n.move(func(to *Location) {
		to.Instance, to.All, to.App = id, false, ""
		if to.Section == intent.Pool && !slices.ContainsFunc(n.scene.Monitor.Pools(id), func(p viewer.Pool) bool { return p.Key == to.Pool }) {
			to.Section = intent.Overview
		}
	})
}

// OpenFleet implements [intent.Navigator].
func (n *Navigator) OpenFleet() { n.OpenApp("") }

// OpenApp implements [intent.Navigator].
func (n *Navigator) OpenApp(name string) {
	n.move(func(to *Location) {
		if to.All, to.App = true, name; to.Section == intent.Pool && name != "" && name != to.Pool.App {
			to.Section = intent.Overview
		}
	})
}

// StepPool opens the next or the previous pool.
func (n *Navigator) StepPool(by int) {
	if s := n.scene; s.Pool != nil {
		n.OpenPool(s.Pools[(s.indexOf(s.Pool.Key)+by+len(s.Pools))%len(s.Pools)].Key)
	} else if len(s.Pools) > 0 {
		n.OpenPool(s.Pools[0].Key)
	}
}

// StepInstance chooses the next or the previous instance.
func (n *Navigator) StepInstance(by int) {
	if all := viewer.ByApp(n.scene.Instances); n.scene.Fleet() {
		n.OpenInstance(viewer.ByApp(n.scene.Chosen)[0].ID)
	} else if len(all) > 0 {
		i := slices.IndexFunc(all, func(in viewer.Instance) bool { return in.ID == n.at.Instance })
		n.OpenInstance(all[(i+by+len(all))%len(all)].ID)
	}
}

// StepTab opens the open pool's next tab.
func (n *Navigator) StepTab() {
	for t := n.scene.Tab() + 1; t <= intent.Compare; t++ {
		if n.scene.Has(t) {
			n.OpenTab(n.at.Pool, t)
			return
		}
	}
	n.OpenTab(n.at.Pool, intent.Charts)
}
