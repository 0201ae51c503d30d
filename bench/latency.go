package main

import (
	"context"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// startDelays submits one task at a time, and returns a quantile of the time
// from just before the submit to the task's first instruction.
func startDelays(tasks int, q float64, pause time.Duration, bind func(task func()) func()) float64 {
	epoch, started := time.Now(), make(chan time.Duration, 1)
	submit := bind(func() { started <- time.Since(epoch) })
	delays := make([]float64, 2*tasks)
	for i := range delays {
		for until := time.Since(epoch) + pause; time.Since(epoch) < until; {
			spin(10) // a sleep this short would last a millisecond
		}
		before := time.Since(epoch)
		submit()
		delays[i] = float64(<-started - before)
	}
	return quantile(delays[tasks:], q) // the first half is the warm-up
}

func latency(tasks int) table {
	t := table{title: "One task at a time on an idle pool of 8: ns to start"}
	s := shape{workers: 8, queue: 1000}
	for _, c := range []struct {
		name  string
		q     float64
		pause time.Duration
		tasks int
	}{
		{"back to back, p50", 0.5, 0, tasks},
		{"back to back, p99", 0.99, 0, tasks},
		{"100 µs apart, p50", 0.5, 100 * time.Microsecond, tasks / 10},
		{"100 µs apart, p99", 0.99, 100 * time.Microsecond, tasks / 10},
	} {
		entrants := []entrant{{"lifeguard", ours, func() float64 {
			p, closePool := openPool(s, nil)
			defer closePool()
			return startDelays(c.tasks, c.q, c.pause, func(task func()) func() {
				own := pool.Task(func(context.Context) error { task(); return nil })
				return func() { check(p.Execute(background, own)) }
			})
		}}}
		for _, other := range contenders {
			entrants = append(entrants, entrant{other.name, other.role, func() float64 {
				r := other.open(s)
				defer r.close()
				return startDelays(c.tasks, c.q, c.pause, r.bind)
			}})
		}
		t.rows = append(t.rows, row{c.name, entrants})
	}
	return t
}
