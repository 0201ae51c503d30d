package part

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A View is what every page is given: one reading of the chosen instances, which does not change.
type View struct {
	Chosen []viewer.Instance
	Pools  []viewer.Pool
	Pool   *viewer.Pool // the open one, if it exists
	Replay bool
	Now    time.Time

	// Events reads those of the open pool, or else of the chosen instances.
	Events func() []viewer.Event
}

// Fleet reports whether several instances are chosen.
func (v *View) Fleet() bool { return len(v.Chosen) > 1 }

// HasData reports whether any chosen instance has sent a sample.
func (v *View) HasData() bool {
	return slices.ContainsFunc(v.Chosen, func(in viewer.Instance) bool { return in.Frame != nil })
}

// Live reports whether any chosen instance is sending samples.
func (v *View) Live() bool {
	return slices.ContainsFunc(v.Chosen, func(in viewer.Instance) bool { return in.Status == viewer.Live })
}
