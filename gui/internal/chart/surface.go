package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// A surface is an image with premultiplied alpha that is drawn on again and again.
type surface struct{ *image.RGBA }

// reset gives the surface a size and one colour, keeping its memory.
func (s *surface) reset(w, h int, c color.NRGBA) {
	if s.RGBA == nil {
		s.RGBA = new(image.RGBA)
	}
	w, h = max(w, 1), max(h, 1)
	s.Pix, s.Stride, s.Rect = slices.Grow(s.Pix[:0], 4*w*h)[:4*w*h], 4*w, image.Rect(0, 0, w, h)
	s.Set(0, 0, c)
	for n := 4; n < len(s.Pix); n *= 2 {
		copy(s.Pix[n:], s.Pix[:n])
	}
}

func (s surface) blend(offset int, c color.NRGBA, alpha uint32) {
	p, rest := s.Pix[offset:offset+4:offset+4], 255-alpha
	p[0] = uint8((uint32(p[0])*rest + uint32(c.R)*alpha) / 255)
	p[1] = uint8((uint32(p[1])*rest + uint32(c.G)*alpha) / 255)
	p[2] = uint8((uint32(p[2])*rest + uint32(c.B)*alpha) / 255)
	p[3] = uint8((uint32(p[3])*rest + 255*alpha) / 255)
}

func (s surface) fill(r image.Rectangle, c color.NRGBA) {
	r = r.Intersect(s.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			s.blend(s.PixOffset(x, y), c, uint32(c.A))
		}
	}
}

// hatch rules r with diagonal lines.
func (s surface) hatch(r image.Rectangle, pitch int, c color.NRGBA) {
	r = r.Intersect(s.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X + pitch - 1 - y%pitch; x < r.Max.X; x += pitch {
			s.blend(s.PixOffset(x, y), c, uint32(c.A))
		}
	}
}

// blot fills the points within radius of a centre, by the given measure of
// distance: math.Hypot gives a disc.
func (s surface) blot(cx, cy, radius float64, distance func(dx, dy float64) float64, c color.NRGBA) {
	r := image.Rect(int(cx-radius-1), int(cy-radius-1), int(cx+radius+2), int(cy+radius+2)).Intersect(s.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			cover := min(max(radius+0.5-distance(float64(x)+0.5-cx, float64(y)+0.5-cy), 0), 1)
			s.blend(s.PixOffset(x, y), c, uint32(cover*float64(c.A)))
		}
	}
}

func diamond(dx, dy float64) float64 { return math.Abs(dx) + math.Abs(dy) }

func faded(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}
