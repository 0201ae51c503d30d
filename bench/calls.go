package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/lifeguard-pools/lifeguard/pool"
)

const callWorkers, fanOut = 8, 12

// derive uses its ctx as the caller of a database driver does.
func derive(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return ctx.Err()
}

// called returns the nanoseconds a call. Each caller has a request's ctx, with a value and a deadline.
func called(calls, callers int, call func(context.Context) error) float64 {
	var wg sync.WaitGroup
	each, start := max(1, calls/callers), time.Now()
	for range callers {
		wg.Go(func() {
			request, cancel := context.WithTimeout(context.WithValue(background, requestKey{}, 1), time.Hour)
			defer cancel()
			for range each {
				check(call(request))
			}
		})
	}
	wg.Wait()
	return float64(time.Since(start)) / float64(each*callers)
}

func calls(n int) table {
	limit := semaphore.NewWeighted(callWorkers)
	t := table{title: "Calls whose tasks derive a timeout, beside x/sync: ns a call"}
	for _, c := range []struct {
		name  string
		calls int
		own   func(context.Context, *pool.Pool) error
		other func(context.Context) error
	}{
		{"Do and semaphore", n, func(ctx context.Context, p *pool.Pool) error { return p.Do(ctx, derive) }, func(ctx context.Context) error {
			check(limit.Acquire(ctx, 1))
			defer limit.Release(1)
			return derive(ctx)
		}},
		{"Group and errgroup of 12", n / fanOut, func(ctx context.Context, p *pool.Pool) error {
			g, _ := pool.NewGroup(ctx, p)
			for range fanOut {
				g.Go(derive)
			}
			return g.Wait()
		}, func(ctx context.Context) error {
			g, ctx := errgroup.WithContext(ctx)
			for range fanOut {
				g.Go(func() error { return derive(ctx) })
			}
			return g.Wait()
		}},
	} {
		for _, callers := range []int{1, 40} {
			t.rows = append(t.rows, row{fmt.Sprintf("%s, from %d", c.name, callers), []entrant{
				{"lifeguard", ours, func() float64 {
					p, closePool := openPool(shape{workers: callWorkers, queue: callers * fanOut}, nil)
					defer closePool()
					return called(c.calls, callers, func(ctx context.Context) error { return c.own(ctx, p) })
				}},
				{"x/sync", peer, func() float64 { return called(c.calls, callers, c.other) }},
			}})
		}
	}
	return t
}
