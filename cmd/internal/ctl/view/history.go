package view

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// History is a table with a row for each point of a pool's past.
func History(points []viewer.Point, restarts []viewer.Event) Table {
	afterRestart := map[time.Time]bool{}
	for _, e := range restarts {
		if i := slices.IndexFunc(points, func(p viewer.Point) bool { return p.Time.After(e.Time) }); i > 0 {
			afterRestart[points[i].Time] = true
		}
	}
	when := text("TIME", 0, func(p viewer.Point) string {
		if afterRestart[p.Time] {
			return say.Clock(p.Time) + " (after a restart)"
		}
		if p.Gap {
			return say.Clock(p.Time) + " (after a gap)"
		}
		return say.Clock(p.Time)
	})
	return NewTable(points, append([]Column[viewer.Point]{when},
		loadColumns(func(p viewer.Point) viewer.Load { return p.Load })...)...)
}
