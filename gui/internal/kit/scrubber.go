package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// A Notch marks a place on a [Scrubber], from 0 to 1.
type Notch struct {
	Share float32
	Tone  Tone
}

// A Scrubber is a position in a length of time, which the pointer moves.
type Scrubber struct {
	widget.BaseWidget
	moved   func(share float64)
	share   float32
	notches []Notch
	track   *Meter
	knob    canvas.Circle
	marks   []fyne.CanvasObject
}

const knobSide = 14

// NewScrubber returns a scrubber that tells moved where the user puts it.
func NewScrubber(moved func(share float64)) *Scrubber {
	s := &Scrubber{moved: moved, track: NewMeter()}
	s.ExtendBaseWidget(s)
	return s
}

// Set moves the knob.
func (s *Scrubber) Set(share float32) {
	if share != s.share {
		s.share = share
		s.track.Set(float64(share), 1, Blue)
		s.arrange(s.Size())
	}
}

// SetNotches replaces the marks. Those too close to tell apart become one.
func (s *Scrubber) SetNotches(notches []Notch) {
	const places = 200
	seen := map[Notch]bool{}
	s.notches, s.marks = nil, nil
	for _, n := range notches {
		if key := (Notch{float32(int(n.Share * places)), n.Tone}); n.Share >= 0 && n.Share <= 1 && !seen[key] {
			seen[key] = true
			s.notches, s.marks = append(s.notches, n), append(s.marks, NewBox(n.Tone, Clear, 0))
		}
	}
	s.arrange(s.Size())
}

// MinSize implements [fyne.CanvasObject].
func (*Scrubber) MinSize() fyne.Size { return fyne.NewSize(2*knobSide, 30) }

// CreateRenderer implements [fyne.Widget].
func (s *Scrubber) CreateRenderer() fyne.WidgetRenderer { return render(s) }

// Tapped implements [fyne.Tappable].
func (s *Scrubber) Tapped(e *fyne.PointEvent) {
	s.moved(float64(min(max((e.Position.X-knobSide/2)/(s.Size().Width-knobSide), 0), 1)))
}

// Dragged implements [fyne.Draggable].
func (s *Scrubber) Dragged(e *fyne.DragEvent) { s.Tapped(&e.PointEvent) }

// DragEnd implements [fyne.Draggable].
func (*Scrubber) DragEnd() {}

func (s *Scrubber) parts() []fyne.CanvasObject {
	return append([]fyne.CanvasObject{s.track, &s.knob}, s.marks...)
}

func (s *Scrubber) arrange(size fyne.Size) {
	length, middle := size.Width-knobSide, size.Height/2
	place(s.track, knobSide/2, middle-meterHeight/2, length, meterHeight)
	place(&s.knob, s.share*length, middle-knobSide/2, knobSide, knobSide)
	for i, n := range s.notches {
		// Changes go below and all else above, so that place tells them apart too.
		y := middle - knobSide
		if n.Tone == Accent {
			y = middle + knobSide/2 + 1
		}
		place(s.marks[i], float32(int(knobSide/2+n.Share*length))-1, y, 2, 6)
	}
}

func (s *Scrubber) paint() {
	s.knob.FillColor = Color(Ink)
	for _, o := range s.parts() {
		o.Refresh()
	}
}
