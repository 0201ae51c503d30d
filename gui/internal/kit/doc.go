// Package kit has the monitor's theme and the small widgets that its pages are
// built from. It knows nothing of pools.
//
// Every setter does nothing when given what is already shown, so a page can
// set all that it shows on each sample and Fyne repaints only for a change.
package kit
