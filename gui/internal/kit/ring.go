package kit

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

const (
	ringWidth = 2
	ringReach = 3 // beyond its widget, so that it shows round a button of its own colour
)

// A ring marks the widget that has the keyboard.
type ring struct {
	on   bool
	rect canvas.Rectangle
}

func (r *ring) gained(o fyne.CanvasObject) {
	keyboard = aim{o, true, time.Now()}
	r.show(o, true)
	scrollTo(o)
}

func (r *ring) lost(o fyne.CanvasObject) {
	keyboard = aim{}
	r.show(o, false)
}

func (r *ring) show(o fyne.CanvasObject, on bool) {
	if on != r.on {
		r.on = on
		o.Refresh()
	}
}

func (r *ring) paint() {
	r.rect.StrokeColor, r.rect.StrokeWidth, r.rect.CornerRadius = Color(Accent), ringWidth, 8
}

// round adds the ring to a widget's renderer.
func (r *ring) round(inner fyne.WidgetRenderer) fyne.WidgetRenderer { return ringed{inner, r} }

type ringed struct {
	fyne.WidgetRenderer
	ring *ring
}

func (r ringed) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	place(&r.ring.rect, -ringReach, -ringReach, size.Width+2*ringReach, size.Height+2*ringReach)
}

func (r ringed) Objects() []fyne.CanvasObject {
	if !r.ring.on {
		return r.WidgetRenderer.Objects()
	}
	r.ring.paint()
	return append(slices.Clip(r.WidgetRenderer.Objects()), &r.ring.rect)
}
