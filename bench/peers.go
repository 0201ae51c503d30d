package main

import (
	"context"
	"sync"
	"time"

	"github.com/alitto/pond/v2"
	"github.com/bytedance/gopkg/util/gopool"
	"github.com/gammazero/workerpool"
	"github.com/panjf2000/ants/v2"
	concpool "github.com/sourcegraph/conc/pool"
	"golang.org/x/sync/errgroup"
)

// A runner is another contender's pool, ready for tasks.
type runner struct {
	// bind does whatever the contender needs done once for a task, and returns
	// the call that submits it.
	bind   func(task func()) (submit func())
	submit func(task func())
	close  func()
}

func plain(submit func(func()), closePool func()) runner {
	return runner{
		bind:   func(task func()) func() { return func() { submit(task) } },
		submit: submit,
		close:  closePool,
	}
}

// A shape is the pool that a case asks for.
type shape struct {
	workers, queue int
	bounded        bool // the queue must not pass its size; otherwise it only has to hold the burst
}

// A contender is set up as its own documentation advises. Those with no queue
// make the submitter wait for a worker, which is a bound.
type contender struct {
	name string
	role role
	open func(shape) runner
}

var contenders = []contender{
	{"ants", peer, func(s shape) runner {
		p, err := ants.NewPool(s.workers)
		check(err)
		return plain(func(task func()) { check(p.Submit(task)) }, func() { check(p.ReleaseTimeout(time.Minute)) })
	}},
	{"pond", peer, func(s shape) runner {
		p := pond.NewPool(s.workers)
		if s.bounded {
			p = pond.NewPool(s.workers, pond.WithQueueSize(s.queue))
		}
		return plain(func(task func()) { check(p.Go(task)) }, p.StopAndWait)
	}},
	{"workerpool", peer, func(s shape) runner {
		p := workerpool.New(s.workers)
		return plain(s.bound(p.Submit), p.StopWait)
	}},
	{"gopool", peer, func(s shape) runner {
		p := gopool.NewPool("bench", int32(s.workers), gopool.NewConfig())
		return plain(s.bound(func(task func()) { p.CtxGo(context.Background(), task) }), func() {})
	}},
	{"conc", peer, func(s shape) runner {
		p := concpool.New().WithMaxGoroutines(s.workers)
		return plain(p.Go, p.Wait)
	}},
	{"errgroup", peer, func(s shape) runner {
		g := new(errgroup.Group)
		g.SetLimit(s.workers)
		r := plain(func(task func()) { g.Go(func() error { task(); return nil }) }, func() { check(g.Wait()) })
		r.bind = func(task func()) func() {
			f := func() error { task(); return nil } //nolint:unparam // errgroup asks for the error
			return func() { g.Go(f) }
		}
		return r
	}},
	{"(go)", reference, func(s shape) runner {
		return plain(s.bound(func(task func()) { go task() }), func() {})
	}},
	{"(channel)", reference, func(s shape) runner {
		tasks := make(chan func(), s.queue)
		var wg sync.WaitGroup
		for range s.workers {
			wg.Go(func() {
				for task := range tasks {
					task()
				}
			})
		}
		return plain(func(task func()) { tasks <- task }, func() { close(tasks); wg.Wait() })
	}},
}

// bound puts a semaphore in front of a contender whose queue has no limit.
func (s shape) bound(submit func(func())) func(func()) {
	if !s.bounded {
		return submit
	}
	places := make(chan struct{}, s.workers+s.queue)
	return func(task func()) {
		places <- struct{}{}
		submit(func() { task(); <-places })
	}
}
