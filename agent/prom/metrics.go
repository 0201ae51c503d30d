package prom

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("lifeguard_pool_"+name, help, append([]string{"pool"}, labels...), nil)
}

// A figureMetric has one series for each pool that reports its figure.
type figureMetric struct {
	desc   *prometheus.Desc
	kind   prometheus.ValueType
	figure protocol.Figure
	value  func(*protocol.Pool) float64
}

// ownFigure stands for the figures that only Lifeguard's own pools have.
const ownFigure protocol.Figure = ""

func metric[T int | uint64 | float64](kind prometheus.ValueType, name string, figure protocol.Figure, help string, value func(*protocol.Pool) T) figureMetric {
	return figureMetric{describe(name, help), kind, figure, func(p *protocol.Pool) float64 { return float64(value(p)) }}
}

const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

var figureMetrics = []figureMetric{
	metric(gauge, "workers", protocol.FigureWorkers, "Workers, busy and idle.",
		func(p *protocol.Pool) int { return p.Workers }),
	metric(gauge, "renewal_pending_workers", ownFigure, "Workers that a renewal has yet to replace.",
		func(p *protocol.Pool) int { return p.RenewalPending }),
	metric(gauge, "active_tasks", protocol.FigureActive, "Tasks that are running.",
		func(p *protocol.Pool) int { return p.Active }),
	metric(gauge, "waiting_tasks", ownFigure, "Tasks that have lent their seat while they wait for their own pool.",
		func(p *protocol.Pool) int { return p.Waiting }),
	metric(gauge, "queued_tasks", protocol.FigureQueued, "Tasks that wait for a worker.",
		func(p *protocol.Pool) int { return p.Queued }),
	metric(gauge, "scheduled_tasks", ownFigure, "A scheduler's tasks that are not yet due.",
		func(p *protocol.Pool) int { return p.Scheduled }),
	metric(gauge, "blocked_submitters", protocol.FigureBlocked, "Submitters that wait for room in the queue.",
		func(p *protocol.Pool) int { return p.Blocked }),
	metric(gauge, "oldest_queued_seconds", protocol.FigureOldestQueued, "How long the next task in the queue has waited.",
		func(p *protocol.Pool) float64 { return p.OldestQueued.Seconds() }),
	metric(gauge, "longest_running_seconds", protocol.FigureLongestRunning, "How long the oldest running task has run.",
		func(p *protocol.Pool) float64 { return p.LongestRunning.Seconds() }),
	metric(counter, "busy_seconds_total", protocol.FigureBusy, "Worker time, which grows while tasks run.",
		func(p *protocol.Pool) float64 { return p.BusySeconds }),
	metric(counter, "waits_total", protocol.FigureWaits, "Waits for a worker that have ended, of a source that has no queue_wait_seconds.",
		func(p *protocol.Pool) uint64 { return p.Waits.Count }),
	metric(counter, "waited_seconds_total", protocol.FigureWaits, "The time of those waits, which is added as each ends.",
		func(p *protocol.Pool) float64 { return p.Waits.Seconds }),
	metric(counter, "accepted_tasks_total", protocol.FigureAccepted, "Submits that returned no error, and further runs of periodic tasks.",
		func(p *protocol.Pool) uint64 { return p.Accepted }),
	metric(counter, "renewed_workers_total", ownFigure, "Workers that a renewal replaced.",
		func(p *protocol.Pool) uint64 { return p.Renewed }),
	metric(counter, "skipped_ticks_total", ownFigure, "Ticks that periodic tasks missed.",
		func(p *protocol.Pool) uint64 { return p.Skipped }),
}

// A settingMetric has one series for each pool or, for a choice, one for
// each value. Limits have one for each limited name.
type settingMetric struct {
	desc *prometheus.Desc
	protocol.Setting
}

var settingMetrics = func() (metrics []settingMetric) {
	for _, s := range protocol.AllSettings() {
		var labels []string
		if s.Kind == protocol.ChoiceSetting {
			labels = []string{s.Metric}
		}
		if s.Kind == protocol.NameLimitsSetting {
			labels = []string{"task"}
		}
		metrics = append(metrics, settingMetric{describe(s.Metric, s.MetricHelp, labels...), s})
	}
	return metrics
}()

