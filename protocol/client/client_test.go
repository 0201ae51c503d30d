package client_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func TestMain(m *testing.M) {
	if os.Getenv(childEnv) != "" {
		runChild()
	}
	goleak.VerifyTestMain(m)
}

// patient options never time out on a loaded machine.
var patient = client.Options{Timeout: time.Minute, By: "tester"}

func mock(t *testing.T) *agenttest.Agent {
	return agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
}

func dial(t *testing.T, target client.Target, o client.Options) *client.Conn {
	t.Helper()
	c, err := client.Dial(t.Context(), target, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func setMax(n int) protocol.Command {
	return protocol.Command{Op: protocol.OpSet, Pool: "orders", Patch: protocol.Patch{MaxWorkers: &n}}
}

func TestEachCommandGetsItsOwnReply(t *testing.T) {
	t.Parallel()
	a := mock(t)
	c := dial(t, client.Target{Addr: a.Addr(), Token: " " + agenttest.Token + "\r\n"}, patient)
	var senders sync.WaitGroup
	for n := 2; n < 200; n++ {
		senders.Go(func() {
			if reply, err := c.Do(t.Context(), setMax(n)); err != nil || reply.Settings.MaxWorkers != n {
				t.Errorf("max %d: %+v, %v", n, reply.Settings, err)
			}
		})
	}
	senders.Wait()
	if got := a.Commands()[0]; got.By != "tester" || got.Version != protocol.Version {
		t.Errorf("the agent got %+v", got)
	}
}

func TestCommandsThatFail(t *testing.T) {
	t.Parallel()
	a := mock(t)
	c := dial(t, a.Target(), patient)

	a.Script(agenttest.Refuse("above the limit"))
	_, err := c.Do(t.Context(), setMax(16))
	if refusal, ok := errors.AsType[*protocol.Refusal](err); !ok || refusal.Reason != "above the limit" || errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("refused: %v", err)
	}
	if _, err := c.Do(t.Context(), protocol.Command{Pool: strings.Repeat("x", protocol.MaxCommandSize)}); err == nil || len(a.Commands()) != 1 {
		t.Errorf("too large: %v, with %d commands sent", err, len(a.Commands()))
	}

	ctx, cancel := context.WithCancel(t.Context())
	a.Script(func(protocol.Command) agenttest.Answer { cancel(); return agenttest.Answer{Silent: true} })
	if _, err := c.Do(ctx, setMax(16)); !errors.Is(err, client.ErrOutcomeUnknown) || !errors.Is(err, context.Canceled) {
		t.Errorf("given up on: %v", err)
	}

	a.Script(agenttest.Drop)
	if _, err := c.Do(t.Context(), setMax(16)); !errors.Is(err, client.ErrDropped) || !errors.Is(err, client.ErrOutcomeUnknown) {
		t.Errorf("dropped: %v", err)
	}
	if _, err := c.Do(t.Context(), setMax(16)); !errors.Is(err, client.ErrNotConnected) || c.Err() == nil {
		t.Errorf("after the drop: %v, and the connection says %v", err, c.Err())
	}
}

func serve(t *testing.T, h http.HandlerFunc) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func saying(t *testing.T, message string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if ws, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			_ = ws.WriteMessage(websocket.TextMessage, []byte(message))
			_, _, _ = ws.ReadMessage()
			_ = ws.Close()
		}
	})
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func secure(t *testing.T, h http.Handler) (addr, caFile string) {
	server := httptest.NewUnstartedServer(h)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	// As a Windows editor saves it.
	return server.Listener.Addr().String(), writeFile(t, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
}

func TestWaysIn(t *testing.T) {
	t.Parallel()
	a := mock(t)
	tlsAddr, ca := secure(t, a)
	proxy := http.NewServeMux()
	proxy.Handle("/ops/lifeguard/ws", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: a.Addr()}))
	behind := serve(t, proxy.ServeHTTP)
	for name, target := range map[string]client.Target{
		"own CA":                {Addr: "https://" + tlsAddr, CAFile: ca},
		"own CA with no scheme": {Addr: tlsAddr, CAFile: ca},
		"reverse proxy":         {Addr: behind + "/ops/lifeguard/ws"},
		"mount point alone":     {Addr: behind + "/ops/lifeguard/"},
		"forwarded port":        {Addr: strings.TrimPrefix(agenttest.StartRelay(t, a.Addr()).Addr(), "127.0.0.1")},
	} {
		target.Token = agenttest.Token
		c, err := client.Dial(t.Context(), target, patient)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if _, err := c.Do(t.Context(), setMax(8)); err != nil || c.Hello().Name != "shop" {
			t.Errorf("%s: %v, from %q", name, err, c.Hello().Name)
		}
		c.Close()
	}
}

