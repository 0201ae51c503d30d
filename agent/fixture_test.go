package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// patience is how long a test waits for what should take milliseconds.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "agents"))
	check(errors.Join(os.Setenv(discovery.DirEnv, dir), os.Unsetenv(tokenEnv), os.Unsetenv(viewTokenEnv)))
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		check(os.RemoveAll(dir))
		os.Exit(code)
	}))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func newPool(t testing.TB, name string, c pool.Config) *pool.Pool {
	c.OnError = func(error) {}
	p := must(pool.New(name, c))
	t.Cleanup(func() {
		p.ShutdownNow()
		<-p.Done()
	})
	return p
}

func nothing(context.Context) error { return nil }

func held(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// usedPools returns pools that have each run tasks of so many names.
func usedPools(t testing.TB, n, names int) (pools []pool.Service) {
	for i := range n {
		p := newPool(t, fmt.Sprintf("pool-%03d", i), pool.Fixed(1, 100))
		for name := range names {
			future := must(pool.Submit(t.Context(), p, func(context.Context) (int, error) { return 0, nil }, pool.Named(fmt.Sprint("task-", name))))
			must(future.Wait(t.Context()))
		}
		pools = append(pools, p)
	}
	return pools
}

// A journal is a log that a test can read while it is written.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func (j *journal) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(j, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func open(t testing.TB, how func(Config, ...pool.Service) (*Agent, error), c Config, pools ...pool.Service) *Agent {
	t.Helper()
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	a, err := how(c, pools...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

// A peer is a viewer with no library between it and the wire.
type peer struct {
	t       testing.TB
	conn    *websocket.Conn
	decoder wire.Decoder
	heard   func(data []byte) // optional
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// knock returns a peer, or else the status and body of the refusal.
func knock(t testing.TB, d *websocket.Dialer, url string, header http.Header) (*peer, int, string) {
	t.Helper()
	conn, resp, err := d.DialContext(t.Context(), url, header)
	if resp == nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if err != nil {
		body, _ := io.ReadAll(resp.Body)
		return nil, resp.StatusCode, string(body)
	}
	t.Cleanup(func() { _ = conn.Close() })
	conn.SetReadLimit(protocol.MaxMessageSize)
	return &peer{t: t, conn: conn}, resp.StatusCode, ""
}

var direct = &websocket.Dialer{HandshakeTimeout: patience}

func wsURL(a *Agent) string { return "ws://" + a.Addr() + protocol.Path }

func connect(t testing.TB, a *Agent) *peer {
	t.Helper()
	return connectBy(t, direct, wsURL(a), a.Token())
}

func connectBy(t testing.TB, d *websocket.Dialer, url, token string) *peer {
	t.Helper()
	p, status, body := knock(t, d, url, bearer(token))
	if p == nil {
		t.Fatalf("refused with %d: %s", status, body)
	}
	return p
}

func (p *peer) receive() (protocol.Message, error) {
	for {
		_ = p.conn.SetReadDeadline(time.Now().Add(patience))
		_, data, err := p.conn.ReadMessage()
		if err != nil {
			return protocol.Message{}, err
		}
		if p.heard != nil {
			p.heard(data)
		}
		if m, ok, err := p.decoder.Decode(data); ok || err != nil {
			return m, err
		}
	}
}

func (p *peer) until(found func(protocol.Message) bool) protocol.Message {
	p.t.Helper()
	for start := time.Now(); ; {
		m, err := p.receive()
		if err != nil {
			p.t.Fatal(err)
		}
		if found(m) {
			return m
		}
		if time.Since(start) > 2*patience {
			p.t.Fatal("the message never came")
		}
	}
}

// end reads until the connection ends, and says how it did.
func (p *peer) end() error {
	for {
		if _, err := p.receive(); err != nil {
			return err
		}
	}
}

func isFrame(m protocol.Message) bool  { return m.Frame != nil }
func isReply(m protocol.Message) bool  { return m.Reply != nil }
func isSynced(m protocol.Message) bool { return m.Synced }

func (p *peer) say(text string) {
	p.t.Helper()
	if err := p.conn.WriteMessage(websocket.TextMessage, []byte(text)); err != nil {
		p.t.Fatal(err)
	}
}

func (p *peer) ask(text string) *protocol.Reply {
	p.t.Helper()
	p.say(text)
	return p.until(isReply).Reply
}

func resize(id, most int) string {
	return fmt.Sprintf(`{"v":1,"id":%d,"op":"set","pool":"orders","patch":{"maxWorkers":%d}}`, id, most)
}
