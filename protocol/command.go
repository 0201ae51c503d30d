package protocol

import "time"

// A Command is sent by a viewer, and gets exactly one [Reply].
type Command struct {
	Version int           `json:"v"`
	ID      uint64        `json:"id"`
	Op      Op            `json:"op"`
	Pool    string        `json:"pool,omitempty"`
	Patch   Patch         `json:"patch,omitzero"`
	For     time.Duration `json:"for,omitempty"`
	Change  uint64        `json:"change,omitempty"`  // an Event's ID
	Task    uint64        `json:"task,omitempty"`    // a Worker's TaskID
	Preview bool          `json:"preview,omitempty"` // check and answer, but change nothing
	Confirm bool          `json:"confirm,omitempty"` // go ahead in spite of Reply.Drops and Reply.Warning
	By      string        `json:"by,omitempty"`      // who the viewer says it is, for the change log

	Name      string        `json:"name,omitempty"`      // of tasks
	OlderThan time.Duration `json:"olderThan,omitempty"` // how long they have run, at least

	Length time.Duration `json:"length,omitempty"` // of a mute

	// Exact takes the task names, here and in Patch, as they are written. Without
	// it each is matched as a pool's name is, among those that the pool has seen.
	Exact bool `json:"exact,omitempty"`
}

// A Reply answers the command with the same ID.
type Reply struct {
	ID       uint64    `json:"id"`
	Refusal  *Refusal  `json:"refusal,omitempty"`
	Settings *Settings `json:"settings,omitempty"` // as applied, or as they would be in a preview
	Drops    int       `json:"drops,omitempty"`    // queued tasks that the change drops
	Warning  string    `json:"warning,omitempty"`  // why the change needs confirming, apart from Drops
	Event    *Event    `json:"event,omitempty"`    // the entry in the change log
	Workers  *Workers  `json:"workers,omitempty"`

	Cancelled int `json:"cancelled,omitempty"` // tasks that OpCancelTasks cancelled, or would in a preview

	// Of a change that is no trial: that it is in the agent's state file, or else why a
	// restart will undo it. One that leaves the settings as the code gave them has neither.
	Stored   bool   `json:"stored,omitempty"`
	Fleeting string `json:"fleeting,omitempty"`
}

// A Refusal says why a command changed nothing.
type Refusal struct {
	Code   Code   `json:"code"`
	Reason string `json:"reason"`
}

func (r *Refusal) Error() string { return r.Reason }

// Code is the kind of a refusal.
type Code string

// The kinds of refusal.
const (
	CodeInvalid     Code = "invalid"
	CodeNotFound    Code = "not-found"
	CodeViewOnly    Code = "view-only"
	CodeLimit       Code = "limit"
	CodeLocked      Code = "locked"      // the application has locked the setting; see Pool.Locked
	CodeConflict    Code = "conflict"    // someone changed the setting since
	CodeUnconfirmed Code = "unconfirmed" // see Reply.Drops and Reply.Warning; send it again with Confirm
)
