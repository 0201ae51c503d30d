package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// jammed returns a pool in which a task waits until the pool is shut down.
func jammed(t *testing.T, name string) *pool.Pool {
	p := newPool(t, name, pool.Fixed(1, 1))
	check(errors.Join(p.Execute(t.Context(), held), p.Execute(t.Context(), held)))
	return p
}

var waitsOnly = Alerts{NoVerdicts: true, Stall: -1}

func TestAnAlertAndItsRecoveryReachEveryReceiver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const name = "a \"<!channel>\"\n"
		var (
			log, posts journal
			tries      atomic.Int32
		)
		calls := make(chan Alert, 10)
		alerts := waitsOnly
		alerts.OnAlert = func(a Alert) { calls <- a }
		alerts.Webhook = "https://chat.test/secret"
		alerts.WebhookClient = &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			if tries.Add(1) == 1 {
				return &http.Response{StatusCode: http.StatusBadGateway}, nil
			}
			_, err := io.Copy(&posts, r.Body)
			return &http.Response{StatusCode: http.StatusOK}, err
		})}
		p := jammed(t, name)
		n := newNetwork(t, Config{Name: "shop", Alerts: alerts, Logger: log.logger()}, p)
		viewer := n.connect("", 0)
		for _, recovered := range []bool{false, true} {
			viewer.until(func(m protocol.Message) bool {
				return m.Event != nil && m.Event.Alert != nil && m.Event.Alert.Recovered == recovered
			})
			if a := <-calls; a.App != "shop" || a.Pool != name || a.Kind != protocol.AlertQueueWait || a.Recovered != recovered {
				t.Errorf("OnAlert got %+v", a)
			}
			p.ShutdownNow()
		}
		check(n.agent.Close())

		bodies := json.NewDecoder(strings.NewReader(posts.String()))
		for _, start := range []string{"Alert: ", "Recovered: "} {
			var body struct {
				Alert
				Version int
				Text    string
			}
			if err := bodies.Decode(&body); err != nil || body.Version != 1 || body.Pool != name || !strings.HasPrefix(body.Text, start) || strings.ContainsAny(body.Text, "<\n") {
				t.Errorf("the webhook got %#v, %v", body, err)
			}
		}
		if text := log.String(); !strings.Contains(text, `WARN msg="lifeguard: alert"`) || !strings.Contains(text, `INFO msg="lifeguard: recovered"`) {
			t.Errorf("log = %s", text)
		}
	})
}

func TestATasksErrorNeverReachesTheWebhook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var posts journal
		alerts := Alerts{Webhook: "https://chat.test/hook", WebhookClient: &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			_, err := io.Copy(&posts, r.Body)
			return &http.Response{StatusCode: http.StatusOK}, err
		})}}
		p := newPool(t, "orders", pool.Fixed(4, 10))
		a := open(t, New, Config{Alerts: alerts}, p)
		for range 600 {
			check(p.Execute(t.Context(), func(context.Context) error { return errors.New("card 4111 is declined") }, pool.Named("charge")))
			time.Sleep(50 * time.Millisecond)
		}
		if check(a.Close()); !strings.Contains(posts.String(), `"verdict":"failing"`) || strings.Contains(posts.String(), "declined") {
			t.Errorf("the webhook got %s", &posts)
		}
	})
}

type panicking struct{ slog.Handler }

func (panicking) Enabled(context.Context, slog.Level) bool { panic("the logger") }

func TestReceiversThatMisbehaveHoldUpNothing(t *testing.T) {
	for name, misbehave := range map[string]func(*Agent, <-chan struct{}){
		"panics":           func(*Agent, <-chan struct{}) { panic("the callback") },
		"exits":            func(*Agent, <-chan struct{}) { runtime.Goexit() },
		"removes its pool": func(a *Agent, _ <-chan struct{}) { a.Remove("a") },
		"hangs":            func(_ *Agent, end <-chan struct{}) { <-end },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var (
					agent atomic.Pointer[Agent]
					calls atomic.Int32
				)
				alerts := waitsOnly
				alerts.OnAlert = func(Alert) { calls.Add(1); misbehave(agent.Load(), t.Context().Done()) }
				alerts.Webhook = "https://chat.test/secret"
				alerts.WebhookClient = &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
					<-r.Context().Done()
					return nil, r.Context().Err()
				})}
				n := newNetwork(t, Config{Alerts: alerts, Logger: slog.New(panicking{})}, jammed(t, "a"), jammed(t, "b"))
				agent.Store(n.agent)
				time.Sleep(10 * time.Second)
				if f := n.connect("", 0).until(isFrame).Frame; f.Seq < 40 || calls.Load() < 2 && name != "hangs" {
					t.Errorf("%d frames and %d calls in 10 s", f.Seq, calls.Load())
				}
				start := time.Now()
				if check(n.agent.Close()); time.Since(start) > 3*time.Second {
					t.Errorf("Close took %v", time.Since(start))
				}
			})
		})
	}
}
