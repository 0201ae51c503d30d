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
