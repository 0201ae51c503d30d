package main

import (
	"context"
	"fmt"
	"time"

	"github.com/alitto/pond/v2"

	"github.com/lifeguard-pools/lifeguard/pool"
)

const batch = 1000

// inBatches submits a batch, waits for each result, and goes round again. It
// returns the nanoseconds a task.
func inBatches[F any](tasks int, submit func() F, wait func(F) (int, error)) float64 {
	pending, batches := make([]F, batch), max(1, tasks/batch)
	start := time.Now()
	for range batches {
		for i := range pending {
			pending[i] = submit()
		}
		for _, f := range pending {
			_, err := wait(f)
			check(err)
		}
	}
	return float64(time.Since(start)) / float64(batches*batch)
}

func futures(tasks int) table {
	t := table{title: "Submit and Wait, 1,000 at a time: ns a task"}
	for _, workers := range []int{8, 200} {
		t.rows = append(t.rows, row{fmt.Sprintf("%d workers", workers), []entrant{
			{"lifeguard", ours, func() float64 {
				p, closePool := openPool(shape{workers: workers, queue: batch}, nil)
				defer closePool()
				return inBatches(tasks, func() *pool.Future[int] {
					f, err := pool.Submit(background, p, func(context.Context) (int, error) { return 1, nil })
					check(err)
					return f
				}, func(f *pool.Future[int]) (int, error) { return f.Wait(background) })
			}},
			{"pond", peer, func() float64 {
				p := pond.NewResultPool[int](workers)
				defer p.StopAndWait()
				return inBatches(tasks, func() pond.ResultTask[int] {
					return p.SubmitErr(func() (int, error) { return 1, nil })
				}, pond.ResultTask[int].Wait)
			}},
		}})
	}
	return t
}
