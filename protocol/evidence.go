package protocol

import "time"

// An ErrorCount counts the failures of one task name whose errors are alike.
// Its text may be private: it belongs in no alert and no metric.
type ErrorCount struct {
	ID        int       `json:"id"` // unique among the pool's, and the same from frame to frame
	Task      string    `json:"task"`
	Other     bool      `json:"other,omitempty"` // as in [Task]
	Text      string    `json:"text"`            // the first line, with "…" where the errors differ
	Count     uint64    `json:"count"`           // since it was first listed
	Estimated bool      `json:"estimated,omitempty"`
	Last      time.Time `json:"last,omitzero"` // when the agent last saw one, to the second
}

// Since is how much e's count has grown since its pool listed earlier.
func (e ErrorCount) Since(earlier []ErrorCount) uint64 {
	for _, old := range earlier {
		if old.ID == e.ID {
			return e.Count - min(e.Count, old.Count)
		}
	}
	return e.Count
}

// A Panic is a task's panic. Its text may be private, as an [ErrorCount]'s may.
type Panic struct {
	Time    time.Time `json:"time"`
	Task    string    `json:"task"`
	Other   bool      `json:"other,omitempty"`
	Text    string    `json:"text,omitempty"`    // the first line; empty if it is withheld
	Calls   []Call    `json:"calls,omitempty"`   // from where it panicked outwards
	Omitted int       `json:"omitted,omitempty"` // outer calls that are left out
}

// A Spread holds the percentiles of one task name's waits and run times.
type Spread struct {
	Wait Ranks `json:"wait,omitzero"`
	Run  Ranks `json:"run,omitzero"` // of all completed tasks
}

// Ranks are percentiles as the numbers of their buckets; see [BucketMiddle].
// They are all 0 if there were no durations, or the agent does not say.
type Ranks struct {
	P50 int `json:"p50"`
	P95 int `json:"p95"`
	P99 int `json:"p99"`
}

// higher bounds the percentiles of two sets of tasks together, which cannot be worked out.
func (s Spread) higher(t Spread) Spread { return Spread{s.Wait.higher(t.Wait), s.Run.higher(t.Run)} }

func (r Ranks) higher(s Ranks) Ranks {
	return Ranks{max(r.P50, s.P50), max(r.P95, s.P95), max(r.P99, s.P99)}
}
