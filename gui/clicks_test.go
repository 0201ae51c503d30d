package gui

import (
	"slices"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/gui/windowtest"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// revise sends the newest change to a pool again, with an edit.
func (f *fixture) revise(a *agenttest.Agent, change func(*protocol.Change)) {
	e := f.live.Events("orders")[0].Event
	e.Change = new(*e.Change)
	change(e.Change)
	a.Emit(e)
}

func TestAdviceFromTheOverviewAsATrial(t *testing.T) {
	a := shop(t)
	advise(a, 12)
	f := open(t, Options{}, a)
	f.shows("1 in trouble", "The load takes 12 workers.", "Apply max 12")
	f.tap(part.TryLabel)
	f.shows("1 on trial")
	f.sent(a, "set orders max 12 for 5m0s")

	f.revise(a, func(c *protocol.Change) {
		c.Before, c.After = &protocol.Effect{Arrivals: 60, Successes: 38}, &protocol.Effect{Arrivals: 60, Successes: 59}
	})
	f.tap("orders")
	f.shows("38/s succeed", "59/s succeed", "now core 2, max 12")
	f.lacks("Apply max 12")
	if marks, want := all[*kit.Chart](f)[0].Plot.Marks, f.live.Events("")[0].Time; len(marks) != 1 || !marks[0].Time.Equal(want) {
		t.Errorf("the charts mark %v, want the change at %v", marks, want)
	}
	f.tap("Undo")
	f.sent(a, "set orders max 12 for 5m0s; undo orders #1")
}

func TestSecondClickOnKeepDoesNotUndo(t *testing.T) {
	for _, page := range []string{"Charts", "Log"} {
		a := shop(t)
		f := openOrders(t, a)
		f.chooseTrial("1 h trial")
		f.setMax("12")
		f.tap(page)
		keep, undo := f.pointAt("Keep"), f.find("Undo").At
		f.click(keep)
		f.shows("orders: keep")
		f.sent(a, "set orders max 12 for 1h0m0s; keep orders #1")
		f.revise(a, func(c *protocol.Change) { c.Status = protocol.Applied })
		f.shows("applied")
		if now := f.find("Undo").At; now != undo {
			t.Errorf("%s: Undo has moved from %v to %v", page, undo, now)
		}
		f.click(keep)
		f.lacks("Waiting for the agent")
	}
}

func TestAdviceHoldsStillUnderThePointer(t *testing.T) {
	for _, page := range []string{"Overview", "orders"} {
		a := shop(t)
		advise(a, 9)
		f := open(t, Options{}, a)
		f.tap(page)
		button := f.pointAt("Apply max 9")
		advise(a, 10)
		pass(a, time.Minute)
		f.catchUp(a)
		f.shows("Apply max 9", "takes 9 workers")
		f.click(button)
		f.sent(a, "set orders max 9")
	}
}

func TestHeldAdviceIsWithdrawnWhenItNoLongerStands(t *testing.T) {
	for why, change := range map[string]func(*protocol.Pool){
		"the pool has recovered": func(p *protocol.Pool) { p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy} },
		"the verdict is another": func(p *protocol.Pool) { p.Diagnosis = undersized(3); p.Diagnosis.Verdict = protocol.CPUBound },
		"the pool has grown":     func(p *protocol.Pool) { p.Settings.MaxWorkers, p.Diagnosis = 20, undersized(40) },
	} {
		a := shop(t)
		advise(a, 9)
		f := open(t, Options{}, a)
		f.pointAt("Apply max 9")
		edit(a, change)
		if f.catchUp(a); !f.find("Apply max 9").Disabled {
			t.Errorf("%s, and the old advice can still be applied", why)
		}
	}
}

