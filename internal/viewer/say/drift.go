package say

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A DriftBlock is one way in which a pool differs from its code, or with no rows a remark.
type DriftBlock struct {
	Title string
	Rows  []DriftRow
	Go    string // see [GoCode]
}

// A DriftRow is a setting, or a task name's limit.
type DriftRow struct{ Setting, Code, Live string }

// Drifts says how some pools differ from their code, given their events. There is always a block.
func Drifts(pools []viewer.Pool, events []viewer.Event) (blocks []DriftBlock) {
	silent := map[string]bool{}
	for i := range pools {
		p := &pools[i]
		drifts, unknown := p.Drifts(events)
		for _, d := range drifts {
			blocks = append(blocks, DriftBlock{driftTitle(p, d), driftRows(d), GoCode(p, d)})
		}
		for _, label := range unknown {
			silent[label] = true
		}
	}
	switch {
	case len(silent) > 0:
		return append(blocks, DriftBlock{Title: "Unknown for " + All(slices.Sorted(maps.Keys(silent))) + ", whose agent is too old to say what the code gave."})
	case blocks == nil:
		return []DriftBlock{{Title: "Every setting is as the code gave it."}}
	}
	return blocks
}

// Drifted says which of some pools differ from their code, or is empty.
func Drifted(pools []viewer.Pool) string {
	var labels []string
	for i := range pools {
		if pools[i].Drifted() {
			labels = append(labels, pools[i].Label)
		}
	}
	if labels == nil {
		return ""
	}
	return "Different from the code: " + All(labels) + "."
}

func driftRows(d viewer.Drift) (rows []DriftRow) {
	for _, part := range protocol.Diff(d.Code, d.Live).Parts() {
		s := part.Settings()[0]
		row := DriftRow{Setting: s.Word, Code: s.Format(d.Code), Live: s.Format(d.Live)}
		for name, workers := range part.Limits() {
			row = DriftRow{Setting: fmt.Sprintf("limit of %q", protocol.Task{Name: name}.Label()), Code: protocol.FormatLimit(d.Code.NameLimits.Of(name)), Live: protocol.FormatLimit(workers)}
		}
		if part.Without(d.OnTrial).IsZero() {
			row.Live += ", on trial"
		}
		rows = append(rows, row)
	}
	return rows
}

// driftTitle names the pool, and the instances that have a drift.
func driftTitle(p *viewer.Pool, d viewer.Drift) string {
	const mostNamed = 3
	title := p.Label
	switch n := len(d.Instances); {
	case len(p.Members) == 1:
	case n <= mostNamed:
		title += " on " + All(d.Instances)
	default:
		title += fmt.Sprintf(" on %d of %d instances", n, len(p.Members))
	}
	if d.Stale {
		title += ", when last seen"
	}
	return title
}
