package graph

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Between two layers an arrow forks from its caller's others, passes its words,
// and joins the others to the same node.
const (
	margin                         = 18
	nodeWidth, nodeHeight, nodeGap = 200, 66, 14
	forkWidth, wordsWidth          = 14, 140
	joinWidth, joinStep, joinLanes = 36, 6, 4

	layerWidth   = nodeWidth + forkWidth + wordsWidth + joinWidth
	rowHeight    = nodeHeight + nodeGap
	lineHeight   = 17
	headSize     = 14
	longestClimb = 5 // rows; about as many as the smallest window shows
	thickest     = 6 // is an arrow on which all of its caller's workers wait
)

// A drawing puts a graph on a board.
type drawing struct {
	graph    viewer.Graph
	board    *kit.Board
	revealed viewer.NodeKey // the bottleneck that the board was last scrolled to

	quiet, hot *kit.Pieces[kit.Tone] // the strokes of arrows; where they join, a hot one shows
	heads      *kit.Pieces[kit.Tone]
	words      *kit.Pieces[words]
	nodes      *kit.Pieces[*viewer.Node]
}

type words struct {
	tone kit.Tone
	text string
}

func newDrawing(to intent.Navigator) *drawing {
	d := new(drawing)
	d.board = kit.NewBoard(d.draw)
	stroke := func() (fyne.CanvasObject, func(kit.Tone)) {
		box := kit.NewBox(kit.Clear, kit.Clear, 0)
		return box, box.SetFill
	}
	d.quiet, d.hot = kit.NewPieces(d.board, stroke), kit.NewPieces(d.board, stroke)
	d.heads = kit.NewPieces(d.board, func() (fyne.CanvasObject, func(kit.Tone)) {
		head := kit.NewGlyph(kit.Play, kit.Faint, headSize+4)
		return head, func(tone kit.Tone) { head.Set(kit.Play, tone) }
	})
	d.words = kit.NewPieces(d.board, func() (fyne.CanvasObject, func(words)) {
		text := kit.NewText("", kit.Small)
		return text, func(w words) { text.SetIn(w.tone, w.text) }
	})
	d.nodes = kit.NewPieces(d.board, func() (fyne.CanvasObject, func(*viewer.Node)) { return newNode(to) })
	return d
}

// show keeps the map as it is while the user points at it, if its nodes would
// move. It scrolls to a new bottleneck once.
func (d *drawing) show(g viewer.Graph) {
	if !kit.Pointed(d.board.Content) || slices.Equal(places(g), places(d.graph)) {
		d.graph = g
	}
	d.board.Redraw()
	i := slices.IndexFunc(d.graph.Branches, func(b viewer.Branch) bool { return b.To.Bottleneck })
	if i < 0 || kit.Pointed(d.board.Content) {
		return
	}
	if n := d.graph.Branches[i].To; n.NodeKey != d.revealed {
		d.revealed = n.NodeKey
		d.board.Reveal(fyne.NewPos(left(n.Layer)-margin, top(n.Row)-margin), fyne.NewSize(nodeWidth+2*margin, nodeHeight+2*margin))
	}
}

type place struct {
	viewer.NodeKey
	layer, row int
}

func places(g viewer.Graph) (all []place) {
	for _, b := range g.Branches {
		all = append(all, place{b.To.NodeKey, b.To.Layer, b.To.Row})
	}
	for _, n := range slices.Concat(g.Alone, g.Unknown) {
		all = append(all, place{NodeKey: n.NodeKey})
	}
	return all
}

func left(layer int) float32 { return margin + float32(layer)*layerWidth }
func top(row int) float32    { return margin + float32(row)*rowHeight }
func middle(row int) float32 { return top(row) + nodeHeight/2 }

func (d *drawing) draw() fyne.Size {
	var width float32
	for _, b := range d.graph.Branches {
		if !b.Again {
			d.nodes.Put(left(b.To.Layer), top(b.To.Row), nodeWidth, nodeHeight, b.To)
		}
		if b.From != nil {
			width = max(width, d.arrow(b)+nodeWidth+margin)
		}
	}
	y := d.list(top(d.graph.Rows), say.AloneHeading, d.graph.Alone)
	return fyne.NewSize(width, d.list(y, say.UnknownHeading, d.graph.Unknown))
}

