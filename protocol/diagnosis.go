package protocol

import "time"

// A Diagnosis is a verdict with its evidence.
type Diagnosis struct {
	Verdict Verdict   `json:"verdict"`
	Since   time.Time `json:"since,omitzero"`

	// Summary is one sentence, with its numbers. Alerts repeat it, so it never
	// quotes an error, whose text may be private.
	Summary string `json:"summary,omitempty"`

	Advice string `json:"advice,omitempty"` // what to do, in words; it may quote an error
	Fix    Patch  `json:"fix,omitzero"`     // the advice as a change, where a setting can help
}