func TestFailedHandshakesNameTheirCause(t *testing.T) {
	t.Parallel()
	a := mock(t)
	tlsAddr, ca := secure(t, a)
	status := func(code int, body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, code) })
	}
	redirect := func(code int, to string) string { return serve(t, http.RedirectHandler(to, code).ServeHTTP) }
	for _, tt := range []struct {
		target  client.Target
		want    string
		refused bool
	}{
		{client.Target{Addr: a.Addr()}, "token is missing or wrong", true},
		{client.Target{Addr: a.Addr(), Token: "hunter2"}, "token is missing or wrong", true},
		{client.Target{Addr: a.Addr(), Token: "hunter2\nx"}, "line break", true},
		{client.Target{Addr: "wss://" + tlsAddr}, "unknown authority", true},
		{client.Target{Addr: tlsAddr}, "it wants TLS", true},
		{client.Target{Addr: a.Addr(), CAFile: ca}, "does not speak TLS", true},
		{client.Target{Addr: tlsAddr, CAFile: ca + ".missing"}, "cannot read the CA file", true},
		{client.Target{Addr: tlsAddr, CAFile: writeFile(t, []byte("hello"))}, "no PEM certificate", true},
		{client.Target{Addr: redirect(308, "https://"+tlsAddr+"/ws")}, "use https://", true},
		{client.Target{Addr: redirect(301, "https://"+tlsAddr+"/ws")}, "use https://", true},
		{client.Target{Addr: redirect(302, "/login?key=hunter2")}, "/login (HTTP 302)", true},
		{client.Target{Addr: status(400, "<html>The plain HTTP request was sent to HTTPS port")}, "it wants TLS", true},
		{client.Target{Addr: status(404, "nope")}, "no agent answers at this path", true},
		{client.Target{Addr: status(200, "<html>")}, "no agent answers at this path", true},
		{client.Target{Addr: status(403, "bad \x1b[2JHost")}, "bad \ufffd[2JHost", true},
		{client.Target{Addr: status(503, "too many viewers")}, "too many viewers", false},
		{client.Target{Addr: saying(t, "welcome")}, "not a Lifeguard agent", true},
		{client.Target{Addr: saying(t, `{"v":2,"hello":{}}`)}, "protocol version 2", true},
	} {
		_, err := client.Dial(t.Context(), tt.target, patient)
		if err == nil || !strings.Contains(err.Error(), tt.want) || errors.Is(err, client.ErrRefused) != tt.refused ||
			strings.Contains(fmt.Sprint(err, tt.target), "hunter2") {
			t.Errorf("got %v; want %q, refused %v, and no token", err, tt.want, tt.refused)
		}
	}
}

func TestDialGivesUpOnAMuteServer(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	target := client.Target{Addr: listener.Addr().String()}
	if _, err := client.Dial(t.Context(), target, client.Options{Timeout: 50 * time.Millisecond}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("timed out: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
	if _, err := client.Dial(ctx, target, client.Options{Timeout: time.Hour}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestBadMessagesAreSkippedAndHugeOnesEndTheLink(t *testing.T) {
	t.Parallel()
	a := mock(t)
	var seen watcher
	o := patient
	o.OnMessage = seen.message
	c := dial(t, a.Target(), o)
	for _, junk := range []string{"{", "null", `{"v":1,"reply":{"id":99}}`, `{"v":1,"frame":{"pools":[{"wait":{"first":-5,"counts":[1]}}]}}`} {
		a.SendRaw(junk)
	}
	a.Step(nil)
	seen.expect(t, "hello frame-1 synced frame-2")
	a.SendRaw(strings.Repeat(" ", protocol.MaxMessageSize+1))
	if <-c.Done(); !strings.Contains(c.Err().Error(), "above the limit of 1 MiB") {
		t.Errorf("the connection ended with %v", c.Err())
	}
}
