package serve

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/notify"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	closedReason = "the agent is closed"

	// forever is longer than any history, and safe to add to a time.
	forever = 365 * 24 * time.Hour
)

// Config says who may connect, and where. Its fields mean what those of the
// agent's Config do, and have their defaults filled in.
type Config struct {
	Addr           string
	TLS            *tls.Config
	AllowPlainText bool
	AllowedHosts   []string

	Token, ViewToken string
	MaxViewers       int

	Hello protocol.Hello
}

// Pools are what viewers watch and command.
type Pools interface {
	Subscribe(protocol.Hello, feed.Past) (*feed.Subscription, error)
	Do(ctx context.Context, cmd protocol.Command, from string) protocol.Reply
}

// A Handler serves viewers. It is safe for concurrent use.
type Handler struct {
	Timing Timing // tests change it before the first viewer comes

	config Config
	gate   *gate
	pools  Pools
	log    *notify.Notifier

	closing context.Context // ends when viewers have to leave
	dismiss context.CancelFunc

	mu      sync.Mutex // guards viewers, and orders serving.Add before serving.Wait
	viewers int
	serving sync.WaitGroup
}

// NewHandler returns a handler, or what is wrong with c.
func NewHandler(c Config, pools Pools, log *notify.Notifier) (*Handler, error) {
	g, err := newGate(c)
	if err != nil {
		return nil, err
	}
	h := &Handler{Timing: standardTiming, config: c, gate: g, pools: pools, log: log}
	h.closing, h.dismiss = context.WithCancel(context.Background())
	return h, nil
}

// Viewers returns how many are connected.
func (h *Handler) Viewers() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.viewers
}

// Close sends the viewers their last messages, and waits until they are gone.
func (h *Handler) Close() {
	h.mu.Lock()
	h.dismiss()
	h.mu.Unlock()
	h.serving.Wait()
}

// ServeHTTP serves one viewer until it leaves or the handler is closed.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.guarded(func() {
		d := h.serve(w, r)
		if d == nil {
			return
		}
		h.log.TurnedAway("viewer refused", r.RemoteAddr, d.reason)
		if d.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Bearer realm="lifeguard"`)
		}
		http.Error(w, d.reason, d.status)
	})
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request) *denial {
	viewOnly, d := h.gate.admit(r)
	if d != nil {
		return d
	}
	past, d := wantedPast(r.URL.Query())
	if d != nil {
		return d
	}
	if !websocket.IsWebSocketUpgrade(r) {
		return &denial{http.StatusBadRequest, "the agent speaks WebSocket only; a proxy has to pass on the Upgrade and Connection headers, over HTTP/1.1"}
	}
	if d := h.countIn(); d != nil {
		return d
	}
	defer h.countOut()

	hello := h.config.Hello
	hello.ViewOnly = viewOnly
	sub, err := h.pools.Subscribe(hello, past)
	if err != nil {
		return &denial{http.StatusServiceUnavailable, err.Error()}
	}
	defer sub.Close()

	upgrader := websocket.Upgrader{
		HandshakeTimeout: handshakeTimeout,
		WriteBufferSize:  writeChunk,
		CheckOrigin:      func(*http.Request) bool { return true }, // the gate did
		Error:            func(_ http.ResponseWriter, _ *http.Request, status int, err error) { d = &denial{status, err.Error()} },
	}
	conn, err := upgrader.Upgrade(hijackable{w}, r, nil)
	if err != nil {
		return d
	}
	newViewer(h, conn, sub, r.RemoteAddr, viewOnly).run()
	return nil
}

func wantedPast(query url.Values) (feed.Past, *denial) {
	past := feed.Past{Span: forever, Focus: wire.Focus{Pool: query.Get(protocol.PoolParam), NoTasks: query.Get(protocol.TasksParam) == "0"}}
	for param, field := range map[string]*time.Duration{protocol.HistoryParam: &past.Span, protocol.StepParam: &past.Step} {
		text := strings.TrimSpace(query.Get(param))
		if text == "" {
			continue
		}
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return past, &denial{http.StatusBadRequest, fmt.Sprintf("%s=%.40q is not a length of time such as 0, 90s or 5m", param, text)}
		}
		*field = min(d, forever)
	}
	return past, nil
}

func (h *Handler) countIn() *denial {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closing.Err() != nil:
		return &denial{http.StatusServiceUnavailable, closedReason}
	case h.viewers == h.config.MaxViewers:
		return &denial{http.StatusServiceUnavailable, fmt.Sprintf("the agent is at its limit of %d viewers", h.viewers)}
	}
	h.viewers++
	h.serving.Add(1)
	return nil
}

func (h *Handler) countOut() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.viewers--
	h.serving.Done()
}

func (h *Handler) guarded(f func()) {
	if err := guard.Run(f); err != nil {
		h.log.Trouble(err)
	}
}

// hijackable reaches the connection through the application's middleware.
type hijackable struct{ http.ResponseWriter }

func (w hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, rw, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		err = fmt.Errorf("a middleware in front of the agent hides the connection: %w", err)
	}
	return conn, rw, err
}
