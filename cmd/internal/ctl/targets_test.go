package ctl_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestChoosingAnAgent(t *testing.T) {
	isolate(t)
	run(t, "list --json").exits(0).prints("[]").says("no agent is running")
	run(t, "stats").exits(1).says("no agent is running")

	a := serve(t, agent.Config{}, newPool(t, "orders", pool.Fixed(1, 1)))
	run(t, "stats").exits(0).prints("orders")
	run(t, "stats --app", strconv.Itoa(os.Getpid())).exits(0).prints("orders")
	run(t, "stats --token wrong").exits(1).says("token is missing or wrong")
	run(t, "list --addr", a.Addr()).exits(1).says("token is missing or wrong", "--token")

	serve(t, agent.Config{Name: "bank", Token: "other"}, newPool(t, "loans", pool.Fixed(1, 1)))
	run(t, "list").exits(0).prints("shop", a.Addr(), "orders", "bank", "loans")
	run(t, "stats").exits(2).says("2 agents", `"bank"`, `"shop"`, "--app")
	run(t, "stats --app BANK").exits(0).prints("loans")
	run(t, "stats --app café").exits(1).says("no local agent", `"shop"`)
	run(t, "stats --all").exits(0).prints("2 instances", "loans", "orders")
	run(t, "stats --token", token, "--addr", " http://"+a.Addr()+" ").exits(0).prints("orders")
	run(t, "stats --token a --token b --addr", a.Addr()).exits(2).says("one for each")

	t.Setenv("LIFEGUARD_TOKEN", " \n")
	run(t, "stats --app shop").exits(0)
	t.Setenv("LIFEGUARD_TOKEN", token)
	run(t, "stats --app bank").exits(1).says("unset")

	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	run(t, "stats").exits(0).prints("orders")
	run(t, "stats --app bank --token other").exits(0).prints("loans")
}

func TestOwnCAAndSavedConnections(t *testing.T) {
	isolate(t)
	issuer := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	issuer.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}), 0o600))
	a := serve(t, agent.Config{NoDiscovery: true, TLS: &tls.Config{Certificates: issuer.TLS.Certificates}}, newPool(t, "orders", pool.Fixed(1, 1)))

	run(t, "stats --token", token, "--addr", "wss://"+a.Addr()).exits(1).says("unknown authority")
	run(t, "stats --token", token, "--addr", a.Addr(), "--ca", ca).exits(0).prints("orders")

	run(t, "stats --saved").exits(1).says("no connection is saved")
	run(t, "connections add --token wrong --ca", ca, a.Addr()).exits(1).says("not saved")
	run(t, "connections add --token", token, "--ca", ca, a.Addr()).exits(0).prints(a.Addr(), ca)
	run(t, "stats --saved").exits(0).prints("orders")
	run(t, "stats --addr", "wss://"+a.Addr()).exits(0).prints("orders")
	run(t, "stats --addr", a.Addr()).exits(0).prints("orders")
	run(t, "connections remove", a.Addr()).exits(0).prints("No connection is saved")
}

// fleet starts three agents with a pool "orders" of 4/4/10, and chooses them
// through the environment. The last lets it have only 5 workers.
func fleet(t *testing.T) (agents []*agent.Agent, pools []*pool.Pool) {
	isolate(t)
	for i, limit := range []int{0, 0, 5} {
		p := newPool(t, "orders", pool.Fixed(4, 10))
		agents = append(agents, serve(t, agent.Config{Name: fmt.Sprint("shop-", i), Limits: agent.Limits{MaxWorkers: limit}}, p))
		pools = append(pools, p)
	}
	t.Setenv("LIFEGUARD_ADDR", agents[0].Addr()+","+agents[1].Addr()+", "+agents[2].Addr())
	t.Setenv("LIFEGUARD_TOKEN", token)
	return agents, pools
}

func TestFleetChange(t *testing.T) {
	agents, pools := fleet(t)
	run(t, "resize orders --max 8 --dry-run").exits(1).prints("ok shop-0: max 4 → 8", "would apply to 2 of 3")
	wantSizes(t, pools[0], 4, 4, 10)

	run(t, "resize orders --max 8").exits(1).prints("ok shop-1", "FAILED shop-2: refused").says("2 of 3", "--addr "+agents[2].Addr())
	wantSizes(t, pools[1], 4, 8, 10)
	wantSizes(t, pools[2], 4, 4, 10)
	run(t, "stats").exits(0).prints("orders healthy 3 ", " 12 20 0/30 ", "orders on shop-2 differs: max 4, where most have max 8")

	run(t, "resize-queue orders 20 --addr", agents[0].Addr(), "--addr", agents[2].Addr()).exits(0).prints("2 of 2")
	run(t, "undo orders").exits(0).prints("2 of 2")
	wantSizes(t, pools[0], 4, 8, 10)
	wantSizes(t, pools[1], 4, 8, 10) // it missed the change that was undone
	wantSizes(t, pools[2], 4, 4, 10)
	run(t, "undo 1").exits(1).says("choose one instance")
}

func TestFleetChangesNothingIfOneWouldDropTasks(t *testing.T) {
	_, pools := fleet(t)
	backlog(t, pools[1])
	run(t, "set orders --max-queue-wait 1ms").exits(1).says("drops 3 queued tasks", "--yes")
	if wait := pools[0].Settings().MaxQueueWait; wait != 0 {
		t.Errorf("the idle instance was given %v", wait)
	}
}

func TestFleetUndoesNothingIfOneWouldDropTasks(t *testing.T) {
	_, pools := fleet(t)
	run(t, "set orders --max-queue-wait 1ms --yes").exits(0)
	run(t, "set orders --max-queue-wait off").exits(0)
	backlog(t, pools[1])
	run(t, "undo orders --dry-run").exits(0).prints("drops 3 queued tasks")
	run(t, "undo orders").exits(1).says("drops 3 queued tasks", "--yes")
	if wait := pools[0].Settings().MaxQueueWait; wait != 0 {
		t.Errorf("the idle instance was given %v", wait)
	}
}

func TestFleetGoesOnWithoutOneThatIsDown(t *testing.T) {
	a, p := shop(t)
	down := agenttest.Start(t, agenttest.Pool("orders", 1, 1, 1))
	down.Stop()
	both := []string{"--addr", a.Addr(), "--token", token, "--addr", down.Addr(), "--token", agenttest.Token}
	run(t, "stats", both...).exits(1).prints("orders healthy", "1 not answering").says(down.Addr())
	run(t, "resize orders --max 8", both...).exits(1).prints("FAILED").says("1 not reached", "not available", "--addr "+down.Addr())
	wantSizes(t, p, 2, 8, 10)
	file := filepath.Join(t.TempDir(), "part.lifeguard")
	run(t, "record --duration 1ms", append(both, file)...).exits(1).prints("Saved").says(down.Addr())
	run(t, "stats --replay", file).exits(0).prints("orders")
	run(t, "renew orders", both...).exits(1).says("1 not reached")
	run(t, "undo orders", both...).exits(1).says(down.Addr())
	wantSizes(t, p, 2, 4, 10)
}
