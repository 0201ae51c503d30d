package say

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestTheLatestMoveOfALimitIsTold(t *testing.T) {
	member := func(label string, from, to int, why protocol.LimitReason, seconds time.Duration) viewer.Member {
		a := protocol.Adaptive{Limit: to, Settled: to, Previous: from, Reason: why, Age: seconds * time.Second}
		return viewer.Member{Label: label, Time: now, Pool: protocol.Pool{Adaptive: a}}
	}
	of := func(members ...viewer.Member) string { return AdaptiveLimit(&viewer.Pool{Members: members}, false) }
	fell, rose, gone := member("a", 20, 8, "saturated", 30), member("b", 8, 12, "room", 5), member("c", 4, 1, "timing-out", 0)
	gone.Stale = true

	want(t, of(viewer.Member{}), "")
	want(t, of(member("a", 20, 20, "started", 9)), "The adaptive limit began at 20, 9 s ago, and has had no cause to move.")
	want(t, of(fell), "The adaptive limit fell from 20 to 8, 30 s ago, because fewer workers got as much done.")
	want(t, of(fell, rose, gone), "On b, the adaptive limit rose from 8 to 12, 5 s ago, because tasks waited, and more workers got more done.")
	want(t, of(member("a", 2, 3, "new\x1b", 1)), "The adaptive limit rose from 2 to 3, 1 s ago, because of a reason that only a newer version knows.")
	fell.Adaptive.Limit = 11
	want(t, of(fell), "The adaptive limit fell from 20 to 8, 30 s ago, because fewer workers got as much done. It is trying 11.")
	want(t, AdaptiveLimit(&viewer.Pool{Stale: true, Members: []viewer.Member{gone}}, false),
		"The adaptive limit fell from 4 to 1, at "+Clock(now)+", because most tasks ran out of time.")
}

func TestBusyWorkersAreSetAgainstTheLimit(t *testing.T) {
	want(t, Load(viewer.Load{Sizes: viewer.Sizes{Max: 200, Limit: 8}}).Seats.Text, "8 auto")
	want(t, Load(viewer.Load{Sizes: viewer.Sizes{Max: 200}}).Seats.Text, "200")
	want(t, occupancy(&viewer.Pool{Pool: protocol.Pool{Gauges: protocol.Gauges{Active: 8}}, Total: viewer.Sizes{Max: protocol.Unbounded, Limit: 8}}), "8 of 8 busy")
}
