package agent_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// The application starts an agent. A viewer, which would usually be the monitor
// or lifeguardctl, tries more workers for five minutes.
func Example() {
	orders, err := pool.New("orders", pool.Fixed(4, 100))
	if err != nil {
		log.Fatal(err)
	}
	a, err := agent.Start(agent.Config{}, orders)
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	viewer, err := client.Dial(ctx, client.Target{Addr: a.Addr(), Token: a.Token()}, client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	reply, err := viewer.Do(ctx, protocol.Command{Op: protocol.OpSet, Pool: "orders", Patch: protocol.Patch{MaxWorkers: new(16)}, For: 5 * time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Event, reply.Event.Change.Status)
	viewer.Close()

	if err := a.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("max after Close:", orders.Settings().MaxWorkers)
	// Output:
	// max 4 → 16 on-trial
	// max after Close: 4
}

func ExampleNew() {
	a, err := agent.New(agent.Config{Name: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/lifeguard/ws", a)
	server := httptest.NewServer(mux)

	viewer, err := client.Dial(context.Background(), client.Target{Addr: server.URL + "/lifeguard/ws", Token: a.Token()}, client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(viewer.Hello().Name)
	viewer.Close()

	server.Close()
	if err := a.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: shop
}

func ExampleAlerts() {
	orders, err := pool.New("orders", pool.Fixed(1, 100))
	if err != nil {
		log.Fatal(err)
	}
	alerts := make(chan agent.Alert, 10)
	a, err := agent.Start(agent.Config{Alerts: agent.Alerts{
		QueueWait: 100 * time.Millisecond,
		For:       -1, // at once
		OnAlert:   func(a agent.Alert) { alerts <- a },
	}}, orders)
	if err != nil {
		log.Fatal(err)
	}

	for range 2 {
		if err := orders.Execute(context.Background(), func(ctx context.Context) error { <-ctx.Done(); return nil }); err != nil {
			log.Fatal(err)
		}
	}
	alert := <-alerts
	fmt.Println(alert.Pool, alert.Kind)

	orders.ShutdownNow()
	if err := a.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: orders queue-wait
}

func ExampleAgent_Watch() {
	a, err := agent.New(agent.Config{})
	if err != nil {
		log.Fatal(err)
	}
	uploads := make(chan struct{}, 8)
	if err := a.Watch(source.Semaphore("uploads", uploads)); err != nil {
		log.Fatal(err)
	}

	uploads <- struct{}{}
	s := a.Samples()[0]
	fmt.Printf("%s: %d of %d in use; queue known: %v\n", s.Name, s.Active, s.Settings.MaxWorkers, s.Reports(protocol.FigureQueued))
	if err := a.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: uploads: 1 of 8 in use; queue known: false
}
