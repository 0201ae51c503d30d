package snapshot

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// MaxJobs is how many of a scheduler's jobs a sample lists.
const MaxJobs = 100

// Pool samples s. It leaves Epoch, Limits and Diagnosis to the caller.
func Pool(s pool.Service) protocol.Pool {
	st := s.Stats()
	p := protocol.Pool{
		Name:     s.Name(),
		Ordered:  st.Ordered,
		State:    protocol.State(st.State.String()),
		Settings: Settings(st.Settings),
		Gauges: protocol.Gauges{
			Workers:        st.Workers,
			Active:         st.Active,
			Queued:         st.Queued,
			Blocked:        st.Blocked,
			Scheduled:      st.Scheduled,
			RenewalPending: st.RenewalPending,
			LargestWorkers: st.LargestWorkers,
			LargestQueued:  st.LargestQueued,
			OldestQueued:   st.OldestQueued,
			LongestRunning: st.LongestRunning,
		},
		Counters: protocol.Counters{
			Outcomes: outcomes(st.Outcomes),
			Accepted: st.Accepted,
			Renewed:  st.Renewed,
			Skipped:  st.Skipped,
		},
		Wait: histogram(st.Wait),
		Run: protocol.RunTimes{
			Succeeded:   histogram(st.Run.Succeeded),
			Failed:      histogram(st.Run.Failed),
			Interrupted: histogram(st.Run.Interrupted),
		},
		Tasks: convert(st.Tasks, task),
	}
	if scheduler, ok := s.(interface{ Jobs(int) []pool.JobInfo }); ok {
		p.Scheduler, p.Jobs = true, convert(scheduler.Jobs(MaxJobs), job)
	}
	return p
}

// Workers lists the workers of s, the longest running first.
func Workers(s pool.Service) []protocol.Worker {
	return convert(s.Workers(), func(w pool.WorkerInfo) protocol.Worker {
		return protocol.Worker{Name: w.Name, Born: w.Born, Stale: w.Stale, TaskID: w.TaskID, Task: name(w.Task), Running: w.Running}
	})
}

func convert[From, To any](from []From, one func(From) To) []To {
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
		Name:           name(t.Name),
		Other:          t.Other,
		Outcomes:       outcomes(t.Outcomes),
		Wait:           protocol.Timing(t.Wait),
		RunSucceeded:   protocol.Timing(t.Run.Succeeded),
		RunFailed:      protocol.Timing(t.Run.Failed),
		RunInterrupted: protocol.Timing(t.Run.Interrupted),
	}
}

func job(j pool.JobInfo) protocol.Job {
	return protocol.Job{
		ID:        j.ID,
		Name:      name(j.Name),
		Kind:      j.Kind.String(),
		Period:    j.Period,
		Next:      j.Next,
		Running:   j.Running,
		Lateness:  j.Lateness,
		Runs:      j.Runs,
		Failures:  j.Failures,
		Skipped:   j.Skipped,
		LastError: Clip(j.LastError, 500),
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

// name makes a task's name fit the wire. Names that differ go on differing,
// since viewers and metrics use them as keys.
func name(s string) string {
	if len(s) <= protocol.MaxNameLength && utf8.ValidString(s) {
		return s
	}
	mark := fmt.Sprintf(" #%08x", crc32.ChecksumIEEE([]byte(s)))
	return Clip(s, protocol.MaxNameLength-len(mark)) + mark
}

// Clip returns s as valid UTF-8 of at most limit bytes.
func Clip(s string, limit int) string {
	const ellipsis = "…"
	s = strings.ToValidUTF8(s, string(utf8.RuneError))
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

func outcomes(o pool.Outcomes) protocol.Outcomes {
	return protocol.Outcomes{
		Succeeded: o.Succeeded, Failed: o.Failed, Panicked: o.Panicked, Interrupted: o.Interrupted, Rejected: o.Rejected,
		Expired: o.Expired, Discarded: o.Discarded, Cancelled: o.Cancelled, Abandoned: o.Abandoned, CallerRan: o.CallerRan,
	}
}
