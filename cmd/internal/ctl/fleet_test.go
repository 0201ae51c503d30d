package ctl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// mixedApps saves connections to three instances of billing, of which the first
// two are undersized, and one of scanner. All have a pool named work.
func mixedApps(t *testing.T) (agents []*agenttest.Agent, maxima func() string) {
	isolate(t)
	for i, name := range []string{"billing", "billing", "billing", "scanner"} {
		p := agenttest.Pool("work", 4, []int{4, 6, 4, 32}[i], 10)
		if i < 2 {
			p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Advice: fmt.Sprint("Raise it to ", 10+i), Fix: protocol.Patch{MaxWorkers: new(10 + i)}}
		}
		a := agenttest.Start(t, p)
		a.Backfill(8, nil)
		a.Pose(name, 0)
		run(t, "connections add --token", agenttest.Token, a.Addr()).exits(0)
		agents = append(agents, a)
	}
	return agents, func() (sizes string) {
		for _, a := range agents {
			sizes += fmt.Sprint(" ", a.Frame().Pools[0].Settings.MaxWorkers)
		}
		return sizes[1:]
	}
}

func TestAFleetsAdviceGoesOnlyToItsSickInstances(t *testing.T) {
	_, maxima := mixedApps(t)
	run(t, "diagnose work --saved").exits(0).prints("work (billing) on 2 of 3", "Raise it to 10", "Raise it to 11", "healthy (work (scanner))")
	run(t, "diagnose work --saved --apply").exits(0).prints("max 4 → 10", "max 6 → 11", "2 of 2")
	if got := maxima(); got != "10 11 4 32" {
		t.Errorf("the pools have max %s", got)
	}
}

func TestAppsAreNotAddedUpOrChangedTogetherUnasked(t *testing.T) {
	agents, maxima := mixedApps(t)
	run(t, "stats --saved").exits(0).prints("work (billing) undersized 3 0 12 12 14 ", "work (scanner) healthy 1 0 4 4 32 ")
	for _, line := range []string{"resize work --max 8 --yes", "renew work", "tasks work", "history work", "export work"} {
		run(t, line+" --saved").exits(2).says("billing/work, scanner/work", "--one-app")
	}
	for _, tt := range []struct{ line, want string }{
		{"resize billing/work --max 8 --saved", "8 8 8 32"},
		{"resize work --max 9 --addr " + agents[0].Addr() + " --addr " + agents[3].Addr(), "9 8 8 9"},
		{"resize work --max 7 --saved --one-app", "7 7 7 7"},
	} {
		if run(t, tt.line).exits(0); maxima() != tt.want {
			t.Errorf("%s: the pools have max %s, want %s", tt.line, maxima(), tt.want)
		}
	}
}

func TestABrokenConnectionsFileStopsEveryDial(t *testing.T) {
	a := steady(t)
	dir, err := os.UserConfigDir()
	check(t, err)
	check(t, os.MkdirAll(filepath.Join(dir, "lifeguard"), 0o700))
	file := fmt.Sprintf(`{"version": 1, "connections": [{"addr": %q, "ca_file": "ca.pem"}]}`, a.Addr())
	check(t, os.WriteFile(filepath.Join(dir, "lifeguard", "connections.json"), []byte(file), 0o600))
	if run(t, "resize orders --max 8").exits(1).says("ca_file"); len(a.Commands()) > 0 {
		t.Errorf("the agent got %+v", a.Commands())
	}
}

func TestALockedKeyringHeedsTheTimeoutAndSignals(t *testing.T) {
	agents, _ := mixedApps(t)
	tokens.Locked = true
	run(t, "stats --saved --timeout 10ms").exits(1).says("keyring")
	run(t, "connections remove --timeout 10ms", agents[0].Addr())
	waiting := launch(t, nil, "stats", "--saved", "--timeout", "1h")
	waiting.signal()
	waiting.exits(130)
}

// replicas starts local agents, each with a pool "orders" of 2/4/10.
func replicas(t *testing.T, names ...string) {
	isolate(t)
	for _, name := range names {
		serve(t, agent.Config{Name: name}, newPool(t, "orders", pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10}))
	}
}

func TestKeepingAFleetsTrialKeepsItWhereItWasTriedFirst(t *testing.T) {
	replicas(t, "shop-1", "shop-2", "shop-3")
	run(t, "resize orders --max 8 --for 1h --app shop-2").exits(0)
	run(t, "resize orders --max 8 --for 1h --all").exits(0).prints("shop-1: max 4 → 8", "shop-2: max 8 → 8")
	run(t, "keep orders --all").exits(0).prints("3 of 3")
	run(t, "keep orders --all").exits(1).says("no change on trial")
	run(t, "undo orders --all").exits(0).prints("shop-1: undo: max 8 → 4", "shop-2: undo: max 8 → 8")
}

func TestAnAppsNameChoosesItsReplicas(t *testing.T) {
	replicas(t, "shop-7d9f8b6c5d-x2x9k", "shop-5c4d9f7b8-qw7zp", "scanner", "scanner-2")
	run(t, "resize orders --max 8 --app Shop").exits(0).prints("2 of 2")
	run(t, "resize orders --max 8 --app scanner").exits(0).prints("orders: max 4 → 8") // an agent's own name means it alone
}

func TestARefusedChangeIsNotCalledADryRun(t *testing.T) {
	replicas(t, "shop-1", "shop-2")
	i := run(t, "resize orders --max 5000 --all --json").exits(1).says("2 refused")
	if strings.Contains(i.out.String(), "dryRun") {
		t.Error(&i.out)
	}
}

func TestAFleetsSicknessIsToldInFull(t *testing.T) {
	agents, _ := mixedApps(t)
	for i, verdict := range []protocol.Verdict{protocol.Stuck, protocol.Failing} {
		agents[i].Step(func(f *protocol.Frame) {
			f.Pools[0].Diagnosis = protocol.Diagnosis{Verdict: verdict, Summary: fmt.Sprint("Evidence ", i, ".")}
		})
	}
	run(t, "stats billing/work --saved").exits(0).prints("Evidence 0.", "Evidence 1.")
}

func TestASuggestedCommandReachesTheSameAgents(t *testing.T) {
	agents, _ := mixedApps(t)
	agents[2].Step(func(f *protocol.Frame) { f.Pools[0].Diagnosis.Verdict = protocol.Stuck })
	run(t, "diagnose work --addr", agents[2].Addr()).exits(0).prints("lifeguardctl workers work --addr " + agents[2].Addr())
}

func TestTheSickestInstancesWorkersComeFirst(t *testing.T) {
	agents, _ := mixedApps(t)
	agents[2].Step(func(f *protocol.Frame) { f.Pools[0].Diagnosis.Verdict = protocol.Stuck })
	out := run(t, "workers billing/work --saved").exits(0).out.String()
	if first, _, _ := strings.Cut(out, "\n"); !strings.Contains(first, agents[2].Addr()) {
		t.Errorf("it begins with %q", first)
	}
}
