package top

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func watch(t testing.TB, agents ...*agenttest.Agent) *model {
	monitor := viewer.New(viewer.Options{Timeout: 5 * time.Minute}) // or a pause of the machine would make it stale
	t.Cleanup(monitor.Close)
	for _, a := range agents {
		if _, err := monitor.Connect(a.Target()); err != nil {
			t.Fatal(err)
		}
	}
	if err := monitor.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return newModel(t.Context(), Config{Monitor: monitor, Interval: time.Second})
}

// keyIn types text, and finishes the work that each key starts.
func (m *model) keyIn(text string) {
	for _, r := range text {
		key := tea.KeyPressMsg{Code: r}
		if r >= ' ' {
			key.Text = string(r)
		}
		if _, cmd := m.Update(key); cmd != nil {
			m.Update(cmd())
		}
	}
}

func wantOnScreen(t *testing.T, m *model, parts ...string) {
	t.Helper()
	screen := ansi.Strip(m.View().Content)
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(screen), " "), part) {
			t.Errorf("%q is missing from:\n%s", part, screen)
		}
	}
}

func busy(t testing.TB, pools int) *agenttest.Agent {
	list := make([]protocol.Pool, pools)
	for i := range list {
		list[i] = agenttest.Pool(fmt.Sprintf("pool-%03d", i), 2, 4, 10)
	}
	list[1].Name += strings.Repeat(" 注文\a", 20)
	list[2].Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Summary: strings.Repeat("Too few. ", 20), Fix: protocol.Patch{MaxWorkers: new(9)}}
	a := agenttest.Start(t, list...)
	a.Backfill(8, func(f *protocol.Frame) {
		for i := range f.Pools {
			agenttest.NamedWork(&f.Pools[i], "charge", 10, time.Millisecond, time.Second)
		}
	})
	return a
}

func TestEveryScreenFitsItsTerminal(t *testing.T) {
	m := watch(t, busy(t, 40))
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 200, Height: 70}, {Width: 40, Height: 10}, {Width: 1, Height: 1}} {
		m.Update(size)
		for _, key := range "Ggj\r1G-2345678? r\x1b\x1bo/x\r\x1boooo" {
			m.keyIn(string(key))
			lines := strings.Split(m.View().Content, "\n")
			if len(lines) != size.Height {
				t.Fatalf("%v after %q: %d lines", size, key, len(lines))
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > size.Width || strings.Contains(line, "\a") {
					t.Fatalf("%v after %q: %q", size, key, line)
				}
			}
		}
	}
}

func TestAllOfTheHelpShowsAt80By24(t *testing.T) {
	m := watch(t, busy(t, 3))
	m.keyIn("?")
	for _, k := range keyHelp {
		wantOnScreen(t, m, k[1])
	}
	wantOnScreen(t, m, "have lent a seat.")
}

func TestTheWorkersTabOfASourceOffersNoKeys(t *testing.T) {
	db := agenttest.Pool("db", 2, 4, 10)
	db.Kind, db.Lacks.Ops = "sql", []protocol.Op{protocol.OpWorkers}
	m := watch(t, agenttest.Start(t, db))
	m.keyIn("\r4")
	wantOnScreen(t, m, "8 map A pool of this kind does not report its workers.")
}

func TestTheListStartsAtTroubleAndScrolls(t *testing.T) {
	m := watch(t, busy(t, 40))
	wantOnScreen(t, m, "undersized (pool-002) Too few.", "of 40 pools")
	m.keyIn("G")
	wantOnScreen(t, m, "healthy (pool-039)", "to 40 of 40")
	m.keyIn("/L-01\r")
	wantOnScreen(t, m, "healthy (pool-010)", `with "L-01" in the name`)
	m.keyIn("\r3")
	wantOnScreen(t, m, "charge 100%")
}

func TestChartsPauseAndScroll(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(80, func(f *protocol.Frame) { f.Pools[0].Queued = 7 })
	a.Backfill(80, func(f *protocol.Frame) { f.Pools[0].Queued = 3 })
	m := watch(t, a)
	wantOnScreen(t, m, "queued tasks 3 ")
	m.keyIn("{]]")
	wantOnScreen(t, m, "queued tasks 7 ", "paused")
	m.keyIn("p")
	wantOnScreen(t, m, "queued tasks 3 ")
}

func TestChartsLeaveRoomForAllOfTheVerdict(t *testing.T) {
	p := agenttest.Pool("search", 0, 200, 10)
	p.Adaptive = protocol.Adaptive{Limit: 8, Settled: 8, Previous: 20, Reason: "saturated"}
	p.Diagnosis = protocol.Diagnosis{Verdict: protocol.Saturated, Summary: strings.Repeat("It is full. ", 15), Advice: strings.Repeat("Send it less. ", 15)}
	m := watch(t, agenttest.Start(t, p))
	m.keyIn("\r")
	for height := 24; height <= 40; height++ {
		m.Update(tea.WindowSizeMsg{Width: 80, Height: height})
		wantOnScreen(t, m, "p99 run time", "fewer workers got as much done.")
	}
}