// arrow returns where it ends. One that would lead backwards, or out of sight, names its node instead.
func (d *drawing) arrow(b viewer.Branch) (end float32) {
	row, strokes, tone, ink := say.Edge(b), d.quiet, kit.Faint, kit.Muted
	switch row.Level {
	case say.Bad:
		strokes, tone, ink = d.hot, kit.Red, kit.Bad
	case say.Old:
		tone, ink = kit.Border, kit.Faint
	}
	start, y, endY := left(b.From.Layer)+nodeWidth, middle(b.Row), middle(b.To.Row)
	stub := b.Cycle || b.Row-b.To.Row > longestClimb
	if end = left(b.To.Layer); stub {
		end, endY = left(b.From.Layer+1), y
		d.words.Put(end+4, y-lineHeight/2, nodeWidth, lineHeight, words{ink, row.Back})
	}
	// Arrows to neighbouring nodes join in different lanes, so that they can be told apart.
	fork, join := start+forkWidth, end-joinWidth+float32(b.To.Row%joinLanes*joinStep)
	thick := float32(int(1 + row.Share*(thickest-1) + 0.5))
	from, half := fyne.NewPos(start, middle(b.From.Row)), float32(int(thick/2))
	for _, to := range []fyne.Position{{X: fork, Y: from.Y}, {X: fork, Y: y}, {X: join, Y: y}, {X: join, Y: endY}, {X: end - headSize/2 - thick, Y: endY}} {
		corner := fyne.NewPos(min(from.X, to.X), min(from.Y, to.Y))
		strokes.Put(corner.X-half, corner.Y-half, max(from.X, to.X)-corner.X+thick, max(from.Y, to.Y)-corner.Y+thick, tone)
		from = to
	}
	if !b.Again || stub || row.Level == say.Bad {
		d.heads.Put(end-headSize-2, endY-headSize/2-2, headSize+4, headSize+4, tone)
	}
	calls, waiting := row.Lines()
	d.words.Put(fork+10, y-thickest/2-lineHeight-1, wordsWidth-10, lineHeight, words{ink, calls})
	d.words.Put(fork+10, y+thickest/2+1, wordsWidth-10, lineHeight, words{ink, waiting})
	return end
}

// list puts nodes side by side below a heading, and returns where they end.
func (d *drawing) list(y float32, heading string, nodes []*viewer.Node) float32 {
	if len(nodes) == 0 {
		return y
	}
	room := d.board.Width() - 2*margin
	d.words.Put(margin, y, room, lineHeight, words{kit.Faint, heading})
	y += lineHeight + nodeGap/2
	for row := range slices.Chunk(nodes, max(1, int((room+nodeGap)/(nodeWidth+nodeGap)))) {
		for i, n := range row {
			d.nodes.Put(margin+float32(i)*(nodeWidth+nodeGap), y, nodeWidth, nodeHeight, n)
		}
		y += rowHeight
	}
	return y
}

func newNode(to intent.Navigator) (fyne.CanvasObject, func(*viewer.Node)) {
	var pool *viewer.Pool
	glyph, name := kit.NewGlyph(kit.Ring, kit.Muted, 14), kit.NewText("", kit.Strong.Name())
	word, load, mark := kit.NewText("", kit.Small), kit.NewText("", kit.Small), kit.NewText(strings.ToUpper(say.Bottleneck), kit.Caption.In(kit.Bad))
	edge, ring := kit.NewBox(kit.Clear, kit.Border, 8), kit.NewBox(kit.Clear, kit.Red, 8)
	tap := kit.NewTap(kit.Stack(edge, ring, kit.Pad(10, 7, kit.Column(0,
		kit.Row(6, glyph, kit.Grow(name)), kit.Inset(0, 0, 0, 20, kit.Column(0, kit.Row(4, kit.Grow(word), mark), load)),
	))), 8, func() {
		if pool != nil {
			to.OpenTab(pool.Key, intent.Charts)
		}
	})
	return tap, func(n *viewer.Node) {
		pool = n.Pool
		row, fill := say.Node(n), kit.Ground
		status := part.Status(row.Status)
		if n.Bottleneck {
			fill = kit.Tint(kit.Bad)
		}
		tap.SetFill(fill)
		kit.Show(ring, n.Bottleneck)
		kit.Show(mark, n.Bottleneck)
		glyph.Set(status.Shape, status.Tone)
		name.Set(row.Name)
		word.SetIn(status.Tone, status.Word)
		load.SetIn(part.FigureTone(row.Status.Level == say.Old), row.Load)
	}
}
