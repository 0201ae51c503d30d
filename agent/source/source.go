// Package source says what an agent can watch: anything that has workers and
// work that waits for them. [SQL], [Pgx], [Ants], [Pond], [Queue], [Semaphore]
// and [Tokens] watch the pools that an application already has, and [Func] one
// of its own. They go by methods, so this package imports none of the libraries.
//
// The agent calls a source on goroutines of its own, one call at a time, and
// holds no lock meanwhile. A source that blocks, fails or panics holds up
// nothing else: its last figures are shown as old until it answers again.
package source

import (
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Source reports the figures of one pool.
type Source interface {
	// Name is asked for once, by the caller of Agent.Watch.
	Name() string

	// Sample returns the figures as they are now. Counters only rise. Kind says
	// what the source is, Lacks what it cannot report, and Locked which of its
	// settings cannot be changed. The agent fills in the name, the limits, the
	// commands that are lacking and the diagnosis.
	Sample() (protocol.Pool, error)
}

// A Tunable is a source whose settings can be changed, on trial or for good.
type Tunable interface {
	Source

	// Check returns s as the source would hold it, or the reason why it would not.
	Check(s protocol.Settings) (protocol.Settings, error)

	// Swap changes the settings if they are still from, and reports whether they were.
	Swap(from, to protocol.Settings) (swapped bool, err error)
}

// An Awaited is a source that can be seen in the stacks of those who wait for
// it, so that the agent can tell that it is what holds another pool up.
type Awaited interface {
	Source

	// WaitFrames names functions, as a stack trace does. A goroutine that is in
	// any of them waits for the source, or for another of its kind. It may be
	// called at any time, and always returns the same.
	WaitFrames() []string
}

// Pool returns the source of a pool or a scheduler.
func Pool(s pool.Service) Tunable { return snapshot.NewService(s) }
