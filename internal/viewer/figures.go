package viewer

import (
	"cmp"
	"slices"
	"time"
	"unsafe"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Load is how full and how busy a pool is: on one instance, on many, or at a
// point of its past.
type Load struct {
	Workers, Active, Queued int
	Waiting                 int // tasks that have lent their seat
	Sizes
	Figures
	Stale bool // these are the last figures known
}

// Figures say how a pool did over some time.
type Figures struct {
	Known bool // false until there are two samples to compare
	Rates
	Wait Percentiles // in the queue
	Run  Percentiles // of all completed tasks

	// Run time by outcome. The three do not overlap.
	RunSucceeded, RunFailed, RunInterrupted Percentiles

	unreported figureSet
}

// Reports says whether a gauge, size or outcome means anything. It does not if
// any pool in the sum is of a kind, or has an agent, that cannot report it.
func (f *Figures) Reports(figure protocol.Figure) bool { return !f.unreported.has(figure) }

// Measured reports whether the rate of an outcome, or of arrivals, is known.
func (f *Figures) Measured(figure protocol.Figure) bool { return f.Known && f.Reports(figure) }

// MeasuredAny reports whether the rate of any outcome of a class is known.
func (f *Figures) MeasuredAny(class protocol.Class) bool {
	return slices.ContainsFunc(outcomes, func(o protocol.Outcome) bool { return o.Class == class && f.Measured(o.Key) })
}

// MeasuredNotDone reports whether [Rates.NotDone] is known. A 0 is not, if a
// part of it is missing.
func (f *Figures) MeasuredNotDone() bool {
	return f.NotDone() > 0 || f.MeasuredAny(protocol.Failure) && f.MeasuredAny(protocol.Loss)
}

// Rates are tasks a second. Each task that ends is in one of the last four.
type Rates struct {
	Arrived   float64
	Succeeded float64 // what every view calls "done"
	Failures  float64 // see [protocol.Outcomes.Failures]
	Lost      float64 // see [protocol.Outcomes.Lost]
	Harmless  float64 // called off, or run by their submitters

	// A source that has no histogram of waits may count those that have ended.
	Waits    float64
	MeanWait time.Duration

	outcomes [outcomeCount]float64
}

var outcomes = protocol.AllOutcomes()

// outcomeCount is len(outcomes) as a constant, which keeps a chart's points off the heap.
const outcomeCount = int(unsafe.Sizeof(protocol.Outcomes{}) / unsafe.Sizeof(uint64(0)))

// Of is the rate of the outcome with a key, with its parts.
func (r *Rates) Of(key protocol.Figure) float64 {
	return r.outcomes[slices.IndexFunc(outcomes, func(o protocol.Outcome) bool { return o.Key == key })]
}

// Dropped is the part of Lost that the pool had accepted.
func (r *Rates) Dropped() float64 { return max(0, r.Lost-r.Of("rejected")) }

// NotDone is the rate of tasks that were wanted, and failed or never ran.
func (r *Rates) NotDone() float64 { return r.Failures + r.Lost }

// Completed is the rate of tasks that a worker ran to an end.
func (r *Rates) Completed() float64 { return r.Succeeded + r.Of("failed") }

func (r *Rates) addRates(s *Rates) {
	r.Arrived += s.Arrived
	r.Succeeded += s.Succeeded
	r.Failures += s.Failures
	r.Lost += s.Lost
	r.Harmless += s.Harmless
	for i := range r.outcomes {
		r.outcomes[i] += s.outcomes[i]
	}
}

// Percentiles describe durations.
type Percentiles struct {
	Known bool          `json:"known"` // false if there were none
	P50   time.Duration `json:"p50"`
	P95   time.Duration `json:"p95"`
	P99   time.Duration `json:"p99"`
}

func percentiles(h protocol.Histogram) Percentiles {
	if h.IsZero() {
		return Percentiles{}
	}
	return Percentiles{Known: true, P50: h.Quantile(0.5), P95: h.Quantile(0.95), P99: h.Quantile(0.99)}
}

// Figures that [Figures.Reports] takes beside those that package protocol names.
// A size goes by the key of its setting.
const (
	FigureSucceeded protocol.Figure = "succeeded"
	FigureCore                      = protocol.Figure(protocol.SettingCore)
	FigureMax                       = protocol.Figure(protocol.SettingMax)
	FigureCapacity                  = protocol.Figure(protocol.SettingQueue)
)

// A figureSet has a bit for each of historyFigures.
type figureSet uint32

// historyFigures are those that a pool's history keeps and may have to do without.
var historyFigures = func() []protocol.Figure {
	figures := []protocol.Figure{
		protocol.FigureWorkers, protocol.FigureActive, protocol.FigureQueued, protocol.FigureAccepted, FigureCore, FigureMax, FigureCapacity,
	}
	for _, o := range outcomes {
		figures = append(figures, o.Key)
	}
	return figures
}()

func (s figureSet) has(f protocol.Figure) bool {
	if s == 0 {
		return false
	}
	i := slices.Index(historyFigures, f)
	return i >= 0 && s&(1<<i) != 0
}

func unreportedBy(p *protocol.Pool) (s figureSet) {
	if p.Revision >= protocol.Revision && len(p.Lacks.Figures)+len(p.Lacks.Settings) == 0 {
		return 0
	}
	for i, f := range historyFigures {
		if !p.Reports(f) || slices.Contains(p.Lacks.Settings, protocol.SettingKey(f)) {
			s |= 1 << i
		}
	}
	return s
}

// Sizes are a pool's limits, or those of several instances added up.
type Sizes struct {
	Core     int `json:"core"`
	Max      int `json:"max"`
	Capacity int `json:"capacity"` // [protocol.Unbounded] if any queue is

	// Limit is how many may be at work. It is 0 unless a pool is adaptive.
	Limit int `json:"limit,omitempty"`
}

// Seats is the size that busy workers are set against.
func (s Sizes) Seats() int { return cmp.Or(s.Limit, s.Max) }

func sizesOf(s *protocol.Settings) Sizes {
	return Sizes{Core: int(gauge(s.CoreWorkers)), Max: int(gauge(s.MaxWorkers)), Capacity: int(gauge(s.QueueCapacity))}
}

func (s Sizes) withLimit(limit int) Sizes {
	s.Limit = int(gauge(limit))
	return s
}

func (s Sizes) add(t Sizes) Sizes {
	sum := func(a, b int) int { return int(min(int64(a)+int64(b), protocol.Unbounded)) }
	all := Sizes{Core: sum(s.Core, t.Core), Max: sum(s.Max, t.Max), Capacity: sum(s.Capacity, t.Capacity)}
	if s.Limit > 0 || t.Limit > 0 {
		all.Limit = sum(s.Seats(), t.Seats())
	}
	return all
}
