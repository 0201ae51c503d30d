package main

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

var background = context.Background()

// A load is a burst of tasks. Each does its work and then counts itself done,
// the same for every contender.
type load struct {
	shape
	before            past
	tasks, submitters int
	work              func() // nil for an empty task

	// For a case that uses a feature, these return the call that submits task
	// with it, on our pool and on another.
	configure func(*pool.Config)
	own       func(p *pool.Pool, task pool.Task) func()
	other     func(r runner, task func()) func()
}

// A past is what a pool has done before the burst that is timed.
type past string

const (
	warm   past = ""       // it has just run a shorter burst
	rested past = "rested" // it has, and has then been idle for restTime
	unused past = "new"

	restTime = 20 * time.Millisecond
)

func openPool(s shape, configure func(*pool.Config)) (p *pool.Pool, closePool func()) {
	c := pool.Fixed(s.workers, s.queue)
	if s.bounded {
		c.Rejection = pool.Block
	}
	c.OnError = check
	if configure != nil {
		configure(&c)
	}
	p, err := pool.New("bench", c)
	check(err)
	return p, func() { check(p.Shutdown(background)) }
}

func (l load) row(name string) row {
	if !l.bounded {
		l.queue = l.tasks
	}
	if l.other == nil {
		l.other = func(r runner, task func()) func() { return r.bind(task) }
	}
	entrants := []entrant{{"lifeguard", ours, func() float64 {
		p, closePool := openPool(l.shape, l.configure)
		defer closePool()
		return l.on(p)
	}}}
	for _, c := range contenders {
		entrants = append(entrants, entrant{c.name, c.role, func() float64 {
			r := c.open(l.shape)
			defer r.close()
			var done sync.WaitGroup
			return l.time(&done, l.other(r, func() { l.run(&done) }))
		}})
	}
	return row{name, entrants}
}

func (l load) on(p *pool.Pool) float64 {
	var done sync.WaitGroup
	task := pool.Task(func(context.Context) error { l.run(&done); return nil })
	if l.own != nil {
		return l.time(&done, l.own(p, task))
	}
	return l.time(&done, func() { check(p.Execute(background, task)) })
}

func (l *load) run(done *sync.WaitGroup) {
	if l.work != nil {
		l.work()
	}
	done.Done()
}

// time returns the nanoseconds a task from the first submit to the last task's end.
func (l load) time(done *sync.WaitGroup, submit func()) float64 {
	burst := func(each int) float64 {
		done.Add(each * l.submitters)
		var submitters sync.WaitGroup
		start := time.Now()
		for range l.submitters {
			submitters.Go(func() {
				for range each {
					submit()
				}
			})
		}
		submitters.Wait()
		done.Wait()
		return float64(time.Since(start)) / float64(each*l.submitters)
	}
	each := max(1, l.tasks/l.submitters)
	if l.before != unused {
		burst(max(1, each/10))
	}
	if l.before == rested {
		time.Sleep(restTime)
	}
	return burst(each)
}

func (l load) String() string {
	return fmt.Sprintf("%d to %d", l.submitters, l.workers)
}

func emptyTasks(shrink int) table {
	t := table{title: "Execute, empty tasks (submitters to workers): ns a task", geomean: true}
	for _, before := range []past{unused, rested} {
		for _, size := range []struct{ submitters, workers, tasks int }{
			{1, 8, 200_000}, {1, 200, 20_000}, {8, 8, 20_000}, {8, 200, 200_000}, {100, 8, 200_000}, {250, 500, 500_000},
		} {
			l := load{shape: shape{workers: size.workers}, before: before, tasks: size.tasks / shrink, submitters: size.submitters}
			t.rows = append(t.rows, l.row(fmt.Sprintf("%s, %v, %dk tasks", before, l, size.tasks/1000)))
		}
	}
	return t
}

type requestKey struct{}

