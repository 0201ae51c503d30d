package say

import (
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A PercentileRow has the percentiles of one task name: p50, p95 and p99.
type PercentileRow struct {
	Name      string
	Wait, Run [3]Cell
}

// Percentiles puts a cost's percentiles into words: lately or, if total is set, since the pool was made.
func Percentiles(c *viewer.Cost, total bool) PercentileRow {
	s := c.Spread(total)
	three := func(p viewer.Percentiles) [3]Cell {
		return [...]Cell{Duration(p.Known, p.P50), Duration(p.Known, p.P95), P99(p)}
	}
	return PercentileRow{c.Name, three(s.Wait), three(s.Run)}
}

// PercentilesNote says what a reader has to know of a pool's rows from [Percentiles], if anything.
func PercentilesNote(p *viewer.Pool) string {
	switch {
	case p.Revision == 0:
		return "An older agent has no percentiles by name."
	case len(p.Members) > 1:
		return "Percentiles by name are the highest instance's."
	}
	return ""
}

// NoHeat says why a pool's heat map of a figure is empty.
func NoHeat(p *viewer.Pool, f protocol.Figure, h *viewer.Heatmap) string {
	switch {
	case !p.Reports(f):
		return "A pool of this kind does not say how these are spread."
	case len(h.Columns) == 0:
		return "There are no samples of this time."
	case f == protocol.FigureWait:
		return "No task started in this time."
	}
	return "No task ended in this time."
}