func TestKeysChangeNothingWithoutAYes(t *testing.T) {
	for _, tt := range []struct{ keys, sent, screen string }{
		{"ay", "set max 9 0s", "max 4 → 9"},
		{"at", "set max 9 5m0s", "max 4 → 9"},
		{"a\r", "", "y apply"},
		{"an", "", "q quit"},
		{"r3 8\ry", "set core 3, max 8 0s", "core 2 → 3"},
		{"r-1\r", "", "give 1 to 64"},
		{"c1k\ry", "set queue 1000 0s", "queue 10 → 1000"},
		{"s--max=6, Keep-Alive 2 min\ry", "set max 6, keep-alive 2 min 0s", "max 4 → 6"},
		{"ssize 6\r", "", "no setting is named"},
		{"ny", "renew no change 0s", "renew workers"},
		{"u", "", "no change to undo"},
	} {
		t.Run(tt.keys, func(t *testing.T) {
			a := busy(t, 3)
			m := watch(t, a)
			m.keyIn(tt.keys)
			var sent string
			for _, c := range a.Commands() {
				if !c.Preview {
					sent += fmt.Sprint(c.Op, " ", c.Patch, " ", c.For)
				}
			}
			if sent != tt.sent {
				t.Errorf("sent %q, want %q", sent, tt.sent)
			}
			wantOnScreen(t, m, tt.screen)
		})
	}
}

func TestAPartialFailureIsRetried(t *testing.T) {
	good, bad := busy(t, 3), busy(t, 3)
	m := watch(t, good, bad)
	m.keyIn("r8\r")
	wantOnScreen(t, m, "would apply to 2 of 2")
	bad.Script(agenttest.Refuse("not now"))
	m.keyIn("y")
	wantOnScreen(t, m, "FAILED", "not now", "try the failed ones again")
	bad.Script(nil)
	m.keyIn("y")
	wantOnScreen(t, m, "applied to 2 of 2")
	if n := len(good.Commands()); n != 2 {
		t.Errorf("the good instance got %d commands, want a preview and a change", n)
	}
}

func BenchmarkRedraw(b *testing.B) {
	for _, pools := range []int{50, 500} {
		b.Run(fmt.Sprint(pools), func(b *testing.B) {
			m := watch(b, busy(b, pools))
			m.Update(tea.WindowSizeMsg{Width: 200, Height: 60})
			for b.Loop() {
				m.Update(tick{})
				m.View()
			}
		})
	}
}

// await returns once the monitor has a's newest frame. The screen is not redrawn.
func await(t *testing.T, m *model, a *agenttest.Agent) {
	t.Helper()
	newest := a.Frame()
	agenttest.Eventually(t, "the monitor has the frame", func() bool {
		in := m.Monitor.Instances()[0]
		return in.Status == viewer.Live && in.Frame.Run == newest.Run && in.Frame.Seq >= newest.Seq
	})
}

func changesSent(a *agenttest.Agent) []protocol.Command {
	return slices.DeleteFunc(a.Commands(), func(c protocol.Command) bool { return c.Preview || !c.Op.Info().Changes })
}

func TestFailuresShowAt80By24WhateverTheNames(t *testing.T) {
	long := strings.Repeat("payments-reconciliation-", 4)
	p := agenttest.Pool(long+"eu", 1000, 20_000, 99_999)
	p.Diagnosis.Verdict, p.Active, p.Waiting, p.Queued = protocol.MaxUnreachable, 19_999, 250, 99_998
	a := agenttest.Start(t, p)
	a.Backfill(8, func(f *protocol.Frame) {
		agenttest.NamedWork(&f.Pools[0], long, 1000, time.Minute+time.Second, time.Minute+time.Second)
	})
	m := watch(t, a)
	wantOnScreen(t, m, "FAIL/S SHED/S", "-eu max-unreachable")
	m.keyIn("\r3")
	wantOnScreen(t, m, "FAIL/S SHED/S", "WORKERS", "FAILED SHED")
}

func TestAKeyActsOnWhatTheScreenShowed(t *testing.T) {
	a := busy(t, 3)
	m := watch(t, a)
	a.Step(func(f *protocol.Frame) { f.Pools[2].Diagnosis.Fix = protocol.Patch{MaxWorkers: new(30)} })
	await(t, m, a)
	m.keyIn("at")
	await(t, m, a)
	m.Update(tick{})
	wantOnScreen(t, m, "max 4 → 9: on trial", "K keeps, u undoes")

	a.Emit(protocol.Event{Pool: "pool-002", Change: &protocol.Change{Op: protocol.OpSet, Status: protocol.OnTrial, New: protocol.Settings{QueueCapacity: 5}}})
	a.Step(nil)
	await(t, m, a)
	m.keyIn("uy")
	if sent := changesSent(a); len(sent) != 2 || *sent[0].Patch.MaxWorkers != 9 || sent[1].Change != 1 {
		t.Errorf("sent %+v, want max 9 and the undo of change 1", sent)
	}
}