// features makes each peer do the least that gives its user the feature: a
// closure for each task. Our tied task can also be cancelled by itself, at
// shutdown or by an operator. "Tied and cancellable" gives the peers' tasks a
// context that allows this, and "tied, request's Done" does not.
func features(tasks int) table {
	request, cancel := context.WithCancel(context.WithValue(background, requestKey{}, 1))
	_ = cancel // the request outlasts the run
	execute := func(ctx context.Context, opts ...pool.Option) func(*pool.Pool, pool.Task) func() {
		return func(p *pool.Pool, task pool.Task) func() {
			return func() { check(p.Execute(ctx, task, opts...)) }
		}
	}
	listen := func(ctx context.Context) bool {
		select {
		case <-ctx.Done():
			return false
		default:
			return true
		}
	}
	tied := func(p *pool.Pool, task pool.Task) func() {
		return execute(request, pool.TiedToContext())(p, func(ctx context.Context) error {
			if !listen(ctx) {
				return ctx.Err()
			}
			return task(ctx)
		})
	}
	cases := []struct {
		name string
		load load
	}{
		{"request ctx", load{
			own: execute(request),
			other: func(r runner, task func()) func() {
				withContext := func(context.Context) { task() }
				return func() {
					ctx := context.WithoutCancel(request)
					r.submit(func() { withContext(ctx) })
				}
			},
		}},
		{"tied, request's Done", load{
			own: tied,
			other: func(r runner, task func()) func() {
				return func() {
					r.submit(func() {
						if request.Err() == nil && listen(request) {
							task()
						}
					})
				}
			},
		}},
		{"tied and cancellable", load{
			own: tied,
			other: func(r runner, task func()) func() {
				return func() {
					r.submit(func() {
						ctx, cancel := context.WithCancel(request)
						defer cancel()
						if listen(ctx) {
							task()
						}
					})
				}
			},
		}},
		{"Named", load{
			own: execute(background, pool.Named("send")),
			other: func(r runner, task func()) func() {
				counts := map[string]*atomic.Int64{"send": {}}
				return func() {
					count := counts["send"]
					r.submit(func() { task(); count.Add(1) })
				}
			},
		}},
		{"16 keys", load{own: oneOf(16, pool.Key)}},
		{"50,000 keys", load{own: oneOf(50_000, pool.Key)}},
		{"16 keys in order", load{own: oneOf(16, pool.InOrder)}},
		{"3 priorities", load{own: oneOf(1000, func(key string) pool.Option { return pool.AtPriority(pool.Low + pool.Priority(key[0]%3)) })}},
		{"MaxQueueWait", load{
			configure: func(c *pool.Config) { c.MaxQueueWait = time.Minute },
			other: func(r runner, task func()) func() {
				epoch := time.Now()
				return func() {
					at := time.Since(epoch)
					r.submit(func() {
						if time.Since(epoch)-at < time.Minute {
							task()
						}
					})
				}
			},
		}},
		{"Block, queue 100", load{shape: shape{queue: 100, bounded: true}}},
	}
	t := table{title: "Features, empty tasks (submitters to workers): ns a task"}
	for _, c := range cases {
		for _, size := range [][2]int{{1, 8}, {8, 8}, {100, 200}} {
			l := c.load
			l.tasks, l.submitters, l.workers = tasks, size[0], size[1]
			t.rows = append(t.rows, l.row(c.name+", "+l.String()))
		}
	}
	return t
}

// oneOf submits each task with the option for one of n keys, at random. The peers have nothing
// like it, and submit plainly.
func oneOf(n int, option func(key string) pool.Option) func(*pool.Pool, pool.Task) func() {
	const keyLength = 8
	var text strings.Builder // whose every stretch is a key
	for text.Len() < n+keyLength {
		text.WriteString(cryptorand.Text())
	}
	keys := text.String()
	return func(p *pool.Pool, task pool.Task) func() {
		return func() { check(p.Execute(background, task, option(keys[rand.IntN(n):][:keyLength]))) }
	}
}

func realWork(shrink int) table {
	perMicrosecond := spinsPerMicrosecond()
	cpu := func(micros, tasks int) load {
		return load{shape: shape{workers: 8}, tasks: tasks / shrink, submitters: 1, work: func() { spin(micros * perMicrosecond) }}
	}
	sleeps := load{shape: shape{workers: 2000}, tasks: 60_000 / shrink, submitters: 1, work: func() { time.Sleep(time.Millisecond) }}
	return table{title: "Real work, one submitter: ns a task", rows: []row{
		cpu(1, 100_000).row("1 µs of CPU, 8 workers"),
		cpu(100, 2000).row("100 µs of CPU, 8 workers"),
		sleeps.row("1 ms sleep, 2,000 workers"),
	}}
}

//go:noinline
func spin(n int) {
	var x uint64
	for range n {
		x = x*x + 1
	}
	runtime.KeepAlive(x == 0)
}

func spinsPerMicrosecond() int {
	const spins = 1_000_000
	best := time.Hour
	for range 10 {
		start := time.Now()
		spin(spins)
		best = min(best, time.Since(start))
	}
	return int(spins * time.Microsecond / best)
}
