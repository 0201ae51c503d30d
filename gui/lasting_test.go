package gui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestAChangeThatARestartUndidIsOfferedAgain(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.setMax("16")
	f.shows("now core 2, max 16", "max 4 → 16", "Undo")
	a.Restart()
	f.shows("max 16", "lost in a restart")
	f.until("a mark on the charts", func() bool {
		return slices.ContainsFunc(all[*kit.Chart](f)[0].Plot.Marks, func(m plot.Mark) bool { return m.Label == "restart" })
	})
	f.press(fyne.Key3)
	f.shows("the application restarted", "It lost max 16 in orders.")
	f.tap("Apply again")
	f.sent(a, "set orders max 16; set orders max 16")
	f.shows("ended with its run")
	f.lacks("Apply again")
}

func TestTheChangesPageComparesAPoolWithItsCode(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.press(fyne.Key3)
	f.shows("The log is empty since shop started")
	f.lacks("Show how…")
	edit(a, func(p *protocol.Pool) { p.Settings.MaxWorkers, p.Coded = 16, &protocol.Patch{MaxWorkers: new(4)} })
	f.tap("Show how…")
	f.shows("4 → 16")
	f.tap("Copy the Go")
	if copied := f.app.Clipboard().Content(); !strings.Contains(copied, " 16, // was 4") {
		t.Errorf("the clipboard has %q", copied)
	}
}

func TestAlertsAreWorkedThroughFiringFirstWithAFilterAndAMute(t *testing.T) {
	a := app(t, "shop", agenttest.Pool("mail", 1, 1, 1), agenttest.Pool("orders", 2, 4, 10))
	a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "Nothing finishes."}})
	a.Emit(protocol.Event{Pool: "mail", Alert: &protocol.Alert{Kind: protocol.AlertQueueWait, Recovered: true, Summary: "Waits are back."}})
	f := open(t, Options{}, a)
	f.shows("1 firing")
	f.press(fyne.Key4)
	if firing, newer := f.find("Nothing finishes."), f.find("Waits are back."); firing.At.Y > newer.At.Y {
		t.Error("the firing alert is not first")
	}
	f.tap("Mute…")
	f.enter("20 min")
	f.sent(a, "mute orders")
	if sent := a.Commands(); sent[len(sent)-1].Length != 20*time.Minute {
		t.Errorf("sent %+v", sent)
	}
	a.Step(func(next *protocol.Frame) { next.Pools[1].MutedUntil = next.Time.Add(20 * time.Minute) })
	f.shows("firing, muted", "Muted: orders until")
	f.tap("Unmute")
	f.sent(a, "mute orders; unmute orders")

	all[*kit.Entry](f)[0].SetText("QUEUE-wait")
	f.shows("Waits are back.")
	f.lacks("Nothing finishes.")
}

func TestUnmuteGoesOnlyToTheInstancesThatItStandsBeside(t *testing.T) {
	stalled, quiet, unmuted := shop(t), shop(t), shop(t)
	stalled.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Kind: protocol.AlertStall, Summary: "Nothing finishes."}})
	mute := func(a *agenttest.Agent, until time.Time) { edit(a, func(p *protocol.Pool) { p.MutedUntil = until }) }
	later := stalled.Frame().Time.Add(time.Hour)
	mute(stalled, later)
	mute(quiet, later)
	f := open(t, Options{}, stalled, quiet, unmuted)
	f.press(fyne.Key4)
	f.shows("firing, muted", "Muted: orders on 2 of 3 instances")

	labels := f.screen()
	slices.Reverse(labels) // the alert's row is below the bar
	inRow, _ := labels.Find("Unmute")
	f.click(inRow.At)
	f.shows("orders: ") // the answer, which comes once all that was sent has arrived
	f.sent(stalled, "unmute orders")
	f.sent(quiet, "")
	f.sent(unmuted, "")

	f.key(fyne.KeyEscape)
	mute(stalled, time.Time{})
	f.shows("Muted: orders on 1 of 3 instances")
	f.tap("Unmute")
	f.shows("orders: ")
	f.sent(stalled, "unmute orders")
	f.sent(quiet, "unmute orders")
	f.sent(unmuted, "")
}
