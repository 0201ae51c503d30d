package ctl_test

import (
	"database/sql"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestDriftShowsWhatDiffersFromTheCodeAndTheGoForIt(t *testing.T) {
	a, p := shop(t)
	db := sql.OpenDB(nil) // it never connects
	defer func() { check(t, db.Close()) }()
	db.SetMaxOpenConns(5)
	check(t, a.Watch(source.SQL("db", db)))
	run(t, "drift").exits(0).prints("Every setting is as the code gave it.")

	check(t, p.ResizeQueue(20)) // which is the code's own doing
	run(t, "set orders --max 16 --rejection caller-runs --max-queue-wait 1.5s --yes").exits(0)
	run(t, "limit orders export 2 --unseen --for 1h").exits(0)
	run(t, "resize db --max 9").exits(0)
	run(t, "drift").exits(0).prints(
		"db SETTING CODE LIVE max 5 9 db.SetMaxOpenConns(9)",
		`orders SETTING CODE LIVE max 4 16 rejection abort caller-runs max queue wait off 1.5 s limit of "export" off 2, on trial`,
		"config := pool.Config{ CoreWorkers: 2, MaxWorkers: 16, // was 4 QueueCapacity: 20, Rejection: pool.CallerRuns, // was pool.Abort "+
			`MaxQueueWait: 1500 * time.Millisecond, // was 0 RenewalDelay: 10 * time.Millisecond, } err = p.LimitName("export", 2)`)
	run(t, "drift db --json").exits(0).prints(`"differs": { "maxWorkers": 9 }`)
}

func TestDriftIsUnknownForAnOlderAgent(t *testing.T) {
	isolate(t)
	old := agenttest.Pool("orders", 2, 4, 10)
	old.Revision = 2
	run(t, "drift --token "+agenttest.Token+" --addr "+agenttest.Start(t, old).Addr()).exits(0).prints("Unknown for shop")
}

func TestARestartWithNoStateFileSaysWhatItLost(t *testing.T) {
	first, _ := shop(t)
	run(t, "resize orders --max 16 --for 1h").exits(0)
	run(t, "keep orders").exits(0).prints("a restart will undo this, since the agent has no StateFile")
	following := launch(t, nil, "changes", "--follow")
	following.out.await(t, "max 4 → 16")

	check(t, first.Close())
	serve(t, agent.Config{}, newPool(t, "orders", pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10}))
	following.out.await(t, "lifeguardctl set orders --max=16")
	following.signal()
	following.prints("shop: the application restarted It lost max 16 in orders.")
	run(t, "changes").exits(0).prints("The log is empty since shop started at", "any change from before a restart is gone")
}

func TestANewReleaseOverridesAStoredChangeAndTheLogOffersIt(t *testing.T) {
	isolate(t)
	c := agent.Config{StateFile: filepath.Join(t.TempDir(), "state.json")}
	first := serve(t, c, newPool(t, "orders", pool.Config{MaxWorkers: 4, QueueCapacity: 10}))
	eventually(t, "the change is stored", func() bool { // a busy disk may take a second try
		run(t, "set orders --max 4 --queue 10 --yes").exits(0)
		return strings.Contains(run(t, "set orders --max 16 --queue 50").exits(0).out.String(), "it will outlast a restart")
	})
	check(t, first.Close())
	serve(t, c, newPool(t, "orders", pool.Config{MaxWorkers: 6, QueueCapacity: 10}))
	run(t, "changes").exits(0).prints("queue 10 → 50 (change 1, applied, from state file)",
		"max 6 → 16 (change 2, lost in a restart, from state file)", "the code wins. To make it again: lifeguardctl set orders --max=16")
}

