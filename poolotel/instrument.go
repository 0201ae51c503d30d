package poolotel

import (
	"math"
	"strings"

	"go.opentelemetry.io/otel/attribute"

	"github.com/lifeguard-pools/lifeguard/internal/convert"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A sample is one snapshot of a pool, with the parts that protocol's tables read.
type sample struct {
	pool.Stats
	settings protocol.Settings
	tasks    map[string]protocol.Task // by the value of taskKey
}

// newSample adds up the task names that come to the same attribute.
func newSample(stats pool.Stats) *sample {
	s := &sample{stats, convert.Settings(stats.Settings), make(map[string]protocol.Task, len(stats.Tasks))}
	limits := map[string]int{}
	for _, t := range stats.Tasks {
		row := protocol.Task{Other: t.Other, Outcomes: convert.Outcomes(t.Outcomes), Wait: protocol.Timing(t.Wait), Running: t.Running, BusySeconds: t.BusySeconds}
		name := validText(t.Name)
		if t.Other || name == "" {
			name = row.Label()
		}
		s.tasks[name] = s.tasks[name].Add(row)
		if t.Limit >= 0 && !t.Other {
			limits[name] += t.Limit
		}
	}
	s.settings.Paused, s.settings.NameLimits = stats.Paused, protocol.LimitsByName(limits)
	return s
}

// An instrument is one metric, and the way to read its points from a sample.
type instrument struct {
	kind             kind
	name, unit, help string
	points           func(*sample, emit)
}

type emit func(value float64, attributes ...attribute.KeyValue)

type kind int

const (
	gauge kind = iota
	counter
)

const seconds, tasks, workers = "s", "{task}", "{worker}"

var instruments = append([]instrument{
	{gauge, "workers", workers, "Workers, busy and idle.", ofPool(func(s *sample) int { return s.Workers })},
	{gauge, "renewal_pending_workers", workers, "Workers that a renewal has yet to replace.", ofPool(func(s *sample) int { return s.RenewalPending })},
	{gauge, "active_tasks", tasks, "Tasks that are running in a seat.", ofPool(func(s *sample) int { return s.Active - s.Waiting })},
	{gauge, "waiting_tasks", tasks, "Tasks that have lent their seat while they wait for their own pool.", ofPool(func(s *sample) int { return s.Waiting })},
	{gauge, "queued_tasks", tasks, "Tasks that wait for a worker.", ofPool(func(s *sample) int { return s.Queued })},
	{gauge, "scheduled_tasks", tasks, "A scheduler's tasks that are not yet due.", ofPool(func(s *sample) int { return s.Scheduled })},
	{gauge, "blocked_submitters", "{submitter}", "Submitters that wait for room in the queue.", ofPool(func(s *sample) int { return s.Blocked })},
	{gauge, "oldest_queued", seconds, "How long the next task in the queue has waited.", ofPool(func(s *sample) float64 { return s.OldestQueued.Seconds() })},
	{gauge, "longest_running", seconds, "How long the oldest running task has run.", ofPool(func(s *sample) float64 { return s.LongestRunning.Seconds() })},
	{gauge, "state", "", "1 for the state that the pool is in, else 0.", statePoints},

	{gauge, "adaptive_limit_workers", workers, "Tasks that an adaptive pool lets work at once.", ifAdaptive(ofPool(func(s *sample) int { return s.Adaptive.Limit }))},
	{gauge, "adaptive_move", "", "1 for the reason why an adaptive pool last moved its limit, else 0.", ifAdaptive(reasonPoints)},
	{gauge, "adaptive_move_age", seconds, "The time since that move.", ifAdaptive(ofPool(func(s *sample) float64 { return convert.Adaptive(s.Adaptive).Age.Seconds() }))},

	{counter, "tasks", tasks, "Tasks by how they ended. The outcomes do not overlap.", outcomePoints},
	{counter, "accepted_tasks", tasks, "Submits that returned no error, and further runs of periodic tasks.", ofPool(func(s *sample) uint64 { return s.Accepted })},
	{counter, "busy", seconds, "Worker time, which grows while tasks run.", ofPool(func(s *sample) float64 { return s.BusySeconds })},
	{counter, "renewed_workers", workers, "Workers that a renewal replaced.", ofPool(func(s *sample) uint64 { return s.Renewed })},
	{counter, "skipped_ticks", "{tick}", "Ticks that periodic tasks missed.", ofPool(func(s *sample) uint64 { return s.Skipped })},

	{counter, "named_tasks", tasks, "Tasks by name and by how they ended.", namedOutcomePoints},
	{gauge, "named_running_tasks", tasks, "Tasks that are running, by name.", ofNames(func(t protocol.Task) int { return t.Running })},
	{counter, "named_run", seconds, "Worker time by task name, which grows while tasks run.", ofNames(func(t protocol.Task) float64 { return t.BusySeconds })},
	{counter, "named_wait", seconds, "Time in the queue by task name, of tasks that started or expired.", ofNames(func(t protocol.Task) float64 { return t.Wait.Seconds })},
	{counter, "named_waits", tasks, "The tasks whose time in the queue is in named_wait.", ofNames(func(t protocol.Task) uint64 { return t.Wait.Count })},
}, settingInstruments()...)

var outcomes = protocol.AllOutcomes()

type number interface{ int | uint64 | float64 }

func ofPool[T number](value func(*sample) T) func(*sample, emit) {
	return func(s *sample, emit emit) { emit(float64(value(s))) }
}

func ofNames[T number](value func(protocol.Task) T) func(*sample, emit) {
	return func(s *sample, emit emit) {
		for name, t := range s.tasks {
			emit(float64(value(t)), taskKey.String(name))
		}
	}
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func statePoints(s *sample, emit emit) {
	for state := pool.Running; state <= pool.Terminated; state++ {
		emit(oneIf(state == s.State), stateKey.String(state.String()))
	}
}

func ifAdaptive(points func(*sample, emit)) func(*sample, emit) {
	return func(s *sample, emit emit) {
		if s.settings.Adaptive {
			points(s, emit)
		}
	}
}

func reasonPoints(s *sample, emit emit) {
	for _, reason := range protocol.LimitReasons() {
		emit(oneIf(string(reason) == s.Adaptive.Reason.String()), reasonKey.String(string(reason)))
	}
}

func outcomePoints(s *sample, emit emit) {
	counts := convert.Outcomes(s.Outcomes)
	for _, o := range outcomes {
		emit(float64(o.Own(counts)), outcomeKey.String(o.Name))
	}
}

// namedOutcomePoints leaves out the outcomes that a name has never had, which are most.
func namedOutcomePoints(s *sample, emit emit) {
	for name, t := range s.tasks {
		for _, o := range outcomes {
			if n := o.Own(t.Outcomes); n > 0 {
				emit(float64(n), taskKey.String(name), outcomeKey.String(o.Name))
			}
		}
	}
}

func settingInstruments() (list []instrument) {
	for _, setting := range protocol.AllSettings() {
		in := instrument{kind: gauge, name: setting.Metric, help: setting.MetricHelp, points: settingPoints(setting)}
		switch setting.Kind {
		case protocol.DurationSetting:
			in.name, in.unit = strings.TrimSuffix(in.name, "_seconds"), seconds
		case protocol.CapacitySetting:
			in.help = strings.Replace(in.help, "+Inf", "absent", 1)
		}
		list = append(list, in)
	}
	return list
}

func settingPoints(setting protocol.Setting) func(*sample, emit) {
	return func(s *sample, emit emit) {
		switch value := setting.Number(s.settings); {
		case setting.Kind == protocol.NameLimitsSetting:
			for name, workers := range s.settings.NameLimits.Map() {
				emit(float64(workers), taskKey.String(name))
			}
		case setting.Kind == protocol.ChoiceSetting:
			for i, choice := range setting.Choices {
				emit(oneIf(i == int(value)), choiceKey.String(choice))
			}
		case !math.IsInf(value, 0): // an exporter that writes JSON would fail on it
			emit(value)
		}
	}
}
