package record

import (
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// tuned returns f, a field of the items at path, with what is known of how it
// moves. This only makes files smaller: a field that is not named here is
// stored all the same, and a change here needs no new version.
func tuned(path string, f field) field {
	switch path + f.Name {
	case "pools":
		return keyedBy(f, "name")
	case "pools/tasks":
		return keyedBy(f, "name", "other")
	case "pools/jobs", "pools/errors":
		return keyedBy(f, "id")
	case "pools/keys":
		return keyedBy(f, "key")
	case "pools/priorities":
		return keyedBy(f, "priority")
	case "process.memory", "process.heap", "process.gcCycles", "process.gcPause":
		f.Model = level
	case "pools/oldestQueued", "pools/age", "pools/tasks/longestRunning", "pools/jobs/runningFor":
		f.Type, f.Model, f.Sparse = microsType, level, true

	// A pool's figures follow from those of its task names, and cost next to nothing.
	case "pools/longestRunning":
		f.Type, f.Model, f.Less = microsType, level, []term{{Over: "tasks", Field: f.Name, Largest: true}}
	case "pools/active":
		f.Less = overTasks("running")
	case "pools/busySeconds", "pools/wait.seconds":
		f.Less = overTasks(f.Name)
	case "pools/run.succeeded.seconds":
		f.Less = overTasks("runSucceeded.seconds")
	case "pools/run.failed.seconds":
		f.Less = overTasks("runFailed.seconds")
	case "pools/run.interrupted.seconds":
		f.Less = overTasks("runInterrupted.seconds")
	case "pools/keys/weight":
		f.Less = terms("running", "queued")
	case "pools/accepted":
		f.Model, f.Less = level, terms("scheduled", "active", "waiting", "queued")
		for _, o := range protocol.AllOutcomes() {
			if o.PartOf == "" && o.Key != "rejected" {
				f.Less = append(f.Less, term{Field: string(o.Key)})
			}
		}

	// A name's timings count what its outcomes count.
	case "pools/tasks/wait.count":
		f.Model, f.Less = level, terms("succeeded", "failed", "expired")
	case "pools/tasks/runSucceeded.count":
		f.Model, f.Less = level, terms("succeeded")
	case "pools/tasks/runFailed.count":
		f.Model, f.Less = level, []term{{Field: "failed"}, {Field: "interrupted", Negated: true}}
	case "pools/tasks/runInterrupted.count":
		f.Model, f.Less = level, terms("interrupted")
	case "pools/tasks/busySeconds":
		f.Model, f.Sparse = level, true // an older agent sends none
		f.Less = terms("runSucceeded.seconds", "runFailed.seconds", "runInterrupted.seconds", "longestRunning")
	}

	isOutcome := slices.ContainsFunc(protocol.AllOutcomes(), func(o protocol.Outcome) bool { return string(o.Key) == f.Name })
	timing, isSum := strings.CutSuffix(f.Name, ".seconds")
	switch {
	case path == "pools/" && isOutcome:
		f.Less = overTasks(f.Name)
	case path == "pools/tasks/" && isSum:
		f.With = timing + ".count"
	case path == "pools/diagnosis.fix/", strings.HasPrefix(f.Name, "settings."), strings.HasPrefix(f.Name, "limits."):
		f.Model = fixed
	}
	return f
}

func terms(names ...string) (all []term) {
	for _, name := range names {
		all = append(all, term{Field: name})
	}
	return all
}

func overTasks(name string) []term { return []term{{Over: "tasks", Field: name}} }

func keyedBy(list field, names ...string) field {
	fields := list.Fields
	list.Fields = nil
	for _, f := range fields {
		if slices.Contains(names, f.Name) {
			f.Model = fixed
			list.Key = append(list.Key, f)
		} else {
			list.Fields = append(list.Fields, f)
		}
	}
	return list
}
