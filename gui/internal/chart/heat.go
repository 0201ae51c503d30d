package chart

import (
	"image"
	"image/color"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// heat draws each cell of h as strongly as it has tasks. The rows fill the plotting area.
func (pt *Painter) heat(h *viewer.Heatmap, c color.NRGBA) {
	edge := func(row int) int { return pt.area.Max.Y - row*pt.area.Dy()/h.Rows() }
	for _, column := range h.Columns {
		left, right := pt.x(column.From), pt.x(column.To)
		for row, rate := range column.Rates {
			if rate > 0 {
				cell := image.Rect(left, edge(row+1), max(right, left+1), edge(row))
				pt.surface.fill(cell.Intersect(pt.area), faded(c, uint8(255*h.Shade(rate))))
			}
		}
	}
}
