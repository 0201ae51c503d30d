package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/alitto/pond/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolhttp"
)

const callWorkers, fanOut = 8, 12

// derive uses its ctx as the caller of a database driver does.
func derive(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return ctx.Err()
}

// cancellable is derive on a context that can be cancelled alone, as that of Lifeguard's task can.
func cancellable(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return derive(ctx)
}

// called returns the nanoseconds a call. Each caller has a request's ctx, with a value and a deadline.
func called(calls, callers int, call caller) float64 {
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

// A caller is one contender's way to make a call.
type caller func(context.Context) error

// A callCase opens its two contenders: Lifeguard's on p, and the other by itself.
type callCase struct {
	name  string
	share int // how many plain calls one of its own counts as
	own   func(p *pool.Pool) (_ caller, stop func())
	other func(task caller) (_ caller, stop func())
}

func nothing() {}

var callCases = []callCase{
	{"Do, beside semaphore", 1, func(p *pool.Pool) (caller, func()) {
		return func(ctx context.Context) error { return p.Do(ctx, derive) }, nothing
	}, func(task caller) (caller, func()) {
		limit := semaphore.NewWeighted(callWorkers)
		return func(ctx context.Context) error {
			check(limit.Acquire(ctx, 1))
			defer limit.Release(1)
			return task(ctx)
		}, nothing
	}},
	{"Group of 12, beside errgroup", fanOut, func(p *pool.Pool) (caller, func()) {
		return func(ctx context.Context) error {
			g, _ := pool.NewGroup(ctx, p)
			for range fanOut {
				g.Go(derive)
			}
			return g.Wait()
		}, nothing
	}, func(task caller) (caller, func()) {
		return func(ctx context.Context) error {
			g, ctx := errgroup.WithContext(ctx)
			for range fanOut {
				g.Go(func() error { return task(ctx) })
			}
			return g.Wait()
		}, nothing
	}},
	{"Submit then Wait, beside pond", 1, func(p *pool.Pool) (caller, func()) {
		return func(ctx context.Context) error {
			f, err := pool.Submit(ctx, p, func(ctx context.Context) (int, error) { return 1, derive(ctx) })
			check(err)
			_, err = f.Wait(ctx)
			return err
		}, nothing
	}, func(task caller) (caller, func()) {
		p := pond.NewResultPool[int](callWorkers)
		return func(ctx context.Context) error {
			_, err := p.SubmitErr(func() (int, error) { return 1, task(ctx) }).Wait()
			return err
		}, p.StopAndWait
	}},
	{"poolhttp, beside net/http", 10, func(p *pool.Pool) (caller, func()) {
		return serve(poolhttp.Handler(p, smallSite(derive)))
	}, func(task caller) (caller, func()) { return serve(smallSite(task)) }},
}

func calls(n int) table {
	t := table{title: "Calls whose tasks derive a timeout: ns a call"}
	for _, c := range callCases {
		for _, callers := range []int{1, 40} {
			measure := func(call caller, stop func()) float64 {
				defer stop()
				return called(n/c.share, callers, call)
			}
			t.rows = append(t.rows, row{fmt.Sprintf("%s, from %d", c.name, callers), []entrant{
				{"lifeguard", ours, func() float64 {
					p, closePool := openPool(shape{workers: callWorkers, queue: callers * fanOut}, nil)
					defer closePool()
					return measure(c.own(p))
				}},
				{"the other", peer, func() float64 { return measure(c.other(derive)) }},
				{"(cancellable)", reference, func() float64 { return measure(c.other(cancellable)) }},
			}})
		}
	}
	return t
}
