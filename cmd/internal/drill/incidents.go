package main

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An incident is a shop, its traffic, and what goes wrong at the onset.
type incident struct {
	name  string
	story string

	sizes     sizes
	deadlines map[string]time.Duration // that the shop gives its routes
	streams   []stream
	begin     func(context.Context, *shop) error // nil if only the traffic changes

	// A verdict has to name the culprit or, where that has no name, be the one
	// that stands for it. The control has neither.
	culprit string
	verdict protocol.Verdict

	// savable says which requests can succeed in spite of it, and why. They are
	// those of the streams that are not doomed. cure is the proof: what someone
	// who knew the cause would do. It is nil if no change can help.
	savable string
	cure    func(*shop) error
}

func (in *incident) isControl() bool { return in.culprit == "" && in.verdict == "" }

// isLoad reports whether it is one of the [loads], for which no number of workers is given.
func (in *incident) isLoad() bool { return in.sizes.workers == 0 }

func (in *incident) beginAt(ctx context.Context, onset time.Time, s *shop) error {
	if in.begin == nil || !sleep(ctx, time.Until(onset)) {
		return nil
	}
	return in.begin(ctx, s)
}

// A scale makes a shop and its traffic larger or smaller together.
type scale float64

// scaleOf is 1 for seed 1, and from 0.75 to 1.75 for the others.
func scaleOf(seed uint64) scale {
	if seed == 1 {
		return 1
	}
	return scale(0.75 + rand.New(rand.NewPCG(seed, 0)).Float64())
}

func (k scale) of(n int) int { return int(math.Round(float64(k) * float64(n))) }

// The shop's usual deadline, and the time after which its usual client leaves.
const usualDeadline, usualPatience = time.Second, 2 * time.Second

func incidents(k scale) []incident {
	return k.apply([]incident{
		tooFewConnections(), rowLock("short-lock", usualDeadline), rowLock("long-lock", time.Minute),
		failingDependency(), noisyTenant(), retryStorm(), fanOut(), control(),
	})
}

func (k scale) apply(all []incident) []incident {
	for i := range all {
		in := &all[i]
		in.sizes = sizes{k.of(in.sizes.workers), k.of(in.sizes.queue), k.of(in.sizes.connections), k.of(in.sizes.cores), false}
		for j := range in.streams {
			s := &in.streams[j]
			s.before, s.after, s.burst = float64(k)*s.before, float64(k)*s.after, k.of(s.burst)
		}
	}
	return all
}

func steady(route string, rate float64) stream {
	return stream{route: route, before: rate, after: rate, patience: usualPatience}
}

func (s stream) becoming(rate float64) stream {
	s.after = rate
	return s
}

func (s stream) beyondHelp() stream {
	s.doomed = true
	return s
}

func tooFewConnections() incident {
	return incident{
		name:      "connections",
		story:     "Traffic rises to half as much again as the few connections can serve. The workers are ample.",
		sizes:     sizes{workers: 50, queue: 200, connections: 4},
		deadlines: map[string]time.Duration{products: usualDeadline},
		streams:   []stream{steady(products, 15).becoming(60)},
		culprit:   databaseName,
		savable:   "every request, since the database has room for more connections",
		cure: func(s *shop) error {
			more := 5 * s.db.Stats().MaxOpenConnections
			s.db.SetMaxOpenConns(more)
			s.db.SetMaxIdleConns(more)
			return nil
		},
	}
}

func rowLock(name string, deadline time.Duration) incident {
	buyers := steady(checkout, 9).beyondHelp()
	buyers.patience = deadline + time.Second
	return incident{
		name:      name,
		story:     "A forgotten transaction locks the row that each checkout updates. A checkout's deadline is " + deadline.String() + ".",
		sizes:     sizes{workers: 24, queue: 200, connections: 6},
		deadlines: map[string]time.Duration{products: usualDeadline, checkout: deadline},
		streams:   []stream{steady(products, 20), buyers},
		begin:     func(ctx context.Context, s *shop) error { return s.lock(ctx, "SELECT FROM "+s.stock+" FOR UPDATE") },
		culprit:   checkout,
		savable:   "the product pages, which never touch the row; no checkout can succeed",
		cure:      confine(checkout),
	}
}

