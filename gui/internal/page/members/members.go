// Package members is the page that shows one pool on each instance, those that
// stand out first.
package members

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

var cols = slices.Concat(kit.Cols{{Title: "INSTANCE", Share: 1.7}, {Title: "VERDICT", Width: 96}}, part.VitalCols, kit.Cols{{Title: "STANDS OUT", Share: 2}})

var orders = slices.Concat([]kit.Order[*viewer.Member]{
	part.ByName(func(m *viewer.Member) string { return m.Label }),
	part.ByStatus(func(m *viewer.Member) say.Status { return say.Pool(&m.Pool, m.Stale) }),
}, part.VitalOrders((*viewer.Member).Load), []kit.Order[*viewer.Member]{part.ByName(say.Difference)})

// A Page shows a pool's members.
type Page struct {
	Content *fyne.Container
	table   *kit.Table[*viewer.Member]
}

// New returns an empty page.
func New(to intent.Navigator) *Page {
	table := kit.NewTable(kit.TableSpec[*viewer.Member]{
		Cols: cols, Orders: orders, Height: kit.Even[*viewer.Member](part.RowHeight), Key: func(m *viewer.Member) any { return m.Instance },
		NewRow: func() (fyne.CanvasObject, func(*viewer.Member)) { return newRow(to) },
	})
	return &Page{Content: table.Card(), table: table}
}

// Show draws the members of a pool.
func (p *Page) Show(pool *viewer.Pool) {
	members := pool.Ranked()
	rows := make([]*viewer.Member, len(members))
	for i := range members {
		rows[i] = &members[i]
	}
	p.table.Set(rows, "")
}

func newRow(to intent.Navigator) (fyne.CanvasObject, func(*viewer.Member)) {
	var id viewer.ID
	named, vitals, difference := part.NewNamed(), part.NewVitals(), kit.NewParagraph("", kit.Small.In(kit.Warn), 2)
	cells := cols.Cells(slices.Concat(named.Cells, vitals.Cells, []fyne.CanvasObject{difference})...)
	return kit.NewTap(kit.Ruled(cells), 0, func() { to.OpenInstance(id) }), func(m *viewer.Member) {
		id = m.Instance
		named.Set(m.Label, part.Status(say.Pool(&m.Pool, m.Stale)))
		vitals.Set(m.Load())
		difference.Set(say.Difference(m))
	}
}
