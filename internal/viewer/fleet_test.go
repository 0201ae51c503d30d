package viewer

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestFleetAddsUpAndMergesHistograms(t *testing.T) {
	m := New(Options{})
	newFeed(m, "a", at(0), orders()).steps(40, working(960, time.Millisecond, 10*time.Millisecond))
	newFeed(m, "b", at(0.11), orders(), agenttest.Pool("mail", 1, 1, 5)).steps(41, working(40, time.Millisecond, time.Second))
	pools, points := m.Pools(), m.Series("orders", Range{From: at(1)})
	if len(pools) != 2 || pools[0].Name != "mail" || gaps(t, points, 1000) != 0 {
		t.Fatalf("pools = %+v", pools)
	}
	p, last := pools[1], points[len(points)-1]
	if p.Workers != 4 || p.Total != (Sizes{Core: 4, Max: 8, Capacity: 20}) || p.Succeeded != 10_010 || p.Tasks[0].Succeeded != 10_010 || last.Sizes != p.Total || last.Instances != 2 {
		t.Errorf("pool = %+v; last point = %+v", p, last)
	}
	// The mean of the two instances' percentiles would be half a second for all three.
	for _, f := range []Figures{p.Current, last.Figures} {
		if !near(f.Succeeded, 1000) || !about(f.Run.P50, 10*time.Millisecond) || !about(f.Run.P95, 10*time.Millisecond) || !about(f.Run.P99, time.Second) {
			t.Errorf("figures = %+v", f)
		}
	}
	if got := poolOf(t, m, "b").Current.Succeeded; !near(got, 40) {
		t.Errorf("b alone has %v a second", got)
	}
}

func TestAnUnusualInstanceStandsOut(t *testing.T) {
	for want, edit := range map[string]func(*protocol.Frame){
		"":                                      working(140, 30*time.Millisecond, 30*time.Millisecond),
		"stuck, against healthy elsewhere":      func(f *protocol.Frame) { f.Pools[0].Diagnosis.Verdict = protocol.Stuck },
		"median run time 198 ms, against 21 ms": working(100, time.Millisecond, 200*time.Millisecond),
		"p99 wait 2.1 s, against":               working(100, 2*time.Second, 20*time.Millisecond),
		"failed or turned away: 50%, against 0": func(f *protocol.Frame) { steady(f); f.Pools[0].Rejected += 25 },
		"arrivals 0/s, against 100/s":           func(*protocol.Frame) {},
		"arrivals 800/s, against 100/s":         working(800, time.Millisecond, 20*time.Millisecond),
	} {
		m := New(Options{})
		newFeed(m, "a-odd", start, agenttest.Pool("orders", 2, 6, 10)).steps(24, edit)
		for _, name := range []string{"b", "c"} {
			newFeed(m, name, start, orders()).steps(24, steady)
		}
		p := poolOf(t, m)
		odd := p.Members[0]
		if !strings.HasPrefix(odd.Outlier, want) || (odd.Outlier == "") != (want == "") || p.Members[1].Outlier+p.Members[2].Outlier != "" {
			t.Errorf("odd: %q, %q, %q; want only %q", odd.Outlier, p.Members[1].Outlier, p.Members[2].Outlier, want)
		}
		if p.Settings.MaxWorkers != 4 || odd.Differs.String() != "max 6" || !p.Members[1].Differs.IsZero() || p.Diagnosis != odd.Diagnosis {
			t.Errorf("settings %+v, differing by %v; diagnosis %+v", p.Settings, odd.Differs, p.Diagnosis)
		}
	}
}

func mocks(t *testing.T, n int) (agents []*agenttest.Agent, targets []client.Target) {
	for range n {
		a := agenttest.Start(t, orders())
		a.Backfill(24, steady)
		agents, targets = append(agents, a), append(targets, a.Target())
	}
	return agents, targets
}

func TestTroubleAffectsOnlyItsOwnInstance(t *testing.T) {
	t.Parallel()
	agents, targets := mocks(t, 4)
	const sound, killed, frozen, restarted = 0, 1, 2, 3
	relay := agenttest.StartRelay(t, targets[frozen].Addr)
	targets[frozen].Addr = relay.Addr()
	m := newMonitor(t)
	ids := follow(t, m, targets...)
	agents[killed].Stop()
	relay.Freeze(true)
	agents[restarted].Restart()
	for _, i := range []int{sound, restarted} {
		agents[i].Step(steady)
		caughtUp(t, m, ids[i], agents[i])
	}
	awaitStale(t, m, ids[killed])
	if p := poolOf(t, m); p.Stale || !p.Members[killed].Stale || p.Workers != 6 || !near(p.Current.Succeeded, 300) || gaps(t, m.Series("orders", Range{}, ids[sound]), 100) != 0 {
		t.Errorf("the sum of the live ones: %d workers, %v a second", p.Workers, p.Current.Succeeded)
	}
}

func TestOneAgentAtTwoAddressesCountsOnce(t *testing.T) {
	t.Parallel()
	_, targets := mocks(t, 1)
	m := newMonitor(t)
	follow(t, m, client.Target{Addr: agenttest.StartRelay(t, targets[0].Addr).Addr(), Token: agenttest.ViewToken}, targets[0])
	instances := m.Instances()
	if p := poolOf(t, m); p.Workers != 2 || p.Cannot(protocol.OpSet) != nil || instances[0].Label == instances[1].Label {
		t.Errorf("%d workers; %v; labels %q and %q", p.Workers, p.Cannot(protocol.OpSet), instances[0].Label, instances[1].Label)
	}
}

// realAgent starts an agent with one real pool.
func realAgent(t testing.TB, c agent.Config) (*agent.Agent, *pool.Pool) {
	p := must(pool.New("orders", pool.Config{CoreWorkers: 2, MaxWorkers: 4, QueueCapacity: 10}))
	c.Logger = slog.New(slog.DiscardHandler)
	a := must(agent.Start(c, p))
	t.Cleanup(func() { _, _ = a.Close(), p.ShutdownNow(); <-p.Done() })
	return a, p
}

func TestLocalAgentIsFollowedThroughARestart(t *testing.T) {
	t.Setenv(discovery.DirEnv, t.TempDir())
	config := agent.Config{Name: "shop", Interval: 20 * time.Millisecond}
	first, _ := realAgent(t, config)
	realAgent(t, agent.Config{Name: "other"})
	m := newMonitor(t)
	if err := errors.Join(m.FollowLocal(" Shop "), m.Wait(t.Context())); err != nil || len(m.Instances()) != 1 {
		t.Fatalf("%v; instances: %+v", err, m.Instances())
	}
	in := m.Instances()[0]
	agenttest.Eventually(t, "there is history", func() bool { return len(m.Series("orders", Range{})) > 0 })
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	awaitStale(t, m, in.ID)

	_, p := realAgent(t, config)
	agenttest.Eventually(t, "the new run follows a gap", func() bool {
		return slices.ContainsFunc(m.Series("orders", Range{}, in.ID), func(p Point) bool { return p.Gap })
	})
	if _, err := m.Do(t.Context(), in.ID, setMax(16)); err != nil || p.Settings().MaxWorkers != 16 || len(m.Instances()) != 1 || !in.Local {
		t.Errorf("%v; instances: %+v", err, m.Instances())
	}
	m.Remove(in.ID)
	if err := m.search(); err != nil || len(m.Instances()) != 0 {
		t.Errorf("%v; a removed instance is back: %+v", err, m.Instances())
	}
}
