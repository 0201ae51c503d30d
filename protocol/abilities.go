package protocol

import "slices"

// Revision rises when samples gain a figure or a setting whose absence would
// read as 0. An agent puts it in each [Pool], so that a viewer can tell a 0
// from what an older agent, or an older recording, does not have.
// It is the highest that a row of the tables gives.
var Revision = latestRevision()

// sharingRevision brought pause, limits, keys, priorities and cancelling by name.
const sharingRevision = 2

// adaptiveRevision brought pools that size themselves.
const adaptiveRevision = 3

// lastingRevision brought Coded, the state file and muting.
const lastingRevision = 3

func latestRevision() (latest int) {
	for _, op := range opTable {
		latest = max(latest, op.revision)
	}
	for _, f := range AllFigures() {
		latest = max(latest, f.revision())
	}
	for _, s := range settingTable {
		latest = max(latest, s.revision)
	}
	return latest
}

// Kind says what a pool really is, such as "sql". A Lifeguard pool has none.
type Kind string

// Lacks is what a pool of another [Kind] cannot report or do.
type Lacks struct {
	Figures  []Figure     `json:"figures,omitempty"`
	Settings []SettingKey `json:"settings,omitempty"` // those that it has but cannot change are Locked
	Ops      []Op         `json:"ops,omitempty"`
}

// A Figure is the name in JSON of something that a [Pool] reports. The Key of
// each [Outcome] is one too.
type Figure string

// The figures that a pool may lack.
const (
	FigureWorkers        Figure = "workers"
	FigureActive         Figure = "active"
	FigureQueued         Figure = "queued"
	FigureBlocked        Figure = "blocked"
	FigureOldestQueued   Figure = "oldestQueued"
	FigureLongestRunning Figure = "longestRunning"
	FigureAccepted       Figure = "accepted"
	FigureWait           Figure = "wait"
	FigureRun            Figure = "run"
	FigureTasks          Figure = "tasks"
	FigureJobs           Figure = "jobs"
	FigureKeys           Figure = "keys"
	FigurePriorities     Figure = "priorities"

	// FigureWaits is reported only by pools of another Kind. Lifeguard's own have FigureWait.
	FigureWaits Figure = "waits"

	// FigureBusy also stands for each Task's BusySeconds, Running,
	// LongestRunning and LastError, and each Job's RunningFor.
	FigureBusy Figure = "busySeconds"
)

// AllFigures returns the figures above, and those of the outcomes.
func AllFigures() []Figure {
	all := []Figure{
		FigureWorkers, FigureActive, FigureQueued, FigureBlocked, FigureOldestQueued, FigureLongestRunning,
		FigureAccepted, FigureWait, FigureRun, FigureTasks, FigureJobs, FigureWaits, FigureBusy,
		FigureKeys, FigurePriorities,
	}
	for _, row := range outcomeTable {
		all = append(all, row.Key)
	}
	return all
}

// Reports says whether p's figure f means anything. If not, it is unknown,
// though it reads as 0.
func (p *Pool) Reports(f Figure) bool {
	return p.Revision >= f.revision() && !slices.Contains(p.Lacks.Figures, f) && (f != FigureWaits || p.Kind != "")
}

// CountsTasks reports whether p says how many of its tasks succeed. A pool of
// connections does not: all that can be told of it is whether callers wait.
func (p *Pool) CountsTasks() bool { return p.Reports("succeeded") }

// revision is the first in which agents sent f.
func (f Figure) revision() int {
	switch f {
	case FigureBusy:
		return 1
	case FigureKeys, FigurePriorities:
		return sharingRevision
	}
	for i := range outcomeTable {
		if outcomeTable[i].Key == f {
			return outcomeTable[i].revision
		}
	}
	return 0
}

// Code returns the settings that the application's code has given p. An older
// agent does not say.
func (p *Pool) Code() (_ Settings, known bool) {
	if p.Coded == nil {
		return p.Settings, p.Revision >= lastingRevision
	}
	return p.Coded.Apply(p.Settings), true
}

// Supports reports whether p can carry out op.
func (p *Pool) Supports(op Op) bool {
	return p.Revision >= op.Info().revision && !slices.Contains(p.Lacks.Ops, op)
}

// Has reports whether p has the setting s. If not, its value means nothing.
func (p *Pool) Has(s Setting) bool {
	return p.Revision >= s.revision && !slices.Contains(p.Lacks.Settings, s.Key)
}

// CanSet reports whether a viewer may change p's setting s.
func (p *Pool) CanSet(s Setting) bool {
	return p.Supports(OpSet) && p.Has(s) && !slices.Contains(p.Locked, s.Key)
}
