package agent

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A muting is an application whose queue can be made to wait, and what its receiver was told.
type muting struct {
	*life
	cure context.CancelFunc

	mu   sync.Mutex
	told []string
}

func (m *muting) jam() {
	var jammed context.Context
	jammed, m.cure = context.WithCancel(m.t.Context())
	for range 2 {
		check(m.orders.Execute(context.Background(), func(context.Context) error { return held(jammed) }))
	}
}

func (m *muting) mute(length time.Duration) {
	m.do(protocol.Command{Op: protocol.OpMute, Length: length})
}

func (m *muting) after(d time.Duration, want ...string) {
	m.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(m.told, want) {
		m.t.Fatalf("the receiver was told %q, want %q", m.told, want)
	}
	m.told = nil
}

func TestMuting(t *testing.T) {
	const alert, recovery = "queue-wait false", "queue-wait true"
	for name, play := range map[string]func(*muting){
		"an alert that comes and goes is only logged": func(m *muting) {
			m.mute(5 * time.Minute)
			m.jam()
			m.after(time.Minute)
			m.cure()
			m.after(5 * time.Minute)
			m.wantLog(`change="mute alerts for 5 min" from=tester`, "alert while muted", "recovered while muted", `from=agent note="the mute ran its time"`)
		},
		"one that outlasts the mute is sent then": func(m *muting) {
			m.mute(time.Minute)
			m.jam()
			m.after(59 * time.Second)
			m.after(2*time.Second, alert)
			m.cure()
			m.after(time.Minute, recovery)
		},
		"one that was sent has its recovery": func(m *muting) {
			m.jam()
			m.after(20*time.Second, alert)
			m.mute(time.Hour)
			m.cure()
			m.after(time.Minute, recovery)
		},
		"it can be ended early, and twice": func(m *muting) {
			m.mute(time.Hour)
			m.jam()
			m.after(time.Minute)
			if until := m.Samples()[0].MutedUntil; time.Until(until) != 59*time.Minute {
				m.t.Errorf("it is shown as muted until %v", until)
			}
			m.do(protocol.Command{Op: protocol.OpUnmute})
			m.do(protocol.Command{Op: protocol.OpUnmute})
			m.after(time.Second, alert)
		},
		"it needs a length, of a day at most": func(m *muting) {
			for _, length := range []time.Duration{0, -time.Hour, 25 * time.Hour} {
				if m.watch.Do(m.t.Context(), protocol.Command{Op: protocol.OpMute, Pool: "orders", Length: length}, "tester").Refusal == nil {
					m.t.Errorf("a mute of %v was taken", length)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := new(muting)
				m.life = begin(t, Config{Interval: time.Second, Alerts: Alerts{NoVerdicts: true, Stall: -1, OnAlert: func(a Alert) {
					m.mu.Lock()
					defer m.mu.Unlock()
					m.told = append(m.told, fmt.Sprint(a.Kind, " ", a.Recovered))
				}}}, pool.Fixed(1, 10))
				play(m)
			})
		})
	}
}
