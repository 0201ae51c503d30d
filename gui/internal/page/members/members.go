// Package members is the page that shows one pool on each instance, those that
// stand out first.
package members

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// New returns an empty table, for [viewer.Pool.Ranked].
func New(to intent.Navigator) *kit.Table[*viewer.Member] {
	type row = *viewer.Member
	return kit.NewTable(kit.TableSpec[row]{
		Fields: slices.Concat(
			part.Standing(kit.Col{Title: "INSTANCE", Share: 1.7}, "VERDICT",
				func(m row) (string, string) { return m.Label, "" }, func(m row) say.Status { return say.Pool(&m.Pool, m.Stale) }),
			part.Vitals(row.Load),
			[]kit.Field[row]{part.Words(kit.Col{Title: "STANDS OUT", Share: 2}, kit.Small.In(kit.Warn), say.Difference)}),
		Height: kit.Even[row](part.RowHeight), Key: func(m row) kit.RowKey { return kit.RowKey{string(m.Instance)} },
		Dim: func(m row) bool { return m.Load().Stale }, Open: func(m row) { to.OpenInstance(m.Instance) },
	})
}
