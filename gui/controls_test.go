package gui

import (
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestTypedNonsenseIsNotSentAndGetsTheLimitsThatApply(t *testing.T) {
	a := shop(t)
	edit(a, func(p *protocol.Pool) { p.Limits.MaxWorkers = 64 })
	f := openOrders(t, a)
	for typed, reason := range map[string]string{"many": `"many"`, "-3": "1 to 64", "99999999999": "1 to 64", "": "Not changed"} {
		f.setMax(typed)
		f.shows(reason)
		f.key(fyne.KeyEscape)
		f.lacks("Not changed")
		f.reads("max", "4")
	}
	f.sent(a, "")
}

func TestEscapeTakesBackOnlyTheTyping(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.chooseTrial("5 min trial")
	f.typeMax("61")
	f.key(fyne.KeyEscape)
	f.setMax("16")
	f.sent(a, "set orders max 16 for 5m0s")
}

func TestAllSettingsKeepsTheTrialThatWasChosen(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.chooseTrial("1 min trial")
	f.tap("All settings…")
	f.enter("3")
	f.sent(a, "set orders core 3 for 1m0s")
}

func TestTypingStaysWithItsPoolAndInstance(t *testing.T) {
	first, second := shop(t), shop(t)
	f := open(t, Options{}, first, second)
	f.key(fyne.KeyPageDown)
	f.tap("orders")
	f.typeMax("16")
	f.live.Remove(f.live.Instances()[0].ID)
	f.shows("LAST MINUTE") // the overview, and not the other instance's pool
	f.key(fyne.KeyReturn)
	f.tap("orders")
	f.reads("max", "4")
	f.sent(second, "")
}

func TestSizeIsCurrentOnlyOnceConfirmed(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	firstLink := f.live.Instances()[0].Since
	for _, tt := range []struct {
		script agenttest.Script
		reason string
	}{
		{agenttest.Refuse("16 is above this app's limit"), "Not changed: 16 is above this app's limit"},
		{agenttest.Drop, "link dropped"},
	} {
		a.Script(tt.script)
		f.setMax("16")
		f.shows("Waiting for the agent", "core 2, max 4", tt.reason, "now core 2, max 4")
		f.lacks("max 16")
	}
	a.Script(nil)
	f.until("a new link", func() bool { in := f.live.Instances()[0]; return in.Controllable() && in.Since.After(firstLink) })
	f.tap("Resize")
	f.shows("orders: max 4 → 16", "now core 2, max 16")
}

func TestChangeByAnotherLeavesTypingAlone(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.press(fyne.KeyU)
	f.typeIn("77")
	edit(a, func(p *protocol.Pool) { p.Settings.MaxWorkers, p.Settings.QueueCapacity = 6, 20 })
	f.shows("now core 2, max 6")
	f.reads("max", "6")
	f.reads("now 20", "77")
}

func TestRiskyChangeIsConfirmedFirst(t *testing.T) {
	for risk, reply := range map[string]protocol.Reply{
		"drops 7 queued tasks":        {Drops: 7},
		"has never dropped its tasks": {Warning: "this pool has never dropped its tasks"},
	} {
		a := shop(t)
		a.Script(needsConsent(reply))
		f := openOrders(t, a)
		f.tap("All settings…")
		f.win.Canvas().Focus(f.inputOf("Max queue wait"))
		f.enter(" 500 MS")
		f.shows(risk)
		f.key(fyne.KeyReturn) // a second Enter must not agree
		f.shows("Settings of orders")
		f.sent(a, "set orders max queue wait 500 ms")

		f.tap("Apply")
		f.shows(risk)
		f.agree()
		f.shows("max queue wait off → 500 ms")
		f.sent(a, "set orders max queue wait 500 ms; set orders max queue wait 500 ms; set orders max queue wait 500 ms confirmed")
	}
}

func needsConsent(risk protocol.Reply) agenttest.Script {
	return func(cmd protocol.Command) agenttest.Answer {
		if cmd.Confirm {
			return agenttest.Answer{}
		}
		reply := risk
		if !cmd.Preview {
			reply.Refusal = &protocol.Refusal{Code: protocol.CodeUnconfirmed, Reason: "confirm it"}
		}
		return agenttest.Answer{Reply: &reply}
	}
}

// agree presses a dialog's last button.
func (f *fixture) agree() {
	buttons := all[*kit.Button](f)
	f.tap(buttons[len(buttons)-1].Text)
}

// inputOf returns the input that follows a label in a dialog.
func (f *fixture) inputOf(label string) fyne.Focusable {
	f.t.Helper()
	objects := all[fyne.CanvasObject](f)
	at := slices.IndexFunc(objects, func(o fyne.CanvasObject) bool { text, ok := o.(*kit.Text); return ok && text.String() == label })
	for _, o := range objects[max(at, 0):] {
		if input, ok := o.(fyne.Focusable); ok && at >= 0 {
			return input
		}
	}
	f.t.Fatalf("no input is labelled %q: %s", label, f.screen())
	return nil
}

func TestLockedSettingsAreShownAsSuchAndNeverSent(t *testing.T) {
	a := shop(t)
	edit(a, func(p *protocol.Pool) {
		p.Locked = []protocol.SettingKey{protocol.SettingCore, protocol.SettingQueue, protocol.SettingRejection}
	})
	f := openOrders(t, a)
	f.shows("core · locked", "now 10 · locked", "abort · locked")
	if !f.find("Resize queue").Disabled {
		t.Error("a locked queue can be resized")
	}
	f.press(fyne.KeyR)
	f.enter("16")
	f.sent(a, "set orders max 16")
	f.tap("All settings…")
	f.reads("Rejection", "abort", "Locked by the app.")
	if !f.find("abort").Disabled {
		t.Error("a locked policy can be chosen")
	}
}

func TestRenewalShowsProgress(t *testing.T) {
	a := shop(t)
	edit(a, func(p *protocol.Pool) { p.Workers = 4 })
	f := openOrders(t, a)
	f.tap("Renew workers")
	f.shows("4 workers to go")
	edit(a, func(p *protocol.Pool) { p.RenewalPending, p.Renewed = 1, 3 })
	f.shows("1 worker to go")
	edit(a, func(p *protocol.Pool) { p.RenewalPending, p.Renewed = 0, 4 })
	f.shows("4 workers renewed")
}

func TestAnswerFollowsTheUserToAnotherPage(t *testing.T) {
	a := shop(t)
	a.Script(agenttest.Refuse("not today"))
	f := openOrders(t, a)
	f.setMax("16")
	f.press(fyne.Key1)
	f.shows("Not changed: not today")
}

func TestViewOnlySendsNothing(t *testing.T) {
	a := shop(t)
	advise(a, 12)
	f := open(t, Options{Targets: []client.Target{{Addr: a.Addr(), Token: agenttest.ViewToken}}})
	f.tap("orders")
	f.shows("view only", "Controls are off")
	for _, label := range []string{"Resize", "Resize queue", "All settings…", "Renew workers", "Apply max 12", part.TryLabel} {
		if !f.find(label).Disabled {
			t.Errorf("%s can be pressed", label)
		}
	}
	f.press(fyne.KeyL)
	f.press(fyne.KeyJ)
	f.lacks("Waiting for the agent")
}

func TestRestartWithAResizeUnanswered(t *testing.T) {
	a := shop(t)
	edit(a, func(p *protocol.Pool) { p.Settings.MaxWorkers = 8 })
	f := openOrders(t, a)
	f.shows("now core 2, max 8")
	resize := f.find("Resize").At
	a.Script(agenttest.Silent)
	f.setMax("16")
	f.sent(a, "set orders max 16")

	a.Stop()
	f.shows("may or may not have taken effect", "These figures are from", "stale", "Controls are off", "was core 2, max 8")
	if now := f.find("Resize"); !now.Disabled || now.At != resize {
		t.Errorf("while the link is down Resize is %+v, want it off and still at %v", now, resize)
	}

	a.Restart()
	f.shows("now core 2, max 4")
	f.lacks("These figures are from")
	pass(a, 5*time.Second)
	throughput := &all[*kit.Chart](f)[2].Plot
	f.until("a gap with samples after it", func() bool {
		i := slices.Index(throughput.Gaps, true)
		return i > 0 && i < len(throughput.Gaps)-1
	})
	if done := throughput.Series[1].Values; slices.ContainsFunc(done, func(rate float32) bool { return rate < 0 || rate > 41 }) {
		t.Errorf("a steady 40/s is drawn as %v", done)
	}
}

func TestSettingsTypedForOneRunAreNotSentToTheNext(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	f.tap("All settings…")
	a.Restart()
	f.catchUp(a)
	f.enter("3")
	f.shows("restarted")
	f.sent(a, "")
}
