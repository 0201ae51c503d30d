package diagnose

import (
	"math"
	"regexp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// longRun is the least that a task runs before it can count as hung.
const longRun = sustained

// listenerWords mark the names of long polls and streams. No figure tells those
// from a hang if they have always ended early, and then for once all wait.
var listenerWords = regexp.MustCompile(`(^|[^a-zA-Z])((?i:(long)?poll(ing)?|stream|watch|subscribe|listen|sse|ws|websocket)([^a-z]|$))|[a-z](Poll|Stream|Watch)([^a-z]|$)`)

// mayBePolls is a sentence for the advice on long tasks that are in nobody's way, or else "".
func (e *evidence) mayBePolls(length float64) string {
	if length < longRun || e.long.backlogged > 0 || e.pool.Held > 0 || e.holdup != nil || e.pool.Scheduler {
		return ""
	}
	return " No task waits for them, and long polls or streams would look the same: keep those off the pool, or put poll or stream in their name."
}

// mayWaitFor is for how long a name's tasks may run unremarked, while they keep no other
// waiting. Long polls show in a usual time that is made of quick tasks and far longer ones.
func (e *evidence) mayWaitFor(g *taskGroup) float64 {
	const twoKinds, margin = 2, 2 // a spread that no one kind of task has
	usual := &g.runTime.usual
	switch long := usual.mean() * (1 + usual.spread()); { // the mean, weighted by the time that each task takes
	case e.pressed() || e.holdup != nil || e.pool.Scheduler:
	case g.listens:
		return math.Inf(1)
	case usual.spread() >= twoKinds && long >= longRun && usual.slots >= youngSlots:
		return margin * long
	}
	return 0
}

// longTasksOf leaves out the tasks that wait for their own pool: they hold no
// seat, and the tasks that they wait for are listed themselves.
func longTasksOf(workers []protocol.Worker) map[string][]float64 {
	byName := map[string][]float64{}
	for _, w := range workers {
		if w.Running.Seconds() >= longRun && !w.Waiting {
			byName[w.Task] = append(byName[w.Task], w.Running.Seconds())
		}
	}
	return byName
}

// longRuns are the long successes among a name's tasks, for as long as others
// run long too. They tell a long kind of task from one that hangs.
type longRuns struct {
	lengths []float64 // the longest of each slot that had one, latest last
	last    float64   // when the latest ended
}

func (l *longRuns) add(now, longestSuccess, longestRunning float64) {
	const (
		kept   = 8
		memory = 3 // times their length
	)
	if longestSuccess >= longRun/2 {
		l.lengths, l.last = append(lastOf(l.lengths, kept-1), longestSuccess), now
	}
	if len(l.lengths) > 0 && (longestRunning < longRun/2 || now-l.last > memory*slices.Max(l.lengths)) {
		l.lengths = nil
	}
}

// longest is 0 unless long tasks keep coming back. Those that hung and were
// freed come back together, which counts as one.
func (l *longRuns) longest() float64 {
	if len(l.lengths) < fewestRuns {
		return 0
	}
	return slices.Max(l.lengths)
}

// A jobRecord follows the runs of one periodic job.
type jobRecord struct {
	latest    protocol.Job
	successes int    // that were seen to end
	longest   topTwo // of those, to the nearest slot
}

// longUsualRun leaves out the very longest run, which may have hung.
func (j jobRecord) longUsualRun() float64 {
	if j.successes < fewestRuns {
		return j.longest.first
	}
	return j.longest.second
}

func (e *evidence) learnJobs() {
	if len(e.pool.Jobs) == 0 { // a sample may lack its list
		return
	}
	jobs := make(map[uint64]jobRecord, len(e.pool.Jobs))
	for _, j := range e.pool.Jobs {
		if j.Period == 0 {
			continue
		}
		r, known := e.jobs[j.ID]
		if known && j.Runs > r.latest.Runs && j.Failures == r.latest.Failures {
			r.successes++
			r.longest.add(r.latest.RunningFor.Seconds())
		}
		r.latest = j
		jobs[j.ID] = r
	}
	e.jobs = jobs
}
