package chart

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const labelSize = 10.5

// A Font writes axis labels. Charts on one goroutine can share it.
type Font struct {
	outlines *opentype.Font
	scale    float32
	face     font.Face
	glyphs   map[rune]glyph // at scale
}

type glyph struct {
	mask    *image.Alpha // placed relative to the pen
	advance int
}

// ParseFont reads a TrueType or OpenType font.
func ParseFont(data []byte) (*Font, error) {
	outlines, err := opentype.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("chart font: %w", err)
	}
	return &Font{outlines: outlines}, nil
}

func (f *Font) setScale(scale float32) {
	if scale == f.scale {
		return
	}
	// NewFace has no failing path once the font is parsed.
	f.face, _ = opentype.NewFace(f.outlines, &opentype.FaceOptions{Size: labelSize * float64(scale), DPI: 72})
	f.scale, f.glyphs = scale, map[rune]glyph{}
}

func (f *Font) glyph(r rune) glyph {
	g, ok := f.glyphs[r]
	if !ok {
		bounds, mask, origin, advance, _ := f.face.Glyph(fixed.Point26_6{}, r)
		g = glyph{mask: image.NewAlpha(bounds), advance: advance.Round()}
		if mask != nil {
			draw.Draw(g.mask, bounds, mask, origin, draw.Src)
		}
		f.glyphs[r] = g
	}
	return g
}

func (f *Font) width(text string) (w int) {
	for _, r := range text {
		w += f.glyph(r).advance
	}
	return w
}

// write draws text from x, with the middle of its digits at y.
func (f *Font) write(s surface, text string, x, y int, c color.NRGBA) {
	pen, ink := image.Pt(x, y+int(labelSize*0.38*f.scale+0.5)), image.NewUniform(c)
	for _, r := range text {
		g := f.glyph(r)
		draw.DrawMask(s.RGBA, g.mask.Rect.Add(pen), ink, image.Point{}, g.mask, g.mask.Rect.Min, draw.Over)
		pen.X += g.advance
	}
}
