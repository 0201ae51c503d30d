package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// A Zone is content that [Pointed] knows about wherever on it the pointer is,
// though only its buttons can be clicked.
type Zone struct {
	widget.BaseWidget
	content fyne.CanvasObject
}

// NewZone returns content as a zone.
func NewZone(content fyne.CanvasObject) *Zone {
	z := &Zone{content: content}
	z.ExtendBaseWidget(z)
	return z
}

// CreateRenderer implements [fyne.Widget].
func (z *Zone) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(z.content) }

// MouseIn implements [desktop.Hoverable].
func (z *Zone) MouseIn(e *desktop.MouseEvent) { z.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (z *Zone) MouseMoved(e *desktop.MouseEvent) { pointerMoved(z, false, e) }

// MouseOut implements [desktop.Hoverable].
func (*Zone) MouseOut() { pointerLeft() }

func (z *Zone) inside() fyne.CanvasObject { return z.content }
