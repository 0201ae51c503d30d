package gui

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// tableCard is a page that is one table.
func tableCard(t *kit.Table) *fyne.Container { return kit.Card(kit.Inset(1, 1, 4, 1, t)) }

// ruled is a table row with a line below it.
func ruled(row fyne.CanvasObject) *fyne.Container { return kit.Column(0, kit.Grow(row), kit.Rule()) }

var memberCols = slices.Concat(
	kit.Cols{{Title: "INSTANCE", Share: 1}, {Title: "VERDICT", Width: 108}}, vitalCols, kit.Cols{{Title: "STANDS OUT", Share: 1}})

// The membersPage shows one pool on each instance, the odd ones first.
type membersPage struct {
	w       *Window
	content *fyne.Container
	table   *kit.Table
	rows    []viewer.Member
}

func newMembersPage(w *Window) *membersPage {
	p := &membersPage{w: w}
	p.table = kit.NewTable(memberCols, p.newRow)
	p.content = tableCard(p.table)
	return p
}

func (p *membersPage) view() fyne.CanvasObject { return p.content }

func oddity(m *viewer.Member) string {
	if m.Differs.IsZero() {
		return m.Odd
	}
	return dotted(m.Odd, "has "+m.Differs.String())
}

func (p *membersPage) update(s *scene) {
	p.rows = p.rows[:0]
	for _, odd := range []bool{true, false} {
		for i := range s.pool.Members {
			if m := &s.pool.Members[i]; odd == (m.Stale || m.Odd != "" || !m.Differs.IsZero()) {
				p.rows = append(p.rows, *m)
			}
		}
	}
	p.table.Update(len(p.rows), kit.Even(poolRowHeight), "")
}

func (p *membersPage) newRow() (fyne.CanvasObject, func(int)) {
	var id viewer.ID
	glyph, label, verdict := kit.NewGlyph(kit.Ring, kit.Muted, 16), kit.NewText("", kit.Strong.Name()), kit.NewText("", kit.Body)
	vitals, odd := newVitals(), kit.NewParagraph("", kit.Small.In(kit.Warn), 2)
	cells := slices.Concat([]fyne.CanvasObject{kit.Row(8, glyph, kit.Grow(label)), verdict}, vitals.cells(), []fyne.CanvasObject{odd})
	row := kit.NewTap(ruled(memberCols.Cells(cells...)), 0, func() { p.w.openInstance(id) })
	return row, func(i int) {
		m := &p.rows[i]
		st := poolStatus(&m.Pool, m.Stale)
		id = m.Instance
		glyph.Set(st.shape, st.tone)
		label.Set(m.Label)
		verdict.Set(st.word)
		verdict.SetTone(st.tone)
		vitals.set(&m.Gauges, viewer.Sizes{Core: m.Settings.CoreWorkers, Max: m.Settings.MaxWorkers, Capacity: m.Settings.QueueCapacity}, &m.Current, m.Stale)
		odd.Set(oddity(m))
	}
}

var instanceCols = kit.Cols{
	{Title: "INSTANCE", Share: 1}, {Title: "STATE", Width: 108}, {Title: "POOLS", Width: 44, Right: true}, {Title: "CORES USED", Width: 84, Right: true},
	{Title: "MEMORY", Width: 70, Right: true}, {Title: "GOROUTINES", Width: 80, Right: true}, {Title: "UP", Width: 84, Right: true}, {Title: "WHERE", Share: 1.1},
}

// The instancesPage lists the fleet's processes.
type instancesPage struct {
	w       *Window
	content *fyne.Container
	table   *kit.Table
}

func newInstancesPage(w *Window) *instancesPage {
	p := &instancesPage{w: w}
	p.table = kit.NewTable(instanceCols, p.newRow)
	p.content = tableCard(p.table)
	return p
}

func (p *instancesPage) view() fyne.CanvasObject { return p.content }

func (p *instancesPage) update(s *scene) { p.table.Update(len(s.chosen), kit.Even(38), "") }

func (p *instancesPage) newRow() (fyne.CanvasObject, func(int)) {
	var id viewer.ID
	glyph, label, word := kit.NewGlyph(kit.Ring, kit.Muted, 16), kit.NewText("", kit.Strong.Name()), kit.NewText("", kit.Body)
	where := kit.NewParagraph("", kit.Small, 2)
	cells, figures := []fyne.CanvasObject{kit.Row(8, glyph, kit.Grow(label)), word}, make([]*kit.Text, 5)
	for i := range figures {
		figures[i] = kit.NewText("", kit.Body.Right())
		cells = append(cells, figures[i])
	}
	row := kit.NewTap(ruled(instanceCols.Cells(append(cells, where)...)), 0, func() { p.w.openInstance(id) })
	return row, func(i int) {
		in := &p.w.scene.chosen[i]
		st := instanceStatus(in)
		id = in.ID
		glyph.Set(st.shape, st.tone)
		label.Set(in.Label)
		word.Set(st.word)
		word.SetTone(st.tone)
		values := slices.Repeat([]string{protocol.Unknown}, len(figures))
		if f := in.Frame; f != nil {
			values = []string{
				count(len(f.Pools)), known(f.Process.CPU, protocol.FormatNumber) + " / " + protocol.FormatNumber(f.Process.CPULimit),
				known(f.Process.Memory, protocol.FormatBytes), count(f.Process.Goroutines), elapsed(f.Time.Sub(in.Hello.Started)),
			}
		}
		for i, t := range figures {
			t.Set(values[i])
			t.SetTone(figureTone(in.Status != viewer.Live))
		}
		if in.Status != viewer.Live && in.Err != nil {
			where.Set(linkTrouble(in))
		} else {
			where.Set(dotted(in.Hello.Host, in.Addr))
		}
	}
}
