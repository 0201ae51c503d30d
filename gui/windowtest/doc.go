// Package windowtest reads a Fyne window as its user does. It is for tests only.
//
// It is not internal because the tests that drive the real program are in
// another module, and the library's own internal packages may not import Fyne.
package windowtest
