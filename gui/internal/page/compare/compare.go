// Package compare is the page that shows two instances or pools on the same charts.
package compare

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

// A Page has a choice of each side, over four charts of both.
type Page struct {
	Content *fyne.Container
	Charts  *chartgrid.Grid[viewer.Pair]
	choices [2]*kit.Choice
	sides   [2]viewer.Side // they stay as they were chosen, even if they go away
	charted [2]string
}

// New returns an empty page, which calls chosen when the user picks another side.
func New(r intent.Range, chosen func()) *Page {
	p := &Page{Charts: chartgrid.New(plot.CompareCharts([2]string{}), r)}
	var pickers []fyne.CanvasObject
	for i, tone := range plot.SideTones {
		p.choices[i] = kit.NewChoice(nil, "")
		p.choices[i].OnChanged = func(string) { chosen() }
		pickers = append(pickers, kit.Grow(kit.Row(8, kit.NewGlyph(kit.KeyBand, chartgrid.Tone(tone), 16), kit.Grow(kit.Outlined(p.choices[i])))))
	}
	p.Content = kit.Column(kit.Gutter, kit.Split(kit.Gutter, pickers...), kit.Grow(p.Charts.Content))
	return p
}

// Forget is for before the page shows another pool.
func (p *Page) Forget() {
	for _, c := range p.choices {
		c.Selected = ""
	}
}

// Offer lets the user choose among sides, and returns the two that are chosen. At
// first those are the first two.
func (p *Page) Offer(sides []viewer.Side) [2]viewer.Side {
	labels := make([]string, len(sides))
	for i := range sides {
		labels[i] = sides[i].Label
	}
	sorted := slices.SortedFunc(slices.Values(labels), viewer.CompareNames)
	for i, c := range p.choices {
		if c.Options = sorted; c.Selected == "" && i < len(labels) {
			c.Selected = labels[i]
			c.Refresh()
		}
		if at := slices.Index(labels, c.Selected); at >= 0 {
			p.sides[i] = sides[at]
			continue
		}
		if p.sides[i].Label != c.Selected {
			p.sides[i] = viewer.Side{}
		}
		p.sides[i].Now.Stale = true
	}
	return p.sides
}

// Plot draws the pairs of the two sides. The legends give no present figures for one that is stale.
func (p *Page) Plot(f chartgrid.Frame, pairs []viewer.Pair) {
	var present viewer.Pair
	var names [2]string
	for i := range p.sides {
		if names[i] = p.sides[i].Short; !p.sides[i].Now.Stale {
			present.Sides[i] = &p.sides[i].Now
		}
	}
	if names != p.charted {
		p.charted = names
		p.Charts.Replace(plot.CompareCharts(names))
	}
	p.Charts.Plot(f, pairs, &present)
}
