package say

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// EmptyLog is for a change log that has no entry. An agent's log begins with its
// run, so this never claims that nothing was changed before.
func EmptyLog(instances []viewer.Instance) string {
	instances = slices.DeleteFunc(slices.Clone(instances), func(in viewer.Instance) bool { return in.Frame == nil || in.Ended })
	if len(instances) == 0 {
		return "No log has been read."
	}
	newest := slices.MaxFunc(instances, func(a, b viewer.Instance) int { return a.Hello.Started.Compare(b.Hello.Started) })
	started := newest.Hello.Started.Local().Format("15:04:05 on Jan 2")
	text := fmt.Sprintf("The log is empty since %s started at %s.", newest.Label, started)
	if len(instances) > 1 {
		text = fmt.Sprintf("Each instance's log is empty since it started, the last at %s.", started)
	}
	some := func(s protocol.StateFile) bool {
		return slices.ContainsFunc(instances, func(in viewer.Instance) bool { return in.Hello.StateFile == s })
	}
	switch {
	case some(protocol.StateUnreadable):
		text += " The state file could not be read, so no earlier change was restored; see the application's log."
	case some(""):
		text += " With no StateFile, any change from before a restart is gone."
	}
	return text
}

func restartNote(r *viewer.Restart) string {
	var lost []string
	for _, pool := range slices.Sorted(maps.Keys(r.Lost)) {
		lost = append(lost, fmt.Sprintf("%v in %s", r.Lost[pool], pool))
	}
	if lost == nil {
		return ""
	}
	return Sentence("it lost " + strings.Join(lost, "; "))
}

// lostRollout says what one pool has lost, and where.
func lostRollout(r viewer.Rollout, now time.Time) EventRow {
	r = viewer.Only(r, viewer.Event.IsLost)
	patches, notes := map[viewer.ID]protocol.Patch{}, map[string]bool{}
	for _, e := range r {
		patches[e.Loss.Instance] = e.Loss.Patch.With(patches[e.Loss.Instance])
		if e.Change.Status == protocol.Lost {
			notes[Sentence(e.Change.Note)] = true
		}
	}
	forms := map[string]bool{}
	for _, patch := range patches {
		forms[patch.String()] = true
	}
	row := EventRow{What: human.List(slices.Sorted(maps.Keys(forms)), "or"), Status: eventStatus(r[0], now), Note: strings.Join(slices.Sorted(maps.Keys(notes)), " ")}
	if len(patches) > 1 {
		row.What += " on " + human.Count(len(patches), "instance")
	}
	return row
}
