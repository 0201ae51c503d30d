// Package viewer is what a viewer knows: the agents that it follows, their
// recent history, and the figures that come of it. The window and the terminal
// both draw from it, and it knows nothing of either.
//
// A [Monitor] follows any number of agents, each an [Instance]. A [Replay] is a
// Monitor fed from a recording, so both give the same figures. Methods that take
// ids work on those instances added up, or on all of them if there are no ids.
//
// Reads return at once, with values that stay valid and must not be changed.
// No figure is ever NaN, infinite or negative: what is not known is flagged.
package viewer
