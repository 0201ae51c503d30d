package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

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
