// Package chrome is what surrounds the page: the sidebar, the header, and the
// banner of a link that is down.
package chrome

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

const (
	navRowHeight = 28
	navFurniture = 46  // of a row's width, what is not for its name and note
	navNameRoom  = 110 // more of a name is not worth the loss of its note

	appsShare = 0.24 // of the sidebar's height, the most that the apps take

	// An app with more instances than this lists only those that are not well, unless it is chosen.
	fewInstances = 3
)

// The Sidebar chooses the app, and the page or pool.
type Sidebar struct {
	Content     *fyne.Container
	to          intent.Navigator
	apps, pools *kit.Table[choice]
	appsBox     *fyne.Container
	fleet       *navRow
	pages       *fyne.Container
	sections    []*navRow
	poolsTitle  *kit.Text
}

// A choice is an app or a pool in the sidebar.
type choice struct {
	key     kit.RowKey
	name    string
	status  kit.Status
	note    string // beside the name
	below   bool   // it belongs to the app above
	current bool
	open    func()
}

type navRow struct {
	tap        *kit.Tap
	indent     fyne.CanvasObject
	glyph      *kit.Glyph
	name, note *kit.Text
	lit        kit.Tone // while it is the current one
}

func newNavRow(shape kit.Shape, lit kit.Tone, action func()) *navRow {
	r := &navRow{lit: lit, glyph: kit.NewGlyph(shape, kit.Muted, 14), name: kit.NewText("", kit.Body.Name()), note: kit.NewText("", kit.Tiny)}
	r.indent = kit.Blank()
	r.indent.Hide()
	r.tap = kit.NewTap(kit.Pad(8, 0, kit.Row(8, kit.Fixed(4, r.indent), r.glyph, kit.Grow(r.name), r.note)), 6, action)
	return r
}

func (r *navRow) set(name string, current bool, noteTone kit.Tone, note string) {
	fill, ink := kit.Clear, kit.Ink
	if current {
		fill, ink = kit.Tint(r.lit), r.lit
	}
	r.tap.SetFill(fill)
	r.name.SetIn(ink, name)
	r.note.SetIn(noteTone, note)
	// The name comes first; the glyph has the gist of the note.
	kit.Show(r.note, note != "" && min(r.name.MinSize().Width, navNameRoom)+r.note.MinSize().Width <= r.tap.Size().Width-navFurniture)
}

func newChoices(lit kit.Tone) *kit.Table[choice] {
	return kit.NewTable(kit.TableSpec[choice]{
		Height: kit.Even[choice](navRowHeight), Key: func(c choice) kit.RowKey { return c.key },
		NewRow: func() (fyne.CanvasObject, func(choice)) {
			var open func()
			row := newNavRow(kit.Ring, lit, func() { open() })
			return row.tap, func(c choice) {
				tone := c.status.Tone
				if open = c.open; c.note != c.status.Word {
					tone = kit.Faint
				}
				kit.Show(row.indent, c.below)
				row.glyph.Set(c.status.Shape, c.status.Tone)
				row.set(c.name, c.current, tone, c.note)
			}
		},
	})
}

// NewSidebar returns an empty sidebar, with buttons at its foot.
func NewSidebar(to intent.Navigator, links intent.Links, switchTheme func(), buttons ...fyne.CanvasObject) *Sidebar {
	b := &Sidebar{to: to, apps: newChoices(kit.Ink), pools: newChoices(kit.Accent), poolsTitle: kit.NewText("", kit.Caption)}
	b.appsBox, b.fleet = kit.Stack(b.apps), newNavRow(kit.Layers, kit.Ink, to.OpenFleet)

	var rows []fyne.CanvasObject
	for section, shape := range []kit.Shape{intent.Overview: kit.Squares, intent.Map: kit.Network, intent.Process: kit.Chip, intent.Changes: kit.Sliders, intent.Alerts: kit.Bell} {
		row := newNavRow(shape, kit.Accent, func() { to.OpenSection(intent.Section(section)) })
		b.sections, rows = append(b.sections, row), append(rows, kit.Fixed(navRowHeight, row.tap))
	}
	b.pages = kit.Column(0, kit.Fixed(8, kit.Blank()), kit.Rule(), kit.Fixed(8, kit.Blank()), kit.Column(0, rows...),
		kit.Fixed(34, kit.Inset(8, 8, 0, 8, b.poolsTitle)), kit.Grow(b.pools))

	b.Content = kit.Stack(kit.NewBox(kit.Panel, kit.Clear, 0), kit.Inset(0, 8, 10, 8, kit.Column(0,
		kit.Fixed(50, kit.Inset(4, 0, 0, 4, kit.Row(8, part.Logo(24), kit.Grow(kit.NewText("Lifeguard", kit.Heading)),
			kit.NewTap(kit.Pad(6, 6, kit.NewGlyph(kit.Contrast, kit.Muted, 14)), 6, switchTheme)))),
		kit.Fixed(28, kit.Inset(0, 0, 0, 8, kit.Row(0, kit.Grow(kit.NewText("APPS", kit.Caption)), kit.NewLink("Connect…", links.Add)))),
		kit.Fixed(navRowHeight, b.fleet.tap),
		b.appsBox,
		kit.Grow(kit.Stack(b.pages)),
		kit.Inset(8, 0, 0, 0, kit.Column(6, buttons...)),
	)))
	return b
}

