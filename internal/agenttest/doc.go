// Package agenttest is a mock agent for the tests of viewers, and a relay that
// makes a link half open, or holds a command back. Both listen on loopback only.
//
// The mock's time moves only when it makes a frame, by [Interval], so a test
// knows every rate exactly. It sends a frame when told to and after each change
// that it applies; a test gives its viewer a long timeout, so that a quiet link
// is not taken for stale and an old frame not for a wrong clock.
package agenttest
