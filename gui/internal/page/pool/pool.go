// Package pool is the page with one pool's verdict, latest change, charts and controls.
package pool

import (
	"fmt"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// In a page narrower than this, the controls leave too little for the charts.
const leastWithControls = 800

// A Page shows a [part.View].
type Page struct {
	Content  *fyne.Container
	Charts   *chartgrid.Grid[viewer.Point]
	Controls *Controls
	Fold     *kit.Button // for the header; it shows the controls, where they are folded away
	unfolded bool
	charted  string // the kind that the charts are for, and what it lacks
	verdict  *verdictBanner
	strip    *part.ChangeStrip
}

// New returns an empty page.
func New(to intent.Navigator, changer intent.Changer, r intent.Range, redraw func()) *Page {
	p := &Page{
		Charts:   chartgrid.New(plot.PoolCharts(new(protocol.Pool)), r),
		Controls: newControls(changer), verdict: newVerdictBanner(to, changer), strip: part.NewChangeStrip(changer),
	}
	p.Fold = kit.NewButton("", nil, func() {
		p.unfolded = !p.unfolded
		redraw()
	})
	p.Fold.Hide()
	p.Content = kit.Split(kit.Gutter,
		kit.Grow(kit.Column(kit.Gutter, p.verdict.zone, p.strip.Zone, kit.Grow(p.Charts.Content))),
		kit.Fixed(244, p.Controls.content))
	return p
}

// Plot draws the charts, whose legends give p's present figures.
func (p *Page) Plot(f chartgrid.Frame, points []viewer.Point, of *viewer.Pool) {
	if kind := fmt.Sprint(of.Kind, of.Lacks.Figures, of.Settings.Adaptive); kind != p.charted {
		p.charted = kind
		p.Charts.Replace(plot.PoolCharts(&of.Pool))
	}
	p.Charts.Plot(f, points, &viewer.Point{Load: of.Load()})
}

// Show draws v's open pool, given its changes and those of the pool that its advice was for.
func (p *Page) Show(v *part.View, changes []viewer.Event) {
	p.fold()
	// The strip lies below the banner, and would move with its height.
	p.verdict.show(v, kit.Pointed(p.strip.Zone))
	p.strip.Show(v, changes)
	p.Charts.ReadOut()
	p.Controls.show(v)
}

func (p *Page) fold() {
	narrow := p.Content.Size().Width < leastWithControls
	kit.Show(p.Fold, narrow)
	kit.Show(p.Controls.content, p.unfolded || !narrow)
	kit.Show(p.verdict.buttons.Content, !p.unfolded || !narrow) // there is no room for both
	if p.unfolded {
		p.Fold.Set("Hide controls", nil, false)
	} else {
		p.Fold.Set("Controls", nil, false)
	}
}

// Unfold brings the controls into view.
func (p *Page) Unfold() { p.unfolded = true }

// TryAdvice presses the button that puts the advice on trial.
func (p *Page) TryAdvice() { p.verdict.buttons.Try() }

// Leave is for when the page goes out of sight.
func (p *Page) Leave() {
	p.Charts.ForgetCursor()
	p.verdict.buttons.Forget()
	p.Controls.leave()
	kit.Show(p.Fold, false)
	p.unfolded = false
}

// Forget drops all that was meant for the pool on show, before it shows another.
func (p *Page) Forget() {
	p.verdict.buttons.Forget()
	p.Controls.forget()
}
