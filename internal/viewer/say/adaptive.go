package say

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// AdaptiveLimit says what limit an adaptive pool keeps, and why it last moved. Of several
// instances it tells the one that moved last. It is empty for other pools. Words that
// are to be kept, like those of a stale pool, give the time of day.
func AdaptiveLimit(p *viewer.Pool, kept bool) string {
	var latest *viewer.Member
	for _, m := range p.Counted() {
		if m.Adaptive.Limit > 0 && (latest == nil || m.Adaptive.Age < latest.Adaptive.Age) {
			latest = m
		}
	}
	if latest == nil {
		return ""
	}
	whose, when := "The adaptive limit", ", "+Elapsed(latest.Adaptive.Age)+" ago"
	if len(p.Members) > 1 {
		whose = "On " + latest.Label + ", the adaptive limit"
	}
	var trying string
	if a := latest.Adaptive; p.Stale || kept {
		when = ", at " + Clock(latest.Time.Add(-a.Age))
	} else if a.Limit != a.Settled {
		trying = " It is trying " + Count(a.Limit) + "."
	}
	return whose + " " + move(latest.Adaptive, when) + "." + trying
}

func move(a protocol.Adaptive, when string) string {
	went := "rose"
	switch {
	case a.Settled == a.Previous:
		return fmt.Sprintf("began at %s%s, and has had no cause to move", Count(a.Settled), when)
	case a.Settled < a.Previous:
		went = "fell"
	}
	return fmt.Sprintf("%s from %s to %s%s, because %s", went, Count(a.Previous), Count(a.Settled), when, a.Reason.Because())
}
