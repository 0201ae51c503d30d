// Package kit has the monitor's theme and the small widgets that its pages are
// built from. It knows nothing of pools.
//
// Every setter does nothing when given what is already shown, so a page can
// set all that it shows on each sample and Fyne repaints only for a change.
//
// What is shown changes by itself, so the widgets see to it that a click lands
// on what the user aimed at: a double click counts once, and a [Table] holds
// still under the pointer or the keyboard. [Pointed] lets a page do the same.
//
// All that can be clicked can be reached by keyboard, and has a ring round it
// then. A table or a strip of tabs is one stop for Tab, with arrow keys inside.
package kit
