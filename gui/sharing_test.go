package gui

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestANameIsLimitedFromItsRow(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.tap("Tasks")
	f.lacks("HEAVIEST KEYS")
	f.tap("Limit…")
	f.enter("few")
	f.shows("0 or more workers, or off")
	f.chooseTrial("1 min trial")
	f.enter("2")
	f.shows("Worker limit: 2")
	f.tap("Limit…")
	f.enter("off")
	f.sent(a, `set orders limit of "charge" 2 for 1m0s; set orders limit of "charge" off`)
}

func TestAPauseIsAskedAboutAndItsResumeIsNoTrial(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.chooseTrial("1 min trial")
	f.tap("Pause the pool…")
	f.shows("It starts no task for 1 min")
	f.sent(a, "")
	f.tap("Pause the pool")
	f.tap("Resume the pool")
	f.sent(a, "set orders pause on for 1m0s; set orders pause off")
}

func TestCancellingByNameCountsAFleetsTasksFirst(t *testing.T) {
	first, second := shop(t), shop(t)
	f := openOrders(t, first, second)
	for _, a := range []*agenttest.Agent{first, second} {
		a.Script(func(protocol.Command) agenttest.Answer { return agenttest.Answer{Reply: &protocol.Reply{Cancelled: 3}} })
	}
	f.tap("Tasks")
	f.tap("Cancel…")
	f.enter("30 s")
	f.shows(`would cancel 3 "charge" tasks older than 30 s`)
	f.sent(first, "")
	f.tap("Cancel 6 tasks")
	f.shows(`Cancelled 6 "charge" tasks older than 30 s on 2 of 2`)
	f.sent(second, "cancel-tasks orders")
}

func TestKeysAndPrioritiesAreShownAndTheirPlaceStays(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.tap("Tasks")
	edit(a, func(p *protocol.Pool) {
		p.Active, p.Queued, p.Keys = 2, 8, []protocol.Key{{Key: "mega\nmart", Running: 2}, {Key: "acme", Queued: 3}}
		p.Priorities = []protocol.Priority{{Priority: "low", Queued: 8, Wait: agenttest.Times(5, time.Second)}}
	})
	f.reads("mega mart", "100%", "2", "0", "acme")
	f.reads("low", "8")
	edit(a, func(p *protocol.Pool) { p.Keys = nil })
	f.shows("No key has a task")
}

func TestAnOldAgentsPoolOffersNoPauseOrLimit(t *testing.T) {
	old := agenttest.Pool("orders", 2, 4, 10)
	old.Revision = 0
	f := openOrders(t, app(t, "shop", old))
	if !f.find("Pause the pool…").Disabled {
		t.Error("the pool can be paused")
	}
	f.tap("Tasks")
	f.shows("charge")
	f.lacks("Limit…")
	f.lacks("Cancel…")
}

func TestAPausedPoolIsNotCountedAsHealthy(t *testing.T) {
	mail := agenttest.Pool("mail", 1, 1, 10)
	mail.Settings.Paused, mail.Diagnosis.Verdict = true, protocol.Paused
	f := open(t, Options{}, app(t, "shop", agenttest.Pool("billing", 2, 4, 10), mail))
	f.reads("1 paused", "1 healthy")
}
