package gui

import (
	"fmt"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestFleetChangeWithAPartialFailure(t *testing.T) {
	good, refusing, skipped := shop(t), shop(t), shop(t)
	f := openOrders(t, good, refusing, skipped)
	f.shows("3 live", "each core 2, max 4")
	f.setMax("16")
	f.shows("max 4 → 16", "Apply to 3 instances")
	f.sent(good, "")

	refusing.Script(agenttest.Refuse("not today"))
	f.tap("None")
	f.tap("[ ]")
	f.tap("[ ]")
	f.tap("Apply to 2 instances")
	f.shows("Applied to 1 of 2", "refused: not today")
	refusing.Script(nil)
	f.tap("Retry the 1 that failed")
	f.shows("Applied to 2 of 2")
	f.sent(good, "set orders max 16")
	f.sent(refusing, "set orders max 16; set orders max 16")
	f.sent(skipped, "")

	f.tap("Close")
	f.shows("mostly core 2, max 16")
	f.tap("Instances")
	f.shows("has max 4")
	skipped.Stop()
	f.shows("2 of 3 live")
}

func TestTheFormCanGiveAFleetItsCommonestSetting(t *testing.T) {
	odd := app(t, "shop", agenttest.Pool("orders", 1, 4, 10))
	f := openOrders(t, shop(t), shop(t), odd)
	f.tap("All settings…")
	f.reads("varies")
	f.enter("2")
	f.tap("Apply to 3 instances")
	f.sent(odd, "set orders core 2")
}

func TestEachSickInstanceGetsItsOwnAdviceAndOtherAppsNone(t *testing.T) {
	billing := func(max int) *agenttest.Agent { return app(t, "billing", agenttest.Pool("orders", 2, max, 10)) }
	sick, sicker, well, scanner := billing(4), billing(6), billing(4), app(t, "scanner", agenttest.Pool("orders", 2, 32, 10))
	sicker.Pose("billing", sick.Frame().Time.Sub(sicker.Frame().Time))
	advise(sick, 10)
	advise(sicker, 14)
	f := open(t, Options{}, sick, sicker, well, scanner)
	f.shows("0 / 14", "0 / 32")
	f.tap("orders (billing)")
	f.shows("on 2 of 3 instances")
	f.tap("Apply the advice")
	f.tap("Apply to 2 instances")
	f.tap("Close")
	f.sent(sick, "set orders max 10")
	f.sent(sicker, "set orders max 14")
	f.sent(well, "")
	f.sent(scanner, "")
	f.shows("max 4 → 10 on", "max 6 → 14 on", "partly core 2")
}

func TestFleetUndoThatDropsTasksAsksFirst(t *testing.T) {
	calm, full := shop(t), shop(t)
	f := openOrders(t, calm, full)
	f.chooseTrial("1 h trial")
	f.setMax("16")
	f.tap("Apply to 2 instances")
	f.tap("Close")
	f.shows("on 2 instances")
	full.Script(needsConsent(protocol.Reply{Drops: 7}))
	f.tap("Undo")
	f.shows("drops 7 queued tasks")
	f.agree()
	f.sent(full, "set orders max 16 for 1h0m0s; undo orders #1; undo orders #1 confirmed")
	f.sent(calm, "set orders max 16 for 1h0m0s; undo orders #1")
}

func TestFleetPreviewShowsWhatGoingAheadAgreesTo(t *testing.T) {
	plain, lossless := shop(t), shop(t)
	lossless.Script(needsConsent(protocol.Reply{Warning: "this pool has never dropped a task"}))
	f := openOrders(t, plain, lossless)
	f.setMax("16")
	f.shows("This pool has never dropped a task.")
	f.tap("Apply to 2 instances")
	f.sent(plain, "set orders max 16")
	f.sent(lossless, "set orders max 16 confirmed")
}

func TestProcessesSurviveAnInstanceThatLeavesOutOfSight(t *testing.T) {
	f := open(t, Options{}, app(t, "north"), app(t, "south"), app(t, "west"))
	f.tap("Processes")
	f.tap("Overview")
	f.live.Remove(f.live.Instances()[2].ID)
	f.shows("2 live")
	f.win.Resize(fyne.NewSize(1400, 800))
	f.tap("Processes")
	f.reads("north", "healthy")
	f.reads("south", "healthy")
	f.lacks("west")
}

func TestProcessesOnOneHostShareItsCores(t *testing.T) {
	f := open(t, Options{}, shop(t), shop(t), shop(t), shop(t))
	f.reads("CPU", "25%", "of 4 cores")
}

func TestPoolFromTheCommandLineIsFoundOnAnyInstance(t *testing.T) {
	mail, orders, twin := app(t, "mail", agenttest.Pool("outbox", 1, 1, 1)), shop(t), app(t, "twin", agenttest.Pool("orders", 1, 1, 1))
	open(t, Options{Pool: " ORDERS"}, mail, orders).shows("each core 2, max 4")
	open(t, Options{Pool: "orders"}, orders, twin).shows(`2 apps have a pool named "orders"`)
}

func TestAFleetsVerdictNamesItsInstanceAndHidesNoOtherTrouble(t *testing.T) {
	var agents []*agenttest.Agent
	for i, verdict := range []protocol.Verdict{protocol.Healthy, protocol.Stuck, protocol.Undersized} {
		p := agenttest.Pool("orders", 2, 4, 10)
		p.Diagnosis = protocol.Diagnosis{Verdict: verdict, Summary: "Its evidence."}
		agents = append(agents, app(t, fmt.Sprint("shop-", i), p))
	}
	f := open(t, Options{}, agents...)
	f.shows("On 1 of 3 instances, with 1 more undersized. On shop-1: Its evidence.")
	f.tap("orders")
	f.shows("on 1 of 3 instances, with 1 more undersized", "On shop-1: Its evidence.")
}

func TestInstancesAreGroupedByAppWithTheSickOneFirstAndNamed(t *testing.T) {
	orders := agenttest.Pool("orders", 2, 4, 10)
	sick := app(t, "shop-3", orders)
	f := open(t, Options{}, app(t, "shop-10", orders), app(t, "billing", orders), sick, app(t, "shop-2", orders))
	advise(sick, 9)
	f.reads("billing", "shop", "×3", "shop-3", "undersized", "shop-2")
	f.shows("shop-3: undersized")
	f.tap("shop")
	f.shows("3 live")
	f.lacks("orders (billing)")
	f.tap("orders")
	f.tap("Instances")
	if got := f.rows("INSTANCE", "shop-"); got != "3 2 10" {
		t.Errorf("the instances are %s, want the sick one and then by number", got)
	}
}

func TestSickInstanceIsComparedWithAWellOneOrWithAnotherPool(t *testing.T) {
	orders, mail := agenttest.Pool("orders", 2, 4, 100), agenttest.Pool("mail", 2, 4, 100)
	well, sick := app(t, "shop-1", orders, mail), app(t, "shop-2", orders, mail)
	f := openOrders(t, well, sick)
	well.Step(func(f *protocol.Frame) { f.Pools[0].Queued, f.Pools[1].Queued = 3, 17 })
	edit(sick, func(p *protocol.Pool) { p.Queued, p.Diagnosis = 71, undersized(9) })
	f.catchUp(well)
	f.catchUp(sick)
	f.tap("Compare")
	f.reads("shop-2", "71", "shop-1", "3")
	all[*kit.Choice](f)[1].SetSelected("mail, added up")
	f.reads("shop-2", "71", "mail, added up", "17")
}
