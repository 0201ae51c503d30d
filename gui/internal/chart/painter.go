package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

// Margins around the plotting area, before scaling. They are the same for all
// charts, so that a moment is at the same place in each.
const (
	marginLeft   = 52
	marginRight  = 4
	marginTop    = 12
	marginBottom = 20
)

// A chart that is lower than this gives its margins to its series.
const leastWithAxes = marginTop + 24 + marginBottom

// A Look is how a chart fits into its window.
type Look struct {
	Scale                        float32 // pixels to a unit of the layout
	Font                         *Font
	Background, Grid, Label, Ink color.NRGBA
}

// A Painter draws one chart again and again in the same memory. Each image is
// valid until the next call. The zero value is ready to use.
type Painter struct {
	surface           surface
	path, shape, base trace
	stack             []float32

	// These hold for one drawing.
	plot  *plot.Plot
	scale float32
	area  image.Rectangle
	ruler plot.Ruler
}

// Share returns how far x is along the time axis of a chart of some width,
// from 0 to 1 inside the plotting area. Both are in units of the layout.
func Share(x, width float32) float64 {
	return float64((x - marginLeft) / max(width-marginLeft-marginRight, 1))
}

// Chart draws p with its axes into w by h pixels.
func (pt *Painter) Chart(p *plot.Plot, w, h int, look Look) *image.RGBA {
	pt.plot, pt.scale = p, look.Scale
	pt.surface.reset(w, h, look.Background)
	pt.area = image.Rectangle{image.Pt(pt.px(marginLeft), pt.px(marginTop)), image.Pt(w-pt.px(marginRight), h-pt.px(marginBottom))}
	hasAxes := h >= pt.px(leastWithAxes)
	if !hasAxes {
		pt.area.Min.Y, pt.area.Max.Y = pt.px(2), h-pt.px(1)
	}
	if pt.area.Empty() || !p.To.After(p.From) {
		return pt.surface.RGBA
	}
	look.Font.setScale(look.Scale)
	lo, hi := p.Extent()
	steps, heat := max(pt.area.Dy()/pt.px(24), 1), p.Heat.Map
	if pt.ruler = p.Axis.Ruler(lo, hi, min(steps, 6)); heat != nil && heat.Rows() > 0 {
		pt.ruler = plot.HeatRuler(heat, steps)
	}
	if hasAxes {
		pt.axes(look)
	}
	pt.gaps(look)
	if heat != nil {
		pt.heat(heat, p.Heat.Color)
	} else {
		pt.series()
	}
	pt.marks(look)
	pt.cursor(look)
	return pt.surface.RGBA
}

// Sparkline draws only p's series, on a clear ground.
func (pt *Painter) Sparkline(p *plot.Plot, w, h int, scale float32) *image.RGBA {
	pt.plot, pt.scale = p, scale
	pt.surface.reset(w, h, color.NRGBA{})
	pt.area = image.Rectangle{image.Pt(0, pt.px(2)), image.Pt(w, h-pt.px(1))}
	if !pt.area.Empty() && p.To.After(p.From) {
		_, hi := p.Extent()
		pt.ruler = plot.RulerUpTo(max(hi, 1e-9))
		pt.series()
	}
	return pt.surface.RGBA
}

func (pt *Painter) px(units float32) int { return max(1, int(units*pt.scale+0.5)) }

// x returns the column of a moment, which may lie far outside the picture.
func (pt *Painter) x(t time.Time) int {
	share := float64(t.Sub(pt.plot.From)) / float64(pt.plot.To.Sub(pt.plot.From))
	return pt.area.Min.X + int(math.Floor(min(max(share, -1), 2)*float64(pt.area.Dx()-1)))
}

func (pt *Painter) y(v float64) float64 {
	return float64(pt.area.Max.Y) + 0.5 - pt.ruler.Share(v)*float64(pt.area.Dy())
}

func (pt *Painter) vertical(x int, c color.NRGBA) {
	pt.surface.fill(image.Rect(x, pt.area.Min.Y, x+pt.px(1), pt.area.Max.Y), c)
}

