package viewer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// poolsOf gives the pools of an app's instances, each of which has sent one frame.
func poolsOf(instances ...[]protocol.Pool) []Pool {
	m := new(Monitor)
	for i, pools := range instances {
		in := &instance{id: ID(fmt.Sprint(i)), status: Live}
		in.latest = &protocol.Frame{Pools: pools}
		m.instances = append(m.instances, in)
	}
	return m.Pools()
}

func order(pools []Pool) string {
	var names []string
	for _, p := range ByHarm(pools) {
		switch {
		case p.Leads():
			names = append(names, p.Name+"!")
		case p.Echoes():
			names = append(names, "("+p.Name+")")
		default:
			names = append(names, p.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestACauseLeadsThePoolsThatItHoldsUpWithOneButton(t *testing.T) {
	const api, mail, render, store = 0, 1, 2, 3
	for want, edit := range map[string]func([]protocol.Pool){
		"store! (api) (render) mail": func([]protocol.Pool) {},
		"store! api (render) mail":   func(p []protocol.Pool) { p[store].Diagnosis.Fix = protocol.Patch{} },
		"render! (api) mail store": func(p []protocol.Pool) {
			p[store].Diagnosis, p[api].Diagnosis.Cure = protocol.Diagnosis{Verdict: protocol.Healthy}, protocol.Cure{}
		},
		"mail store! (api) (render)": func(p []protocol.Pool) {
			p[mail].Diagnosis.Verdict = protocol.Stuck
			p[api].Diagnosis.Since, p[render].Diagnosis.Since, p[store].Diagnosis.Since = time.Now(), time.Now(), time.Now()
		},
		"api! (render) store mail": func(p []protocol.Pool) {
			p[api].Diagnosis.Culprit = protocol.Culprit{Kind: protocol.CulpritCall, Name: "store"}
			p[render].Diagnosis.Culprit = p[api].Diagnosis.Culprit
		},
	} {
		pools := agenttest.Bottleneck()
		edit(pools)
		if got := order(poolsOf(pools)); got != want {
			t.Errorf("the order is %q, want %q", got, want)
		}
	}
}

func TestAHoggedSourceBlamesItsCallerAndDoesNotWaitForIt(t *testing.T) {
	pools := agenttest.Bottleneck()[2:]
	for i := range pools {
		pools[i].Diagnosis = protocol.Diagnosis{Verdict: protocol.Hogged, Culprit: protocol.Culprit{Kind: protocol.CulpritName, Pool: "render", Name: "export"}}
	}
	g := Map(poolsOf(pools))
	if root := g.Branches[0].To; len(g.Branches) != 2 || !root.Bottleneck || root.Pool.Cause.Hog != "export" {
		t.Errorf("%d branches from %+v", len(g.Branches), root)
	}
}

func TestATreeThatLeadsToTroubleComesFirstThoughItsRootIsWell(t *testing.T) {
	pools := append(agenttest.Bottleneck(), agenttest.Pool("web", 1, 1, 1))
	pools[1].WaitsFor, pools[4].WaitsFor = []protocol.Dependency{{Pool: "smtp"}}, []protocol.Dependency{{Pool: "api"}}
	if root := Map(poolsOf(pools)).Branches[0].To; root.Name != "web" {
		t.Errorf("the map begins with %s", root.Name)
	}
}

func TestAFleetsEdgesAddUp(t *testing.T) {
	uncounted := agenttest.Bottleneck()
	uncounted[0].WaitsFor[0].Rate = nil
	g := Map(poolsOf(agenttest.Bottleneck(), agenttest.Bottleneck()))
	if wait, _ := g.Branches[1].Wait(); *g.Branches[1].Rate != 400 || *g.Branches[1].Workers != 96 || wait != 240*time.Millisecond {
		t.Errorf("api's edge has %v calls a second, of %v", *g.Branches[1].Rate, wait)
	}
	if g = Map(poolsOf(agenttest.Bottleneck(), uncounted)); g.Branches[1].Rate != nil {
		t.Errorf("half of a rate passes for the whole: %v", *g.Branches[1].Rate)
	}
}

func TestAnOlderAgentsEdgesAreUnknownAndNotAbsent(t *testing.T) {
	old := agenttest.Pool("old", 1, 1, 1)
	old.Revision = 1
	if g := Map(poolsOf([]protocol.Pool{old, agenttest.Pool("new", 1, 1, 1)})); len(g.Branches) != 0 ||
		len(g.Unknown) != 1 || g.Unknown[0].Name != "old" || len(g.Alone) != 1 {
		t.Errorf("%+v", g)
	}
}

func TestAnyGraphIsLaidOutWholeAndWithoutOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		pools, edges := make([]protocol.Pool, 1+random.IntN(3+round*round/130)), map[[2]string]bool{}
		for i := range pools {
			pools[i] = agenttest.Pool(fmt.Sprint("p", i), 1, 1, 1)
			for range random.IntN(3) {
				to := fmt.Sprint("p", random.IntN(len(pools)+1)) // the last is not watched
				pools[i].WaitsFor, edges[[2]string{pools[i].Name, to}] = append(pools[i].WaitsFor, protocol.Dependency{Pool: to}), true
			}
		}
		g := Map(poolsOf(pools))
		cells, placed := map[[2]int]bool{}, len(g.Alone)
		occupy := func(row, layer int) {
			if cells[[2]int{row, layer}] || row >= g.Rows || layer >= g.Layers {
				t.Fatalf("round %d: row %d, layer %d is taken or outside", round, row, layer)
			}
			cells[[2]int{row, layer}] = true
		}
		for _, b := range g.Branches {
			if !b.Again {
				if occupy(b.To.Row, b.To.Layer); b.To.Pool != nil {
					placed++
				}
			}
			if b.From == nil {
				continue
			}
			edge := [2]string{b.From.Name, b.To.Name}
			if !edges[edge] || b.Cycle != (b.To.Layer <= b.From.Layer) {
				t.Fatalf("round %d: the edge %v is made up, repeated, or leads the wrong way", round, edge)
			}
			delete(edges, edge)
			for layer := b.From.Layer + 1; layer < b.To.Layer; layer++ {
				occupy(b.Row, layer)
			}
		}
		if placed != len(pools) || len(edges) > 0 || slices.ContainsFunc(g.Alone, func(n *Node) bool { return len(n.Pool.WaitsFor) > 0 }) {
			t.Fatalf("round %d: %d of %d pools are placed, and %v are left out", round, placed, len(pools), edges)
		}
	}
}

func TestARareCallsWaitIsItsOwnAndNotThatOfTheMoment(t *testing.T) {
	api, m := agenttest.Pool("api", 4, 4, 4), newMonitor(t)
	api.WaitsFor = []protocol.Dependency{{Pool: "orders", Rate: new(0.1), Workers: 2, Each: 9 * time.Second}}
	newFeed(m, "a", start, api, orders())
	if wait, known := Map(m.Pools()).Branches[1].Wait(); !known || !about(wait, 9*time.Second) {
		t.Errorf("the wait is %v, want 9s", wait)
	}
}
