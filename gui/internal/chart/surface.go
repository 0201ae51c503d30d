package chart

import (
	"encoding/binary"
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

// A wash is a colour at some strength, ready to be laid over pixels. It works on
// two channels at once: red with blue, and green with alpha.
type wash struct{ redBlue, greenAlpha, rest uint32 }

const twoChannels = 0x00ff00ff

func washOf(c color.NRGBA, alpha uint32) wash {
	return wash{(uint32(c.R) | uint32(c.B)<<16) * alpha, (uint32(c.G) | 255<<16) * alpha, 255 - alpha}
}

func (w wash) over(pixel []uint8) {
	p := binary.LittleEndian.Uint32(pixel)
	binary.LittleEndian.PutUint32(pixel, by255(p&twoChannels*w.rest+w.redBlue)|by255(p>>8&twoChannels*w.rest+w.greenAlpha)<<8)
}

// by255 divides both channels.
func by255(x uint32) uint32 { return (x + 0x00010001 + x>>8&twoChannels) >> 8 & twoChannels }

func (s surface) blend(offset int, c color.NRGBA, alpha uint32) {
	washOf(c, alpha).over(s.Pix[offset:])
}

func (s surface) fill(r image.Rectangle, c color.NRGBA) {
	r = r.Intersect(s.Rect)
	w := washOf(c, uint32(c.A))
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for row := s.Pix[s.PixOffset(r.Min.X, y):s.PixOffset(r.Max.X, y)]; len(row) >= 4; row = row[4:] {
			w.over(row)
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
