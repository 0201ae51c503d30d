package prom

import (
	"math"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("lifeguard_pool_"+name, help, append([]string{"pool"}, labels...), nil)
}

// A plainMetric has one series for each pool.
type plainMetric struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(*pool.Stats) float64
}

func gauge[T int | float64](name, help string, value func(*pool.Stats) T) plainMetric {
	return plainMetric{describe(name, help), prometheus.GaugeValue, func(s *pool.Stats) float64 { return float64(value(s)) }}
}

func counter(name, help string, value func(*pool.Stats) uint64) plainMetric {
	return plainMetric{describe(name, help), prometheus.CounterValue, func(s *pool.Stats) float64 { return float64(value(s)) }}
}

var plainMetrics = []plainMetric{
	gauge("workers", "Workers, busy and idle.",
		func(s *pool.Stats) int { return s.Workers }),
	gauge("core_workers", "Workers that are kept even when idle.",
		func(s *pool.Stats) int { return s.Settings.CoreWorkers }),
	gauge("max_workers", "The most workers that the pool may have.",
		func(s *pool.Stats) int { return s.Settings.MaxWorkers }),
	gauge("renewal_pending_workers", "Workers that a renewal has yet to replace.",
		func(s *pool.Stats) int { return s.RenewalPending }),
	gauge("active_tasks", "Tasks that are running.",
		func(s *pool.Stats) int { return s.Active }),
	gauge("queued_tasks", "Tasks that wait for a worker.",
		func(s *pool.Stats) int { return s.Queued }),
	gauge("scheduled_tasks", "A scheduler's tasks that are not yet due.",
		func(s *pool.Stats) int { return s.Scheduled }),
	gauge("blocked_submitters", "Submitters that wait for room in the queue.",
		func(s *pool.Stats) int { return s.Blocked }),
	gauge("queue_capacity_tasks", "The most tasks that the queue holds: 0 for direct hand-off, +Inf if unbounded.", capacity),
	gauge("max_queue_wait_seconds", "How long a task may wait before it is dropped, or 0 for no limit.",
		func(s *pool.Stats) float64 { return s.Settings.MaxQueueWait.Seconds() }),
	gauge("oldest_queued_seconds", "How long the next task in the queue has waited.",
		func(s *pool.Stats) float64 { return s.OldestQueued.Seconds() }),
	gauge("longest_running_seconds", "How long the oldest running task has run.",
		func(s *pool.Stats) float64 { return s.LongestRunning.Seconds() }),
	counter("accepted_tasks_total", "Submits that returned no error, and further runs of periodic tasks.",
		func(s *pool.Stats) uint64 { return s.Accepted }),
	counter("renewed_workers_total", "Workers that a renewal replaced.",
		func(s *pool.Stats) uint64 { return s.Renewed }),
	counter("skipped_ticks_total", "Ticks that periodic tasks missed.",
		func(s *pool.Stats) uint64 { return s.Skipped }),
}

func capacity(s *pool.Stats) float64 {
	if s.Settings.QueueCapacity == pool.Unbounded {
		return math.Inf(1)
	}
	return float64(s.Settings.QueueCapacity)
}

var (
	stateDesc      = describe("state", "1 for the state that the pool is in, else 0.", "state")
	verdictDesc    = describe("verdict", "1 for the agent's verdict on the pool, else 0.", "verdict")
	tasksDesc      = describe("tasks_total", "Tasks by how they ended. The outcomes do not overlap.", "outcome")
	waitDesc       = describe("queue_wait_seconds", "Time in the queue, of tasks that ran to an end or expired.")
	runDesc        = describe("run_seconds", "Time on a worker, by outcome. Here failed includes panicked.", "outcome")
	namedTasksDesc = describe("named_tasks_total", "Tasks by name and by how they ended.", "task", "outcome")
	namedRunDesc   = describe("named_run_seconds_total", "Time on a worker, by task name.", "task")

	states   = []protocol.State{protocol.Running, protocol.Draining, protocol.Stopping, protocol.Terminated}
	verdicts = []protocol.Verdict{
		protocol.Stuck, protocol.StaleWork, protocol.CPUBound, protocol.SlowTasks,
		protocol.MaxUnreachable, protocol.Undersized, protocol.Healthy,
	}
)

var outcomeNames = [...]string{
	"succeeded", "failed", "panicked", "interrupted", "rejected", "expired", "discarded", "cancelled", "abandoned", "caller_ran",
}

// outcomeCounts follows outcomeNames. Failed leaves out its two parts, so that
// a sum over the label counts each task once.
func outcomeCounts(o pool.Outcomes) [len(outcomeNames)]uint64 {
	return [...]uint64{
		o.Succeeded, o.Failed - o.Panicked - o.Interrupted, o.Panicked, o.Interrupted,
		o.Rejected, o.Expired, o.Discarded, o.Cancelled, o.Abandoned, o.CallerRan,
	}
}

// series sends the series of one pool.
type series struct {
	ch   chan<- prometheus.Metric
	pool string
}

func (out series) send(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	out.ch <- prometheus.MustNewConstMetric(desc, kind, value, append([]string{out.pool}, labels...)...)
}

func oneOf[T ~string](out series, desc *prometheus.Desc, all []T, current T) {
	for _, v := range all {
		value := 0.0
		if v == current {
			value = 1
		}
		out.send(desc, prometheus.GaugeValue, value, string(v))
	}
}

func (out series) stats(s *pool.Stats) {
	for _, m := range plainMetrics {
		out.send(m.desc, m.kind, m.value(s))
	}
	oneOf(out, stateDesc, states, protocol.State(s.State.String()))
	for i, n := range outcomeCounts(s.Outcomes) {
		out.send(tasksDesc, prometheus.CounterValue, float64(n), outcomeNames[i])
	}
	out.named(s.Tasks)
}

// named leaves out the outcomes that a name has never had, which are most.
// Names that come to the same label are added up.
func (out series) named(tasks []pool.TaskStats) {
	type row struct {
		counts  [len(outcomeNames)]uint64
		seconds float64
	}
	rows := make(map[string]row, len(tasks))
	for _, t := range tasks {
		label := labelValue(t.Name)
		if t.Other || t.Name == "" {
			label = protocol.Task{Other: t.Other}.Label()
		}
		r := rows[label]
		for i, n := range outcomeCounts(t.Outcomes) {
			r.counts[i] += n
		}
		r.seconds += t.Run.Succeeded.Seconds + t.Run.Failed.Seconds + t.Run.Interrupted.Seconds
		rows[label] = r
	}
	for label, r := range rows {
		out.send(namedRunDesc, prometheus.CounterValue, r.seconds, label)
		for i, n := range r.counts {
			if n > 0 {
				out.send(namedTasksDesc, prometheus.CounterValue, float64(n), label, outcomeNames[i])
			}
		}
	}
}
