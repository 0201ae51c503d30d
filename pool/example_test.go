package pool_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// check stands in for an application's error handling.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func say(text string) pool.Task {
	return func(context.Context) error { fmt.Println(text); return nil }
}

// occupy holds n of p's places until release is called.
func occupy(p *pool.Pool, n int) (release func()) {
	gate := make(chan struct{})
	for range n {
		check(p.Execute(context.Background(), func(context.Context) error { <-gate; return nil }))
	}
	return func() { close(gate) }
}

func Example() {
	ctx := context.Background()
	p, err := pool.New("mail", pool.Standard(1000))
	check(err)
	check(p.Execute(ctx, say("sent"), pool.Named("welcome")))
	check(p.Shutdown(ctx))
	s := p.Stats()
	fmt.Println(s.Succeeded, s.Tasks[0].Name)
	// Output:
	// sent
	// 1 welcome
}

func ExampleGrowth() {
	for _, growth := range []pool.Growth{pool.Eager, pool.QueueFirst} {
		p, err := pool.New("orders", pool.Config{CoreWorkers: 2, MaxWorkers: 8, QueueCapacity: 10, Growth: growth})
		check(err)
		release := occupy(p, 6)
		s := p.Stats()
		fmt.Printf("%v: %d active, %d queued\n", growth, s.Active, s.Queued)
		release()
		check(p.Shutdown(context.Background()))
	}
	// Output:
	// eager: 6 active, 0 queued
	// queue-first: 2 active, 4 queued
}

func ExampleRejection() {
	ctx := context.Background()
	p, err := pool.New("orders", pool.Config{CoreWorkers: 1, Rejection: pool.CallerRuns})
	check(err)
	release := occupy(p, 1)
	check(p.Execute(ctx, say("run by the submitter")))
	release()
	check(p.Shutdown(ctx))
	// Output: run by the submitter
}

func ExampleWaitUpTo() {
	ctx := context.Background()
	c := pool.Cached(1)
	c.OnReject = func(s pool.Service, task string, _ error) { fmt.Println(s.Name(), "turned away", task) }
	p, err := pool.New("orders", c)
	check(err)
	release := occupy(p, 1)
	fmt.Println(p.Execute(ctx, say("never"), pool.Named("refund"), pool.WaitUpTo(time.Millisecond)))
	release()
	check(p.Shutdown(ctx))
	// Output:
	// orders turned away refund
	// pool "orders": task rejected: no worker is free (max 1) and the queue is full (capacity 0)
}

func ExampleTiedToContext() {
	c := pool.Single(10)
	c.OnError = func(err error) { fmt.Println(err) }
	p, err := pool.New("search", c)
	check(err)
	release := occupy(p, 1)
	request, hangUp := context.WithCancel(context.Background())
	check(p.Execute(request, say("nobody reads this"), pool.Named("query"), pool.TiedToContext()))
	hangUp()
	release()
	check(p.Shutdown(context.Background()))
	// Output: pool "search": task "query": task expired: its context ended before it started: context canceled
}

func ExamplePool_ResizePool() {
	p, err := pool.New("orders", pool.Fixed(1, 10))
	check(err)
	release := occupy(p, 6)
	fmt.Println(p.ResizePool(9, 3))
	check(p.ResizePool(4, 4))
	check(p.ResizeQueue(100))
	s := p.Stats()
	fmt.Printf("%d active, %d of %d queued\n", s.Active, s.Queued, s.Settings.QueueCapacity)
	release()
	check(p.Shutdown(context.Background()))
	// Output:
	// pool "orders": invalid settings: MaxWorkers (3) is below CoreWorkers (9); raise it or lower CoreWorkers
	// 4 active, 2 of 100 queued
}

func ExamplePool_Update() {
	ctx := context.Background()
	p, err := pool.New("search", pool.Fixed(1, 10))
	check(err)
	release := occupy(p, 1)
	stale, err := pool.Submit(ctx, p, func(context.Context) (string, error) { return "too late", nil })
	check(err)

	_, err = p.Update(func(s *pool.Settings) error {
		s.MaxQueueWait = time.Millisecond
		s.CoreTimeout = true
		return nil
	})
	check(err)
	_, err = stale.Wait(ctx)
	fmt.Println(err)
	release()
	check(p.Shutdown(ctx))
	// Output: pool "search": task expired: it waited longer than MaxQueueWait (1ms)
}

func ExamplePool_ShutdownNow() {
	ctx := context.Background()
	p, err := pool.New("mail", pool.Single(10))
	check(err)
	check(p.Execute(ctx, func(ctx context.Context) error {
		<-ctx.Done()
		fmt.Println(context.Cause(ctx))
		return nil
	}))
	check(p.Execute(ctx, say("never")))
	unrun := p.ShutdownNow()
	<-p.Done()
	fmt.Println(len(unrun), errors.Is(p.Execute(ctx, say("never")), pool.ErrShutdown))
	// Output:
	// pool "mail": shut down
	// 1 true
}

func ExamplePool_CancelTask() {
	ctx := context.Background()
	c := pool.Single(10)
	c.OnError = func(err error) { fmt.Println(err) }
	p, err := pool.New("reports", c)
	check(err)
	check(p.Execute(ctx, func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) }, pool.Named("yearly")))
	for _, w := range p.Workers() {
		fmt.Println(w.Name, "runs", w.Task)
		p.CancelTask(w.TaskID)
	}
	check(p.Shutdown(ctx))
	// Output:
	// reports-1 runs yearly
	// pool "reports": task "yearly": task cancelled by an operator
}

