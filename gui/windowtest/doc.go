// Package windowtest reads a Fyne window as its user does, and makes the load
// that the monitor is measured under. It is for tests only.
package windowtest
