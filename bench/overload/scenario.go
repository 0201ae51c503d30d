package overload

import (
	"math"
	"time"
)

const (
	ms  = time.Millisecond
	sec = time.Second

	// Length is when arrivals cease to be scored.
	Length = 120 * sec
	// Warmup is when they begin to be.
	Warmup = 20 * sec

	// Unlimited is a Phase.N that is never reached.
	Unlimited = math.MaxInt32
)

// Params picks one instance of each scenario.
type Params struct {
	Seed  uint64
	Scale float64 // multiplies arrival rates and the dependency's N
	Pace  float64 // multiplies service times, deadlines and back-offs, and divides arrival rates; 0 means 1
}

// Model says what the dependency does with more than N calls at once.
type Model int

const (
	// Queue holds them in its own FIFO queue, and works on a call even after its caller has left.
	Queue Model = iota
	// Thrash shares itself among all n calls, and does N/(1+(n/N-1)/2) calls' worth of work. Abandoned calls leave.
	Thrash
	// Refuse fails them after a tenth of the mean service time, and loses that much work for each.
	Refuse
)

// A Phase lasts until the next one begins.
type Phase struct {
	From    time.Duration
	Rate    float64       // Poisson arrivals a second
	Service time.Duration // mean
	N       int
}

// A Scenario is a load and a dependency.
type Scenario struct {
	Name     string
	Model    Model
	Phases   []Phase
	Deadline time.Duration // of each attempt
	Sigma    float64       // of the lognormal service time
	Burst    float64       // if set, the rate is this many times higher for 1 s at a random place in every 8 s
	Retries  int           // after any failure
	Backoff  time.Duration // mean, uniform from half to one and a half times; doubles with each retry
	Errors   float64       // the share of calls that fail whatever the load
	Hidden   bool          // the contender's ctx is cancelled at the deadline, but does not tell it
	Seed     uint64
}

// Scenarios returns the eight scored scenarios.
func Scenarios(p Params) []Scenario {
	const u = Unlimited
	return p.apply([]Scenario{
		{Name: "a-step", Deadline: 2 * sec, Sigma: .5, Phases: []Phase{{0, 50, 400 * ms, u}, {20 * sec, 400, 400 * ms, u}}},
		{Name: "b-slow", Deadline: 2 * sec, Sigma: .5, Phases: []Phase{{0, 300, 50 * ms, u}, {20 * sec, 300, 500 * ms, u}}},
		{Name: "c-overload", Deadline: 500 * ms, Sigma: .5, Phases: []Phase{{0, 80, 50 * ms, 8}, {20 * sec, 400, 50 * ms, 8}}},
		{Name: "d-thrash", Model: Thrash, Deadline: 2 * sec, Sigma: .5, Phases: []Phase{{0, 100, 250 * ms, 50}, {20 * sec, 400, 250 * ms, 50}}},
		{Name: "e-dip", Deadline: sec, Sigma: .5, Phases: []Phase{{0, 320, 200 * ms, 80}, {40 * sec, 320, 200 * ms, 20}, {80 * sec, 320, 200 * ms, 80}}},
		{Name: "f-retry", Deadline: sec, Sigma: .5, Retries: 3, Backoff: 100 * ms, Phases: []Phase{{0, 150, 200 * ms, 40}, {20 * sec, 150, 200 * ms, 0}, {30 * sec, 150, 200 * ms, 40}}},
		{Name: "g-bursty", Deadline: 3 * sec, Sigma: 1.5, Burst: 6, Phases: []Phase{{0, 100, 150 * ms, u}}},
		{Name: "h-429", Model: Refuse, Deadline: sec, Sigma: .5, Phases: []Phase{{0, 80, 100 * ms, 16}, {20 * sec, 400, 100 * ms, 16}}},
	})
}

