// Package gui is the desktop monitor's window. This package is its shell, which
// wires the parts together:
//
//	internal/scene        where the user is, and one reading of the monitor from there
//	internal/page/...     a package for each page, which draws the rows that it is given
//	internal/intent       all that a page can ask for
//	internal/sender       takes changes to the agents, with their previews and questions
//	internal/connections  makes, ends and remembers links
//	internal/recording    the recorder, the player, the report and the CSV export
//	internal/chrome       the sidebar, the header and the banner of a link that is down
//	internal/part         pieces that several pages show
//	internal/chartgrid    charts with one cursor, over a range from internal/timeline
//	internal/kit          the theme and widgets, which know nothing of pools
//
// A page has no monitor and no window. Nothing here decides what a figure means
// or where a change goes: the viewer's model does, for the terminal too. A
// setting appears as current only when a sample says so.
//
// The package needs no cgo: the caller brings the [fyne.App].
package gui
