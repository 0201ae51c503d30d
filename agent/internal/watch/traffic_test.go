package watch

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// traffic describes a load. Its zero fields have no effect.
type traffic struct {
	name     string
	callers  int           // each submits its next task when the last has ended
	shared   chan struct{} // connections, of which each task needs one
	rate     float64       // arrivals a second, at random times
	run      time.Duration // give or take half
	erratic  bool          // run times are exponential instead
	failing  float64       // share
	deadline time.Duration
	crowd    int64 // the dependency fails when more tasks than this call it at once

	burst      int // tasks at once, give or take half
	burstEvery time.Duration
}

// load submits tasks as the returned pointer says, until the test ends.
func (r *rig) load(seed uint64, first traffic) *atomic.Pointer[traffic] {
	var (
		current atomic.Pointer[traffic]
		calling atomic.Int64
		sources sync.WaitGroup
	)
	current.Store(&first)
	submit := func(random *rand.Rand) <-chan struct{} {
		scale, luck := 0.5+random.Float64(), random.Float64()
		if current.Load().erratic {
			scale = random.ExpFloat64()
		}
		ctx, opts := context.Background(), []pool.Option{pool.Named(first.name)}
		cancel := func() {}
		if d := current.Load().deadline; d > 0 {
			ctx, cancel = context.WithTimeout(ctx, d)
			opts = append(opts, pool.TiedToContext())
		}
		ended := make(chan struct{})
		err := r.pool.Execute(ctx, func(ctx context.Context) error {
			defer close(ended)
			defer cancel()
			if first.shared != nil {
				time.Sleep(time.Duration(luck * float64(time.Microsecond))) // those that start together line up in one order
				select {
				case first.shared <- struct{}{}:
					defer func() { <-first.shared }()
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			now, callers := current.Load(), calling.Add(1)
			defer calling.Add(-1)
			select {
			case <-time.After(time.Duration(scale * float64(now.run))):
			case <-ctx.Done():
				return ctx.Err()
			}
			if luck < now.failing || now.crowd > 0 && callers > now.crowd {
				return errors.New("the dependency failed")
			}
			return nil
		}, opts...)
		if err != nil {
			cancel()
		}
		return ended
	}
	// What is due at one instant runs in any order, so no stream keeps step with another or with the samples.
	start := func(stream uint64) *rand.Rand {
		time.Sleep(time.Duration(stream)*time.Microsecond + time.Duration(seed))
		return rand.New(rand.NewPCG(seed, stream))
	}
	source := func(stream uint64, next func(*rand.Rand) (time.Duration, int)) {
		random := start(stream)
		for {
			pause, n := next(random)
			select {
			case <-r.Context().Done():
				return
			case <-time.After(pause):
			}
			for range n {
				submit(random)
			}
		}
	}
	sources.Go(func() {
		source(1, func(random *rand.Rand) (time.Duration, int) {
			if rate := current.Load().rate; rate > 0 {
				return time.Duration(random.ExpFloat64() / rate * float64(time.Second)), 1
			}
			return 100 * time.Millisecond, 0
		})
	})
	for i := range first.callers {
		sources.Go(func() {
			for random := start(uint64(3 + i)); r.Context().Err() == nil; {
				select {
				case <-submit(random):
				case <-r.Context().Done():
				}
			}
		})
	}
	if first.burst > 0 {
		sources.Go(func() {
			source(2, func(random *rand.Rand) (time.Duration, int) {
				return first.burstEvery, int((0.5 + random.Float64()) * float64(first.burst))
			})
		})
	}
	r.Cleanup(sources.Wait)
	return &current
}
