package kit

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
)

// A Shape is a small picture: SVG on a grid of 16, with INK for its colour and
// CUT for the surface's. Each status has a shape of its own, so that none is
// told by colour alone.
type Shape string

const pen = `fill="none" stroke-linecap="round" stroke-linejoin="round" `

// The shapes.
const (
	Tick     Shape = `<circle cx="8" cy="8" r="6.3" fill="none" stroke="INK" stroke-width="1.4"/><path d="M5.2 8.2l2 2 3.6-4.1" ` + pen + `stroke="INK" stroke-width="1.5"/>`
	Triangle Shape = `<path d="M8 2L14.6 13.6H1.4Z" fill="INK" stroke="INK" stroke-width="1.8" stroke-linejoin="round"/><path d="M8 5.6V9.2" ` + pen + `stroke="CUT" stroke-width="1.7"/><circle cx="8" cy="11.9" r="1" fill="CUT"/>`
	Octagon  Shape = `<path d="M5 .7h6L15.3 5v6L11 15.3H5L.7 11V5Z" fill="INK"/><path d="M5.6 5.6l4.8 4.8M10.4 5.6l-4.8 4.8" ` + pen + `stroke="CUT" stroke-width="1.7"/>`
	Ring     Shape = `<circle cx="8" cy="8" r="6.3" fill="none" stroke="INK" stroke-width="1.4"/><path d="M5.4 8h5.2" ` + pen + `stroke="INK" stroke-width="1.5"/>`
	Clock    Shape = `<circle cx="8" cy="8" r="6.3" fill="none" stroke="INK" stroke-width="1.4"/><path d="M8 4.6V8.2l2.4 1.5" ` + pen + `stroke="INK" stroke-width="1.4"/>`
	Dot      Shape = `<circle cx="8" cy="8" r="4" fill="INK"/>`
	Diamond  Shape = `<path d="M8 3l5 5-5 5-5-5Z" fill="INK"/>`
	Lock     Shape = `<path d="M3 7h10v7.5H3Z" fill="INK"/><path d="M5.2 7V5a2.8 2.8 0 0 1 5.6 0v2" ` + pen + `stroke="INK" stroke-width="1.5"/>`
	Play     Shape = `<path d="M4.5 2.8L13 8l-8.5 5.2Z" fill="INK"/>`
	Layers   Shape = `<path d="M8 2l6.3 3.2L8 8.4 1.7 5.2ZM1.7 8.2L8 11.4l6.3-3.2M1.7 11.1L8 14.3l6.3-3.2" ` + pen + `stroke="INK" stroke-width="1.3"/>`
	Chevron  Shape = `<path d="M6 3.5L10.5 8 6 12.5" ` + pen + `stroke="INK" stroke-width="1.6"/>`
	Rising   Shape = `<path d="M8 4l8 11H0Z" fill="INK"/>`
	Falling  Shape = `<path d="M8 15L0 4h16Z" fill="INK"/>`
	Cross    Shape = `<path d="M3.5 3.5l9 9M12.5 3.5l-9 9" ` + pen + `stroke="INK" stroke-width="1.7"/>`
	Contrast Shape = `<circle cx="8" cy="8" r="6.5" fill="none" stroke="INK" stroke-width="1.4"/><path d="M8 1.5a6.5 6.5 0 0 1 0 13Z" fill="INK"/>`
	Squares  Shape = `<path d="M2 2h4.7v4.7H2ZM9.3 2H14v4.7H9.3ZM2 9.3h4.7V14H2ZM9.3 9.3H14V14H9.3Z" ` + pen + `stroke="INK" stroke-width="1.3"/>`
	Network  Shape = `<path d="M1.5 6h4v4h-4ZM10.5 1.8h4v4h-4ZM10.5 10.2h4v4h-4ZM5.5 8H8M10.5 3.8H8v8.4h2.5" ` + pen + `stroke="INK" stroke-width="1.3"/>`
	Chip     Shape = `<path d="M3.7 3.7h8.6v8.6H3.7ZM6.2 1v2.7M9.8 1v2.7M6.2 12.3V15M9.8 12.3V15M1 6.2h2.7M1 9.8h2.7M12.3 6.2H15M12.3 9.8H15" ` + pen + `stroke="INK" stroke-width="1.3"/>`
	Sliders  Shape = `<path d="M1.5 4.5h13M1.5 11.5h13" ` + pen + `stroke="INK" stroke-width="1.3"/><circle cx="5.5" cy="4.5" r="2.3" fill="INK"/><circle cx="10.5" cy="11.5" r="2.3" fill="INK"/>`
	Bell     Shape = `<path d="M2.3 12C3.5 10.8 3.8 9.5 3.8 6a4.2 4.2 0 0 1 8.4 0c0 3.5 .3 4.8 1.5 6ZM6.6 14.5h2.8" ` + pen + `stroke="INK" stroke-width="1.3"/>`

	// These stand for the styles of series in a legend.
	KeyLine   Shape = `<path d="M1 7h14v2.5H1Z" fill="INK"/>`
	KeyThin   Shape = `<path d="M1 7.4h14v1.4H1Z" fill="INK"/>`
	KeyDashed Shape = `<path d="M1 7.3h5.5v1.6H1ZM9.5 7.3H15v1.6H9.5Z" fill="INK"/>`
	KeyDotted Shape = `<path d="M1 7.3h2.4v1.6H1ZM6.8 7.3h2.4v1.6H6.8ZM12.6 7.3H15v1.6h-2.4Z" fill="INK"/>`
	KeyBand   Shape = `<rect x="2.5" y="2.5" width="11" height="11" rx="2.5" ry="2.5" fill="INK"/>`
)