func (pt *Painter) axes(look Look) {
	s, area, font := pt.surface, pt.area, look.Font
	for _, v := range pt.ruler.Ticks {
		y, label := int(pt.y(v)), pt.plot.Axis.Format(v)
		s.fill(image.Rect(area.Min.X, y, area.Max.X, y+1), look.Grid)
		font.write(s, label, area.Min.X-pt.px(7)-font.width(label), y, look.Label)
	}
	s.fill(image.Rect(area.Min.X, area.Max.Y, area.Max.X, area.Max.Y+1), faded(look.Label, 70))
	ticks, layout := plot.TimeTicks(pt.plot.From, pt.plot.To, max(area.Dx()/pt.px(62), 1))
	tag := min(pt.x(pt.plot.Cursor), s.Rect.Max.X-pt.px(26)) // the middle of the cursor's label
	for _, t := range ticks {
		x, label := pt.x(t), t.Format(layout)
		s.fill(image.Rect(x, area.Max.Y, x+1, area.Max.Y+pt.px(4)), faded(look.Label, 110))
		half := font.width(label) / 2
		covered := !pt.plot.Cursor.IsZero() && max(x-tag, tag-x) < half+pt.px(30)
		if x+half < s.Rect.Max.X && !covered {
			font.write(s, label, x-half, area.Max.Y+pt.px(12), look.Label)
		}
	}
}

func (pt *Painter) gaps(look Look) {
	p := pt.plot
	shade := func(from int64, to time.Time) {
		r := image.Rect(pt.x(time.Unix(0, from)), pt.area.Min.Y, pt.x(to)+1, pt.area.Max.Y).Intersect(pt.area)
		pt.surface.hatch(r, pt.px(6), faded(look.Label, 90))
	}
	for i, gap := range p.Gaps {
		if gap && i > 0 {
			shade(p.Times[i-1], time.Unix(0, p.Times[i]))
		}
	}
}

func (pt *Painter) series() {
	p, slicesWide := pt.plot, pt.area.Dx()*slicesPerPixel
	pt.stack = slices.Grow(pt.stack[:0], len(p.Times))[:len(p.Times)]
	clear(pt.stack)
	pt.base.reset(slicesWide)
	for i := range pt.base {
		pt.base[i].top = float32(pt.area.Max.Y)
	}
	for _, s := range p.Series {
		if s.Style == plot.Stacked {
			pt.band(s)
		} else {
			pt.line(s)
		}
	}
}

func (pt *Painter) line(s plot.Series) {
	if s.Style == plot.Dashed {
		pt.follow(s.Values, pt.ruler.Top())
	} else {
		pt.follow(s.Values, math.MaxFloat32)
	}
	if s.Style == plot.Area {
		pt.shape.reset(len(pt.path))
		for i, sp := range pt.path {
			pt.shape[i] = span{sp.top, float32(pt.area.Max.Y)}
		}
		pt.surface.paint(pt.shape, pt.area.Min.X, faded(s.Color, 44))
	}
	width := float32(1.1)
	if s.Style == plot.Solid || s.Style == plot.Area {
		width = 1.6
	}
	pt.shape.stroke(pt.path, width*pt.scale)
	switch s.Style {
	case plot.Dashed:
		pt.shape.dash(5*pt.scale, 8*pt.scale)
	case plot.Dotted:
		pt.shape.dash(2*pt.scale, 5*pt.scale)
	case plot.Solid, plot.Thin, plot.Area, plot.Stacked:
	}
	pt.surface.paint(pt.shape, pt.area.Min.X, s.Color)
}

// band draws s on top of the stack, and outlines it only where it has any height.
func (pt *Painter) band(s plot.Series) {
	for i, v := range s.Values {
		if plot.Known(v) {
			pt.stack[i] += v
		} else {
			pt.stack[i] = float32(math.NaN())
		}
	}
	pt.follow(pt.stack, math.MaxFloat32)
	pt.shape.reset(len(pt.path))
	for i, sp := range pt.path {
		if sp.top < pt.base[i].top-0.01 {
			pt.shape[i] = span{sp.top, pt.base[i].top}
			pt.base[i].top, pt.path[i].bottom = sp.top, sp.top
		} else {
			pt.path[i] = noSpan
		}
	}
	pt.surface.paint(pt.shape, pt.area.Min.X, faded(s.Color, 84))
	for i := len(pt.path) - 1; i > 0; i-- {
		if !pt.path[i].empty() && !pt.path[i-1].empty() {
			pt.path[i].include(pt.path[i-1].top, pt.path[i-1].top)
		}
	}
	pt.shape.stroke(pt.path, 1.3*pt.scale)
	pt.surface.paint(pt.shape, pt.area.Min.X, s.Color)
}

