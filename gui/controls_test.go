package gui

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func last(t *testing.T, a *agenttest.Agent) protocol.Command {
	t.Helper()
	commands := a.Commands()
	if len(commands) == 0 {
		t.Fatal("the agent got no command")
	}
	return commands[len(commands)-1]
}

func undersized(f *protocol.Frame) {
	f.Pools[0].Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Summary: "All 4 workers are busy.", Fix: protocol.Patch{MaxWorkers: new(12)}}
}

func TestTypedNonsenseIsNotSent(t *testing.T) {
	a := shop(t)
	f := openOrders(t, a)
	for typed, reason := range map[string]string{"many": `"many"`, "-3": "negative", "": "Not changed"} {
		f.setMax(typed)
		f.shows(reason)
	}
	if got := a.Commands(); len(got) > 0 {
		t.Errorf("the agent got %+v", got)
	}
	f.key(fyne.KeyEscape)
	if got := f.pages.pool.controls.max.Text; got != "4" {
		t.Errorf("after Escape the entry holds %q, want the current 4", got)
	}
}

func TestAdviceFromTheOverviewAsATrial(t *testing.T) {
	a := shop(t)
	a.Step(undersized)
	f := open(t, Options{}, a)
	f.shows("1 in trouble", "All 4 workers are busy.", "Apply max 12")
	f.tap(tryLabel)
	f.shows("on trial for 5 min", "1 on trial")
	if cmd := last(t, a); *cmd.Patch.MaxWorkers != 12 || cmd.For != 5*time.Minute || cmd.Pool != "orders" {
		t.Errorf("the agent got %+v", cmd)
	}

	trial := f.live.Events("orders")[0].Event
	change := *trial.Change
	change.Before, change.After = &protocol.Effect{Arrivals: 60, Successes: 38}, &protocol.Effect{Arrivals: 60, Successes: 59}
	trial.Change = &change
	a.Emit(trial)
	f.tap("orders")
	f.shows(change.Before.String(), change.After.String())
	f.shows("now core 2, max 12")
	f.lacks("Apply max 12")
	if page := f.pages.pool; len(page.charts.marks) != 1 || !page.charts.marks[0].Time.Equal(page.events[0].Time) {
		t.Errorf("the charts mark %v, want the change at %v", page.charts.marks, page.events[0].Time)
	}
	for label, op := range map[string]protocol.Op{"Keep": protocol.OpKeep, "Undo": protocol.OpUndo} {
		f.tap(label)
		f.until(label, func() bool { return last(t, a).Op == op })
		if got := last(t, a).Change; got != trial.ID {
			t.Errorf("%s named change %d, want %d", label, got, trial.ID)
		}
	}
}

func TestDroppingTasksIsConfirmedFirst(t *testing.T) {
	a := shop(t)
	a.Script(func(cmd protocol.Command) agenttest.Answer {
		if cmd.Confirm {
			return agenttest.Answer{}
		}
		return agenttest.Answer{Reply: &protocol.Reply{Drops: 7, Refusal: &protocol.Refusal{Code: protocol.CodeUnconfirmed}}}
	})
	f := openOrders(t, a)
	f.tap("All settings…")
	for range 7 {
		f.win.Canvas().FocusNext()
	}
	f.enter(" 500 MS")
	f.shows("Drop 7 queued tasks?")
	f.key(fyne.KeyReturn) // a second Enter must not drop them
	f.shows("Settings of orders")
	if got := a.Commands(); len(got) != 1 || got[0].Confirm {
		t.Fatalf("before any consent the agent got %+v", got)
	}

	f.tap("Apply")
	f.tap("Drop and apply")
	f.shows("max queue wait off → 500 ms")
	if got := last(t, a).Patch.String(); got != "max queue wait 500 ms" {
		t.Errorf("the patch is %q, want only what was edited", got)
	}
}

func TestRenewalShowsProgress(t *testing.T) {
	a := shop(t)
	a.Step(func(f *protocol.Frame) { f.Pools[0].Workers = 4 })
	f := openOrders(t, a)
	f.tap("Renew workers")
	f.shows("4 workers to go")
	a.Step(func(f *protocol.Frame) { f.Pools[0].RenewalPending, f.Pools[0].Renewed = 1, 3 })
	f.shows("1 worker to go")
	a.Step(func(f *protocol.Frame) { f.Pools[0].RenewalPending, f.Pools[0].Renewed = 0, 4 })
	f.shows("4 workers renewed")
}