func TestATrialIsGoneAfterARestart(t *testing.T) {
	a := busy(t, 3)
	m := watch(t, a)
	m.keyIn("at")
	await(t, m, a)
	m.Update(tick{})
	wantOnScreen(t, m, "K keeps")
	a.Restart()
	await(t, m, a)
	m.Update(tick{})
	m.keyIn("K")
	wantOnScreen(t, m, "no change on trial")
	if screen := ansi.Strip(m.View().Content); strings.Contains(screen, "K keeps") {
		t.Errorf("the trial is still on show:\n%s", screen)
	}
}

func TestOnlyATaskOnShowCanBeCancelled(t *testing.T) {
	a := busy(t, 3)
	a.Script(func(protocol.Command) agenttest.Answer {
		return agenttest.Answer{Reply: &protocol.Reply{Workers: &protocol.Workers{Workers: []protocol.Worker{{TaskID: 7, Task: "export"}}}}}
	})
	m := watch(t, a)
	m.keyIn("x8\r")
	wantOnScreen(t, m, "no worker on show has task 8")
	m.keyIn("x7\r")
	wantOnScreen(t, m, "cancel task 7 (export)")
	a.Restart() // another task may have that ID now
	await(t, m, a)
	m.keyIn("y")
	if wantOnScreen(t, m, "restarted"); len(changesSent(a)) > 0 {
		t.Errorf("sent %+v", changesSent(a))
	}
}

func TestADoubledYesDoesNotConsentToAnUnreadRisk(t *testing.T) {
	a := busy(t, 3)
	m := watch(t, a)
	m.keyIn("r8\r")
	a.Script(func(protocol.Command) agenttest.Answer {
		return agenttest.Answer{Reply: &protocol.Reply{Drops: 3, Refusal: wire.Refuse(protocol.CodeUnconfirmed, "it would drop 3")}}
	})
	pressed := time.Now()
	m.now = func() time.Time { return pressed }
	m.keyIn("yy")
	wantOnScreen(t, m, "it would drop 3", "y go ahead")
	pressed = pressed.Add(readingTime)
	m.keyIn("y")
	if sent := changesSent(a); len(sent) != 2 || sent[0].Confirm || !sent[1].Confirm {
		t.Errorf("sent %+v", sent)
	}
}

func TestKeysLimitPauseAndCancelByName(t *testing.T) {
	a := busy(t, 3)
	m := watch(t, a)
	m.keyIn("lcharg\r")
	wantOnScreen(t, m, `did you mean "charge"`)
	m.keyIn("l CHARGE\r2\ry" + "Py" + "slimit charge=3, max=7\ry" + "Xcharge\r10s\r")
	var got []string
	for _, c := range a.Commands() {
		if !c.Preview || c.Op == protocol.OpCancelTasks {
			got = append(got, fmt.Sprint(c.Op, " ", c.Patch, " ", c.Name, " ", c.OlderThan))
		}
	}
	want := []string{`set limit of "charge" 2  0s`, "set pause on  0s", `set max 7, limit of "charge" 3  0s`, "cancel-tasks no change charge 10s"}
	if !slices.Equal(got, want) {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestTheListStartsAtTheWorstTrouble(t *testing.T) {
	mild, grave := agenttest.Pool("a", 1, 1, 1), agenttest.Pool("b", 1, 1, 1)
	mild.Diagnosis.Verdict, grave.Diagnosis.Verdict = protocol.Undersized, protocol.Stuck
	if m := watch(t, agenttest.Start(t, mild, grave)); m.selected.Name != "b" {
		t.Errorf("it starts at %v", m.selected)
	}
}

func TestTopLeadsWithTheCauseAndKeepsItsCureFromAnyPoolThatItHoldsUp(t *testing.T) {
	a := agenttest.Start(t, agenttest.Bottleneck()...)
	a.Backfill(4, func(*protocol.Frame) {})
	m := watch(t, a)
	wantOnScreen(t, m, "store holds up api and render.", "undersized (store)")
	m.keyIn("\rr")
	wantOnScreen(t, m, "in use", "mean wait", "store has max 4. New MAX:")
	m.keyIn("\x1b\x1bga")
	wantOnScreen(t, m, "downstream (api)", "store on ", "max 4 → 20")
	m.keyIn("t")
	agenttest.Eventually(t, "the trial is on show", func() bool {
		m.refresh()
		return m.recent.OnTrial()
	})
	m.keyIn("Ky\r8")
	wantOnScreen(t, m, "└─ store")
	if sent := a.Commands(); sent[len(sent)-1].Op != protocol.OpKeep || sent[len(sent)-1].Pool != "store" {
		t.Errorf("it sent %+v", sent)
	}
}