func TestTheCommandThatMakesALostChangeAgainReachesOnlyTheInstanceThatLostIt(t *testing.T) {
	isolate(t)
	path := filepath.Join(t.TempDir(), "state.json")
	check(t, os.WriteFile(path, []byte(`{"version": 1, "changes": [
		{"app": "shop", "pool": "orders", "setting": "core", "code": 4, "kept": 10},
		{"app": "shop", "pool": "orders", "setting": "max", "code": 4, "kept": 10}]}`), 0o600))
	lost, other := newPool(t, "orders", pool.Fixed(6, 10)), newPool(t, "orders", pool.Fixed(2, 10))
	agents := []string{"--token", token, "--addr", serve(t, agent.Config{StateFile: path}, lost).Addr(), "--addr", serve(t, agent.Config{Name: "billing"}, other).Addr()}
	var offer string
	eventually(t, "the offer", func() (found bool) {
		_, offer, found = strings.Cut(run(t, "changes", agents...).exits(0).out.String(), "To make it again: lifeguardctl ")
		return found
	})
	run(t, offer, "--token", token).exits(0)
	wantSizes(t, lost, 10, 10, 10)
	wantSizes(t, other, 2, 2, 10)
}

func TestAlertsComeFiringFirstAndCanBeFilteredAndMuted(t *testing.T) {
	isolate(t)
	mail, orders := newPool(t, "mail", pool.Fixed(1, 5)), newPool(t, "orders", pool.Fixed(1, 5))
	a := serve(t, agent.Config{Alerts: agent.Alerts{QueueWait: time.Millisecond, For: -1, Stall: -1, NoVerdicts: true}}, mail, orders)
	hold(t, mail, 2, "send")
	hold(t, orders, 2, "place")
	eventually(t, "both alerts", func() bool { return strings.Count(run(t, "alerts").out.String(), "(firing)") == 2 })
	a.Remove("mail")
	run(t, "mute orders --for 30m").exits(0).prints("orders: mute alerts for 30 min")

	all := run(t, "alerts").exits(0).prints("(firing, muted)", "Earlier:", "Muted: orders until ").out.String()
	if strings.Index(all, "orders:") > strings.Index(all, "mail:") {
		t.Errorf("the firing alert is not first:\n%s", all)
	}
	for flags, want := range map[string]int{"--firing": 1, "--match=MAIL": 2, "--match=stall": 0} {
		if got := decode[[]struct{}](run(t, "alerts --json "+flags).exits(0)); len(got) != want {
			t.Errorf("%s gives %d alerts, want %d", flags, len(got), want)
		}
	}
	run(t, "mute orders --for 25h").exits(1).says("24 h at most")
	run(t, "unmute orders").exits(0).prints("unmute alerts")
	run(t, "unmute orders").exits(0).prints("its alerts were not muted")
}

func TestANameWithSeveralAddressesIsAFleet(t *testing.T) {
	isolate(t)
	var zone agenttest.Zone
	system := net.DefaultResolver
	net.DefaultResolver = zone.Resolver()
	t.Cleanup(func() { net.DefaultResolver = system })

	port, ips := "0", []string{"127.0.17.1", "127.0.17.2", "127.0.17.3"}
	if probe, err := net.Listen("tcp", ips[0]+":0"); err != nil || probe.Close() != nil {
		t.Skip("this system has no further loopback addresses")
	}
	var pools []*pool.Pool
	for _, ip := range ips[:2] {
		pools = append(pools, newPool(t, "orders", pool.Fixed(2, 10)))
		a := serve(t, agent.Config{Addr: ip + ":" + port, AllowedHosts: []string{agenttest.Service}, NoDiscovery: true}, pools[len(pools)-1])
		_, port, _ = net.SplitHostPort(a.Addr())
	}
	zone.List(ips...)
	addr := "--addr ws://" + agenttest.Service + ":" + port
	run(t, "resize orders --max 5 --token "+token+" "+addr).exits(1).prints("applied to 2 of 3 instances").says(addr + " --only " + ips[2])
	run(t, "resize orders --max 7 --token "+token+" "+addr+" --only "+ips[1]).exits(0)
	wantSizes(t, pools[0], 2, 5, 10)
	wantSizes(t, pools[1], 2, 7, 10)
	run(t, "stats --only "+ips[0]+" --addr 127.0.0.1:"+port).exits(2).says("--only chooses among")
}
