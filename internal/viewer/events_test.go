package viewer

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// resized returns the log's entry for a change of max.
func resized(run string, id uint64, when time.Time, from, to int, status protocol.ChangeStatus) *protocol.Event {
	return &protocol.Event{ID: id, Run: run, Time: when, Pool: "orders", Change: &protocol.Change{
		Op: protocol.OpSet, From: "ann", Old: protocol.Settings{MaxWorkers: from}, New: protocol.Settings{MaxWorkers: to}, Status: status,
	}}
}

func TestTrialsAndAlertsEndWithTheirRun(t *testing.T) {
	m := New(Options{})
	f := newFeed(m, "a", start, orders())
	f.send(protocol.Message{Event: resized("a", 1, start, 4, 8, protocol.OnTrial)})
	f.send(protocol.Message{Event: &protocol.Event{ID: 2, Run: "a", Time: start, Pool: "orders", Alert: new(protocol.Alert)}})
	if events := m.Events("orders"); !events[0].Firing || !RecentChange(events, start).OnTrial() {
		t.Fatalf("before the restart: %+v", events)
	}
	f.greet(func(h *protocol.Hello) { h.Run = "next" })
	if events := m.Events("orders"); events[0].Firing || RecentChange(events, start) != nil || NewestInForce(events) != nil {
		t.Errorf("after it: %+v", events)
	}
}

func TestARolloutIsOneOrderAndNoLookalike(t *testing.T) {
	byApplication := resized("b", 1, at(3599), 4, 8, protocol.Applied)
	byApplication.Change.From = protocol.FromApplication
	coreAlone := resized("b", 1, at(3599), 8, 8, protocol.Applied)
	coreAlone.Change.Old.CoreWorkers = 2
	for name, tt := range map[string]struct {
		other *protocol.Event
		want  int
	}{
		"its own advice, at once": {resized("b", 1, at(3599), 6, 20, protocol.Applied), 2},
		"what it lacked of it":    {coreAlone, 2},
		"what it had on trial":    {resized("b", 1, at(3601), 8, 8, protocol.Applied), 2},
		"the same, in a retry":    {resized("b", 1, at(3630), 8, 8, protocol.Applied), 2},
		"something else on trial": {resized("b", 1, at(3601), 20, 20, protocol.Applied), 1},
		"a retry":                 {resized("b", 1, at(3570), 4, 8, protocol.Applied), 2},
		"another value, earlier":  {resized("b", 1, at(3570), 4, 20, protocol.Applied), 1},
		"the same, an hour ago":   {resized("b", 1, at(0), 4, 8, protocol.Applied), 1},
		"the application's own":   {byApplication, 1},
	} {
		m := New(Options{})
		newFeed(m, "a", start, orders()).send(protocol.Message{Event: resized("a", 1, at(3600), 4, 8, protocol.Applied)})
		newFeed(m, "b", start, orders()).send(protocol.Message{Event: tt.other})
		if got := NewestInForce(m.Events("orders")); len(got) != tt.want {
			t.Errorf("%s: the rollout has %d instances, want %d", name, len(got), tt.want)
		}
	}
}

