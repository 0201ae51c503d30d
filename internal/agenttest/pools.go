package agenttest

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Pool returns an idle, healthy pool.
func Pool(name string, core, most, queue int) protocol.Pool {
	return protocol.Pool{
		Name: name, Revision: protocol.Revision, State: protocol.Running,
		Settings: protocol.Settings{
			CoreWorkers: core, MaxWorkers: most, QueueCapacity: queue,
			KeepAlive: time.Minute, Growth: protocol.Eager, Rejection: protocol.Abort, RenewalDelay: time.Second,
		},
		Limits:    protocol.Limits{MaxWorkers: max(64, 10*most), QueueCapacity: max(10_000, queue)},
		Gauges:    protocol.Gauges{Workers: core},
		Diagnosis: protocol.Diagnosis{Verdict: protocol.Healthy},
	}
}

// Database returns a source as source.SQL gives it, with all its connections in use.
func Database(name string, most, waiting int) protocol.Pool {
	p := Pool(name, 0, most, 0)
	p.Kind, p.Gauges = "sql", protocol.Gauges{Workers: most, Active: most, Queued: waiting}
	p.Lacks.Figures = slices.DeleteFunc(protocol.AllFigures(), func(f protocol.Figure) bool {
		return f == protocol.FigureWorkers || f == protocol.FigureActive || f == protocol.FigureQueued || f == protocol.FigureWaits
	})
	p.Lacks.Ops = []protocol.Op{protocol.OpRenew, protocol.OpWorkers, protocol.OpCancel, protocol.OpCancelTasks}
	for _, s := range protocol.AllSettings() {
		if s.Key != protocol.SettingMax {
			p.Lacks.Settings = append(p.Lacks.Settings, s.Key)
		}
	}
	return p
}

// Bottleneck returns the pools of an incident: "api" waits for "render", and that
// for "store", which has too few connections. "mail" has nothing to do with it.
func Bottleneck() []protocol.Pool {
	api, render, store := Pool("api", 50, 50, 100), Pool("render", 20, 20, 100), Database("store", 4, 16)
	cure := protocol.Patch{MaxWorkers: new(20)}
	api.Active, api.WaitsFor = 50, []protocol.Dependency{{Pool: "render", Rate: new(200.0), Workers: 48}}
	render.Active, render.WaitsFor = 20, []protocol.Dependency{{Pool: "store", Workers: 16, Sampled: true}}
	api.Diagnosis = protocol.Diagnosis{
		Verdict: protocol.Downstream, Summary: "Its workers wait for store.",
		Culprit: protocol.Culprit{Kind: protocol.CulpritPool, Pool: "store"}, Cure: protocol.Cure{Pool: "store", Patch: cure},
	}
	render.Diagnosis = api.Diagnosis
	store.Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Summary: "All 4 connections are in use.", Fix: cure}
	return []protocol.Pool{api, Pool("mail", 1, 2, 10), render, store}
}

// Work adds n unnamed tasks to p that waited, ran and succeeded.
func Work(p *protocol.Pool, n uint64, wait, run time.Duration) { NamedWork(p, "", n, wait, run) }

// NamedWork is [Work] for tasks with a name. It leaves alone the slices that p
// shares with earlier frames.
func NamedWork(p *protocol.Pool, name string, n uint64, wait, run time.Duration) {
	waits, runs := Times(n, wait), Times(n, run)
	p.Accepted += n
	p.Succeeded += n
	p.BusySeconds += runs.Seconds
	p.Wait, p.Run.Succeeded = p.Wait.Add(waits), p.Run.Succeeded.Add(runs)
	p.Tasks = slices.Clone(p.Tasks)
	i := slices.IndexFunc(p.Tasks, func(t protocol.Task) bool { return t.Name == name })
	if i < 0 {
		i, p.Tasks = len(p.Tasks), append(p.Tasks, protocol.Task{Name: name})
	}
	p.Tasks[i] = p.Tasks[i].Add(protocol.Task{
		Outcomes:     protocol.Outcomes{Succeeded: n},
		Wait:         protocol.Timing{Count: n, Seconds: waits.Seconds},
		BusySeconds:  runs.Seconds,
		RunSucceeded: protocol.Timing{Count: n, Seconds: runs.Seconds},
	})
}

// Times returns a histogram of n durations of d.
func Times(n uint64, d time.Duration) protocol.Histogram {
	return protocol.Histogram{First: protocol.BucketOf(d), Counts: []uint64{n}, Seconds: float64(n) * d.Seconds()}
}

// Next returns the frame that follows f if nothing happens. Its pools can be
// edited without touching f's.
func Next(f *protocol.Frame) *protocol.Frame {
	next := *f
	next.Seq++
	next.Time = f.Time.Add(Interval)
	next.Pools = slices.Clone(f.Pools)
	return &next
}
