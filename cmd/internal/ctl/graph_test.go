package ctl_test

import (
	"strings"
	"testing"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// bottleneck starts a mock in that incident, and returns the flags that choose it.
func bottleneck(t *testing.T, edit func([]protocol.Pool)) []string {
	isolate(t)
	pools := agenttest.Bottleneck()
	edit(pools)
	a := agenttest.Start(t, pools...)
	a.Backfill(4, func(*protocol.Frame) {})
	target := a.Target()
	return []string{"--addr", target.Addr, "--token", target.Token}
}

func TestMapIsATreeWithItsBottleneckAndCycles(t *testing.T) {
	flags := bottleneck(t, func(p []protocol.Pool) {
		p[0].WaitsFor = append(p[0].WaitsFor, protocol.Dependency{Call: "example.com/shop.(*Cache).Get\x1b", Workers: 25, Sampled: true})
		p[1].WaitsFor = []protocol.Dependency{{Call: "time.Sleep", Workers: 2, Sampled: true}} // which is only its work
		p[2].WaitsFor = append(p[2].WaitsFor, protocol.Dependency{Pool: "api", Rate: new(3.0)})
	})
	run(t, "map", flags...).exits(0).prints("store holds up api and render.",
		"api downstream 50 of 50 busy ├─ render downstream 200/s 240 ms 48 of 50 20 of 20 busy │ ├─ api downstream 3/s 0 s 0 of 20 a cycle "+
			"│ └─ store undersized – – 16 of 20 4 of 4 in use, 16 waiting bottleneck └─ shop.(*Cache).Get",
		"were seen. POOL VERDICT LOAD mail healthy")

	type node struct {
		Pool, Call string
		Layer      int
		Bottleneck bool
	}
	g := decode[struct {
		Nodes []node
		Edges []struct {
			From, Pool string
			Rate, Wait *float64
			Cycle      bool
		}
	}](run(t, "map --json", flags...).exits(0))
	if len(g.Nodes) != 5 || g.Nodes[2] != (node{"store", "", 2, true}) || len(g.Edges) != 4 || *g.Edges[0].Wait != 240e6 || !g.Edges[1].Cycle || g.Edges[2].Rate != nil {
		t.Errorf("%+v", g)
	}
}

func TestDiagnoseLeadsWithTheCauseAndCuresIt(t *testing.T) {
	flags := bottleneck(t, func([]protocol.Pool) {})
	all := run(t, "diagnose", flags...).exits(0).prints("Add store --apply to set max 20 on store,").out.String()
	if !strings.HasPrefix(all, "undersized (store) store holds up api and render.") || strings.Count(all, "--apply") != 1 {
		t.Errorf("diagnose says:\n%s", all)
	}
	run(t, "diagnose api", flags...).exits(0).prints("Add --apply to set max 20 on store,")
	run(t, "diagnose api --apply --for 5m", flags...).exits(0).prints("store: max 4 → 20", "lifeguardctl keep store")
}