func TestViewOnlySendsNothing(t *testing.T) {
	a := shop(t)
	a.Step(undersized)
	f := open(t, Options{})
	f.connectTo(client.Target{Addr: a.Addr(), Token: agenttest.ViewToken})
	f.tap("orders")
	f.shows("view only", "Controls are off")
	for _, label := range []string{"Resize", "Resize queue", "All settings…", "Renew workers", "Apply max 12", tryLabel} {
		if !f.find(label).Disabled {
			t.Errorf("%s can be pressed", label)
		}
	}
	f.press(fyne.KeyL)
	f.press(fyne.KeyJ)
	f.lacks("Waiting for the agent")
}

func TestWorkersStacksAndCancel(t *testing.T) {
	a := shop(t)
	look := func(task, function string) *protocol.Workers {
		return &protocol.Workers{
			Workers: []protocol.Worker{{Name: "orders-1", TaskID: 41, Task: task, Running: 9 * time.Second}},
			Stacks:  []protocol.Stack{{Count: 3, Workers: []string{"orders-1"}, Calls: []protocol.Call{{Func: "shop/db." + function, File: "/src/db.go", Line: 7}}}},
		}
	}
	a.Script(func(protocol.Command) agenttest.Answer {
		return agenttest.Answer{Reply: &protocol.Reply{Workers: look("charge", "Lock")}}
	})
	a.Emit(protocol.Event{Pool: "orders", Stacks: look("refund", "Dial")})
	f := openOrders(t, a)
	f.tap("Workers")
	f.shows("charge", "9 s", "3 workers", "db.Lock", "db.go:7")
	f.tap("Copy stacks")
	if got, want := f.app.Clipboard().Content(), "3 workers: orders-1\nshop/db.Lock\n\t/src/db.go:7\n\n"; got != want {
		t.Errorf("copied %q, want %q", got, want)
	}

	f.tap("Cancel")
	f.tap("Cancel the task")
	f.shows("context is cancelled")
	cancels := 0
	for _, cmd := range a.Commands() {
		if cmd.Op == protocol.OpCancel && cmd.Task == 41 && cmd.Pool == "orders" {
			cancels++
		}
	}
	if cancels != 1 {
		t.Errorf("the agent got %+v, want one cancel of task 41", a.Commands())
	}

	f.press(fyne.Key4)
	f.tap("Show stacks")
	f.shows("refund", "db.Dial")
	if _, ok := f.screen().Find("Cancel"); ok {
		t.Error("a captured task can be cancelled")
	}
}

func TestFleetChangeWithAPartialFailure(t *testing.T) {
	good, refusing, skipped := shop(t), shop(t), shop(t)
	f := openOrders(t, good, refusing, skipped)
	f.shows("3 live", "each core 2, max 4")
	f.setMax("16")
	f.shows("max 4 → 16", "Apply to 3 instances")
	for _, a := range []*agenttest.Agent{good, refusing, skipped} {
		if got := a.Commands(); len(got) != 1 || !got[0].Preview {
			t.Fatalf("before Apply an agent got %+v, want one preview", got)
		}
	}

	refusing.Script(agenttest.Refuse("not today"))
	f.tap("None")
	f.tap("[ ]")
	f.tap("[ ]")
	f.tap("Apply to 2 instances")
	f.shows("Applied to 1 of 2", "refused: not today")
	refusing.Script(nil)
	f.tap("Retry the 1 that failed")
	f.shows("Applied to 2 of 2")
	if g, r, s := len(good.Commands()), len(refusing.Commands()), len(skipped.Commands()); g != 2 || r != 3 || s != 1 {
		t.Errorf("the agents got %d, %d and %d commands, want 2, 3 and 1", g, r, s)
	}

	f.tap("Close")
	f.shows("mostly core 2, max 16")
	f.tap("Instances")
	f.shows("has max 4")
	skipped.Stop()
	f.shows("2 of 3 live")
}
