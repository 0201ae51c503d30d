// Package discovery lets viewers find the agents that their user runs on this
// machine.
//
// An agent writes its address and token to a file that only its user can read,
// and holds a lock on a second file beside it. The system frees that lock
// however the process ends, so it tells a live agent from a dead one even when
// the process ID or the port has been given to someone else.
package discovery
