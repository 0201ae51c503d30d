package pool_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func ExamplePool_Do() {
	p, err := pool.New("database", pool.Fixed(4, 100))
	check(err)
	var price int
	check(p.Do(context.Background(), func(context.Context) error { price = 42; return nil }))
	fmt.Println(price)
	check(p.Shutdown(context.Background()))
	// Output: 42
}

func ExampleGroup() {
	p, err := pool.New("fetch", pool.Fixed(4, 100))
	check(err)
	g, _ := pool.NewGroup(context.Background(), p)
	g.SetLimit(2)
	g.Go(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	g.Go(func(context.Context) error { return errors.New("not found") })
	fmt.Println(g.Wait())
	check(p.Shutdown(context.Background()))
	// Output: not found
}

func ExampleKey() {
	ctx := context.Background()
	p, err := pool.New("reports", pool.Fixed(1, 100))
	check(err)
	p.Pause()
	for _, tenant := range []string{"big", "big", "big", "small"} {
		check(p.Execute(ctx, func(context.Context) error {
			fmt.Println(tenant)
			time.Sleep(time.Millisecond)
			return nil
		}, pool.Key(tenant)))
	}
	check(p.Shutdown(ctx))
	// Output:
	// big
	// small
	// big
	// big
}

func ExampleInOrder() {
	ctx := context.Background()
	p, err := pool.New("events", pool.Fixed(8, 100))
	check(err)
	for _, event := range []string{"placed", "paid", "shipped"} {
		check(p.Execute(ctx, say(event), pool.InOrder("order-17")))
	}
	check(p.Shutdown(ctx))
	// Output:
	// placed
	// paid
	// shipped
}

func ExampleAtPriority() {
	ctx := context.Background()
	p, err := pool.New("mail", pool.Fixed(1, 100))
	check(err)
	release := occupy(p, 1)
	check(p.Execute(ctx, say("newsletter"), pool.AtPriority(pool.Low)))
	check(p.Execute(ctx, say("password reset"), pool.AtPriority(pool.High)))
	release()
	check(p.Shutdown(ctx))
	// Output:
	// password reset
	// newsletter
}

func ExamplePool_LimitName() {
	ctx := context.Background()
	p, err := pool.New("api", pool.Fixed(4, 100))
	check(err)
	check(p.LimitName("export", 1))
	gate := make(chan struct{})
	for range 10 {
		check(p.Execute(ctx, func(context.Context) error { <-gate; return nil }, pool.Named("export")))
	}
	fmt.Println(p.Stats().Active, "export runs")
	check(p.Do(ctx, say("and checkout is still served"), pool.Named("checkout")))
	close(gate)
	check(p.Shutdown(ctx))
	// Output:
	// 1 export runs
	// and checkout is still served
}

func ExamplePool_Pause() {
	ctx := context.Background()
	p, err := pool.New("mail", pool.Fixed(4, 100))
	check(err)
	p.Pause()
	check(p.Execute(ctx, say("sent")))
	fmt.Println(p.Stats().Queued, "queued")
	p.Resume()
	check(p.Shutdown(ctx))
	// Output:
	// 1 queued
	// sent
}

func ExamplePool_CancelTasks() {
	ctx := context.Background()
	p, err := pool.New("api", pool.Fixed(4, 100))
	check(err)
	f, err := pool.Submit(ctx, p, func(ctx context.Context) (int, error) { <-ctx.Done(); return 0, context.Cause(ctx) }, pool.Named("export"))
	check(err)
	fmt.Println(p.CancelTasks("export", time.Hour), p.CancelTasks("export", 0))
	_, err = f.Wait(ctx)
	fmt.Println(err)
	check(p.Shutdown(ctx))
	// Output:
	// 0 1
	// task cancelled by an operator
}

func ExampleTaskOf() {
	p, err := pool.New("mail", pool.Fixed(4, 100))
	check(err)
	check(p.Do(context.Background(), func(ctx context.Context) error {
		task, _ := pool.TaskOf(ctx)
		fmt.Println(task.Pool, task.Name, task.Wait < time.Hour)
		return nil
	}, pool.Named("welcome")))
	check(p.Shutdown(context.Background()))
	// Output: mail welcome true
}

func ExampleShutdownAll() {
	mail, err := pool.New("mail", pool.Fixed(1, 100))
	check(err)
	reports, err := pool.New("reports", pool.Fixed(1, 100))
	check(err)
	release := occupy(reports, 3)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	fmt.Println(pool.ShutdownAll(ctx, mail, reports))
	release()
	<-reports.Done()
	// Output: pool "reports" has 1 running and 2 queued: context deadline exceeded
}
