package main

import (
	"encoding/json"
	"errors"
	"image"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// A placeFile is where the window last was. It is not among Fyne's preferences,
// which lose a change that comes just after another.
type placeFile struct {
	Version   int             `json:"version"`
	Place     image.Rectangle `json:"place"` // in the screen's units
	Maximised bool            `json:"maximised"`
}

const placeVersion = 1

// native returns the window under one of Fyne's that is on show. Fyne itself
// tells neither where a window is nor whether it is minimised.
func native(w fyne.Window) (window *glfw.Window) {
	if gl, ok := w.(interface{ RunWithContext(func()) }); ok {
		gl.RunWithContext(func() { window = glfw.GetCurrentContext() })
	}
	return window
}

// keepPlace puts a window where it last was, and follows it. Call save once it has closed.
func keepPlace(w *glfw.Window, path string) (save func() error) {
	var screens []image.Rectangle
	for _, m := range glfw.GetMonitors() {
		x, y, width, height := m.GetWorkarea()
		screens = append(screens, image.Rect(x, y, x+width, y+height))
	}
	// A file that cannot be read costs only the place, and is written anew.
	var last placeFile
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &last) != nil || last.Version != placeVersion || last.Place.Empty() {
		last = placeFile{Version: placeVersion, Place: placeOf(w)}
	}
	if place := onScreen(last.Place, screens); place != placeOf(w) {
		w.SetSize(place.Dx(), place.Dy())
		w.SetPos(place.Min.X, place.Min.Y)
	}
	if last.Maximised {
		w.Maximize()
	}

	remember := func() {
		if w.GetAttrib(glfw.Iconified) == glfw.True {
			return
		}
		if last.Maximised = w.GetAttrib(glfw.Maximized) == glfw.True; !last.Maximised {
			last.Place = placeOf(w)
		}
	}
	// Fyne's own callbacks go first.
	moved, resized := w.SetPosCallback(nil), w.SetSizeCallback(nil)
	w.SetPosCallback(func(w *glfw.Window, x, y int) { moved(w, x, y); remember() })
	w.SetSizeCallback(func(w *glfw.Window, width, height int) { resized(w, width, height); remember() })
	return func() error {
		data, err := json.Marshal(last)
		return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}
}

func placeOf(w *glfw.Window) image.Rectangle {
	x, y := w.GetPos()
	width, height := w.GetSize()
	return image.Rect(x, y, x+width, y+height)
}

// onScreen moves and shrinks place as little as puts it on the screen that has
// most of it. The screen that it was on may have been unplugged.
func onScreen(place image.Rectangle, screens []image.Rectangle) image.Rectangle {
	if len(screens) == 0 {
		return place
	}
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	screen := screens[0]
	for _, other := range screens[1:] {
		if area(other.Intersect(place)) > area(screen.Intersect(place)) {
			screen = other
		}
	}
	size := image.Pt(min(place.Dx(), screen.Dx()), min(place.Dy(), screen.Dy()))
	corner := image.Pt(max(screen.Min.X, min(place.Min.X, screen.Max.X-size.X)), max(screen.Min.Y, min(place.Min.Y, screen.Max.Y-size.Y)))
	return image.Rectangle{corner, corner.Add(size)}
}

// dozeSeconds is the longest that work for the UI goroutine, such as a
// notification, waits while the window is minimised.
const dozeSeconds = 0.5

// dozeWhileMinimised tells changed when a window is minimised or restored. In
// between it has Fyne's loop wait for events, which that polls for 60 times a second.
func dozeWhileMinimised(w *glfw.Window, changed func(minimised bool)) {
	var minimised, dozing bool
	var doze func()
	doze = func() {
		if !minimised || dozing { // once Fyne is quitting, Do calls at once
			return
		}
		dozing = true
		glfw.WaitEventsTimeout(dozeSeconds)
		fyne.Do(doze)
		dozing = false
	}
	w.SetIconifyCallback(func(_ *glfw.Window, is bool) {
		minimised = is
		changed(is)
		fyne.Do(doze)
	})
}