// A Glyph shows a shape in a tone.
type Glyph struct {
	widget.BaseWidget
	shape Shape
	tone  Tone
	side  float32
	look  stamp
	image canvas.Raster
}

// NewGlyph returns a square glyph.
func NewGlyph(shape Shape, tone Tone, side float32) *Glyph {
	g := &Glyph{shape: shape, tone: tone, side: side}
	g.image.Generator = func(w, h int) image.Image {
		sized := g.look
		sized.pixels = image.Pt(max(w, 1), max(h, 1))
		return sized.draw()
	}
	g.ExtendBaseWidget(g)
	return g
}

// Set changes the glyph.
func (g *Glyph) Set(shape Shape, tone Tone) {
	if shape != g.shape || tone != g.tone {
		g.shape, g.tone = shape, tone
		g.paint()
	}
}

// MinSize implements [fyne.CanvasObject].
func (g *Glyph) MinSize() fyne.Size { return fyne.NewSquareSize(g.side) }

// CreateRenderer implements [fyne.Widget].
func (g *Glyph) CreateRenderer() fyne.WidgetRenderer { return render(g) }

func (g *Glyph) parts() []fyne.CanvasObject { return []fyne.CanvasObject{&g.image} }

func (g *Glyph) arrange(size fyne.Size) {
	place(&g.image, float32(int(size.Width-g.side)/2), float32(int(size.Height-g.side)/2), g.side, g.side)
}

func (g *Glyph) paint() {
	look := stamp{shape: g.shape, ink: Color(g.tone), cut: Color(Surface)}
	if g.tone == Warn {
		look.ink = Color(Amber) // Warn is darkened to be read as text
	}
	if look != g.look {
		g.look = look
		g.image.Refresh()
	}
}

// A stamp is a shape in its colours at a size in pixels.
type stamp struct {
	shape    Shape
	ink, cut color.NRGBA
	pixels   image.Point
}

var stamps = map[stamp]image.Image{}

// draw does its own rendering, since Fyne does not scale an SVG's strokes.
func (s stamp) draw() image.Image {
	if drawn, ok := stamps[s]; ok {
		return drawn
	}
	hex := func(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
	body := strings.NewReplacer("INK", hex(s.ink), "CUT", hex(s.cut)).Replace(string(s.shape))
	icon, err := oksvg.ReadIconStream(strings.NewReader(`<svg viewBox="0 0 16 16">` + body + `</svg>`))
	if err != nil {
		panic(err) // the shapes are built in
	}
	w, h := s.pixels.X, s.pixels.Y
	for i := range icon.SVGPaths {
		icon.SVGPaths[i].LineWidth *= float64(w) / 16
	}
	drawn := image.NewRGBA(image.Rectangle{Max: s.pixels})
	icon.SetTarget(0, 0, float64(w), float64(h))
	icon.Draw(rasterx.NewDasher(w, h, rasterx.NewScannerGV(w, h, drawn, drawn.Rect)), 1)
	stamps[s] = drawn
	return drawn
}
