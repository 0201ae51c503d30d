package trial

import (
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A stretch says something of a task name once it is this many of its runs long.
	runsInStretch = 3

	// A pool is saturated if work waits for this part of the time. A submitter
	// that pauses between tasks is not always caught waiting.
	saturation = 0.7
)

// A point is a pool's totals at one time.
type point struct {
	at       time.Time
	caughtUp time.Time     // when it was last seen with no work waiting
	behind   time.Duration // for how long in all it has had some
	busy     float64       // seconds of worker time
	backlog  int
	skipped  uint64
	totals   []total // by name
}

// A total is what has become of the tasks of one name.
type total struct {
	name                    string
	succeeded, failed, lost uint64
	runs                    protocol.Timing
	running                 int
	longestRunning          time.Duration
}

func totalsOf(p *protocol.Pool) []total {
	tasks := p.Tasks
	if !p.Reports(protocol.FigureTasks) {
		all := p.Run.All()
		tasks = []protocol.Task{{
			Outcomes: p.Outcomes, Running: p.Active, LongestRunning: p.LongestRunning,
			RunSucceeded: protocol.Timing{Count: all.Count(), Seconds: all.Seconds},
		}}
	}
	totals := make([]total, len(tasks))
	for i, t := range tasks {
		if t.Other {
			t.Name = t.Label()
		}
		// The pool does not learn how a task ended that its caller ran, but it was done.
		totals[i] = total{t.Name, t.Succeeded + t.CallerRan, t.Failures(), t.Lost(), t.RunTime(), t.Running, t.LongestRunning}
	}
	slices.SortStableFunc(totals, func(a, b total) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(totals, func(a, b total) bool { return a.name == b.name })
}

func (p point) total(name string) total {
	i, found := slices.BinarySearchFunc(p.totals, name, func(t total, name string) int { return strings.Compare(t.name, name) })
	if !found {
		return total{}
	}
	return p.totals[i]
}

// A flow is what became of some tasks in the time between two points.
type flow struct {
	name      string
	seconds   float64
	succeeded float64
	ran       float64 // succeeded or failed
	ended     float64 // ran or were lost
	offered   float64 // ended or piled up
	runs      protocol.Timing

	saturated bool // the pool was
	unbroken  bool // some were running at both ends
	hung      bool // several were running, and none came to an end
}

func (f flow) share() float64 { return fraction(f.succeeded, f.offered) }

func (f flow) meanRun() float64 { return f.runs.Mean().Seconds() }

// fraction is the share of whole that part is. Nothing is missing from nothing.
func fraction(part, whole float64) float64 {
	if whole <= 0 {
		return 1
	}
	return min(1, part/whole)
}

func gain(from, to uint64) float64 { return float64(to - min(from, to)) }

// A stretch is the flow of each name that a pool had at its end, in order.
type stretch []flow

// between counts tasks as they end, since one that waits out a burst may still
// succeed. A backlog's growth counts only once it has stood for the time given.
//
// It leaves out the names that have been limited, which are meant to suffer, and
// takes what has piled up to be theirs.
func between(from, to point, standing time.Duration, limited []string) stretch {
	length := to.at.Sub(from.at)
	s := make(stretch, len(to.totals))
	for i, t := range to.totals {
		old := from.total(t.name)
		f := flow{
			name: t.name, seconds: length.Seconds(), succeeded: gain(old.succeeded, t.succeeded), runs: t.runs.Sub(old.runs),
			saturated: length > 0 && float64(to.behind-from.behind) >= saturation*float64(length), unbroken: old.running > 0 && t.running > 0,
		}
		f.ran = f.succeeded + gain(old.failed, t.failed)
		f.ended = f.ran + gain(old.lost, t.lost)
		f.offered = f.ended
		if t.longestRunning >= max(standing, runsInStretch*old.runs.Mean()) {
			f.offered = max(0, f.ended+float64(t.running-old.running))
			f.hung = f.ran == 0 && t.running > 1
		}
		s[i] = f
	}

	if len(limited) > 0 {
		return slices.DeleteFunc(s, func(f flow) bool { return slices.Contains(limited, f.name) })
	}
	unnamed := gain(from.skipped, to.skipped)
	if to.at.Sub(to.caughtUp) >= standing {
		unnamed += float64(to.backlog - from.backlog)
	}
	s.shareOut(unnamed, to)
	return s
}

// shareOut adds offered tasks whose names are not known, in the proportions of
// those that ended: in the stretch or, if none did, ever.
func (s stretch) shareOut(tasks float64, end point) {
	weight := func(i int) float64 { return s[i].ended }
	if s.sum().ended == 0 {
		weight = func(i int) float64 { return float64(end.totals[i].runs.Count + 1) }
	}
	var whole float64
	for i := range s {
		whole += weight(i)
	}
	for i := range s {
		s[i].offered = max(0, s[i].offered+tasks*weight(i)/whole)
	}
}

// sum is the flow of the whole pool.
func (s stretch) sum() (all flow) {
	for _, f := range s {
		all.seconds, all.saturated = f.seconds, f.saturated
		all.succeeded += f.succeeded
		all.ran += f.ran
		all.ended += f.ended
		all.offered += f.offered
		all.runs = all.runs.Add(f.runs)
	}
	return all
}
