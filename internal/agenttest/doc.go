// Package agenttest is a mock agent for the tests of viewers, and a relay that
// makes a link slow, cut or half open. Both listen on loopback only.
//
// The mock's time moves only when it makes a frame, by [Interval], so a test
// knows every rate exactly. It sends a frame when told to and after each change
// that it applies; a viewer takes it for stale after two seconds without one,
// unless the test calls [Agent.Run].
package agenttest
