package protocol

import "slices"

// Verdict names what is wrong with a pool.
type Verdict string

// The verdicts. [Verdicts] says what each means.
const (
	Downstream     Verdict = "downstream"
	Stuck          Verdict = "stuck"
	HungWorkers    Verdict = "hung-workers"
	Hogged         Verdict = "hogged"
	StaleWork      Verdict = "stale-work"
	Failing        Verdict = "failing"
	Unresponsive   Verdict = "unresponsive"
	CPUBound       Verdict = "cpu-bound"
	SlowTasks      Verdict = "slow-tasks"
	MaxUnreachable Verdict = "max-unreachable"
	Saturated      Verdict = "saturated"
	Undersized     Verdict = "undersized"
	Paused         Verdict = "paused"
	Healthy        Verdict = "healthy"
)

// verdicts is in order of precedence: a cause comes before what it explains.
var verdicts = []VerdictInfo{
	{Downstream, "Downstream", SeverityCritical, EvidenceStacks, AlertVerdict,
		"workers spend their time waiting for another pool, a watched source or one shared lock"},
	{Stuck, "Stuck", SeverityCritical, EvidenceStacks, AlertVerdict,
		"work is kept waiting, and nothing has finished for far longer than usual"},
	{HungWorkers, "Hung workers", SeverityCritical, EvidenceStacks, AlertVerdict,
		"a large or growing share of the workers, or a periodic job, is held far beyond its usual time"},
	{Hogged, "Hogged", SeverityCritical, EvidenceTasks, AlertVerdict,
		"one task name or key holds most of the workers or the queue, and others suffer"},
	{StaleWork, "Stale work", SeverityCritical, EvidenceTasks, AlertVerdict,
		"tasks wait so long that their deadlines pass"},
	{Failing, "Failing", SeverityCritical, EvidenceErrors, AlertVerdict,
		"most tasks fail, or far more than usual, in the pool or under one name"},
	{Unresponsive, "Unresponsive", SeverityWarning, EvidenceCharts, AlertVerdict,
		"the source of the figures blocks or panics, so the agent cannot tell how the pool is"},
	{CPUBound, "CPU-bound", SeverityWarning, EvidenceTasks, AlertVerdict,
		"work piles up or slows down, and there is no more CPU to be had"},
	{SlowTasks, "Slow tasks", SeverityWarning, EvidenceTasks, AlertVerdict,
		"run time is well above its own earlier level"},
	{MaxUnreachable, "Maximum unreachable", SeverityWarning, EvidenceCharts, AlertVerdict,
		"queue-first growth holds a backlog below the maximum"},
	{Saturated, "Saturated", SeverityWarning, EvidenceStacks, AlertVerdict,
		"an adaptive pool keeps below its maximum, and waits or shedding go on"},
	{Undersized, "Undersized", SeverityWarning, EvidenceCharts, AlertVerdict,
		"all workers are busy, and waits or rejections go on"},
	{Paused, "Paused", SeverityNone, EvidenceCharts, "",
		"the pool has been told to accept tasks and start none"},
	{Healthy, "Healthy", SeverityNone, EvidenceCharts, "",
		"work is succeeding, or there is none"},
}

// VerdictInfo is what holds for a verdict whichever pool has it.
type VerdictInfo struct {
	Verdict  Verdict
	Title    string // for a heading or a menu
	Severity Severity
	Evidence Evidence
	Alert    AlertKind // the alert that it raises, if any
	Meaning  string    // a clause in lower case
}

// Severity says how much harm a verdict stands for. More is worse.
type Severity int

// The severities.
const (
	SeverityNone     Severity = iota
	SeverityWarning           // work is late, or some is turned away
	SeverityCritical          // work that was taken on does not get done
)

// Evidence is the view of a pool that tells more about a verdict.
type Evidence int

// The views.
const (
	EvidenceCharts Evidence = iota // nothing beyond the pool's own figures
	EvidenceStacks                 // the workers and their stacks
	EvidenceTasks                  // the cost by task name
	EvidenceErrors                 // the commonest errors, and the latest panic
)

// Verdicts lists the verdicts of this version. Of those that fit a pool, it
// gets the first, but a paused pool is always [Paused].
func Verdicts() []VerdictInfo { return slices.Clone(verdicts) }

// Info describes v. A verdict from a newer agent is a warning under its own
// name. The empty verdict, of a pool that nobody has judged, is "Unknown".
func (v Verdict) Info() VerdictInfo {
	if i := v.index(); i >= 0 {
		return verdicts[i]
	}
	if v == "" {
		return VerdictInfo{Title: "Unknown", Meaning: "the pool has no verdict"}
	}
	return VerdictInfo{v, OneLine(string(v)), SeverityWarning, EvidenceCharts, AlertVerdict, "a verdict that only a newer version knows"}
}

// Unhealthy reports whether v says that something is wrong.
func (v Verdict) Unhealthy() bool { return v != Healthy && v != Paused && v != "" }

// Rank orders verdicts: 0 for a healthy pool, 1 for a paused one, and more for a
// worse one. A verdict from a newer agent is the mildest of the unhealthy.
func (v Verdict) Rank() int {
	switch i := v.index(); {
	case v == Paused:
		return 1
	case !v.Unhealthy():
		return 0
	case i < 0:
		return 2
	default:
		return len(verdicts) - i
	}
}

func (v Verdict) index() int {
	return slices.IndexFunc(verdicts, func(row VerdictInfo) bool { return row.Verdict == v })
}
