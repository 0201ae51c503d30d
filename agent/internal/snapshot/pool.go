package snapshot

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/convert"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Figures returns st in its wire form, without the errors' texts: wording those
// runs the application's code.
func Figures(name string, st *pool.Stats) protocol.Pool {
	settings := settingsOf(st)
	return protocol.Pool{
		Name:     name,
		Revision: protocol.Revision,
		Ordered:  st.Ordered,
		State:    protocol.State(st.State.String()),
		Settings: settings,
		Adaptive: convert.Adaptive(st.Adaptive),
		Gauges: protocol.Gauges{
			Workers:        st.Workers,
			Active:         st.Active - st.Waiting,
			Waiting:        st.Waiting,
			Queued:         st.Queued,
			Blocked:        st.Blocked,
			Held:           st.HeldBack,
			Scheduled:      st.Scheduled,
			RenewalPending: st.RenewalPending,
			LargestWorkers: st.LargestWorkers,
			LargestQueued:  st.LargestQueued,
			OldestQueued:   st.OldestQueued,
			LongestRunning: st.LongestRunning,
		},
		Counters: protocol.Counters{
			Outcomes: convert.Outcomes(st.Outcomes),
			Accepted: st.Accepted,
			Renewed:  st.Renewed,
			Skipped:  st.Skipped,
		},
		BusySeconds: st.BusySeconds,
		Wait:        histogram(st.Wait),
		Run: protocol.RunTimes{
			Succeeded:   histogram(st.Run.Succeeded),
			Failed:      histogram(st.Run.Failed),
			Interrupted: histogram(st.Run.Interrupted),
		},
		Tasks:      each(st.Tasks, task),
		Keys:       each(st.Keys, key),
		Priorities: each(st.Priorities, priority),
	}
}

func each[From, To any](from []From, one func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i := range from {
		to[i] = one(from[i])
	}
	return to
}

func task(t pool.TaskStats) protocol.Task {
	return protocol.Task{
		Name:           Name(t.Name),
		Other:          t.Other,
		Outcomes:       convert.Outcomes(t.Outcomes),
		Wait:           protocol.Timing(t.Wait),
		RunSucceeded:   protocol.Timing(t.Run.Succeeded),
		RunFailed:      protocol.Timing(t.Run.Failed),
		RunInterrupted: protocol.Timing(t.Run.Interrupted),
		Recent:         spread(t.Recent),
		Overall:        spread(t.Overall),
		BusySeconds:    t.BusySeconds,
		Running:        t.Running,
		LongestRunning: t.LongestRunning,
	}
}

func spread(s pool.Spread) protocol.Spread {
	ranks := func(p pool.Percentiles) protocol.Ranks {
		if p.P50 == 0 {
			return protocol.Ranks{}
		}
		bucket := func(d time.Duration) int { return max(1, protocol.BucketOf(d)) } // 0 stands for none
		return protocol.Ranks{P50: bucket(p.P50), P95: bucket(p.P95), P99: bucket(p.P99)}
	}
	return protocol.Spread{Wait: ranks(s.Wait), Run: ranks(s.Run)}
}

func job(j pool.JobInfo) protocol.Job {
	return protocol.Job{
		ID:         j.ID,
		Name:       Name(j.Name),
		Kind:       j.Kind.String(),
		Period:     j.Period,
		Next:       j.Next,
		Running:    j.Running,
		RunningFor: j.RunningFor,
		Lateness:   j.Lateness,
		Runs:       j.Runs,
		Failures:   j.Failures,
		Skipped:    j.Skipped,
		LastError:  j.LastError,
	}
}

// Workers returns a list of workers in its wire form.
func Workers(list []pool.WorkerInfo) []protocol.Worker { return each(list, worker) }

func worker(w pool.WorkerInfo) protocol.Worker {
	return protocol.Worker{
		Name:            w.Name,
		Born:            w.Born,
		Stale:           w.Stale,
		TaskID:          w.TaskID,
		Task:            Name(w.Task),
		Running:         w.Running,
		Waiting:         w.Waiting,
		CancelRequested: w.CancelRequested,
	}
}

func histogram(h pool.Histogram) protocol.Histogram {
	var counts [protocol.MaxBucket + 1]uint64
	first, end := len(counts), 0
	for d, n := range h.Buckets {
		bucket := protocol.BucketOf(d)
		counts[bucket] += n
		first, end = min(first, bucket), bucket+1
	}
	if end == 0 {
		return protocol.Histogram{}
	}
	return protocol.Histogram{First: first, Counts: append([]uint64(nil), counts[first:end]...), Seconds: h.Seconds}
}
