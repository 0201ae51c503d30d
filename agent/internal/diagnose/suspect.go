package diagnose

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A suspect is a task that may hold the lock for which others wait in vain. No
// stack says who holds a lock, but that task stopped just before they did.
type suspect struct {
	in *evidence
	*taskGroup
}

// suspect returns the one task, in any pool, that is overdue and began shortly
// before tasks here began to hang, so long ago. It returns nil if there are several.
func (e *evidence) suspect(illFor float64) (found *suspect) {
	for _, doctor := range e.everyone {
		in := &doctor.evidence
		for i := range in.named {
			g := &in.named[i]
			lead := g.longestRunning - illFor
			if g.running != 1 || !g.hasName() || lead <= 0 || lead > sustained+g.runTime.usual.mean() ||
				g.longestRunning < max(longRun, overdueRatio*g.runTime.usual.mean()) || in.standsInLine(g) {
				continue
			}
			if found != nil {
				return nil
			}
			found = &suspect{in, g}
		}
	}
	return found
}

func (e *evidence) standsInLine(g *taskGroup) bool {
	return slices.ContainsFunc(e.dependencies, func(d Dependency) bool { return d.Contended && d.ByName[g.name] >= mostShare })
}

func (s *suspect) words() string {
	return fmt.Sprintf("A task named %s in pool %s began just before they stopped, and has run for %s: it may hold what they wait for.",
		quoted(s.name), quoted(s.in.pool.Name), duration(s.longestRunning))
}

// deadLockFor is for how long nobody has got past the lock that the workers wait at, or 0.
func (e *evidence) deadLockFor() (seconds float64) {
	line := e.line()
	if line == nil || line.callee() != nil || line.IsPool() || line.Connects() {
		return 0
	}
	for i := range e.named {
		if g := &e.named[i]; line.ByName[g.name] >= mostShare {
			if g.recent.finished >= 1 && e.now-g.succeededAt < sustained-instant || g.latest.finished > 0 {
				return 0
			}
			seconds = max(seconds, g.longestRunning)
		}
	}
	return seconds
}

// adviseOnDeadLock offers nothing for those who wait: a limit does not free
// their workers, and a wait for a mutex cannot be cancelled.
func (e *evidence) adviseOnDeadLock() (string, protocol.Cure) {
	const advice = "Nobody gets past that lock, and neither more workers nor a limit will change that. "
	s := e.suspect(e.deadLockFor())
	switch {
	case s == nil:
		return advice + "Find its holder in the stacks, and look for a path on which it is not released.", protocol.Cure{}
	case s.in.ignoreCancel[s.name] > 0:
		return advice + s.words() + " It goes on though it was cancelled; its stack shows where.", protocol.Cure{}
	case s.runTime.usual.n < fewestRuns: // it may be meant to take this long, as a migration is
		return advice + s.words(), protocol.Cure{}
	}
	return advice + s.words() + " Cancel it.", s.in.cureHere(protocol.Patch{}, protocol.Overdue{Name: s.name, OlderThan: roundWait(longRun)})
}
