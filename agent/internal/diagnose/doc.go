// Package diagnose tells from a pool's samples what, if anything, is wrong
// with it.
//
// A [Doctor] works in three steps, twice a second.
//
// It learns (evidence.go). Samples are folded into slots (history.go), from
// which it learns what is usual for the pool and for each task name
// (runtime.go, failures.go, longruns.go), which bursts overflowed or failed
// (spells.go), and what came of changes to the settings (remedies.go).
//
// It judges. Each verdict has a file named rule_*.go, and their order is that
// of [protocol.Verdicts]. A rule reads the evidence and changes nothing. Its
// strict test, which sets the verdict off, wants several seconds of signs that
// chance does not explain. Its lenient one keeps the verdict, so that a pool
// near a threshold does not flap. Tests that rules share are in backlog.go.
//
// It advises (advice.go). Whichever rule proposes a change, it is offered only
// if the application allows it and it has not already failed.
//
// Facts from beyond a pool's own samples reach the evidence ahead of the
// sample, through [Doctor.SeeWorkers] and [Doctor.SeeDependencies]. From the
// latter it learns what holds the pool up (dependencies.go), and with what each
// name asks (demand.go), whether one is a hog (hog.go). The cures are a size for
// the pool that is waited for (relief.go), and a limit or a cancel (limits.go).
// Neither helps if connections do not come back (kept.go), or a lock is held for
// good (suspect.go).
//
// Times in this package are seconds unless their type says otherwise.
package diagnose
