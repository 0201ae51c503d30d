package serve

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Strangers, who have yet to show a token, must not use up the host's memory
// or file descriptors.
const (
	maxStrangers     = 128
	handshakeTimeout = 10 * time.Second
	maxHeaderBytes   = 16 << 10
)

// A Listener is an agent's own port.
type Listener struct {
	addr    *net.TCPAddr
	http    *http.Server
	stopped chan struct{}

	mu        sync.Mutex
	strangers []net.Conn // oldest first
}

// Listen serves h at the address of its Config.
func Listen(h *Handler) (*Listener, error) {
	c := h.config
	addr, err := net.ResolveTCPAddr("tcp", listenAddr(c.Addr))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the Addr should be like 127.0.0.1:7070: %w", err)
	case c.TLS == nil && !c.AllowPlainText && !addr.IP.IsLoopback():
		return nil, fmt.Errorf("the Addr %q is open to other machines; set TLS, set AllowPlainText if the network is private, or listen on 127.0.0.1:%d", c.Addr, addr.Port)
	case c.TLS != nil && len(c.TLS.Certificates) == 0 && c.TLS.GetCertificate == nil && c.TLS.GetConfigForClient == nil:
		return nil, errors.New("TLS has no certificate")
	}
	var listener net.Listener
	if listener, err = net.ListenTCP("tcp", addr); err != nil {
		return nil, err
	}
	bound := listener.Addr().(*net.TCPAddr)
	if c.TLS != nil {
		secure := c.TLS.Clone()
		secure.NextProtos = []string{"http/1.1"} // a WebSocket needs it
		listener = tls.NewListener(listener, secure)
	}

	l := &Listener{addr: bound, stopped: make(chan struct{})}
	l.http = &http.Server{
		Handler:        http.HandlerFunc(h.route),
		ReadTimeout:    handshakeTimeout,
		WriteTimeout:   handshakeTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      l.track,
		ErrorLog:       log.New(io.Discard, "", 0), // a port scan is not worth a line each
	}
	l.http.SetKeepAlivesEnabled(false)
	go func() {
		defer close(l.stopped)
		if err := l.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			h.log.Trouble(fmt.Errorf("no more viewers can connect: %w", err))
		}
	}()
	return l, nil
}

// Addr returns the address that l is bound to.
func (l *Listener) Addr() *net.TCPAddr { return l.addr }

// listenAddr puts a port that has no host, not even an empty one, on loopback.
func listenAddr(addr string) string {
	addr = cmp.Or(strings.TrimFunc(addr, token.IsPadding), "0")
	if strings.Trim(addr, "0123456789") == "" {
		return "127.0.0.1:" + addr
	}
	return addr
}

func (h *Handler) route(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != protocol.Path {
		http.Error(w, "this is a Lifeguard agent; connect with lifeguard or lifeguardctl, or open a WebSocket to "+protocol.Path, http.StatusNotFound)
		return
	}
	h.ServeHTTP(w, r)
}

// track makes room for a new stranger by closing the oldest, so that idle
// connections cannot lock an operator out.
func (l *Listener) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch state {
	case http.StateNew:
		if l.strangers = append(l.strangers, conn); len(l.strangers) > maxStrangers {
			cut(l.strangers[0])
			l.strangers = slices.Delete(l.strangers, 0, 1)
		}
	case http.StateHijacked, http.StateClosed:
		l.strangers = slices.DeleteFunc(l.strangers, func(c net.Conn) bool { return c == conn })
	default:
	}
}

// cut closes conn without the goodbye of TLS, which can wait for the other side.
func cut(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	_ = conn.Close()
}

// Close leaves viewers connected.
func (l *Listener) Close() error {
	err := l.http.Close()
	<-l.stopped
	return err
}
