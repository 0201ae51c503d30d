package viewer

import (
	"cmp"
	"errors"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestRefusedUntilTheTokenIsRight(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	if _, err := m.Connect(client.Target{Addr: "no port"}); err == nil || len(m.Instances()) != 0 {
		t.Errorf("a bad address: %v", err)
	}
	id := must(m.Connect(client.Target{Addr: a.Addr()}))
	err := m.Wait(t.Context())
	if in, _ := m.Instance(id); !errors.Is(err, client.ErrToken) || in.Status != Refused || !in.NeedsToken || len(m.Pools()) != 0 {
		t.Errorf("%v; %+v", err, in)
	}
	for token, controllable := range map[string]bool{agenttest.ViewToken: false, agenttest.Token: true} {
		again := follow(t, m, client.Target{Addr: " HTTP://" + a.Addr(), Token: token})[0]
		if in, _ := m.Instance(id); again != id || in.Controllable() != controllable || in.Label != "shop" {
			t.Errorf("with %s: %+v", token, in)
		}
	}
}

func TestLinkLossIsFilledFromTheAgentsHistory(t *testing.T) {
	t.Parallel()
	for history, wantGaps := range map[time.Duration]int{0: 0, time.Second: 1, -1: 1} {
		a, m := agenttest.Start(t, orders()), New(Options{History: history, Timeout: time.Minute})
		t.Cleanup(m.Close)
		id := follow(t, m, a.Target())[0]
		for _, interrupt := range []func(){func() {}, a.Stop, func() {}} {
			interrupt()
			for range 12 {
				a.Step(steady)
			}
			a.Resume()
			caughtUp(t, m, id, a)
		}
		if n := gaps(t, m.Series("orders", Range{}), 100); n != wantGaps {
			t.Errorf("history %v: %d gaps, want %d", history, n, wantGaps)
		}
	}
}

func TestEventsAndAlerts(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	alert := func(summary string) {
		a.Emit(protocol.Event{Pool: "orders", Alert: &protocol.Alert{Summary: summary}})
	}
	alert("old")
	id := follow(t, m, a.Target())[0]
	trial := a.Emit(protocol.Event{Pool: "mail", Change: &protocol.Change{Status: protocol.OnTrial}})
	trial.Change = &protocol.Change{Status: protocol.Undone}
	a.Emit(trial)
	alert("live")
	a.Step(nil)
	caughtUp(t, m, id, a)
	a.Stop()
	alert("missed")
	a.Step(nil)
	a.Resume()
	caughtUp(t, m, id, a)

	if events := m.Events(""); len(events) != 4 || events[0].String() != "missed" || events[2].Change.Status != protocol.Undone || len(m.Events("mail")) != 1 {
		t.Errorf("events = %v", events)
	}
	if alerts := m.TakeAlerts(); len(alerts) != 2 || alerts[0].String() != "live" || alerts[1].Label != "shop" || m.TakeAlerts() != nil {
		t.Errorf("alerts = %v", alerts)
	}
}

func TestEventLogIsBounded(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start)
	for i := range uint64(maxEvents + 200) {
		f.send(protocol.Message{Event: &protocol.Event{ID: i, Alert: new(protocol.Alert)}})
	}
	if events, alerts := m.Events(""), m.TakeAlerts(); len(events) != maxEvents || events[0].ID != maxEvents+199 || len(alerts) != maxAlerts {
		t.Errorf("%d events, %d alerts", len(events), len(alerts))
	}
	for i := range uint64(2 * maxStacks) {
		f.send(protocol.Message{Event: &protocol.Event{ID: 1e6 + i, Pool: "stuck", Stacks: new(protocol.Workers)}})
	}
	if n := len(m.Events("stuck")); n != maxStacks {
		t.Errorf("%d captured stacks", n)
	}
}

func TestEveryTimeFromAWrongClockIsPutRight(t *testing.T) {
	var got protocol.Message
	receive := new(clock).correcting(func(m protocol.Message) {
		got.Hello, got.Frame, got.Event = cmp.Or(m.Hello, got.Hello), cmp.Or(m.Frame, got.Frame), cmp.Or(m.Event, got.Event)
	})
	ahead := time.Now().Add(3 * time.Hour)
	frame := &protocol.Frame{Time: ahead, Pools: []protocol.Pool{{Jobs: []protocol.Job{{Next: ahead}, {}}}}}
	receive(protocol.Message{Hello: &protocol.Hello{Run: "a", Started: ahead}})
	receive(protocol.Message{Frame: frame})
	receive(protocol.Message{Event: &protocol.Event{
		Time: ahead, Change: &protocol.Change{Until: ahead, Earlier: []protocol.Stage{{Until: ahead, Ended: ahead}}},
		Stacks: &protocol.Workers{Taken: ahead, Workers: []protocol.Worker{{Born: ahead}}},
	}})
	e := got.Event
	for i, moved := range []time.Time{
		got.Hello.Started, got.Frame.Time, got.Frame.Pools[0].Jobs[0].Next,
		e.Time, e.Change.Until, e.Change.Earlier[0].Until, e.Change.Earlier[0].Ended, e.Stacks.Taken, e.Stacks.Workers[0].Born,
	} {
		if time.Since(moved).Abs() > time.Hour {
			t.Errorf("time %d, %v, is not about now", i, moved)
		}
	}
	if !got.Frame.Pools[0].Jobs[1].Next.IsZero() || !frame.Pools[0].Jobs[0].Next.Equal(ahead) {
		t.Error("a zero time moved, or the shared frame changed")
	}
}

func TestARunningTrialOutlastsAFloodOfEvents(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start)
	trial := &protocol.Change{Status: protocol.OnTrial}
	f.send(protocol.Message{Event: &protocol.Event{Run: "ended", Pool: "orders", Change: trial}})
	f.send(protocol.Message{Event: &protocol.Event{Run: "a", Pool: "orders", Change: trial}})
	for i := range uint64(maxEvents) {
		f.send(protocol.Message{Event: &protocol.Event{Run: "a", ID: 1 + i, Change: new(protocol.Change)}})
	}
	if events := m.Events("orders"); len(events) != 1 || events[0].Run != "a" || len(m.Events("")) != maxEvents {
		t.Errorf("of %d events, these are the pool's: %v", len(m.Events("")), events)
	}
}
