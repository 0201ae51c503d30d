package say

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A KeyRow is what the tasks of one key hold at this instant.
type KeyRow struct {
	Key, Running, Queued string
	Part                 float64 // of the workers that are busy, from 0 to 1
	Share                string  // the same in words
}

// Keys puts a pool's heaviest keys into words. There are none unless some task has a key.
func Keys(p *viewer.Pool) (rows []KeyRow) {
	if !slices.ContainsFunc(p.Keys, func(k protocol.Key) bool { return k.Key != "" }) {
		return nil
	}
	for _, k := range p.Keys {
		row := KeyRow{Key: protocol.OneLine(k.Key), Running: Count(k.Running), Queued: Count(k.Queued)}
		row.Part = float64(max(0, k.Running)) / float64(max(1, k.Running, p.Active))
		if row.Share = human.Percent(row.Part); k.Key == "" {
			row.Key = "(no key)"
		}
		rows = append(rows, row)
	}
	return rows
}

// A PriorityRow is how long the tasks of one priority have lately waited.
type PriorityRow struct{ Priority, Queued, P50, P95, P99 string }

// Priorities puts a pool's waits into words. There are none unless some task has had a priority.
func Priorities(p *viewer.Pool) (rows []PriorityRow) {
	waits := p.PriorityWaits()
	if !slices.ContainsFunc(waits, func(w viewer.PriorityWait) bool { return w.Priority != "normal" }) {
		return nil
	}
	for _, w := range waits {
		rows = append(rows, PriorityRow{
			protocol.OneLine(w.Priority), Count(w.Queued), Duration(w.Wait.Known, w.Wait.P50), Duration(w.Wait.Known, w.Wait.P95), P99(w.Wait),
		})
	}
	return rows
}

// Limit gives the limit of a cost's task name, or is empty if it has none.
func Limit(p *viewer.Pool, c *viewer.Cost) string {
	switch workers, everywhere := p.Limit(c.Total.Name); {
	case !c.HasName():
		return ""
	case !everywhere:
		return "varies"
	case workers == protocol.NoLimit:
		return ""
	case len(p.Members) > 1:
		return Count(workers) + " each"
	default:
		return Count(workers)
	}
}
