// Package waits works out whom each pool's workers wait for.
//
// A pool knows which other pools call it, and for how long it holds them
// (calls.go). The rest is counted in stacks: a [Census] says where the workers
// were blocked (place.go), and for which source if several look alike (match.go).
package waits
