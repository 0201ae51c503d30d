// Package tasks is the page about a pool's task names: what each costs, how
// long its tasks take, and why they fail.
package tasks

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A View is what the page draws.
type View struct {
	*part.View
	Tab    intent.Tab    // Tasks, Times or Errors
	Costs  []viewer.Cost // for Tasks and Times
	Errors viewer.Errors // for Errors
}

// Intents are what the page asks for.
type Intents struct {
	intent.Navigator
	intent.Changer
	Range intent.Range
	Copy  func(*viewer.Panic)
}

// A Page shows a [View].
type Page struct {
	Content        *fyne.Container
	Heatmaps       *chartgrid.Grid[viewer.Point]
	sides, periods *kit.Tabs
	note           *kit.Text
	costs          *costs
	times          *times
	errors         *failures
	view           View
	period         int
}

// The periods that a table can cover.
const (
	recently = iota
	sinceTheStart
)

// New returns an empty page.
func New(ask Intents) *Page {
	p := &Page{note: kit.NewText("", kit.Small.Right()), costs: newCosts(ask), times: newTimes(ask.Range), errors: newFailures(ask.Copy)}
	p.Heatmaps = p.times.maps
	p.sides = kit.NewTabs([]string{"Costs", "Times", "Errors"}, func(i int) { ask.OpenTab(p.view.Pool.Key, intent.Tasks+intent.Tab(i)) })
	p.periods = kit.NewTabs([]string{recently: "Last " + human.Duration(viewer.Window), sinceTheStart: "Since the start"}, func(i int) {
		p.period = i
		p.Show(p.view)
		kit.Settle(p.Content)
	})
	p.Content = kit.Column(kit.Gutter,
		kit.Row(12, p.sides.Container, kit.Grow(p.note), p.periods.Container),
		kit.Grow(kit.Stack(p.costs.content, p.times.content, p.errors.content)))
	return p
}

// Forget is for before the page shows another pool.
func (p *Page) Forget() { p.costs.sharing.forget() }

// Show draws v.
func (p *Page) Show(v View) {
	p.view = v
	p.sides.Select(int(v.Tab - intent.Tasks))
	p.periods.Select(p.period)
	kit.Show(p.periods.Container, v.Tab != intent.Errors)
	kit.Show(p.costs.content, v.Tab == intent.Tasks)
	kit.Show(p.times.content, v.Tab == intent.Times)
	kit.Show(p.errors.content, v.Tab == intent.Errors)
	switch total := p.period == sinceTheStart; v.Tab {
	case intent.Errors:
		p.note.Set(say.ErrorsNote(v.Errors))
		p.errors.show(v)
	case intent.Times:
		p.note.Set(say.PercentilesNote(v.Pool))
		p.times.show(v, total)
	default:
		p.note.Set("Times by name are means of ended tasks.")
		p.costs.show(v, total)
	}
}
