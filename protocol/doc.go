// Package protocol defines what an agent and its viewers say to each other.
//
// Each WebSocket text message is one JSON value: a [Message] from the agent or
// a [Command] from a viewer. Counters and histograms are cumulative, so a
// missed frame loses nothing and instances can be added up. Durations are
// nanoseconds. Readers ignore fields that they do not know, except in a
// command's [Patch].
//
// Each setting, outcome, verdict and command is declared once, in a table:
// see [AllSettings], [AllOutcomes], [Verdicts] and [AllOps]. Agents and viewers loop over
// those, and keep no lists of their own.
package protocol
