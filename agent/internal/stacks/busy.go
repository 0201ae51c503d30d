package stacks

import (
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Busy is a worker that had a task when a profile was taken.
type Busy struct {
	Task      string
	TaskKnown bool // false if it has gone on to another task since

	// Blocked is empty unless the worker is blocked, and not in a pool, which
	// counts such waits itself. Its own goroutine comes first, and then those
	// that its tasks started, for which it may be waiting.
	Blocked []Blocked
}

// Blocked is where a goroutine waits.
type Blocked struct {
	In    string          // the runtime's function, such as "runtime.chansend1"
	Calls []protocol.Call // that led there, innermost first
}

// Busy returns the workers of a pool that held a seat. Call it soon after the
// profile was taken, while most are still on the same task.
func (p Profile) Busy(of pool.Service) (busy []Busy) {
	infos, age := of.Workers(), time.Since(p.taken)
	for _, w := range infos {
		s, current := p.stackOf(w, age)
		if s == nil || s.idle || w.Waiting {
			continue
		}
		b := Busy{Task: snapshot.Name(w.Task), TaskKnown: current}
		if c := p.workers[w.ID]; s.blockedOutsideThePool() && !c.delegated {
			for _, s := range slices.Concat([]*stack{s}, c.started) {
				if s.blockedOutsideThePool() {
					b.Blocked = append(b.Blocked, Blocked{s.blockedIn, s.calls})
				}
			}
		}
		busy = append(busy, b)
	}
	return busy
}

func (s *stack) blockedOutsideThePool() bool {
	first := slices.IndexFunc(s.calls, func(c protocol.Call) bool {
		return outsideThePool(c) || strings.HasPrefix(c.Func, snapshot.PoolPackage+".")
	})
	return s.blockedIn != "" && first >= 0 && outsideThePool(s.calls[first])
}
