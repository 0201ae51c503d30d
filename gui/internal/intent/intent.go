// Package intent is all that a page can ask of the window. A page is given the
// interfaces that it needs, and has no other way out.
package intent

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Section is one of the sidebar's pages.
type Section int

// The sections.
const (
	Overview Section = iota
	Map
	Process
	Changes
	Alerts
	Pool // the open pool, at one of its tabs
)

// A Tab is one side of a pool.
type Tab int

// The tabs, in order.
const (
	Charts Tab = iota
	Instances
	Workers
	Tasks
	Times
	Errors
	Jobs
	Log
	Compare
)

// Main returns the tab that t is a side of, or else t.
func (t Tab) Main() Tab {
	if t == Times || t == Errors {
		return Tasks
	}
	return t
}

// A Navigator takes the user somewhere else.
type Navigator interface {
	OpenSection(Section)
	// OpenPool stays at the same tab, if another pool is open.
	OpenPool(viewer.PoolKey)
	OpenTab(viewer.PoolKey, Tab)
	// OpenEvent shows an event's stacks, or else the charts of its pool.
	OpenEvent(viewer.Event)
	OpenInstance(viewer.ID)
	// OpenApp chooses all the instances of an application.
	OpenApp(name string)
	OpenFleet()
}

// A Change is a plan that the user wants carried out.
type Change struct {
	Plan change.Plan
	// Preview shows what it would do on each instance, and waits for a go-ahead.
	Preview bool
	// Caution, if set, says in the preview why there is one.
	Caution string
	// Question, if set, is asked first.
	Question *kit.Question
	// Answer returns where to say how it went. If it is nil, or returns nil
	// because the user has moved on, the window says so.
	Answer func() *kit.Notice
	// Done, if set, is called once it has succeeded everywhere.
	Done func()
}

// A Changer changes pools.
type Changer interface {
	Change(Change)
	// EditSettings lets the user change any of a pool's settings in one step.
	EditSettings(p *viewer.Pool, trial time.Duration, preview bool)
	// LimitTasks asks for the limit of a task name, and sets it.
	LimitTasks(p *viewer.Pool, name string, preview bool)
	// CancelTasks asks which running tasks of a name to cancel, and counts them before it does.
	CancelTasks(p *viewer.Pool, name string)
	// MuteAlerts asks for how long, and mutes a pool's alerts.
	MuteAlerts(p *viewer.Pool)
	// ShowDrift shows what changes have made of the code's settings.
	ShowDrift([]say.DriftBlock)
}

// Links are the window's connections to agents.
type Links interface {
	Add()
	Edit(viewer.Instance)
	Retry(viewer.ID)
	Remove(viewer.ID)
}

// A Range is the time that the charts show. A share is a part of it, from 0 to 1.
type Range interface {
	Zoom(factor, share float64)
	Scroll(share float64)
	SetLength(time.Duration)
	TogglePause()
	// Reset goes back to the present, and to the automatic length.
	Reset()
}
