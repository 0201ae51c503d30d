package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A Box is a rectangle in the theme's tones.
type Box struct {
	widget.BaseWidget
	fill, edge Tone
	rect       canvas.Rectangle
	rest       *tallBox // nil unless it has been tall
	tall       bool
}

// A rounded rectangle costs several times as much a pixel as a plain one, which
// tells on a desktop with no GPU. A tall box is rounded only at its head and foot.
type tallBox struct{ foot, middle, left, right canvas.Rectangle }

const leastTall = 100

// NewBox returns a box. Its edge may be [Clear].
func NewBox(fill, edge Tone, radius float32) *Box {
	b := &Box{fill: fill, edge: edge, rect: canvas.Rectangle{CornerRadius: radius}}
	b.ExtendBaseWidget(b)
	return b
}

// Rule is a hairline, across a column or down a split.
func Rule() fyne.CanvasObject { return Fixed(1, NewBox(Border, Clear, 0)) }

// Card puts o on a raised surface.
func Card(o fyne.CanvasObject) *fyne.Container { return Stack(NewBox(Surface, Border, 8), o) }

// Outlined gives o the edge that an entry has.
func Outlined(o fyne.CanvasObject) *fyne.Container {
	return Stack(o, NewBox(Clear, theme.ColorNameInputBorder, sizes[theme.SizeNameInputRadius]))
}

// SetFill changes the box's colour.
func (b *Box) SetFill(fill Tone) {
	if fill != b.fill {
		b.fill = fill
		b.paint()
	}
}

// MinSize implements [fyne.CanvasObject].
func (*Box) MinSize() fyne.Size { return fyne.Size{} }

// CreateRenderer implements [fyne.Widget].
func (b *Box) CreateRenderer() fyne.WidgetRenderer { return render(b) }

func (b *Box) parts() []fyne.CanvasObject {
	switch {
	case b.fill == Clear && b.edge == Clear:
		return nil
	case b.tall:
		return []fyne.CanvasObject{&b.rect, &b.rest.foot, &b.rest.middle, &b.rest.left, &b.rest.right}
	}
	return []fyne.CanvasObject{&b.rect}
}

func (b *Box) arrange(size fyne.Size) {
	if b.tall = size.Height >= leastTall && b.rect.CornerRadius > 0 && b.fill == Surface; !b.tall {
		b.rect.Resize(size)
		return
	}
	if b.rest == nil {
		b.rest = new(tallBox)
		b.paint()
	}
	w, h, r := size.Width, size.Height, b.rect.CornerRadius
	place(&b.rect, 0, 0, w, 3*r)
	place(&b.rest.foot, 0, h-3*r, w, 3*r)
	place(&b.rest.middle, 0, r, w, h-2*r)
	place(&b.rest.left, 0, r, 1, h-2*r)
	place(&b.rest.right, w-1, r, 1, h-2*r)
}

func (b *Box) paint() {
	b.rect.FillColor = Color(b.fill)
	if b.edge != Clear {
		b.rect.StrokeColor, b.rect.StrokeWidth = Color(b.edge), 1
	}
	if t := b.rest; t != nil {
		t.foot.FillColor, t.foot.StrokeColor, t.foot.StrokeWidth, t.foot.CornerRadius = b.rect.FillColor, b.rect.StrokeColor, b.rect.StrokeWidth, b.rect.CornerRadius
		t.middle.FillColor, t.left.FillColor, t.right.FillColor = b.rect.FillColor, b.rect.StrokeColor, b.rect.StrokeColor
	}
	canvas.Refresh(b)
}
