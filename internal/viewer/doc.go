// Package viewer is what a viewer knows: the agents that it follows, their
// recent history, and the figures that come of it. Package change plans and
// sends changes, and package say puts it all into words. The window and the
// terminal both ask these three, which know nothing of either.
//
// A [Monitor] follows any number of agents, each an [Instance]. A [Replay] is a
// Monitor fed from a recording, so both give the same figures. Methods that take
// ids work on those instances, or on all of them if there are no ids. Those that
// also take a pool's name add it up, so they are given [Pool.Scope].
//
// Reads return at once, with values that stay valid and must not be changed.
// What is not known is flagged. Apart from the gaps in a sparkline, no figure is
// ever NaN, infinite or negative.
package viewer
