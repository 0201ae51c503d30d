package main

import (
	"context"
	"runtime"
	"sync"
)

func memStats() (m runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m
}

// backlog queues tasks behind a held worker, and returns the live bytes that
// each takes while queued and after the drain.
func backlog(tasks int) (queued, drained float64) {
	p, closePool := openPool(shape{workers: 1, queue: tasks}, nil)
	defer closePool()
	var gate, done sync.WaitGroup
	gate.Add(1)
	done.Add(tasks)
	task := func(context.Context) error { gate.Wait(); done.Done(); return nil }
	before := float64(memStats().HeapAlloc)
	for range tasks {
		check(p.Execute(background, task))
	}
	queued = float64(memStats().HeapAlloc) - before
	gate.Done()
	done.Wait()
	return queued / float64(tasks), (float64(memStats().HeapAlloc) - before) / float64(tasks)
}

func allocations(tasks int) float64 {
	l := load{shape: shape{workers: 8, queue: tasks}, tasks: tasks, submitters: 1}
	p, closePool := openPool(l.shape, nil)
	defer closePool()
	before := memStats().Mallocs
	l.on(p)
	return float64(memStats().Mallocs-before) / float64(p.Stats().Accepted)
}

func memory(tasks int) table {
	own := func(name string, measure func() float64) row {
		return row{name, []entrant{{"lifeguard", ours, measure}}}
	}
	return table{title: "Memory, 1,000,000 tasks", rows: []row{
		own("allocations a task", func() float64 { return allocations(tasks) }),
		own("bytes a task while all are queued", func() float64 { queued, _ := backlog(tasks); return queued }),
		own("bytes a task after the drain", func() float64 { _, drained := backlog(tasks); return drained }),
	}}
}