// follow traces the values up to most into pt.path.
func (pt *Painter) follow(values []float32, most float32) {
	p := pt.plot
	pt.path.reset(pt.area.Dx() * slicesPerPixel)
	from := p.From.UnixNano()
	perNano := float64(len(pt.path)-1) / float64(p.To.Sub(p.From))
	var x0, y0 float64
	joined := false
	for i, v := range values {
		if !plot.Known(v) || v > most {
			joined = false
			continue
		}
		x, y := float64(p.Times[i]-from)*perNano, y0
		if !joined || v != values[i-1] {
			y = pt.y(float64(v))
		}
		if !joined || x < x0 || (p.Gaps != nil && p.Gaps[i]) {
			x0, y0 = x, y
		}
		pt.path.connect(x0, y0, x, y)
		x0, y0, joined = x, y, true
	}
}

// marks draws the labels first, so that a diamond can keep below one that it would cover.
func (pt *Painter) marks(look Look) {
	var labels []image.Rectangle
	for _, m := range slices.SortedStableFunc(slices.Values(pt.plot.Marks), func(a, b plot.Mark) int { return len(b.Label) - len(a.Label) }) {
		if m.Time.Before(pt.plot.From) || m.Time.After(pt.plot.To) {
			continue
		}
		x, y := pt.x(m.Time), pt.area.Min.Y-pt.px(5)
		pt.vertical(x, faded(m.Color, 150))
		if width := look.Font.width(m.Label); width > 0 {
			left := min(max(x-width/2, pt.area.Min.X), pt.surface.Rect.Max.X-width)
			labels = append(labels, image.Rect(left-pt.px(3), 0, left+width, pt.area.Min.Y))
			pt.surface.fill(labels[len(labels)-1], look.Background) // a crash loop has many
			look.Font.write(pt.surface, m.Label, left, y, m.Color)
			continue
		}
		if reach := pt.px(7); slices.ContainsFunc(labels, image.Rect(x-reach, 0, x+reach, y).Overlaps) {
			y = pt.area.Min.Y + reach
		}
		cx := float64(x) + float64(pt.px(1))/2
		pt.surface.blot(cx, float64(y), 6*float64(pt.scale), diamond, look.Background)
		pt.surface.blot(cx, float64(y), 4.5*float64(pt.scale), diamond, m.Color)
	}
}

func (pt *Painter) cursor(look Look) {
	p := pt.plot
	if p.Cursor.Before(p.From) || p.Cursor.After(p.To) {
		return
	}
	s, x := pt.surface, pt.x(p.Cursor)
	pt.vertical(x, faded(look.Ink, 150))
	if i, found := slices.BinarySearch(p.Times, p.Cursor.UnixNano()); found {
		var stack float32
		for _, series := range p.Series {
			v := series.Values[i]
			if !plot.Known(v) || series.Style == plot.Dashed || series.Style == plot.Dotted || (series.Style == plot.Stacked && v == 0) {
				continue
			}
			if series.Style == plot.Stacked {
				stack += v
				v = stack
			}
			cx, cy := float64(x)+float64(pt.px(1))/2, pt.y(float64(v))
			s.blot(cx, cy, 4.2*float64(pt.scale), math.Hypot, look.Background)
			s.blot(cx, cy, 2.8*float64(pt.scale), math.Hypot, series.Color)
		}
	}
	label := p.Cursor.Format(time.TimeOnly)
	w := look.Font.width(label) + pt.px(10)
	left, top := min(x-w/2, s.Rect.Max.X-w), pt.area.Max.Y+pt.px(4)
	s.fill(image.Rect(left, top, left+w, s.Rect.Max.Y), look.Ink)
	look.Font.write(s, label, left+pt.px(5), pt.area.Max.Y+pt.px(12), look.Background)
}
