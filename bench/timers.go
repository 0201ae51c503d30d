package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// churn keeps a number of timers pending while it cancels one at random and
// schedules another. It returns the nanoseconds for the pair.
func churn[T any](pending, pairs int, schedule func(time.Duration) T, cancel func(T) bool) float64 {
	random := rand.New(rand.NewPCG(1, 2))
	delay := func() time.Duration { return time.Hour + time.Duration(random.Int64N(int64(time.Hour))) }
	timers := make([]T, pending)
	for i := range timers {
		timers[i] = schedule(delay())
	}
	runtime.GC()
	start := time.Now()
	for range pairs {
		i := random.IntN(pending)
		cancel(timers[i])
		timers[i] = schedule(delay())
	}
	took := time.Since(start)
	for _, t := range timers {
		cancel(t)
	}
	return float64(took) / float64(pairs)
}

func timers(shrink int) table {
	t := table{title: "Schedule and cancel: ns a pair"}
	for _, pending := range []int{1000 / shrink, 1_000_000 / shrink} {
		pairs := 300_000 / shrink
		t.rows = append(t.rows, row{fmt.Sprintf("among %d timers", pending), []entrant{
			{"lifeguard", ours, func() float64 {
				s, err := pool.NewScheduler("bench", pool.Scheduled(1, pending))
				check(err)
				defer s.ShutdownNow()
				return churn(pending, pairs, func(d time.Duration) *pool.ScheduledFuture {
					f, err := s.Schedule(background, d, func(context.Context) error { return nil })
					check(err)
					return f
				}, (*pool.ScheduledFuture).Cancel)
			}},
			{"time.AfterFunc", peer, func() float64 {
				return churn(pending, pairs, func(d time.Duration) *time.Timer { return time.AfterFunc(d, func() {}) }, (*time.Timer).Stop)
			}},
		}})
	}
	return t
}