func TestWaveringAdviceStaysAWhileAndIsPreviewedJustAfterItChanges(t *testing.T) {
	a := shop(t)
	advise(a, 9)
	f := openOrders(t, a)
	f.shows("Apply max 9")
	advise(a, 10)
	pass(a, 9*time.Second)
	f.catchUp(a)
	f.lacks("Apply max 10")
	pass(a, time.Second)
	f.tap("Apply max 10")
	f.shows("The advice changed a moment ago", "max 4 → 10")
	f.sent(a, "")

	f.tap("Cancel")
	pass(a, 2*time.Second)
	f.catchUp(a)
	f.tap("Apply max 10")
	f.sent(a, "set orders max 10")
}

func TestPoolsKeepTheirOrderUnderThePointer(t *testing.T) {
	a := app(t, "shop", agenttest.Pool("mail", 1, 2, 10), agenttest.Pool("orders", 2, 4, 10))
	a.Step(func(f *protocol.Frame) { f.Pools[1].Diagnosis = undersized(9) })
	f := open(t, Options{}, a)
	button := f.pointAt("Apply max 9")
	edit(a, func(p *protocol.Pool) { p.Diagnosis = undersized(30); p.Diagnosis.Verdict = protocol.StaleWork })
	f.shows("2 in trouble")
	f.click(button)
	f.sent(a, "set orders max 9")

	f.pointAway()
	f.refresh()
	if worst := f.find("Apply max 30").At; worst.Y != button.Y {
		t.Errorf("once the pointer has left, the worst pool's advice is at %v, want it first, at %v", worst, button)
	}
}

func TestKeepStaysWithItsChangeUnderThePointer(t *testing.T) {
	a := shop(t)
	advise(a, 12)
	f := openOrders(t, a)
	f.chooseTrial("1 h trial")
	f.setMax("8")
	keep := f.pointAt("Keep")

	// The banner above it wants to shrink, and someone else starts a newer trial.
	edit(a, func(p *protocol.Pool) { p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy} })
	old := a.Frame().Pools[0].Settings
	a.Emit(protocol.Event{Pool: "orders", Change: &protocol.Change{
		Op: protocol.OpSet, Old: old, New: protocol.Patch{QueueCapacity: new(5)}.Apply(old), Status: protocol.OnTrial, Until: a.Frame().Time.Add(time.Hour),
	}})
	f.shows("2 on trial", "healthy")
	f.lacks("takes 12 workers")
	f.click(keep)
	f.sent(a, "set orders max 8 for 1h0m0s; keep orders #1")
}

func TestLogHoldsStillUnderThePointer(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.setMax("8")
	f.tap("Changes")
	undo := f.pointAt("Undo")
	old := a.Frame().Pools[0].Settings
	a.Emit(protocol.Event{Pool: "orders", Change: &protocol.Change{Op: protocol.OpSet, Old: old, New: protocol.Patch{QueueCapacity: new(5)}.Apply(old), Status: protocol.Applied}})
	f.shows("queue 10 → 5")
	f.click(undo)
	f.sent(a, "set orders max 8; undo orders #1")
}

func TestLinkBannerKeepsItsRoomUnderThePointer(t *testing.T) {
	a := shop(t)
	f := open(t, Options{}, a)
	a.Stop()
	f.pointAt("Retry now")
	a.Resume()
	f.shows("The link is back.")
	f.pointAway()
	f.refresh()
	f.lacks("The link is back.")
}

func TestLinkIsNotSaidToBeBackOnceItsInstanceIsRemoved(t *testing.T) {
	a := shop(t)
	f := open(t, Options{}, a, shop(t))
	f.navigator.OpenInstance(f.live.Instances()[0].ID)
	a.Stop()
	f.click(f.pointAt("Remove"))
	f.refresh()
	f.lacks("The link is back.")
}

func TestTrialEndsWithItsRun(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.chooseTrial("1 h trial")
	f.setMax("8")
	f.pointAt("Keep")
	a.Restart()
	f.shows("now core 2, max 4")
	f.catchUp(a)
	if s := f.screen(); slices.ContainsFunc(s, func(l windowtest.Label) bool { return l.Text == "Keep" || l.Text == "1 on trial" }) {
		t.Errorf("the trial is still offered: %s", s)
	}
}
