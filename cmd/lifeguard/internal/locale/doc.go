// Package locale is imported for its effect: it keeps Fyne from printing an
// error at every start under C.UTF-8, the locale of most containers.
//
// Fyne reads the locale while it is initialised. This package goes first because
// Go initialises packages in the order of their paths once their imports are
// ready, and Fyne has to wait for golang.org/x/text.
package locale