// confine leaves a route one worker, and takes back those that it holds.
func confine(route string) func(*shop) error {
	return func(s *shop) error {
		err := s.workers.LimitName(route, 1)
		s.workers.CancelTasks(route, 0)
		return err
	}
}

func failingDependency() incident {
	return incident{
		name:      "dependency",
		story:     "The carrier answers every call for a quote with 500.",
		sizes:     sizes{workers: 16, queue: 200, connections: 8},
		deadlines: map[string]time.Duration{products: usualDeadline, quotes: usualDeadline},
		streams:   []stream{steady(products, 15), steady(quotes, 6).beyondHelp()},
		begin:     func(_ context.Context, s *shop) error { s.carrierFails.Store(true); return nil },
		culprit:   quotes,
		savable:   "the product pages, which it does not hurt; no setting brings a quote back",
	}
}

func noisyTenant() incident {
	script := stream{route: exports, after: 15, patience: 10 * time.Second, doomed: true}
	return incident{
		name:      "tenant",
		story:     "One tenant's script asks for more exports than all the workers can serve. Requests carry no key.",
		sizes:     sizes{workers: 12, queue: 100, connections: 16},
		deadlines: map[string]time.Duration{products: usualDeadline, exports: 10 * time.Second},
		streams:   []stream{steady(products, 20), steady(exports, 0.5).beyondHelp(), script},
		culprit:   exports,
		savable:   "the product pages, which need a sixth of the workers; others' exports cannot be told from the script's",
		cure:      confine(exports),
	}
}

func retryStorm() incident {
	const stall = 3 * time.Second
	callers := steady(quotes, 26)
	callers.patience, callers.retries = time.Second, 3
	return incident{
		name:    "retries",
		story:   "The carrier stalls for 3 s. Clients that time out try three more times, and that keeps the queue full ever after.",
		sizes:   sizes{workers: 8, queue: 200, connections: 8},
		streams: []stream{callers},
		begin: func(ctx context.Context, s *shop) error {
			s.carrierStalls.Store(true)
			sleep(ctx, stall)
			s.carrierStalls.Store(false)
			return nil
		},
		verdict: protocol.StaleWork,
		savable: "every request, since first attempts need 65% of the workers, as before the stall",
		cure:    moreWorkers,
	}
}

func moreWorkers(s *shop) error {
	more := 8 * s.workers.Settings().MaxWorkers
	return s.workers.ResizePool(more, more)
}

func fanOut() incident {
	viewers := steady(dashboard, 1).becoming(10)
	const deadline = 5 * time.Second // a page of many queries gets longer
	viewers.burst, viewers.patience = 24, deadline+time.Second
	return incident{
		name:      "fan-out",
		story:     "A newsletter links to the dashboard. Its requests take every worker, and wait for panels that are queued behind them.",
		sizes:     sizes{workers: 10, queue: 200, connections: 20},
		deadlines: map[string]time.Duration{products: usualDeadline, dashboard: deadline},
		streams:   []stream{steady(products, 10), viewers},
		culprit:   dashboard,
		savable:   "every request, since the work needs half of the workers once panels get some",
		cure:      moreWorkers,
	}
}

func control() incident {
	return incident{
		name:  "control",
		story: "Nothing is wrong. Traffic on every route rises by half.",
		sizes: sizes{workers: 24, queue: 200, connections: 12},
		deadlines: map[string]time.Duration{
			products: usualDeadline, checkout: usualDeadline, quotes: usualDeadline, dashboard: usualDeadline, exports: 10 * time.Second,
		},
		streams: []stream{
			steady(products, 12).becoming(18), steady(checkout, 2).becoming(3), steady(quotes, 3).becoming(4.5),
			steady(dashboard, 1).becoming(1.5), steady(exports, 0.5).becoming(0.75),
		},
		savable: "every request",
	}
}
