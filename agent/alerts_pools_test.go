package agent

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// alertsWhile returns the alerts that the pools raise while load runs, which
// must be in a synctest bubble.
func alertsWhile(t *testing.T, alerts Alerts, load func(*Agent), pools ...pool.Service) (raised []Alert) {
	t.Helper()
	var mu sync.Mutex
	alerts.OnAlert = func(a Alert) {
		mu.Lock()
		defer mu.Unlock()
		if !a.Recovered {
			raised = append(raised, a)
		}
	}
	a, err := New(Config{Alerts: alerts, Logger: slog.New(slog.DiscardHandler)}, pools...)
	if err != nil {
		t.Fatal(err)
	}
	load(a)
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	return raised
}

func silentPool(t *testing.T, name string, c pool.Config) *pool.Pool {
	c.OnError = func(error) {}
	p, err := pool.New(name, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.ShutdownNow(); <-p.Done() })
	return p
}

func submitEvery(t *testing.T, p *pool.Pool, gap time.Duration, n int, task pool.Task) {
	for range n {
		if err := p.Execute(t.Context(), task); err != nil {
			t.Fatal(err)
		}
		time.Sleep(gap)
	}
}

func taking(d time.Duration) pool.Task {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
		return nil
	}
}

func TestFailingRaisesAnAlertThatQuotesNoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const private = "no card for ann@example.com"
		p := silentPool(t, "pay", pool.Fixed(4, 100))
		raised := alertsWhile(t, Alerts{}, func(a *Agent) {
			submitEvery(t, p, 100*time.Millisecond, 100, func(context.Context) error { return errors.New(private) })
			if d, _ := a.Diagnosis("pay"); !strings.Contains(d.Advice, private) {
				t.Errorf("a viewer gets %+v", d)
			}
		}, p)
		if len(raised) != 1 || raised[0].Verdict != protocol.Failing || strings.Contains(raised[0].String(), private) {
			t.Errorf("got %+v", raised)
		}
	})
}

func TestHungWorkersRaiseAnAlertAndAStreamDoesNot(t *testing.T) {
	for hung, want := range map[int]int{1: 0, 6: 1} {
		synctest.Test(t, func(t *testing.T) {
			p := silentPool(t, "api", pool.Fixed(8, 100))
			raised := alertsWhile(t, Alerts{}, func(*Agent) {
				submitEvery(t, p, 100*time.Millisecond, 50, taking(time.Millisecond))
				submitEvery(t, p, 0, hung, taking(time.Hour))
				submitEvery(t, p, 100*time.Millisecond, 100, taking(time.Millisecond))
			}, p)
			if len(raised) != want || want > 0 && raised[0].Verdict != protocol.HungWorkers {
				t.Errorf("with %d of 8 workers held, got %+v", hung, raised)
			}
		})
	}
}

func TestAPoolHasAlertSettingsOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alerts := Alerts{Pools: map[string]Alerts{
			"import":  {QueueWait: -1, Mute: []protocol.Verdict{protocol.Undersized}},
			"patient": {QueueWait: time.Hour},
			"off":     {Off: true},
		}}
		var pools []pool.Service
		for _, name := range []string{"import", "patient", "off", "plain"} {
			p := silentPool(t, name, pool.Fixed(4, 5000))
			submitEvery(t, p, 0, 3000, taking(100*time.Millisecond))
			pools = append(pools, p)
		}
		var got []string
		for _, a := range alertsWhile(t, alerts, func(*Agent) { time.Sleep(20 * time.Second) }, pools...) {
			got = append(got, a.Pool+" "+string(a.Kind))
		}
		slices.Sort(got)
		if want := []string{"patient verdict", "plain queue-wait", "plain verdict"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestMistakenAlertSettingsAreRefused(t *testing.T) {
	for says, own := range map[string]Alerts{
		`Alerts.Pools["mail"].Rejections (5) is a share`:                    {Rejections: 5},
		`Alerts.Pools["mail"].Mute has "under-sized", which is none of the`: {Mute: []protocol.Verdict{"under-sized"}},
		"set Pools, OnAlert and the webhook in Alerts itself":               {Webhook: "https://chat.test/"},
	} {
		_, err := New(Config{Alerts: Alerts{Pools: map[string]Alerts{"mail": own}}})
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want it to say %s", err, says)
		}
	}
}
