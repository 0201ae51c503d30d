package protocol

import "time"

// A Diagnosis is a verdict with its evidence.
type Diagnosis struct {
	Verdict Verdict   `json:"verdict"`
	Since   time.Time `json:"since,omitzero"`

	// Summary is one sentence, with its numbers. Alerts repeat it, so it never
	// quotes an error or a key, which may be private.
	Summary string `json:"summary,omitempty"`

	Culprit Culprit `json:"culprit,omitzero"`
	Advice  string  `json:"advice,omitempty"` // what to do, in words; it may quote an error or a key

	// At most one of these holds the advice as a change; [Diagnosis.Offer] reads
	// both. A viewer that knows only Fix applies it to the pool that has the
	// diagnosis, and drops the settings that it has not heard of. So whatever
	// would be wrong after that is a Cure.
	Fix  Patch `json:"fix,omitzero"`
	Cure Cure  `json:"cure,omitzero"`
}

// A Culprit is what a verdict blames. Pools of one process that suffer from one
// cause have equal culprits.
type Culprit struct {
	Kind CulpritKind `json:"kind"`
	Pool string      `json:"pool,omitempty"` // that is to blame, or that has the name or key; none for a call
	Name string      `json:"name,omitempty"` // the task name, key or function
}

// CulpritKind says what a [Culprit] is.
type CulpritKind string

// The kinds of culprit.
const (
	CulpritPool CulpritKind = "pool" // or a source
	CulpritName CulpritKind = "name"
	CulpritKey  CulpritKind = "key"
	CulpritCall CulpritKind = "call" // as in [Dependency]
)

// A Cure is advice as a change, to any pool of the process.
type Cure struct {
	Pool  string `json:"pool"`
	Patch Patch  `json:"patch,omitzero"`

	// Cancel names the running tasks to cancel, once Patch has been applied.
	// Unlike the patch, that cannot be undone.
	Cancel Overdue `json:"cancel,omitzero"`
}

// Overdue selects the running tasks of one name by their age. With no age it selects none.
type Overdue struct {
	Name      string        `json:"name"`
	OlderThan time.Duration `json:"olderThan"`
}

// IsZero reports whether c changes nothing.
func (c Cure) IsZero() bool { return c.Patch.IsZero() && c.Cancel.OlderThan <= 0 }

// Offer returns the change that d advises, given the name of the pool that has d.
func (d Diagnosis) Offer(pool string) Cure {
	if d.Fix.IsZero() {
		return d.Cure
	}
	return Cure{Pool: pool, Patch: d.Fix}
}

// A Dependency is something that a pool's tasks call or wait for. Its figures
// are those of the last few seconds.
type Dependency struct {
	// One of these says what it is. A Call is a function in which workers are
	// blocked, such as the one that takes a lock.
	Pool string `json:"pool,omitempty"`
	Call string `json:"call,omitempty"`

	Rate    *float64 `json:"rate,omitempty"`    // calls a second; stacks do not tell it
	Workers float64  `json:"workers,omitempty"` // how many wait for it at a time: seconds of their time each second

	// Each is how long a call waits, where calls are too rare for that to be Workers over Rate.
	Each time.Duration `json:"each,omitempty"`

	// Sampled says that Workers was counted in stacks. They are taken only while
	// the pool shows trouble, so such a dependency comes and goes.
	Sampled bool `json:"sampled,omitempty"`
}
