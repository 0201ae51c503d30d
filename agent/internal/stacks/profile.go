package stacks

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	maxCalls = 64 // of a stack's innermost calls are kept

	// The runtime records 128 calls, some of which it then leaves out. A stack
	// of this many may have lost its outer ones.
	cutOffCalls = 120
)

// Goroutines that a task starts have its worker's labels too. A worker is told
// from them by these functions: the root of its own goroutine, and the one
// under which a caller of Pool.Do takes its place.
var (
	workerRoot = snapshot.PoolPackage + ".(*worker).run"
	callRoot   = snapshot.PoolPackage + ".(*worker).runCall"
)

// A Profile holds the stacks of the workers in the process.
type Profile struct {
	taken   time.Time
	old     bool                  // it is from before it was asked for
	workers map[string]candidates // by ID
}

// A stack is shared by all goroutines that are in the same place.
type stack struct {
	calls []protocol.Call
	idle  bool // it is in no code but the pool's

	blockedIn string // the runtime's function that the goroutine called, if that has parked it
}

// candidates are the goroutines that may be one worker.
type candidates struct {
	own    *stack
	caller *stack   // that runs a task in the worker's place
	cutOff []*stack // too deep to show their roots

	delegated bool     // its goroutine runs a task of another pool
	started   []*stack // by its tasks
}

// atWork returns the stack of the worker's task, or nil if that cannot be told.
func (c candidates) atWork() *stack {
	switch {
	case c.caller != nil:
		return c.caller
	case c.own != nil && !c.own.idle:
		return c.own
	case len(c.cutOff) == 1:
		return c.cutOff[0]
	}
	return nil
}

func parse(data io.Reader, taken time.Time) (Profile, error) {
	parsed, err := profile.Parse(data)
	if err != nil {
		return Profile{}, fmt.Errorf("reading the goroutine profile: %w", err)
	}
	p := Profile{taken: taken, workers: map[string]candidates{}}
	shared := map[string]*stack{}
	for _, sample := range parsed.Sample {
		for _, ids := range sample.Label[pool.WorkerIDLabel] {
			calls := callsOf(sample)
			kept := innermost(calls)
			key := fmt.Sprint(kept)
			if shared[key] == nil {
				shared[key] = &stack{kept, !slices.ContainsFunc(calls, outsideThePool), blockedIn(calls)}
			}
			p.add(strings.Split(ids, ","), calls, shared[key])
		}
	}
	return p, nil
}

// add notes a goroutine under the workers that it stands for. There are several,
// outermost first, if its task called Pool.Do. It has a root for each that is
// its own, and has only inherited the rest.
func (p Profile) add(ids []string, calls []protocol.Call, s *stack) {
	roots := slices.DeleteFunc(slices.Clone(calls), func(c protocol.Call) bool { return c.Func != workerRoot && c.Func != callRoot })
	for i, id := range slices.Backward(ids) {
		c := p.workers[id]
		depth := len(ids) - 1 - i
		c.delegated = c.delegated || depth > 0 && depth < len(roots)
		switch {
		case depth < len(roots) && roots[depth].Func == callRoot:
			c.caller = s
		case depth < len(roots):
			c.own = s
		case len(calls) >= cutOffCalls && !slices.Contains(c.cutOff, s):
			c.cutOff = append(c.cutOff, s)
		case depth == 0:
			c.started = append(c.started, s)
		}
		p.workers[id] = c
	}
}

func callsOf(sample *profile.Sample) (calls []protocol.Call) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			calls = append(calls, protocol.Call{Func: line.Function.Name, File: line.Function.Filename, Line: int(line.Line)})
		}
	}
	return calls
}

// innermost returns the calls worth showing. How the runtime parks a goroutine is not.
func innermost(calls []protocol.Call) []protocol.Call {
	first := runtimeCalls(calls)
	kept := slices.Clone(calls[first:min(len(calls), first+maxCalls)])
	for i, c := range kept {
		kept[i].Func, kept[i].File = snapshot.Clip(c.Func, snapshot.MaxCallText), snapshot.Clip(c.File, snapshot.MaxCallText)
	}
	return kept
}

// runtimeCalls counts the innermost calls that are the runtime's.
func runtimeCalls(calls []protocol.Call) int {
	return max(0, slices.IndexFunc(calls, func(c protocol.Call) bool { return !strings.HasPrefix(c.Func, "runtime.") }))
}

func blockedIn(calls []protocol.Call) string {
	if n := runtimeCalls(calls); n > 0 && calls[0].Func == "runtime.gopark" {
		return calls[n-1].Func
	}
	return ""
}

// idlePrefixes begin the functions that a worker with no task can be in.
var idlePrefixes = []string{snapshot.PoolPackage + ".", snapshot.PoolPackage + "/internal/", "runtime.", "runtime/", "internal/", "sync.", "sync/", "time."}

func outsideThePool(c protocol.Call) bool {
	return !slices.ContainsFunc(idlePrefixes, func(prefix string) bool { return strings.HasPrefix(c.Func, prefix) })
}
