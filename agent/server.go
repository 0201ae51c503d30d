package agent

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Strangers, who have yet to show a token, must not use up the host's memory
// or file descriptors.
const (
	maxStrangers     = 128
	handshakeTimeout = 10 * time.Second
	maxHeaderBytes   = 16 << 10
)

const relistInterval = 10 * time.Second

// A server is an agent's own listener.
type server struct {
	addr    string
	http    *http.Server
	stopped chan struct{}
	unlist  func() error

	mu        sync.Mutex
	strangers []net.Conn // oldest first
}

func (a *Agent) listen() error {
	c := a.config
	addr, err := net.ResolveTCPAddr("tcp", listenAddr(c.Addr))
	switch {
	case err != nil:
		return fmt.Errorf("the Addr should be like 127.0.0.1:7070: %w", err)
	case c.TLS == nil && !c.AllowPlainText && !addr.IP.IsLoopback():
		return fmt.Errorf("the Addr %q is open to other machines; set TLS, set AllowPlainText if the network is private, or listen on 127.0.0.1:%d", c.Addr, addr.Port)
	case c.TLS != nil && len(c.TLS.Certificates) == 0 && c.TLS.GetCertificate == nil && c.TLS.GetConfigForClient == nil:
		return errors.New("TLS has no certificate")
	}
	var listener net.Listener
	if listener, err = net.ListenTCP("tcp", addr); err != nil {
		return err
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if c.TLS != nil {
		secure := c.TLS.Clone()
		secure.NextProtos = []string{"http/1.1"} // a WebSocket needs it
		listener = tls.NewListener(listener, secure)
	}

	s := &server{addr: bound.String(), stopped: make(chan struct{}), unlist: func() error { return nil }}
	s.http = &http.Server{
		Handler:        http.HandlerFunc(a.route),
		ReadTimeout:    handshakeTimeout,
		WriteTimeout:   handshakeTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      s.track,
		ErrorLog:       log.New(io.Discard, "", 0), // a port scan is not worth a line each
	}
	s.http.SetKeepAlivesEnabled(false)
	a.server = s
	go func() {
		defer close(s.stopped)
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.notifier.trouble(fmt.Errorf("no more viewers can connect: %w", err))
		}
	}()

	if c.NoDiscovery {
		return nil
	}
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	file, err := discovery.Publish(discovery.Entry{
		Name: c.Name, Run: a.hello.Run, Started: time.Now(), Addr: bound.String(), Token: c.Token, TLS: c.TLS != nil,
	})
	if err != nil {
		a.notifier.log(slog.LevelWarn, "local viewers cannot discover this agent; give them its address and set "+tokenEnv,
			slog.String("addr", s.addr), slog.String("error", err.Error()))
		return nil
	}
	s.unlist = keepListed(file)
	return nil
}

// keepListed matters because an agent that made up its token, and then lost its
// file, could never be reached again.
func keepListed(file *discovery.File) (unlist func() error) {
	stop, closed := make(chan struct{}), make(chan error)
	go func() {
		for ticks := time.Tick(relistInterval); ; {
			select {
			case <-ticks:
				_ = file.Refresh() // tried again at the next tick
			case <-stop:
				closed <- file.Close()
				return
			}
		}
	}()
	return func() error {
		close(stop)
		return <-closed
	}
}

// listenAddr puts a port that has no host, not even an empty one, on loopback.
func listenAddr(addr string) string {
	addr = cmp.Or(strings.TrimSpace(addr), "0")
	if strings.Trim(addr, "0123456789") == "" {
		return "127.0.0.1:" + addr
	}
	return addr
}

func (a *Agent) route(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != protocol.Path {
		http.Error(w, "this is a Lifeguard agent; connect with lifeguard or lifeguardctl, or open a WebSocket to "+protocol.Path, http.StatusNotFound)
		return
	}
	a.ServeHTTP(w, r)
}

// track makes room for a new stranger by closing the oldest, so that idle
// connections cannot lock an operator out.
func (s *server) track(conn net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch state {
	case http.StateNew:
		if s.strangers = append(s.strangers, conn); len(s.strangers) > maxStrangers {
			cut(s.strangers[0])
			s.strangers = slices.Delete(s.strangers, 0, 1)
		}
	case http.StateHijacked, http.StateClosed:
		s.strangers = slices.DeleteFunc(s.strangers, func(c net.Conn) bool { return c == conn })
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

// close leaves viewers connected.
func (s *server) close() error {
	err := s.unlist() // first, so that no token goes to the port's next owner
	err = errors.Join(err, s.http.Close())
	<-s.stopped
	return err
}
