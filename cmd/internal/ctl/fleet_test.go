package ctl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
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
