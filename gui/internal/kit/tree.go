package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// A wrapper is a widget around objects that are laid out as usual.
type wrapper interface{ inside() fyne.CanvasObject }

func children(o fyne.CanvasObject) []fyne.CanvasObject {
	switch o := o.(type) {
	case *fyne.Container:
		return o.Objects
	case *container.Scroll:
		return []fyne.CanvasObject{o.Content}
	case *widget.PopUp:
		return []fyne.CanvasObject{o.Content}
	case wrapper:
		return []fyne.CanvasObject{o.inside()}
	}
	return nil
}

// pathTo returns part and what lies round it, outwards as far as o. It is nil
// unless part is visible in o.
func pathTo(o, part fyne.CanvasObject) []fyne.CanvasObject {
	switch {
	case o == nil || !o.Visible():
		return nil
	case o == part:
		return []fyne.CanvasObject{o}
	}
	for _, child := range children(o) {
		if path := pathTo(child, part); path != nil {
			return append(path, o)
		}
	}
	return nil
}

func contains(o, part fyne.CanvasObject) bool { return pathTo(o, part) != nil }

// canvasOf is nil until o has been drawn.
func canvasOf(o fyne.CanvasObject) fyne.Canvas { return fyne.CurrentApp().Driver().CanvasForObject(o) }

// ancestry is [pathTo] in the topmost layer of o's window.
func ancestry(o fyne.CanvasObject) []fyne.CanvasObject {
	c := canvasOf(o)
	switch {
	case c == nil:
		return nil
	case c.Overlays().Top() != nil:
		return pathTo(c.Overlays().Top(), o)
	}
	return pathTo(c.Content(), o)
}

// around returns the innermost T that is o or holds it.
func around[T any](o fyne.CanvasObject) (found T, ok bool) {
	ok = slices.ContainsFunc(ancestry(o), func(outer fyne.CanvasObject) (is bool) {
		found, is = outer.(T)
		return is
	})
	return found, ok
}
