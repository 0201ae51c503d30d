package kit

import "fyne.io/fyne/v2"

// A drawing is a widget that keeps its own parts. Fyne discards the renderer
// of a widget that was hidden for a minute, so no state lives in one.
type drawing interface {
	MinSize() fyne.Size
	parts() []fyne.CanvasObject
	arrange(fyne.Size)
	paint()
}

type renderer struct{ drawing }

func render(d drawing) fyne.WidgetRenderer {
	d.paint()
	return renderer{d}
}

func (r renderer) Destroy()                     {}
func (r renderer) Layout(size fyne.Size)        { r.arrange(size) }
func (r renderer) Objects() []fyne.CanvasObject { return r.parts() }
func (r renderer) Refresh()                     { r.paint() }

// place moves and sizes o. Fyne repaints for a move to the same place, too.
func place(o fyne.CanvasObject, x, y, w, h float32) {
	if pos := fyne.NewPos(x, y); o.Position() != pos {
		o.Move(pos)
	}
	if size := fyne.NewSize(max(w, 0), max(h, 0)); o.Size() != size {
		o.Resize(size)
	}
}

// repaint asks for one, where Refresh would also redraw all that c holds.
func repaint(c *fyne.Container) { c.Move(c.Position()) }

// Show shows or hides o.
func Show(o fyne.CanvasObject, on bool) {
	switch {
	case on == o.Visible():
	case on:
		o.Show()
		if c, ok := o.(*fyne.Container); ok {
			repaint(c) // Container.Show alone asks for none
		}
	default:
		o.Hide()
	}
}

// Enable enables or disables w.
func Enable(w fyne.Disableable, on bool) {
	switch {
	case on != w.Disabled():
	case on:
		w.Enable()
	default:
		w.Disable()
	}
}
