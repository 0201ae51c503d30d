package protocol

import (
	"slices"
	"time"
)

// An Event is something that happened to a pool. One of Change, Alert and
// Stacks is set. An event is sent again, with the same ID, when it changes.
type Event struct {
	ID     uint64    `json:"id"` // unique within a run
	Run    string    `json:"run"`
	Time   time.Time `json:"time"`
	Pool   string    `json:"pool"`
	Change *Change   `json:"change,omitempty"`
	Alert  *Alert    `json:"alert,omitempty"`
	Stacks *Workers  `json:"stacks,omitempty"` // taken as the pool turned unhealthy
}

// A Change is an entry in the change log.
type Change struct {
	Op      Op           `json:"op"`   // OpSet, OpRenew, OpUndo or OpCancel
	From    string       `json:"from"` // the viewer's name and address, "application" or "agent"
	Old     Settings     `json:"old"`
	New     Settings     `json:"new"`
	Same    Patch        `json:"same,omitzero"` // settings that it is about though they stay as they are, as when it takes them over from a trial
	Status  ChangeStatus `json:"status"`
	Until   time.Time    `json:"until,omitzero"`   // when a trial ends
	Undoes  uint64       `json:"undoes,omitempty"` // OpUndo: the event that it takes back
	Note    string       `json:"note,omitempty"`   // why it has this status, or which task was cancelled
	Before  *Effect      `json:"before,omitempty"`
	After   *Effect      `json:"after,omitempty"`
	Earlier []Stage      `json:"earlier,omitempty"` // the statuses that it had before, oldest first

	// A pool that does not count its tasks, such as one of connections, has these
	// in the place of Before and After.
	WaitsBefore *WaitEffect `json:"waitsBefore,omitempty"`
	WaitsAfter  *WaitEffect `json:"waitsAfter,omitempty"`
}

// Patch returns the settings that c is about, with their new values.
func (c Change) Patch() Patch { return c.Same.With(Diff(c.Old, c.New)) }

// A Stage is a status that a change once had.
type Stage struct {
	Status ChangeStatus `json:"status"`
	Until  time.Time    `json:"until,omitzero"`
	Note   string       `json:"note,omitempty"`
	Ended  time.Time    `json:"ended"`
}

// SetStatus gives c another status from now on, and keeps the one that it had
// in Earlier. It writes to nothing that a copy of c shares.
func (c *Change) SetStatus(status ChangeStatus, note string, now time.Time) {
	c.Earlier = append(slices.Clip(c.Earlier), Stage{Status: c.Status, Until: c.Until, Note: c.Note, Ended: now})
	c.Status, c.Note = status, note
	if status == Applied {
		c.Until = time.Time{}
	}
}

// At returns e with the status that its change had at t, by the agent's clock.
func (e Event) At(t time.Time) Event {
	if e.Change == nil {
		return e
	}
	for i, stage := range e.Change.Earlier {
		if t.Before(stage.Ended) {
			then := *e.Change
			then.Status, then.Until, then.Note, then.Earlier = stage.Status, stage.Until, stage.Note, then.Earlier[:i:i]
			e.Change = &then
			break
		}
	}
	return e
}

// Who made a change, when no viewer did.
const (
	FromApplication = "application"
	FromAgent       = "agent"
	FromStateFile   = "state file"
)

// ChangeStatus says whether a change is still in force.
type ChangeStatus string

// The statuses of a change.
const (
	Applied    ChangeStatus = "applied"
	OnTrial    ChangeStatus = "on-trial"
	Undone     ChangeStatus = "undone"
	Superseded ChangeStatus = "superseded" // a later change took over its settings
	Lost       ChangeStatus = "lost"       // it was kept before a restart, and could not be made again
)

// Effect is how a pool did over some seconds next to a change.
type Effect struct {
	Arrivals  float64       `json:"arrivals"`  // a second
	Successes float64       `json:"successes"` // a second
	WaitP99   time.Duration `json:"waitP99"`
}

// WaitEffect is how callers waited for a pool over some seconds next to a change.
type WaitEffect struct {
	Rate float64       `json:"rate"`           // waits that ended, a second
	Mean time.Duration `json:"mean"`           // of those; 0 if there were none
	None bool          `json:"none,omitempty"` // nobody had to wait; with only a Rate of 0, some may be waiting still
}

// Workers is a look at what a pool's workers are doing.
type Workers struct {
	Workers []Worker  `json:"workers"` // longest running first
	Omitted int       `json:"omitted,omitempty"`
	Stacks  []Stack   `json:"stacks"`         // most shared first
	Taken   time.Time `json:"taken,omitzero"` // when the stacks were taken; zero if unknown
}

// Worker is one worker of a pool.
type Worker struct {
	Name    string        `json:"name"`
	Born    time.Time     `json:"born"`
	Stale   bool          `json:"stale,omitempty"`  // waits to be renewed
	TaskID  uint64        `json:"taskId,omitempty"` // 0 when idle
	Task    string        `json:"task,omitempty"`
	Running time.Duration `json:"running,omitempty"`

	Waiting         bool `json:"waiting,omitempty"`         // its task has lent its seat while it waits for this pool
	CancelRequested bool `json:"cancelRequested,omitempty"` // its task was cancelled, and has not returned
}

// Stack is a call stack and the workers that share it.
type Stack struct {
	Count   int      `json:"count"`
	Workers []string `json:"workers"` // may be fewer than Count
	Idle    bool     `json:"idle,omitempty"`
	Calls   []Call   `json:"calls"` // innermost first
}

// Call is one level of a stack.
type Call struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line int    `json:"line"`
}
