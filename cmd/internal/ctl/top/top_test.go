package top

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func watch(t testing.TB, agents ...*agenttest.Agent) *model {
	monitor := viewer.New(viewer.Options{})
	t.Cleanup(monitor.Close)
	for _, a := range agents {
		if _, err := monitor.Connect(a.Target()); err != nil {
			t.Fatal(err)
		}
		a.Run(100*time.Millisecond, nil)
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
		for _, key := range "Ggj\r1G-234567? r\x1b\x1bo/x\r\x1boooo" {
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

func TestKeysChangeNothingWithoutAYes(t *testing.T) {
	for _, tt := range []struct{ keys, sent, screen string }{
		{"ay", "set max 9 0s", "max 4 → 9"},
		{"at", "set max 9 5m0s", "max 4 → 9"},
		{"a\r", "", "y apply"},
		{"an", "", "q quit"},
		{"r3 8\ry", "set core 3, max 8 0s", "core 2 → 3"},
		{"r-1\r", "", "-1 is negative"},
		{"c1k\ry", "set queue 1000 0s", "queue 10 → 1000"},
		{"s--max=6, Keep-Alive 2 min\ry", "set max 6, keep-alive 2 min 0s", "max 4 → 6"},
		{"ssize 6\r", "", "start with the name of a setting"},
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
