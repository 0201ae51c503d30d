// Package overload measures the goodput of a concurrency limiter or pool under open-loop load, on testing/synctest's fake clock.
//
// Arrivals and service times depend only on the scenario and its seed, so every contender meets the same requests.
package overload

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A Contender is made inside the bubble. do runs work, or sheds it, and returns its error. stop ends its goroutines.
type Contender = func(t *testing.T) (do func(ctx context.Context, work func(context.Context) error) error, stop func())

// A Result counts the requests that arrived between Warmup and Length.
type Result struct {
	Offered  int
	Good     int           // the dependency answered, and do returned nil, within an attempt's deadline
	Calls    int           // calls that reached the dependency
	P50, P99 time.Duration // of the good ones, from their first attempt
}

// Run puts c through s.
func Run(t *testing.T, s Scenario, c Contender) Result {
	return run(t, s, func(t *testing.T, _ func() Phase) (doFunc, func()) { return c(t) })
}

// Ceiling puts an oracle through s. See oracle.
func Ceiling(t *testing.T, s Scenario) Result {
	return run(t, s, func(_ *testing.T, now func() Phase) (doFunc, func()) { return newOracle(s, now).do, func() {} })
}

// Summary returns the geometric mean and the least of some shares of the ceiling. The mean counts a share as at least 1%.
func Summary(shares []float64) (mean, worst float64) {
	for _, s := range shares {
		mean += math.Log(max(s, .01))
	}
	return math.Exp(mean / float64(len(shares))), slices.Min(shares)
}

type doFunc = func(context.Context, func(context.Context) error) error

type hidden struct{ context.Context }

func (hidden) Deadline() (time.Time, bool) { return time.Time{}, false }

func run(t *testing.T, s Scenario, build func(*testing.T, func() Phase) (doFunc, func())) (res Result) {
	requests := s.requests()
	took := make([]time.Duration, len(requests)) // 0 for a failure
	var calls atomic.Int64
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		now := func() Phase { return s.at(time.Since(start)) }
		dep := newDependency(s, now)
		do, stop := build(t, now)
		defer stop()

		try := func(a attempt, scored bool) bool {
			deadline := time.Now().Add(s.Deadline)
			ctx, cancel := context.WithDeadline(context.Background(), deadline)
			defer cancel()
			if s.Hidden {
				ctx = hidden{ctx}
			}
			var answered atomic.Bool
			err := do(ctx, func(ctx context.Context) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				if scored {
					calls.Add(1)
				}
				if err := dep.call(ctx, a.size); err != nil {
					return err
				}
				if a.fails {
					return ErrApplication
				}
				answered.Store(true)
				return nil
			})
			return err == nil && answered.Load() && time.Now().Before(deadline)
		}
		var wg sync.WaitGroup
		for i, r := range requests {
			time.Sleep(r.at - time.Since(start))
			wg.Go(func() {
				for n, a := range r.attempts {
					if n > 0 {
						time.Sleep(a.backoff)
					}
					if try(a, r.scored()) {
						took[i] = time.Since(start) - r.at
						return
					}
				}
			})
		}
		wg.Wait()
	})
	var good []time.Duration
	for i, r := range requests {
		if r.scored() {
			res.Offered++
			if took[i] > 0 {
				good = append(good, took[i])
			}
		}
	}
	res.Good, res.Calls = len(good), int(calls.Load())
	if slices.Sort(good); len(good) > 0 {
		res.P50, res.P99 = good[len(good)/2], good[len(good)*99/100]
	}
	return res
}

// Replicas deals the requests in turn to n separate instances of c, which share the dependency.
func Replicas(n int, c Contender) Contender {
	return func(t *testing.T) (doFunc, func()) {
		dos, stops := make([]doFunc, n), make([]func(), n)
		for i := range n {
			dos[i], stops[i] = c(t)
		}
		var next atomic.Uint64
		do := func(ctx context.Context, work func(context.Context) error) error {
			return dos[next.Add(1)%uint64(n)](ctx, work)
		}
		return do, func() {
			for _, stop := range stops {
				stop()
			}
		}
	}
}
