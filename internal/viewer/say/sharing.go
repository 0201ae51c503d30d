package say

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A KeyRow is what the tasks of one key hold at this instant.
type KeyRow struct {
	Key             string
	Running, Queued Cell
	Share           Cell // of the workers that are busy, from 0 to 1
}

// Keys puts a pool's heaviest keys into words. There are none unless some task has a key.
func Keys(p *viewer.Pool) (rows []KeyRow) {
	if !slices.ContainsFunc(p.Keys, func(k protocol.Key) bool { return k.Key != "" }) {
		return nil
	}
	for _, k := range p.Keys {
		share := float64(max(0, k.Running)) / float64(max(1, k.Running, p.Active))
		rows = append(rows, KeyRow{
			cmp.Or(protocol.OneLine(k.Key), "(no key)"), Figure(true, k.Running, Count), Figure(true, k.Queued, Count), Figure(true, share, human.Percent),
		})
	}
	return rows
}

// A PriorityRow is how long the tasks of one priority have lately waited.
type PriorityRow struct{ Priority, Queued, P50, P95, P99 Cell }

// Priorities puts a pool's waits into words. There are none unless some task has had a priority.
func Priorities(p *viewer.Pool) (rows []PriorityRow) {
	waits := p.PriorityWaits()
	if !slices.ContainsFunc(waits, func(w viewer.PriorityWait) bool { return w.Priority != "normal" }) {
		return nil
	}
	for _, w := range waits {
		rows = append(rows, PriorityRow{
			Cell{Text: protocol.OneLine(w.Priority), Value: float64(viewer.PriorityRank(w.Priority))}, Figure(true, w.Queued, Count),
			Duration(w.Wait.Known, w.Wait.P50), Duration(w.Wait.Known, w.Wait.P95), P99(w.Wait),
		})
	}
	return rows
}

// Limit gives the limit of a cost's task name, or is empty if it has none.
func Limit(p *viewer.Pool, c *viewer.Cost) Cell {
	switch workers, everywhere := p.Limit(c.Total.Name); {
	case !c.HasName():
		return Cell{Unknown: true}
	case !everywhere:
		return Cell{Text: "varies", Unknown: true}
	case workers == protocol.NoLimit:
		return Cell{Unknown: true}
	case len(p.Members) > 1:
		return Figure(true, workers, Count).With(" each")
	default:
		return Figure(true, workers, Count)
	}
}
