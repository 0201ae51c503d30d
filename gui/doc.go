// Package gui is the desktop monitor's window.
//
// It holds widgets only. What they show comes from a [state.Monitor], which is
// read once for each redraw into a scene; each page sets its widgets from that
// scene and keeps no figures of its own. Commands run off the UI goroutine, and
// a setting appears as current only when a sample says so.
//
// The package needs no cgo: the caller brings the [fyne.App].
package gui
