package main

import (
	"image"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

const (
	placePreference     = "place" // left, top, right and bottom, in the screen's units
	maximisedPreference = "maximised"
)

// native returns the window under one of Fyne's that is on show. Fyne itself
// tells neither where a window is nor whether it is minimised.
func native(w fyne.Window) (window *glfw.Window) {
	if gl, ok := w.(interface{ RunWithContext(func()) }); ok {
		gl.RunWithContext(func() { window = glfw.GetCurrentContext() })
	}
	return window
}

// keepPlace puts a window where it last was, and remembers where it goes.
func keepPlace(w *glfw.Window, prefs fyne.Preferences) {
	var screens []image.Rectangle
	for _, m := range glfw.GetMonitors() {
		x, y, width, height := m.GetWorkarea()
		screens = append(screens, image.Rect(x, y, x+width, y+height))
	}
	wanted := placeOf(w)
	if p := prefs.IntList(placePreference); len(p) == 4 && !image.Rect(p[0], p[1], p[2], p[3]).Empty() {
		wanted = image.Rect(p[0], p[1], p[2], p[3])
	}
	if place := onScreen(wanted, screens); place != placeOf(w) {
		w.SetSize(place.Dx(), place.Dy())
		w.SetPos(place.Min.X, place.Min.Y)
	}
	if prefs.Bool(maximisedPreference) {
		w.Maximize()
	}

	remember := func() {
		if w.GetAttrib(glfw.Iconified) == glfw.True {
			return
		}
		maximised := w.GetAttrib(glfw.Maximized) == glfw.True
		if prefs.SetBool(maximisedPreference, maximised); !maximised {
			p := placeOf(w)
			prefs.SetIntList(placePreference, []int{p.Min.X, p.Min.Y, p.Max.X, p.Max.Y})
		}
	}
	// Fyne's own callbacks go first.
	moved, resized := w.SetPosCallback(nil), w.SetSizeCallback(nil)
	w.SetPosCallback(func(w *glfw.Window, x, y int) { moved(w, x, y); remember() })
	w.SetSizeCallback(func(w *glfw.Window, width, height int) { resized(w, width, height); remember() })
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
