package viewer

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// set logs a change of the one pool, and shows it in a frame.
func (f *feed) set(from string, patch protocol.Patch, status protocol.ChangeStatus) {
	old := f.frame.Pools[0].Settings
	c := &protocol.Change{Op: protocol.OpSet, From: from, Old: old, New: patch.Apply(old), Status: status}
	if status == protocol.OnTrial {
		c.Until = f.frame.Time.Add(time.Hour)
	}
	f.send(protocol.Message{Event: &protocol.Event{ID: uint64(len(f.in.events) + 1), Run: f.frame.Run, Time: f.frame.Time, Pool: "orders", Change: c}})
	f.steps(1, func(next *protocol.Frame) {
		if status != protocol.Undone && status != protocol.Lost {
			next.Pools[0].Settings = c.New
		}
	})
}

func (f *feed) restart(p protocol.Pool) {
	f.frame = &protocol.Frame{Run: f.frame.Run + "+", Time: f.frame.Time.Add(time.Second), Pools: []protocol.Pool{p}}
	f.send(protocol.Message{Hello: &protocol.Hello{Name: "shop", Run: f.frame.Run, Started: f.frame.Time}})
	f.send(protocol.Message{Frame: f.frame})
	f.send(protocol.Message{Synced: true})
}

func TestWhatARestartHasLost(t *testing.T) {
	most := func(n int) protocol.Patch { return protocol.Patch{MaxWorkers: &n} }
	kept := func(f *feed, patch protocol.Patch) { f.set("ops", patch, protocol.Applied) }
	released := func(n int) protocol.Pool { p := orders(); p.Settings.MaxWorkers = n; return p }
	for name, tt := range map[string]struct {
		play func(*feed)
		want []string
	}{
		"a kept change and a pause": {func(f *feed) {
			kept(f, most(16))
			kept(f, protocol.Patch{Paused: new(true)})
			f.restart(orders())
			f.restart(orders())
		}, []string{"pause on", "max 16"}},
		"one from before the clock was set back": {func(f *feed) {
			kept(f, most(16))
			f.frame = &protocol.Frame{Run: f.frame.Run, Time: start.Add(-time.Minute)}
			f.restart(orders())
		}, []string{"max 16"}},
		"the later of two": {func(f *feed) { kept(f, most(8)); kept(f, most(16)); f.restart(orders()) }, []string{"max 16"}},
		"what a trial covered": {func(f *feed) {
			f.set("ops", most(8), protocol.Superseded)
			f.set("ops", most(16), protocol.OnTrial)
			f.restart(orders())
		}, []string{"max 8"}},
		"what the agent could not restore": {func(f *feed) { f.set(protocol.FromStateFile, most(16), protocol.Lost) }, []string{"max 16"}},
		"nothing that was undone":          {func(f *feed) { f.set("ops", most(16), protocol.Undone); f.restart(orders()) }, nil},
		"nothing of the application's":     {func(f *feed) { f.set(protocol.FromApplication, most(16), protocol.Applied); f.restart(orders()) }, nil},
		"nothing that the code now has":    {func(f *feed) { kept(f, most(16)); f.restart(released(16)) }, nil},
		"no return to the code":            {func(f *feed) { kept(f, most(16)); kept(f, most(4)); f.restart(released(6)) }, nil},
		"nothing that has been set since":  {func(f *feed) { kept(f, most(16)); f.restart(orders()); kept(f, most(12)) }, nil},
	} {
		f := newFeed(newMonitor(t), "a", start, orders())
		tt.play(f)
		var got []string
		for _, e := range Only(f.m.Events("orders"), Event.IsLost) {
			got = append(got, e.Loss.Patch.String())
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s: lost %q, want %q", name, got, tt.want)
		}
	}
}

func TestARestartIsInTheLogAndADroppedLinkIsNot(t *testing.T) {
	f := newFeed(newMonitor(t), "a", start, orders())
	f.set("ops", protocol.Patch{MaxWorkers: new(16)}, protocol.Applied)
	f.send(protocol.Message{Hello: new(f.in.hello)})
	f.send(protocol.Message{Synced: true})
	f.restart(orders())
	events := f.m.Events("orders")
	if len(events) != 2 || !events[0].IsRestart() || !events[0].Time.Equal(f.frame.Time) || fmt.Sprint(events[0].Restart.Lost) != "map[orders:max 16]" {
		t.Fatalf("the log is %+v", events)
	}
	if soon, later := RecentChange(events, f.frame.Time.Add(10*time.Minute)), RecentChange(events, f.frame.Time.Add(time.Hour)); !soon.Lost() || later != nil {
		t.Errorf("beside the pool there is %v, and an hour later %v", soon, later)
	}
}

func TestAMutedAlertIsNewsOnlyIfItOutlastsTheMute(t *testing.T) {
	f := newFeed(newMonitor(t), "a", start, orders())
	raise := func(id uint64, a protocol.Alert) {
		f.send(protocol.Message{Event: &protocol.Event{ID: id, Run: "a", Time: at(float64(id)), Pool: "orders", Alert: &a}})
	}
	f.steps(1, func(next *protocol.Frame) { next.Pools[0].MutedUntil = at(60) })
	raise(1, protocol.Alert{Kind: protocol.AlertStall, Muted: true})
	raise(2, protocol.Alert{Kind: protocol.AlertQueueWait, Muted: true, Recovered: true})
	if first := FiringFirst(f.m.Events(""))[0]; f.m.TakeAlerts() != nil || first.ID != 1 || !first.MutedUntil.Equal(at(60)) {
		t.Errorf("a muted alert was news, or the first is %+v", first)
	}
	raise(1, protocol.Alert{Kind: protocol.AlertStall})
	if alerts := f.m.TakeAlerts(); len(alerts) != 1 {
		t.Errorf("after the mute the news is %v", alerts)
	}
}
