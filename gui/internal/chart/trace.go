package chart

import (
	"image/color"
	"math"
	"slices"
)

// slicesPerPixel is the horizontal oversampling that smooths steep lines.
const slicesPerPixel = 3

// A span is the rows, in pixels from the top, that a series covers in one slice.
type span struct{ top, bottom float32 }

var noSpan = span{top: math.MaxFloat32, bottom: -math.MaxFloat32}

func (s span) empty() bool { return s.top > s.bottom }

func (s *span) include(top, bottom float32) {
	if top < s.top {
		s.top = top
	}
	if bottom > s.bottom {
		s.bottom = bottom
	}
}

// A trace is a series reduced to one span for each slice of the plot's width.
type trace []span

func (t *trace) reset(n int) {
	*t = slices.Grow((*t)[:0], n)[:n]
	for i := range *t {
		(*t)[i] = noSpan
	}
}

// connect adds the segment between two points, whose x is in slices.
func (t trace) connect(x0, y0, x1, y1 float64) {
	if x1 < 0 || x0 >= float64(len(t)) {
		return
	}
	first, last := int(max(x0, 0)), int(min(x1, float64(len(t)-1)))
	if x1-x0 < 1e-9 {
		t[first].include(float32(min(y0, y1)), float32(max(y0, y1)))
		return
	}
	slope := (y1 - y0) / (x1 - x0)
	for i := first; i <= last; i++ {
		a := float32(y0 + slope*(max(float64(i), x0)-x0))
		b := float32(y0 + slope*(min(float64(i+1), x1)-x0))
		if a > b {
			a, b = b, a
		}
		t[i].include(a, b)
	}
}

// stroke makes t the outline of path as drawn by a round pen.
func (t *trace) stroke(path trace, width float32) {
	t.reset(len(path))
	radius := float64(width) / 2
	reach := int(radius * slicesPerPixel)
	for d := -reach; d <= reach; d++ {
		dx := float64(d) / slicesPerPixel
		rise := float32(math.Sqrt(max(0, radius*radius-dx*dx)))
		for i := max(0, -d); i < min(len(path), len(path)-d); i++ {
			if s := path[i+d]; !s.empty() {
				(*t)[i].include(s.top-rise, s.bottom+rise)
			}
		}
	}
}

// dash keeps on pixels of every period, counted from the right, where the
// newest samples are, so that the dashes stand still as time passes.
func (t trace) dash(on, period float32) {
	keep, every := int(on*slicesPerPixel), max(1, int(period)*slicesPerPixel)
	for i := range t {
		steep := t[i].bottom-t[i].top > period
		if (len(t)-1-i)%every >= keep && !steep {
			t[i] = noSpan
		}
	}
}

// paint fills t's spans, starting at the pixel column left.
func (s surface) paint(t trace, left int, c color.NRGBA) {
	whole := washOf(c, uint32(c.A))
	for x := range len(t) / slicesPerPixel {
		column := t[x*slicesPerPixel:][:slicesPerPixel]
		outer, inner := noSpan, span{top: noSpan.bottom, bottom: noSpan.top}
		for _, sp := range column {
			outer.include(sp.top, sp.bottom)
			inner = span{max(inner.top, sp.top), min(inner.bottom, sp.bottom)}
		}
		if outer.empty() {
			continue
		}
		y, last := max(0, int(outer.top)), min(int(outer.bottom), s.Rect.Max.Y-1)
		for at := s.PixOffset(left+x, y); y <= last; y, at = y+1, at+s.Stride {
			w := whole
			if row := float32(y); row < inner.top || row+1 > inner.bottom {
				w = washOf(c, uint32(float32(c.A)*coverage(column, row)))
			}
			w.over(s.Pix[at:])
		}
	}
}

func coverage(column trace, row float32) (share float32) {
	for _, sp := range column {
		if d := min(sp.bottom, row+1) - max(sp.top, row); d > 0 {
			share += d
		}
	}
	return share / slicesPerPixel
}
