package say

import (
	"cmp"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A LoadRow sums up a pool, one instance of it, or a point of its past.
type LoadRow struct {
	Active, Workers, Core, Queued, Capacity Cell
	Waiting                                 string // empty unless tasks have lent their seats
	Seats                                   Cell   // the maximum, or an adaptive pool's limit: "12 auto"

	Arrived, Done, Failed, Lost, NotDone Cell // a second
	Wait, Run                            Cell // p99
}

// Load puts a load into words.
func Load(l viewer.Load) LoadRow {
	gauge := func(f protocol.Figure, n int) Cell { return Figure(l.Reports(f), n, Count) }
	rate := func(known bool, perSecond float64) Cell { return Figure(known, perSecond, human.Number) }
	row := LoadRow{
		Active: gauge(protocol.FigureActive, l.Active), Workers: gauge(protocol.FigureWorkers, l.Workers),
		Core: gauge(viewer.FigureCore, l.Core), Seats: Figure(l.Reports(viewer.FigureMax), l.Max, Capacity),
		Queued: gauge(protocol.FigureQueued, l.Queued), Capacity: Figure(l.Reports(viewer.FigureCapacity), l.Capacity, Capacity),
		Arrived: rate(l.Measured(protocol.FigureAccepted), l.Arrived), Done: rate(l.MeasuredAny(protocol.Success), l.Succeeded),
		Failed: rate(l.MeasuredAny(protocol.Failure), l.Failures), Lost: rate(l.MeasuredAny(protocol.Loss), l.Lost),
		NotDone: rate(l.MeasuredNotDone(), l.NotDone()),
		Wait:    P99(l.Wait), Run: P99(l.Run),
	}
	if l.Limit > 0 {
		row.Seats = Figure(true, l.Limit, Capacity).With(" auto")
	}
	if l.Waiting > 0 {
		row.Waiting = Count(l.Waiting)
	}
	return row
}

// A Band is one layer of a chart of how tasks end.
type Band struct {
	Name string
	Rate func(*viewer.Figures) (perSecond float64, known bool)
}

// Bands do not overlap, and hold every outcome.
var Bands = []Band{
	{"done", func(f *viewer.Figures) (float64, bool) { return f.Succeeded, f.MeasuredAny(protocol.Success) }},
	{"failed", func(f *viewer.Figures) (float64, bool) { return f.Failures, f.MeasuredAny(protocol.Failure) }},
	{"rejected", func(f *viewer.Figures) (float64, bool) { return f.Of("rejected"), f.Measured("rejected") }},
	{"dropped", func(f *viewer.Figures) (float64, bool) { return f.Dropped(), f.MeasuredAny(protocol.Loss) }},
	{"called off", func(f *viewer.Figures) (float64, bool) {
		return max(0, f.Harmless-f.Of("callerRan")), f.MeasuredAny(protocol.Harmless)
	}},
	{"by caller", func(f *viewer.Figures) (float64, bool) { return f.Of("callerRan"), f.Measured("callerRan") }},
}

// A CostRow is what one task name takes from a pool. Times are means.
type CostRow struct {
	Name  string
	Share Cell // of the pool's worker time, from 0 to 1

	Busy     Cell // workers, lately; unknown in a row of totals
	DoneRate Cell // a second, lately; unknown in a row of totals
	Running  Cell // tasks at this instant
	Longest  Cell // of those

	Done, Failed, Lost               Cell
	Wait, RunDone, RunFailed, RunCut Cell
	LastError                        string // empty if there has been none
}

// Cost puts a cost into words: lately or, if total is set, since the pool was made.
func Cost(c *viewer.Cost, total bool) CostRow {
	t, part, known := &c.Recent, c.Share, c.Known
	if total {
		t, part, known = &c.Total, c.TotalShare, c.Name != viewer.StillRunning
	}
	// An older agent says nothing of a name's tasks until they end.
	timed := known && (!c.EndedOnly || part > 0)
	named := known && c.Name != viewer.StillRunning
	counted := func(n uint64) Cell { return Figure(named, n, Count) }
	mean := func(t protocol.Timing) Cell { return Duration(t.Count > 0, t.Mean()) }
	return CostRow{
		Name: c.Name, Share: Figure(timed, part, human.Percent),
		Busy: Figure(timed && !total, c.Workers, human.Number), DoneRate: Figure(named && !total, c.Done, human.Number),
		Running: Figure(!c.EndedOnly, c.Total.Running, Count), Longest: Duration(c.Total.Running > 0, c.Total.LongestRunning),
		Done: counted(t.Succeeded), Failed: counted(t.Failures()), Lost: counted(t.Lost()),
		Wait: mean(t.Wait), RunDone: mean(t.RunSucceeded), RunFailed: mean(t.RunFailed), RunCut: mean(t.RunInterrupted),
		LastError: protocol.OneLine(c.Total.LastError),
	}
}

// NoCosts says why a pool has no costs to show.
func NoCosts(p *viewer.Pool) string {
	if !p.Reports(protocol.FigureTasks) {
		return "A pool of this kind does not report its tasks by name."
	}
	return "No task has run yet. Name tasks with pool.Named to tell them apart here."
}

// A ProcessRow is a process's use of its machine.
type ProcessRow struct {
	CPU         Cell   // cores in use: "0.23"
	CPULimit    string // "the host's 2", "a limit of 1.5"
	Host        string // "1.9 of 2 cores busy on the whole host"
	Children    string // "0.8 in child processes"; empty if they use none, or that is unknown
	Memory      Cell
	MemoryLimit string // "the host's 8 GiB"
	Threads     string
	Goroutines  Cell
}

// Process puts an instance's newest sample into words.
func Process(in *viewer.Instance) ProcessRow {
	var p protocol.Process
	if in.Frame != nil {
		p = in.Frame.Process
	}
	row := ProcessRow{
		CPU: optionalFigure(p.CPU, human.Number), CPULimit: bound(p.CPULimit > 0, p.CPULimited, human.Number(p.CPULimit)),
		Memory: optionalFigure(p.Memory, human.Bytes), MemoryLimit: bound(p.MemoryLimit > 0, p.MemoryLimited, human.Bytes(p.MemoryLimit)),
		Threads: Optional(p.Threads, Count), Goroutines: Figure(in.Frame != nil, p.Goroutines, Count),
		Host: "the host's load is not known",
	}
	if p.HostCPU != nil && p.HostCores > 0 {
		row.Host = human.Number(*p.HostCPU) + " of " + Cores(float64(p.HostCores)) + " busy on the whole host"
	}
	if p.ChildCPU != nil && human.Number(*p.ChildCPU) != "0" {
		row.Children = human.Number(*p.ChildCPU) + " in child processes"
	}
	return row
}

func optionalFigure[N uint64 | float64](value *N, format func(N) string) Cell {
	return Figure(value != nil, *cmp.Or(value, new(N)), format)
}

func bound(known, limited bool, size string) string {
	switch {
	case !known:
		return "an unknown limit"
	case limited:
		return "a limit of " + size
	}
	return "the host's " + size
}
