package gui

import (
	"fmt"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func heal(frame *protocol.Frame) {
	for i := range frame.Pools {
		frame.Pools[i].Diagnosis, frame.Pools[i].WaitsFor = protocol.Diagnosis{Verdict: protocol.Healthy}, nil
	}
}

func TestACureIsTriedAndKeptOnThePageThatOffersIt(t *testing.T) {
	for _, page := range []string{"Overview", "Map", "api"} {
		t.Run(page, func(t *testing.T) {
			a := app(t, "shop", agenttest.Bottleneck()...)
			f := open(t, Options{}, a)
			f.tap(page)
			if f.shows("Apply max 20 to store"); page != "api" {
				f.shows("store holds up api and render.")
				f.lacks("Its workers wait for store.")
			}
			f.tap("Try for 5 min")
			f.sent(a, "set store max 20 for 5m0s")
			a.Step(heal)
			f.catchUp(a)
			f.shows("store: max 4 → 20")
			f.tap("Keep")
			f.sent(a, "set store max 20 for 5m0s; keep store #1")
		})
	}
}

func TestACureThatCancelsTasksIsPreviewed(t *testing.T) {
	a := shop(t)
	edit(a, func(p *protocol.Pool) {
		p.LongestRunning, p.Diagnosis = time.Minute, protocol.Diagnosis{Verdict: protocol.HungWorkers, Cure: protocol.Cure{
			Pool: "orders", Patch: protocol.LimitName("charge", 1), Cancel: protocol.Overdue{Name: "charge", OlderThan: time.Second},
		}}
	})
	a.Script(func(c protocol.Command) (answer agenttest.Answer) {
		if c.Op == protocol.OpCancelTasks {
			answer.Reply = &protocol.Reply{Cancelled: 3}
		}
		return answer
	})
	f := open(t, Options{}, a)
	f.tap("Try for 5 min")
	f.shows(`would cancel 3 "charge" tasks older than 1 s`)
	f.sent(a, "")
	f.tap("Apply to 1 instance, cancelling 3 tasks")
	f.sent(a, `set orders limit of "charge" 1 for 5m0s; `+string(protocol.OpCancelTasks)+" orders")
}

func TestMapShowsWaitsAndTheBottleneckAndOpensAPool(t *testing.T) {
	f := open(t, Options{}, app(t, "shop", agenttest.Bottleneck()...))
	f.tap("Map")
	f.shows("200/s · 240 ms each", "48 of 50 wait", "16 of 20 wait", "No calls to or from these were seen")
	f.reads("store", "undersized", "BOTTLENECK", "4 of 4 in use, 16 waiting")
	f.tap("BOTTLENECK")
	f.shows("Connections", "Waiting for a connection", "mean wait", "now max 4", "This sql source has no other settings")
	for _, word := range []string{"Workers", "workers", "core", "Queue", "Pause the pool", "Tasks"} {
		f.lacks(word)
	}
	f.tap("mail")
	f.shows("Renew workers", "Throughput", "now core 1, max 2")
}

func TestMapScrollsToABottleneckThatIsOutOfSight(t *testing.T) {
	pools := agenttest.Bottleneck()
	for i := range 6 {
		caller := agenttest.Pool(fmt.Sprint("caller-", i), 1, 1, 1)
		caller.WaitsFor = []protocol.Dependency{{Pool: pools[0].Name}}
		pools = append([]protocol.Pool{caller}, pools...)
	}
	f := open(t, Options{}, app(t, "shop", pools...))
	f.tap("Map")
	f.shows("BOTTLENECK")
}

func TestMapOfHundredsOfPoolsBuildsOnlyWhatIsInView(t *testing.T) {
	pools := make([]protocol.Pool, 400)
	for i := range pools {
		pools[i] = agenttest.Pool(fmt.Sprintf("pool-%03d", i), 1, 1, 1)
		pools[i].WaitsFor = []protocol.Dependency{{Pool: fmt.Sprintf("pool-%03d", (i+1)%20), Rate: new(1.0)}}
	}
	f := open(t, Options{}, app(t, "shop", pools...))
	f.tap("Map")
	f.shows("1/s")
	if n := len(all[*kit.Tap](f)); n > 100 {
		t.Errorf("%d nodes and rows were built", n)
	}
}