// The recording begins after the trial, from 10 s to 20 s, has ended.
func TestScrubbingIntoATrialShowsItOnTrial(t *testing.T) {
	for _, olderAgent := range []bool{false, true} {
		trial, undo := resized("a", 1, at(10), 4, 8, protocol.OnTrial), resized("a", 2, at(20), 8, 4, protocol.Applied)
		trial.Change.Until, undo.Change.Op, undo.Change.Undoes = at(20), protocol.OpUndo, 1
		if trial.Change.SetStatus(protocol.Undone, "it ran out", at(20)); olderAgent {
			trial.Change.Earlier = nil
		}
		path := filepath.Join(t.TempDir(), "late")
		w := must(record.Create(path))
		s, f := w.Stream(), &protocol.Frame{Run: "a", Time: start, Pools: []protocol.Pool{orders()}}
		messages := []protocol.Message{{Hello: &protocol.Hello{Run: "a", Interval: agenttest.Interval}}, {Event: trial}, {Event: undo}}
		for range 120 {
			f = agenttest.Next(f)
			if f.Pools[0].Settings.MaxWorkers = 4; f.Time.After(at(10)) && !f.Time.After(at(20)) {
				f.Pools[0].Settings.MaxWorkers = 8
			}
			messages = append(messages, protocol.Message{Frame: f})
		}
		for _, msg := range messages {
			_ = s.Write(msg) // Close has the error
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		p := openReplay(t, path)
		for _, second := range []float64{15, 25, 10, 19} {
			if err := p.Seek(at(second)); err != nil {
				t.Fatal(err)
			}
			r := RecentChange(p.Events("orders"), p.Now())
			if during := second < 20; len(r) != 1 || r.OnTrial() != during || (r[0].Change.Note == "") != during || r[0].CanKeep() {
				t.Errorf("older agent %v, at %v s: %+v", olderAgent, second, r)
			}
		}
	}
}

func TestUptimeIsRightThoughTheAgentsClockIsNot(t *testing.T) {
	t.Parallel()
	for _, ahead := range []time.Duration{time.Hour, -time.Hour} {
		a, m := agenttest.Start(t, orders()), newMonitor(t)
		a.Backfill(40, steady)
		a.Pose("shop", ahead)
		follow(t, m, a.Target())
		r, path := startRecording(t, m)
		if err := errors.Join(r.Wait(t.Context()), r.Close()); err != nil {
			t.Fatal(err)
		}
		for _, in := range []Instance{m.Instances()[0], openReplay(t, path).Instances()[0]} {
			if up, known := in.Uptime(); up != 10*time.Second || !known {
				t.Errorf("%v ahead, recorded %v: up %v", ahead, in.Recorded, up)
			}
		}
	}
}

func TestAnAgentThatSamplesSeldomHasNoWrongClock(t *testing.T) {
	var c clock
	c.measure(protocol.Message{Hello: &protocol.Hello{Run: "a", Interval: time.Hour}})
	if skew := c.measure(protocol.Message{Frame: &protocol.Frame{Time: time.Now().Add(-time.Minute)}}); skew != 0 {
		t.Errorf("the skew is %v", skew)
	}
}

func TestAnOlderAgentsCancelledTaskIsMarkedFromItsLog(t *testing.T) {
	t.Parallel()
	old := orders()
	old.Revision = 0
	a, m := agenttest.Start(t, old), newMonitor(t)
	a.Emit(protocol.Event{Pool: "orders", Change: &protocol.Change{Op: protocol.OpCancel, Note: "task 12 (export) on orders-1, after 3 s"}})
	a.Script(func(protocol.Command) agenttest.Answer {
		return agenttest.Answer{Reply: &protocol.Reply{Workers: &protocol.Workers{Workers: []protocol.Worker{{TaskID: 12}, {TaskID: 1}}}}}
	})
	follow(t, m, a.Target())
	if w := m.Look(t.Context(), poolOf(t, m).Members...)[0].Workers.Workers; !w[0].CancelRequested || w[1].CancelRequested {
		t.Errorf("workers = %+v", w)
	}
}

func TestAFrameThatComesWithinALongTimeoutShowsNoWrongClock(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	a.Pose("shop", -time.Minute)
	if in, _ := m.Instance(follow(t, m, a.Target())[0]); !in.Frame.Time.Equal(a.Frame().Time) {
		t.Errorf("the frame's time was moved by %v", in.Frame.Time.Sub(a.Frame().Time))
	}
}

func TestChartsMarkAChangeButNotAMute(t *testing.T) {
	t.Parallel()
	a, m := agenttest.Start(t, orders()), newMonitor(t)
	for _, op := range []protocol.Op{protocol.OpMute, protocol.OpRenew, protocol.OpUnmute} {
		a.Emit(protocol.Event{Pool: "orders", Change: &protocol.Change{Op: op}})
	}
	follow(t, m, a.Target())
	if marks := m.Marks(new(poolOf(t, m))); len(marks) != 1 || marks[0].Change.Op != protocol.OpRenew {
		t.Errorf("marks = %v", marks)
	}
}
