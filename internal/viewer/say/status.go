package say

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Status is how something stands. A viewer gives each level a look, which
// never carries a meaning that the word lacks.
type Status struct {
	Level Level
	Word  string
}

// Level is the kind of a status.
type Level int

// The levels.
const (
	Quiet  Level = iota // nothing to act on
	Good                // known to be well
	Active              // in force, or under way
	Old                 // not known to be current
	Warn
	Bad
)

// Verdict gives a verdict its level.
func Verdict(v protocol.Verdict) Status {
	if v == "" {
		return Status{Quiet, human.Unknown}
	}
	level := Good
	if v == protocol.Paused {
		level = Active
	}
	switch v.Info().Severity {
	case protocol.SeverityCritical:
		level = Bad
	case protocol.SeverityWarning:
		level = Warn
	}
	return Status{level, protocol.OneLine(string(v))}
}

// Pool is a pool's verdict, unless that is old or beside the point.
func Pool(p *protocol.Pool, stale bool) Status {
	switch unhealthy := p.Diagnosis.Verdict.Unhealthy(); {
	case stale, p.Age > 0 && !unhealthy:
		return Status{Old, "stale"}
	case p.State != protocol.Running && p.State != "" && !unhealthy:
		return Status{Quiet, protocol.OneLine(string(p.State))}
	}
	return Verdict(p.Diagnosis.Verdict)
}

// Link is the state of the link to an instance.
func Link(in *viewer.Instance) Status {
	switch {
	case in.Status == viewer.Refused:
		return Status{Bad, "refused"}
	case in.Status == viewer.Stale:
		return Status{Old, "stale"}
	case in.Status == viewer.Connecting && in.Recorded:
		return Status{Quiet, "later"}
	case in.Status == viewer.Connecting && in.Err != nil:
		return Status{Old, "unreachable"}
	case in.Status == viewer.Connecting:
		return Status{Quiet, "connecting"}
	case in.Hello.ViewOnly:
		return Status{Active, "view only"}
	}
	return Status{Good, "live"}
}

// Instance is the worst verdict of an instance's pools, or else why that is not known.
func Instance(in *viewer.Instance) Status {
	if in.Status == viewer.Live {
		return Verdict(in.Verdict)
	}
	return Link(in)
}

// Fleet says how many of some instances are live.
func Fleet(instances []viewer.Instance) Status {
	live, _ := census(instances)
	if live < len(instances) {
		return Status{Old, fmt.Sprintf("%d of %d live", live, len(instances))}
	}
	return Status{Good, fmt.Sprintf("%d live", live)}
}

// FleetHealth counts the instances that are live, unhealthy and silent.
func FleetHealth(instances []viewer.Instance) string {
	live, unhealthy := census(instances)
	return fmt.Sprintf("%d live, of which %d unhealthy; %d not answering", live, unhealthy, len(instances)-live)
}

func census(instances []viewer.Instance) (live, unhealthy int) {
	for i := range instances {
		if in := &instances[i]; in.Status == viewer.Live {
			if live++; in.Verdict.Unhealthy() {
				unhealthy++
			}
		}
	}
	return live, unhealthy
}

// LinkTrouble says why an instance is not live, for a page that names it already.
func LinkTrouble(in *viewer.Instance) string {
	if in.Err == nil {
		return "Waiting for the next sample."
	}
	reason := in.Err.Error()
	if url, rest, ok := strings.Cut(reason, ": "); ok && strings.Contains(url, "://") {
		reason = rest
	}
	if in.Status == viewer.Refused || in.Recorded || in.Ended && !in.Local {
		return Sentence(reason)
	}
	return Sentence(reason) + " Lifeguard keeps trying."
}

// Uptime says how long an instance had run when it was last heard from.
func Uptime(in *viewer.Instance) Cell {
	up, known := in.Uptime()
	return Figure(known, up, Elapsed)
}

// Spread says how many of a pool's instances have its verdict, and how many are
// in trouble of another kind.
func Spread(p *viewer.Pool) string {
	text := fmt.Sprintf("on %d of %s", len(p.Afflicted()), human.Count(len(p.Members), "instance"))
	var others []string
	for i := range p.Members {
		if m := &p.Members[i]; m.Sick() && m.Diagnosis.Verdict != p.Diagnosis.Verdict {
			others = append(others, Verdict(m.Diagnosis.Verdict).Word)
		}
	}
	if others == nil {
		return text
	}
	slices.Sort(others)
	return fmt.Sprintf("%s, with %d more %s", text, len(others), strings.Join(slices.Compact(others), " or "))
}

// Evidence is the summary of a pool's diagnosis, with the instance that it is about.
func Evidence(p *viewer.Pool, summary string) string {
	if len(p.Members) > 1 && p.InTrouble() {
		return "On " + p.Telling().Label + ": " + summary
	}
	return summary
}

// Finding is [Evidence], after whom the pool holds up if it leads a cause.
func Finding(p *viewer.Pool, summary string) string {
	if p.Leads() {
		return Cause(p.Cause) + " " + Evidence(p, summary)
	}
	return Evidence(p, summary)
}

// Difference says how a member's figures and settings differ from the others'.
func Difference(m *viewer.Member) string {
	if m.Differs.IsZero() {
		return m.Outlier
	}
	return Dotted(m.Outlier, "has "+m.Differs.String())
}

// NextStep is the view that tells more about a verdict which no setting cures,
// and the label of the way there. The label is empty if there is none.
func NextStep(p *viewer.Pool) (label string, view protocol.Evidence) {
	switch view := p.Diagnosis.Verdict.Info().Evidence; {
	case !p.InTrouble() || !p.Diagnosis.Offer(p.Name).IsZero():
	case view == protocol.EvidenceStacks:
		return "Show the stacks", view
	case view == protocol.EvidenceTasks:
		return "Show the cost by task", view
	case view == protocol.EvidenceErrors:
		return "Show the errors", view
	}
	return "", protocol.EvidenceCharts
}