var (
	upDesc           = describe("up", "1 if the pool's figures could be read, else 0.")
	stateDesc        = describe("state", "1 for the state that the pool is in, else 0.", "state")
	verdictDesc      = describe("verdict", "1 for the agent's verdict on the pool, else 0.", "verdict")
	tasksDesc        = describe("tasks_total", "Tasks by how they ended. The outcomes do not overlap.", "outcome")
	waitDesc         = describe("queue_wait_seconds", "Time in the queue, of tasks that ran to an end or expired.")
	runDesc          = describe("run_seconds", "Time on a worker of tasks that have ended, by outcome with its parts.", "outcome")
	namedTasksDesc   = describe("named_tasks_total", "Tasks by name and by how they ended.", "task", "outcome")
	namedRunDesc     = describe("named_run_seconds_total", "Worker time by task name, which grows while tasks run.", "task")
	namedRunningDesc = describe("named_running_tasks", "Tasks that are running, by name.", "task")

	limitDesc   = describe("adaptive_limit_workers", "Tasks that an adaptive pool lets work at once.")
	moveDesc    = describe("adaptive_move", "1 for the reason why an adaptive pool last moved its limit, else 0.", "reason")
	moveAgeDesc = describe("adaptive_move_age_seconds", "The time since that move.")

	otherDescs = []*prometheus.Desc{
		upDesc, stateDesc, verdictDesc, tasksDesc, waitDesc, runDesc, namedTasksDesc, namedRunDesc, namedRunningDesc, limitDesc, moveDesc, moveAgeDesc,
	}

	states   = []protocol.State{protocol.Running, protocol.Draining, protocol.Stopping, protocol.Terminated}
	verdicts = protocol.Verdicts()
	outcomes = protocol.AllOutcomes()
)

// series sends the series of one pool.
type series struct {
	ch   chan<- prometheus.Metric
	pool string
}

func (out series) send(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	out.ch <- prometheus.MustNewConstMetric(desc, kind, value, append([]string{out.pool}, labels...)...)
}

func (out series) flag(desc *prometheus.Desc, set bool, labels ...string) {
	value := 0.0
	if set {
		value = 1
	}
	out.send(desc, gauge, value, labels...)
}

func (out series) health(p *protocol.Pool) {
	out.flag(upDesc, p.Age == 0)
	if current := p.Diagnosis.Verdict; current != "" {
		for _, v := range verdicts {
			out.flag(verdictDesc, v.Verdict == current, string(v.Verdict))
		}
	}
}

func (out series) figures(p *protocol.Pool) {
	for _, m := range figureMetrics {
		if p.Reports(m.figure) && (m.figure != ownFigure || p.Kind == "") {
			out.send(m.desc, m.kind, m.value(p))
		}
	}
	for _, m := range settingMetrics {
		if p.Has(m.Setting) {
			out.setting(m, p.Settings)
		}
	}
	for _, state := range states {
		out.flag(stateDesc, state == p.State, string(state))
	}
	for _, o := range outcomes {
		if p.Reports(o.Key) {
			out.send(tasksDesc, counter, float64(o.Own(p.Outcomes)), o.Name)
		}
	}
	out.named(p)
	if a := p.Adaptive; a.Limit > 0 {
		out.send(limitDesc, gauge, float64(a.Limit))
		out.send(moveAgeDesc, gauge, a.Age.Seconds())
		for _, reason := range protocol.LimitReasons() {
			out.flag(moveDesc, reason == a.Reason, string(reason))
		}
	}
}

func (out series) setting(m settingMetric, in protocol.Settings) {
	switch m.Kind {
	case protocol.ChoiceSetting:
		for i, choice := range m.Choices {
			out.flag(m.desc, i == int(m.Number(in)), choice)
		}
	case protocol.NameLimitsSetting:
		byLabel := map[string]int{}
		for name, workers := range in.NameLimits.Map() {
			byLabel[taskLabel(protocol.Task{Name: name})] += workers
		}
		for label, workers := range byLabel {
			out.send(m.desc, gauge, float64(workers), label)
		}
	default:
		out.send(m.desc, gauge, m.Number(in))
	}
}

func taskLabel(t protocol.Task) string {
	if t.Other || t.Name == "" {
		return t.Label()
	}
	return t.Name
}

// named leaves out the outcomes that a name has never had, which are most.
// Names that come to the same label are added up.
func (out series) named(p *protocol.Pool) {
	rows := make(map[string]protocol.Task, len(p.Tasks))
	for _, t := range p.Tasks {
		label := taskLabel(t)
		rows[label] = rows[label].Add(t)
	}
	for label, t := range rows {
		if p.Reports(protocol.FigureBusy) {
			out.send(namedRunDesc, counter, t.BusySeconds, label)
			out.send(namedRunningDesc, gauge, float64(t.Running), label)
		}
		for _, o := range outcomes {
			if n := o.Own(t.Outcomes); n > 0 {
				out.send(namedTasksDesc, counter, float64(n), label, o.Name)
			}
		}
	}
}