func ExampleMiddleware() {
	ctx := context.Background()
	c := pool.Single(10)
	c.Middleware = []pool.Middleware{func(ctx context.Context, name string, next pool.Task) error {
		fmt.Println("start span", name)
		defer fmt.Println("end span", name)
		return next(ctx)
	}}
	p, err := pool.New("mail", c)
	check(err)
	check(p.Execute(ctx, say("sent"), pool.Named("welcome")))
	check(p.Shutdown(ctx))
	// Output:
	// start span welcome
	// sent
	// end span welcome
}

func ExampleLocal() {
	ctx := context.Background()
	opened := 0
	conn := pool.NewLocal(
		func(context.Context) (int, error) { opened++; return opened, nil },
		func(n int) { fmt.Println("closed connection", n) },
	)
	p, err := pool.New("database", pool.Single(10))
	check(err)
	query := func() {
		f, err := pool.Submit(ctx, p, conn.Get)
		check(err)
		n, err := f.Wait(ctx)
		check(err)
		fmt.Println("used connection", n)
	}

	query()
	query()
	renewed, err := p.ContextStopping()
	check(err)
	<-renewed
	query()
	check(p.Shutdown(ctx))
	// Output:
	// used connection 1
	// used connection 1
	// closed connection 1
	// used connection 2
	// closed connection 2
}

func ExampleSubmit() {
	ctx := context.Background()
	p, err := pool.New("prices", pool.Fixed(4, 100))
	check(err)
	price, err := pool.Submit(ctx, p, func(context.Context) (int, error) { return 42, nil })
	check(err)
	fmt.Println(price.Wait(ctx))

	broken, err := pool.Submit(ctx, p, func(context.Context) (int, error) { panic("no such item") })
	check(err)
	_, err = broken.Wait(ctx)
	if failure, ok := errors.AsType[*pool.PanicError](err); ok {
		fmt.Println(failure.Value)
	}
	check(p.Shutdown(ctx))
	// Output:
	// 42 <nil>
	// no such item
}

func ExampleFuture_Cancel() {
	ctx := context.Background()
	p, err := pool.New("prices", pool.Single(10))
	check(err)
	release := occupy(p, 1)
	price, err := pool.Submit(ctx, p, func(context.Context) (int, error) { return 42, nil })
	check(err)
	fmt.Println(price.Cancel())
	<-price.Done()
	fmt.Println(price.Wait(ctx))
	release()
	check(p.Shutdown(ctx))
	// Output:
	// true
	// 0 context canceled
}

var replicas = []func(context.Context) (string, error){
	func(context.Context) (string, error) { return "", errors.New("east is down") },
	func(context.Context) (string, error) { return "west", nil },
}

func ExampleInvokeAll() {
	ctx := context.Background()
	p, err := pool.New("replicas", pool.Fixed(2, 10))
	check(err)
	futures, err := pool.InvokeAll(ctx, p, replicas)
	check(err)
	for _, f := range futures {
		answer, err := f.Wait(ctx)
		fmt.Printf("%q %v\n", answer, err)
	}
	check(p.Shutdown(ctx))
	// Output:
	// "" east is down
	// "west" <nil>
}

func ExampleInvokeAny() {
	ctx := context.Background()
	p, err := pool.New("replicas", pool.Fixed(2, 10))
	check(err)
	fmt.Println(pool.InvokeAny(ctx, p, replicas))
	check(p.Shutdown(ctx))
	// Output: west <nil>
}

func ExampleScheduler_Schedule() {
	ctx := context.Background()
	s, err := pool.NewScheduler("jobs", pool.Scheduled(1, 100))
	check(err)
	f, err := s.Schedule(ctx, time.Millisecond, say("reminder sent"))
	check(err)
	check(f.Wait(ctx))
	check(s.Shutdown(ctx))
	// Output: reminder sent
}

func ExampleScheduler_ScheduleAtFixedRate() {
	ctx := context.Background()
	s, err := pool.NewScheduler("jobs", pool.Scheduled(1, 100))
	check(err)
	beats := make(chan string)
	f, err := s.ScheduleAtFixedRate(ctx, 0, time.Millisecond, func(ctx context.Context) error {
		select {
		case beats <- "beat":
		case <-ctx.Done():
		}
		return nil
	})
	check(err)
	fmt.Println(<-beats, <-beats, <-beats)
	f.Cancel()
	fmt.Println(f.Wait(ctx))
	check(s.Shutdown(ctx))
	// Output:
	// beat beat beat
	// context canceled
}

func ExampleScheduler_ScheduleWithFixedDelay() {
	ctx := context.Background()
	s, err := pool.NewScheduler("jobs", pool.Scheduled(1, 100))
	check(err)
	_, err = s.ScheduleWithFixedDelay(ctx, time.Hour, 10*time.Minute, say("compacted"), pool.Named("compact"))
	check(err)
	for _, job := range s.Jobs(10) {
		fmt.Println(job.Name, job.Kind, job.Period, time.Until(job.Next).Round(time.Hour))
	}
	check(s.Shutdown(ctx))
	// Output: compact fixed-delay 10m0s 1h0m0s
}
