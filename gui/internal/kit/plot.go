package kit

import (
	"image"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

var chartFont = sync.OnceValue(func() *chart.Font {
	font, err := chart.ParseFont(theme.DefaultTextFont().Content())
	if err != nil {
		panic(err) // the font is built in
	}
	return font
})

// A Picture shows a plot. Change Plot, then call Refresh.
type Picture struct {
	widget.BaseWidget
	Plot    plot.Plot
	painter chart.Painter
	raster  canvas.Raster
}

// NewSparkline returns a picture with no axes.
func NewSparkline() *Picture {
	p := new(Picture)
	p.raster.Generator = func(w, h int) image.Image { return p.painter.Sparkline(&p.Plot, w, h, p.scale(w)) }
	p.ExtendBaseWidget(p)
	return p
}

func (p *Picture) scale(pixels int) float32 {
	// Rounded, so that charts of slightly different widths share their glyphs.
	return max(float32(int(float32(pixels)/max(p.Size().Width, 1)*20+0.5))/20, 0.05)
}

// MinSize implements [fyne.CanvasObject].
func (*Picture) MinSize() fyne.Size { return fyne.NewSize(24, 26) }

// CreateRenderer implements [fyne.Widget].
func (p *Picture) CreateRenderer() fyne.WidgetRenderer {
	p.raster.ScaleMode = canvas.ImageScalePixels
	return render(p)
}

func (p *Picture) parts() []fyne.CanvasObject { return []fyne.CanvasObject{&p.raster} }
func (p *Picture) arrange(size fyne.Size)     { p.raster.Resize(size) }
func (p *Picture) paint()                     { p.raster.Refresh() }

// Gestures are what the pointer does on a [Chart]. A share is a part of the
// time axis, from 0 to 1.
type Gestures struct {
	Point  func(share float64, inside bool)
	Zoom   func(factor, share float64)
	Scroll func(share float64)
	Reset  func()
}

// A Chart is a picture with axes, which answers the pointer.
type Chart struct {
	Picture
	gestures Gestures
}

// NewChart returns an empty chart, to lie on a [Card].
func NewChart(g Gestures) *Chart {
	c := &Chart{gestures: g}
	c.raster.Generator = func(w, h int) image.Image {
		return c.painter.Chart(&c.Plot, w, h, chart.Look{
			Scale: c.scale(w), Font: chartFont(), Background: Color(Surface), Grid: Color(Grid), Label: Color(Faint), Ink: Color(Ink),
		})
	}
	c.ExtendBaseWidget(c)
	return c
}

func (c *Chart) share(x float32) float64 { return chart.Share(x, c.Size().Width) }

// Cursor implements [desktop.Cursorable].
func (*Chart) Cursor() desktop.Cursor { return desktop.CrosshairCursor }

// MouseIn implements [desktop.Hoverable].
func (c *Chart) MouseIn(e *desktop.MouseEvent) { c.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (c *Chart) MouseMoved(e *desktop.MouseEvent) {
	pointerMoved(c, false, e)
	share := c.share(e.Position.X)
	c.gestures.Point(share, share >= 0)
}

// MouseOut implements [desktop.Hoverable].
func (c *Chart) MouseOut() { c.gestures.Point(0, false) }

// Scrolled implements [fyne.Scrollable].
func (c *Chart) Scrolled(e *fyne.ScrollEvent) {
	const notch = 1.25
	switch dx, dy := e.Scrolled.DX, e.Scrolled.DY; {
	case dx*dx > dy*dy:
		c.gestures.Scroll(c.share(0) - c.share(dx))
	case dy > 0:
		c.gestures.Zoom(1/notch, c.share(e.Position.X))
	case dy < 0:
		c.gestures.Zoom(notch, c.share(e.Position.X))
	}
}

// Dragged implements [fyne.Draggable].
func (c *Chart) Dragged(e *fyne.DragEvent) { c.gestures.Scroll(c.share(0) - c.share(e.Dragged.DX)) }

// DragEnd implements [fyne.Draggable].
func (*Chart) DragEnd() {}

// DoubleTapped implements [fyne.DoubleTappable].
func (c *Chart) DoubleTapped(*fyne.PointEvent) { c.gestures.Reset() }
