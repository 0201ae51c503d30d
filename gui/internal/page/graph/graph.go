// Package graph is the page with the map of who waits for whom.
package graph

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// The headline keeps its height, so that the map stays put as trouble comes and goes.
const headlineHeight = 72

// A Page shows a [part.View].
type Page struct {
	Content *fyne.Container

	headline      *kit.Zone
	box           *kit.Box
	title, detail *kit.Text
	buttons       *part.AdviceButtons
	drawing       *drawing
	strip         *part.ChangeStrip
}

// New returns an empty page.
func New(to intent.Navigator, changer intent.Changer) *Page {
	p := &Page{
		box: kit.NewBox(kit.Surface, kit.Border, 8), title: kit.NewText("", kit.Heading), detail: kit.NewParagraph("", kit.Small, 2),
		buttons: part.NewAdviceButtons(to, changer), drawing: newDrawing(to), strip: part.NewChangeStrip(changer),
	}
	p.headline = kit.NewZone(kit.Stack(p.box, kit.Pad(14, 0, kit.Row(14, kit.Grow(kit.Column(1, p.title, p.detail)), p.buttons.Content))))
	p.Content = kit.Column(kit.Gutter, kit.Fixed(headlineHeight, p.headline), kit.Grow(p.drawing.board.Content), p.strip.Zone)
	return p
}

// Show draws v.
func (p *Page) Show(v *part.View) {
	g := viewer.Map(v.Pools)
	p.showHeadline(v, len(g.Branches) > 0)
	p.strip.Show(v, v.Events())
	p.drawing.show(g)
}

// Leave is for when the page goes out of sight.
func (p *Page) Leave() {
	p.buttons.Forget()
	p.drawing.revealed = viewer.NodeKey{}
}

// showHeadline tells of the worst cause, with the one button for it.
func (p *Page) showHeadline(v *part.View, hasEdges bool) {
	var cause *viewer.Cause
	var adviser *viewer.Pool
	for _, pool := range slices.DeleteFunc(viewer.ByHarm(v.Pools), func(pool *viewer.Pool) bool { return pool.Cause == nil || pool.Echoes() }) {
		if cause == nil || pool.Cause == cause {
			cause, adviser = pool.Cause, pool
		}
	}
	if kit.Show(p.buttons.Content, cause != nil); cause != nil {
		p.box.SetFill(kit.Tint(kit.Bad))
		p.title.SetIn(kit.Bad, say.Cause(cause))
		p.detail.SetIn(kit.Ink, say.Evidence(adviser, p.buttons.Set(adviser, v.Fleet(), kit.Pointed(p.headline), v.Now).Summary))
		return
	}
	p.buttons.Forget()
	p.box.SetFill(kit.Surface)
	p.title.SetIn(kit.Ink, "Who waits for whom")
	if hasEdges {
		p.detail.SetIn(kit.Muted, "An arrow leads from a pool to what its tasks use: how often they call it, how long a call takes, and how many of the pool's workers wait there.")
	} else {
		p.detail.SetIn(kit.Muted, "An arrow appears when a task passes its context to another pool, or when a pool in trouble waits for a watched source or a lock.")
	}
}