// Others returns scenarios that vary what the eight hold still.
func Others(p Params) []Scenario {
	const u = Unlimited
	overload := func(service time.Duration, n int) []Phase {
		capacity := float64(n) / service.Seconds()
		return []Phase{{0, capacity / 2, service, n}, {20 * sec, 2 * capacity, service, n}}
	}
	var flapping, ramp []Phase
	for i := range 13 {
		from := time.Duration(i) * 10 * sec
		flapping = append(flapping, Phase{from, 200, 150 * ms, []int{40, 12}[i%2]})
		ramp = append(ramp, Phase{from, 200, 100*ms + time.Duration(i)*20*ms, 36})
	}
	return p.apply([]Scenario{
		{Name: "errors-room", Deadline: 2 * sec, Sigma: .5, Errors: .3, Phases: []Phase{{0, 200, 50 * ms, u}, {20 * sec, 200, 400 * ms, u}}},
		{Name: "errors-full", Deadline: sec, Sigma: .5, Errors: .3, Phases: overload(150*ms, 24)},
		{Name: "tail-room", Deadline: 3 * sec, Sigma: 1.3, Phases: []Phase{{0, 40, 300 * ms, u}, {20 * sec, 300, 300 * ms, u}}},
		{Name: "tail-full", Deadline: 2 * sec, Sigma: 1.3, Phases: overload(100*ms, 16)},
		{Name: "tight-room", Deadline: 400 * ms, Sigma: .5, Phases: []Phase{{0, 50, 200 * ms, u}, {20 * sec, 300, 200 * ms, u}}},
		{Name: "tight-full", Deadline: 250 * ms, Sigma: .5, Phases: overload(100*ms, 16)},
		{Name: "hidden-full", Deadline: 600 * ms, Sigma: .5, Hidden: true, Phases: overload(80*ms, 12)},
		{Name: "hidden-retry", Deadline: sec, Sigma: .5, Hidden: true, Retries: 2, Backoff: 100 * ms, Phases: []Phase{{0, 120, 150 * ms, 24}, {40 * sec, 120, 150 * ms, 0}, {45 * sec, 120, 150 * ms, 24}}},
		{Name: "sparse-room", Deadline: 8 * sec, Sigma: .5, Phases: []Phase{{0, 3, 500 * ms, u}, {20 * sec, 12, 2 * sec, u}}},
		{Name: "sparse-full", Deadline: 3 * sec, Sigma: .5, Phases: overload(600*ms, 4)},
		{Name: "flapping", Deadline: sec, Sigma: .5, Phases: flapping},
		{Name: "creeping", Deadline: 1500 * ms, Sigma: .5, Phases: ramp},
		{Name: "just-over", Deadline: sec, Sigma: .5, Phases: []Phase{{0, 220, 100 * ms, 20}}},
		{Name: "thrash-dip", Model: Thrash, Deadline: sec, Sigma: .5, Phases: []Phase{{0, 250, 100 * ms, 32}, {40 * sec, 250, 100 * ms, 10}, {80 * sec, 250, 100 * ms, 32}}},
	})
}

func (p Params) apply(all []Scenario) []Scenario {
	if p.Pace == 0 {
		p.Pace = 1
	}
	for i := range all {
		s := &all[i]
		s.Seed = p.Seed
		s.Deadline, s.Backoff = times(s.Deadline, p.Pace), times(s.Backoff, p.Pace)
		for j := range s.Phases {
			ph := &s.Phases[j]
			ph.Rate *= p.Scale / p.Pace
			ph.Service = times(ph.Service, p.Pace)
			if ph.N != 0 && ph.N != Unlimited {
				ph.N = max(1, int(math.Round(float64(ph.N)*p.Scale)))
			}
		}
	}
	return all
}

func (s Scenario) at(t time.Duration) Phase {
	i := len(s.Phases) - 1
	for s.Phases[i].From > t {
		i--
	}
	return s.Phases[i]
}

// onPhase calls f as each later phase begins.
func (s Scenario) onPhase(f func()) {
	for _, ph := range s.Phases[1:] {
		time.AfterFunc(ph.From, f)
	}
}

func times(d time.Duration, f float64) time.Duration { return time.Duration(float64(d) * f) }
