package agent

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// ServeHTTP serves one viewer, at whatever path the agent is mounted, until
// that viewer leaves or the agent is closed.
func (a *Agent) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.guarded(func() {
		d := a.serve(w, r)
		if d == nil {
			return
		}
		a.notifier.turnedAway("viewer refused", r.RemoteAddr, d.reason)
		if d.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Bearer realm="lifeguard"`)
		}
		http.Error(w, d.reason, d.status)
	})
}

func (a *Agent) serve(w http.ResponseWriter, r *http.Request) *denial {
	viewOnly, d := a.gate.admit(r)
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
	if d := a.takeSeat(); d != nil {
		return d
	}
	defer a.leaveSeat()

	hello := a.hello
	hello.ViewOnly = viewOnly
	sub, err := a.watch.Subscribe(hello, past)
	if err != nil {
		return &denial{http.StatusServiceUnavailable, err.Error()}
	}
	defer sub.Close()

	upgrader := websocket.Upgrader{
		HandshakeTimeout: handshakeTimeout,
		WriteBufferSize:  32 << 10,
		CheckOrigin:      func(*http.Request) bool { return true }, // the gate did
		Error:            func(_ http.ResponseWriter, _ *http.Request, status int, err error) { d = &denial{status, err.Error()} },
	}
	conn, err := upgrader.Upgrade(hijackable{w}, r, nil)
	if err != nil {
		return d
	}
	newViewer(a, conn, sub, r.RemoteAddr, viewOnly).run()
	return nil
}

func wantedPast(query url.Values) (feed.Past, *denial) {
	past := feed.Past{Span: longestHistory}
	for param, field := range map[string]*time.Duration{protocol.HistoryParam: &past.Span, protocol.StepParam: &past.Step} {
		text := strings.TrimSpace(query.Get(param))
		if text == "" {
			continue
		}
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return past, &denial{http.StatusBadRequest, fmt.Sprintf("%s=%.40q is not a length of time such as 0, 90s or 5m", param, text)}
		}
		*field = min(d, longestHistory)
	}
	return past, nil
}

func (a *Agent) takeSeat() *denial {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.closing.Err() != nil:
		return &denial{http.StatusServiceUnavailable, ErrClosed.Error()}
	case a.seats == a.config.Limits.Viewers:
		return &denial{http.StatusServiceUnavailable, fmt.Sprintf("the agent is at its limit of %d viewers", a.seats)}
	}
	a.seats++
	a.viewers.Add(1)
	return nil
}

func (a *Agent) leaveSeat() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.seats--
	a.viewers.Done()
}

func (a *Agent) guarded(f func()) {
	if err := guard.Run(f); err != nil {
		a.notifier.trouble(err)
	}
}

// hijackable reaches the connection through the application's middleware.
type hijackable struct{ http.ResponseWriter }

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, rw, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		err = fmt.Errorf("a middleware in front of the agent hides the connection: %w", err)
	}
	return conn, rw, err
}
