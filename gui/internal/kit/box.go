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
}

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
	if b.fill == Clear && b.edge == Clear {
		return nil
	}
	return []fyne.CanvasObject{&b.rect}
}

func (b *Box) arrange(size fyne.Size) { b.rect.Resize(size) }

func (b *Box) paint() {
	b.rect.FillColor = Color(b.fill)
	if b.edge != Clear {
		b.rect.StrokeColor, b.rect.StrokeWidth = Color(b.edge), 1
	}
	canvas.Refresh(b)
}

// A Meter is a bar that is filled to a share of its length.
type Meter struct {
	widget.BaseWidget
	share      float32
	tone       Tone
	track, bar canvas.Rectangle
}

const meterHeight = 4

// NewMeter returns an empty meter.
func NewMeter() *Meter {
	m := &Meter{tone: Blue}
	m.track.CornerRadius, m.bar.CornerRadius = meterHeight/2, meterHeight/2
	m.ExtendBaseWidget(m)
	return m
}

// Set fills the meter to part of whole. With no whole it is empty.
func (m *Meter) Set(part, whole float64, tone Tone) {
	var share float32
	if part > 0 && whole > 0 {
		share = float32(min(part/whole, 1))
	}
	if share != m.share || tone != m.tone {
		m.share, m.tone = share, tone
		m.arrange(m.Size())
		m.paint()
	}
}

// MinSize implements [fyne.CanvasObject].
func (*Meter) MinSize() fyne.Size { return fyne.NewSize(meterHeight, meterHeight) }

// CreateRenderer implements [fyne.Widget].
func (m *Meter) CreateRenderer() fyne.WidgetRenderer { return render(m) }

func (m *Meter) parts() []fyne.CanvasObject {
	if m.share == 0 {
		return []fyne.CanvasObject{&m.track}
	}
	return []fyne.CanvasObject{&m.track, &m.bar}
}

func (m *Meter) arrange(size fyne.Size) {
	m.track.Resize(size)
	m.bar.Resize(fyne.NewSize(max(size.Width*m.share, meterHeight), size.Height))
}

func (m *Meter) paint() {
	m.track.FillColor, m.bar.FillColor = Color(Track), Color(m.tone)
	canvas.Refresh(m)
}
