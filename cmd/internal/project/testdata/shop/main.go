// Shop embeds the agent, and resizes its own pool as a viewer would.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func main() {
	ctx := context.Background()
	orders, err := pool.New("orders", pool.Fixed(4, 100))
	if err != nil {
		log.Fatal(err)
	}
	a, err := agent.Start(agent.Config{}, orders)
	if err != nil {
		log.Fatal(err)
	}
	defer a.Close()

	viewer, err := client.Dial(ctx, client.Target{Addr: a.Addr(), Token: a.Token()}, client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer viewer.Close()
	if _, err := viewer.Do(ctx, protocol.Command{Op: protocol.OpSet, Pool: "orders", Patch: protocol.Patch{MaxWorkers: new(16)}}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("a viewer set max to", orders.Settings().MaxWorkers)
}
