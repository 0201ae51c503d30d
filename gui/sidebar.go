package gui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	navRowHeight = 28
	navTextRoom  = 146
	navNameRoom  = 110
	mostAppRows  = 5.5 // half a row shows that there are more
)

// The sidebar chooses the app, and the page or pool.
type sidebar struct {
	w           *Window
	content     *fyne.Container
	apps, pools *kit.Table
	appsBox     *fyne.Container
	fleet       *navRow
	pages       *fyne.Container
	sections    []*navRow
	poolsTitle  *kit.Text
	stage       *kit.Button
}

// A navRow is one choice in the sidebar.
type navRow struct {
	tap        *kit.Tap
	glyph      *kit.Glyph
	name, note *kit.Text
	lit        kit.Tone // while it is the current one
}

func newNavRow(shape kit.Shape, name string, action func()) *navRow {
	r := &navRow{lit: kit.Accent, glyph: kit.NewGlyph(shape, kit.Muted, 14), name: kit.NewText(name, kit.Body.Name()), note: kit.NewText("", kit.Tiny)}
	r.tap = kit.NewTap(kit.Pad(8, 0, kit.Row(8, r.glyph, kit.Grow(r.name), r.note)), 6, action)
	return r
}

func (r *navRow) set(current bool, note string, noteTone kit.Tone) {
	fill, ink := kit.Clear, kit.Ink
	if current {
		fill, ink = kit.Tint(r.lit), r.lit
	}
	r.tap.SetFill(fill)
	r.name.SetTone(ink)
	r.note.Set(note)
	r.note.SetTone(noteTone)
	// The name comes first; the glyph has the gist of the note.
	kit.Show(r.note, note != "" && min(r.name.MinSize().Width, navNameRoom)+r.note.MinSize().Width <= navTextRoom)
}

func newSidebar(w *Window) *sidebar {
	b := &sidebar{w: w, poolsTitle: kit.NewText("", kit.Caption)}
	b.apps, b.pools = kit.NewTable(nil, b.newAppRow), kit.NewTable(nil, b.newPoolRow)
	b.appsBox = kit.Stack(b.apps)
	b.fleet = newNavRow(kit.Layers, "All instances", w.openFleet)
	b.fleet.lit = kit.Ink

	var rows []fyne.CanvasObject
	for i, shape := range []kit.Shape{kit.Tiles, kit.Chip, kit.Sliders, kit.Bell} {
		row := newNavRow(shape, "", func() { w.openSection(section(i)) })
		b.sections, rows = append(b.sections, row), append(rows, kit.Fixed(navRowHeight, row.tap))
	}
	b.pages = kit.Column(0, kit.Fixed(8, kit.Blank()), kit.Rule(), kit.Fixed(8, kit.Blank()), kit.Column(0, rows...),
		kit.Fixed(34, kit.Inset(8, 8, 0, 8, b.poolsTitle)), kit.Grow(b.pools))

	b.stage = kit.NewButton("Stage an incident", theme.WarningIcon(), w.showIncidents)
	kit.Show(b.stage, w.demo != nil)
	b.content = kit.Stack(kit.NewBox(kit.Panel, kit.Clear, 0), kit.Inset(0, 8, 10, 8, kit.Column(0,
		kit.Fixed(50, kit.Inset(4, 0, 0, 4, kit.Row(8, logo(24), kit.Grow(kit.NewText("Lifeguard", kit.Heading)),
			kit.NewTap(kit.Pad(6, 6, kit.NewGlyph(kit.Contrast, kit.Muted, 14)), 6, w.toggleTheme)))),
		kit.Fixed(28, kit.Inset(0, 0, 0, 8, kit.Row(0, kit.Grow(kit.NewText("APPS", kit.Caption)),
			kit.NewLink("Connect…", func() { w.showConnect(nil) })))),
		kit.Fixed(navRowHeight, b.fleet.tap),
		b.appsBox,
		kit.Grow(kit.Stack(b.pages)),
		kit.Inset(8, 0, 0, 0, kit.Column(6, b.stage, w.recorder.button)),
	)))
	return b
}

func (b *sidebar) newAppRow() (fyne.CanvasObject, func(int)) {
	var id viewer.ID
	row := newNavRow(kit.Ring, "", func() { b.w.openInstance(id) })
	row.lit = kit.Ink
	return row.tap, func(i int) {
		s := &b.w.scene
		in := &s.instances[i]
		st := instanceStatus(in)
		id = in.ID
		row.glyph.Set(st.shape, st.tone)
		row.name.Set(in.Label)
		note := ""
		if in.Status != viewer.Live {
			note = st.word
		}
		row.set(!s.fleet() && in.ID == s.chosen[0].ID, note, st.tone)
	}
}

func (b *sidebar) newPoolRow() (fyne.CanvasObject, func(int)) {
	var name string
	row := newNavRow(kit.Ring, "", func() { b.w.openPool(name) })
	return row.tap, func(i int) {
		s := &b.w.scene
		p := &s.pools[i]
		st := poolStatus(&p.Pool, p.Stale)
		name = p.Name
		row.glyph.Set(st.shape, st.tone)
		row.name.Set(p.Name)
		note := ""
		if st.tone != kit.Good {
			note = st.word
		}
		row.set(p == s.pool, note, st.tone)
	}
}

func (b *sidebar) update(s *scene) {
	kit.Show(b.fleet.tap, len(s.instances) > 1)
	b.fleet.set(s.fleet(), count(len(s.instances)), kit.Faint)
	kit.Resize(b.appsBox, 1, min(float32(len(s.instances)), mostAppRows)*navRowHeight)
	kit.Show(b.appsBox, len(s.instances) > 0)
	b.apps.Update(len(s.instances), kit.Even(navRowHeight), "")

	kit.Show(b.pages, s.hasData())
	trials, alerts := 0, 0
	if s.hasData() {
		events := s.current(s.monitor.Events("", s.ids...))
		trials, alerts = len(onTrial(events)), len(firing(events))
	}
	for i, row := range b.sections {
		note, tone := "", kit.Warn
		switch {
		case section(i) == changesSection && trials > 0:
			note, tone = fmt.Sprintf("%d on trial", trials), kit.Accent
		case section(i) == alertsSection && alerts > 0:
			note = fmt.Sprintf("%d firing", alerts)
		}
		row.name.Set(section(i).title(s))
		row.set(b.w.place.section == section(i), note, tone)
	}
	b.poolsTitle.Set(strings.ToUpper(protocol.FormatCount(len(s.pools), "pool")))
	b.pools.Update(len(s.pools), kit.Even(navRowHeight), "")
	kit.Enable(b.stage, !s.replay)
	b.w.recorder.update(s)
}

func (b *sidebar) reveal() {
	s := &b.w.scene
	if s.pool != nil {
		b.pools.Reveal(slices.IndexFunc(s.pools, func(p viewer.Pool) bool { return p.Name == s.pool.Name }))
	}
	if len(s.ids) == 1 {
		b.apps.Reveal(slices.IndexFunc(s.instances, func(in viewer.Instance) bool { return in.ID == s.ids[0] }))
	}
	kit.Settle(b.content)
}

func (n section) title(s *scene) string {
	if n == processSection && s.fleet() {
		return "Processes"
	}
	return [...]string{"Overview", "Process", "Changes", "Alerts", ""}[n]
}
