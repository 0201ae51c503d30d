package protocol

import (
	"cmp"
	"slices"
	"time"
)

// Adaptive describes the limit of a pool that sizes itself. It is zero for other pools.
type Adaptive struct {
	Limit int `json:"limit"` // tasks that may be at work now; it leaves Settled for moments, to try another size

	// The latest lasting move was from Previous to Settled.
	Settled  int           `json:"settled"`
	Previous int           `json:"previous"`
	Reason   LimitReason   `json:"reason"`
	Age      time.Duration `json:"age"` // since that move, in whole seconds
}

// Seats is how many tasks p lets work at once: its limit if it is adaptive, and else its maximum.
func (p *Pool) Seats() int { return cmp.Or(max(0, p.Adaptive.Limit), p.Settings.MaxWorkers) }

// A LimitReason is why an adaptive pool last moved its limit: a name that
// pool.LimitReason gives.
type LimitReason string

type limitReasonRow struct {
	reason  LimitReason
	because string
}

var limitReasons = []limitReasonRow{
	{"started", "it has had no cause to move"},
	{"room", "tasks waited, and more workers got more done"},
	{"saturated", "fewer workers got as much done"},
	{"timing-out", "most tasks ran out of time"},
	{"recovered", "a cut for time-outs was of no further use"},
	{"stalled", "tasks waited, and none of those at work ended"},
	{"capped", "the maximum was lowered"},
}

// LimitReasons lists the reasons of this version.
func LimitReasons() (all []LimitReason) {
	for _, row := range limitReasons {
		all = append(all, row.reason)
	}
	return all
}

// Because is a clause that completes "The limit moved because".
func (r LimitReason) Because() string {
	if i := slices.IndexFunc(limitReasons, func(row limitReasonRow) bool { return row.reason == r }); i >= 0 {
		return limitReasons[i].because
	}
	return "of a reason that only a newer version knows"
}
