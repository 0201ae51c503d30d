package protocol

import "time"

// Verdict names what is wrong with a pool.
type Verdict string

// The verdicts. The first that matches wins.
const (
	Stuck          Verdict = "stuck"
	StaleWork      Verdict = "stale-work"
	CPUBound       Verdict = "cpu-bound"
	SlowTasks      Verdict = "slow-tasks"
	MaxUnreachable Verdict = "max-unreachable"
	Undersized     Verdict = "undersized"
	Healthy        Verdict = "healthy"
)

// A Diagnosis is a verdict with its evidence.
type Diagnosis struct {
	Verdict Verdict   `json:"verdict"`
	Since   time.Time `json:"since,omitzero"`
	Summary string    `json:"summary,omitempty"` // one sentence, with its numbers
	Advice  string    `json:"advice,omitempty"`  // what to do, in words
	Fix     Patch     `json:"fix,omitzero"`      // the advice as a change, where a setting can help
}