// Show draws s.
func (b *Sidebar) Show(s *scene.Scene) {
	apps := b.appChoices(s)
	b.apps.Set(apps, "")
	// All the rows below move with the list of apps.
	if !kit.Pointed(b.Content) {
		kit.Show(b.fleet.tap, len(s.Instances) > 1)
		kit.Show(b.appsBox, len(apps) > 0)
		most := float32(int(b.Content.Size().Height*appsShare/navRowHeight)) - 0.5 // half a row shows that there are more
		kit.Resize(b.appsBox, 1, min(float32(len(apps)), max(most, 1.5))*navRowHeight)
	}
	b.fleet.set("All instances", s.Fleet() && s.At.App == "", kit.Faint, say.Count(len(s.Instances)))

	kit.Show(b.pages, s.HasData())
	b.showSections(s)
	pools := make([]choice, len(s.Pools))
	for i := range pools {
		p := &s.Pools[i]
		status := say.Pool(&p.Pool, p.Stale)
		pools[i] = choice{key: kit.RowKey{p.Key.App, p.Name}, name: p.Label, status: part.Status(status), note: unlessGood(status), current: p == s.Pool, open: func() { b.to.OpenPool(p.Key) }}
	}
	b.poolsTitle.Set(strings.ToUpper(human.Count(len(pools), "pool")))
	b.pools.Set(pools, "")
}

func unlessGood(s say.Status) string {
	if s.Level == say.Good {
		return ""
	}
	return s.Word
}

// appChoices lists the instances, below their application's own row if that tells them from others.
func (b *Sidebar) appChoices(s *scene.Scene) (choices []choice) {
	apps := viewer.Apps(s.Instances)
	for _, app := range apps {
		headed, whole := len(apps) > 1 && len(app.Instances) > 1 && app.Name != "", s.At.All && s.At.App == app.Name
		if headed {
			choices = append(choices, choice{
				key: kit.RowKey{"app", app.Name}, name: app.Name, status: part.Status(say.App(app)), note: "×" + say.Count(len(app.Instances)),
				current: whole, open: func() { b.to.OpenApp(app.Name) },
			})
		}
		folded := headed && len(app.Instances) > fewInstances && !whole && (s.Fleet() || s.Chosen[0].App != app.Name)
		for i := range app.Instances {
			in := &app.Instances[i]
			status := say.Instance(in)
			if !folded || status.Level != say.Good {
				choices = append(choices, choice{
					key: kit.RowKey{"instance", string(in.ID)}, name: in.Label, status: part.Status(status), note: unlessGood(status), below: headed,
					current: !s.Fleet() && in.ID == s.At.Instance, open: func() { b.to.OpenInstance(in.ID) },
				})
			}
		}
	}
	return choices
}

func (b *Sidebar) showSections(s *scene.Scene) {
	var trials, alerts int
	if s.HasData() {
		events := s.AllEvents()
		trials, alerts = len(viewer.Only(events, viewer.Event.OnTrial)), len(viewer.Only(events, func(e viewer.Event) bool { return e.Firing }))
	}
	for i, row := range b.sections {
		section, note, tone := intent.Section(i), "", kit.Warn
		switch {
		case section == intent.Changes && trials > 0:
			note, tone = fmt.Sprintf("%d on trial", trials), kit.Accent
		case section == intent.Alerts && alerts > 0:
			note = fmt.Sprintf("%d firing", alerts)
		}
		if !s.Live() {
			tone = kit.Faint
		}
		row.set(sectionTitle(section, s), s.At.Section == section, tone, note)
	}
}

// Reveal scrolls to the current app and pool.
func (b *Sidebar) Reveal() {
	current := func(c choice) bool { return c.current }
	b.apps.Reveal(current)
	b.pools.Reveal(current)
	kit.Settle(b.Content)
}

func sectionTitle(section intent.Section, s *scene.Scene) string {
	if section == intent.Process && s.Fleet() {
		return "Processes"
	}
	return [...]string{intent.Overview: "Overview", intent.Map: "Map", intent.Process: "Process", intent.Changes: "Changes", intent.Alerts: "Alerts", intent.Pool: ""}[section]
}
