package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = 5 * time.Second

// Options say how to talk to an agent. The zero value will do.
type Options struct {
	// History is how much of the past to ask for: 0 is all, negative is none.
	History time.Duration
	// Step, if set, is the least time between past frames.
	Step time.Duration
	// Pool, if set, is the exact name of the one pool whose past and task names
	// are wanted. NoTasks asks for no pool's task names. An older agent sends all.
	Pool    string
	NoTasks bool
	// By names the viewer in the agent's change log.
	By string
	// Timeout bounds the handshake and each command. A connection that is
	// silent for three times as long, pings unanswered, counts as dead.
	Timeout time.Duration
	// OnMessage gets every message but replies, starting with the Hello. Frames
	// arrive whole and checked. Reading waits while it runs, so it must not
	// call Do or Close.
	OnMessage func(protocol.Message)

	dial dialFunc // stands in for the network in tests
}

// Dial connects to an agent and returns once it has said hello. ctx bounds
// only that. It goes through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY name.
func Dial(ctx context.Context, t Target, o Options) (*Conn, error) {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	address, err := t.URL()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	c, err := handshake(ctx, address, t, o)
	if errors.Is(err, errNoAgent) && !strings.HasSuffix(address, protocol.Path) {
		// People give the path that the agent is mounted under.
		c, err = handshake(ctx, address+protocol.Path, t, o)
	}
	if err != nil {
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			err = fmt.Errorf("no answer in time (%w)", context.DeadlineExceeded)
		}
		if t.pin != nil && t.pin.Fixed() {
			address += " at " + t.pin.Addr().String()
		}
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return c, nil
}

func handshake(ctx context.Context, address string, t Target, o Options) (*Conn, error) {
	secret := token.Clean(t.Token)
	if err := token.Check(secret); err != nil {
		return nil, fmt.Errorf("%w (it %w)", ErrToken, err)
	}
	header := http.Header{}
	if secret != "" {
		header.Set("Authorization", "Bearer "+secret)
	}
	query := url.Values{}
	if o.History != 0 {
		query.Set(protocol.HistoryParam, max(o.History, 0).String())
	}
	if o.Step > 0 {
		query.Set(protocol.StepParam, o.Step.String())
	}
	if o.Pool != "" {
		query.Set(protocol.PoolParam, o.Pool)
	}
	if o.NoTasks {
		query.Set(protocol.TasksParam, "0")
	}
	address = strings.TrimSuffix(address+"?"+query.Encode(), "?")
	direct := o.dial
	switch {
	case t.local != nil:
		direct = t.local.DialContext
	case t.pin != nil:
		direct = t.pin.DialContext
	case direct == nil:
		direct = new(net.Dialer).DialContext
	}
	// The WebSocket dialer honours ctx's deadline but not its cancellation.
	disarm := func() bool { return true }
	defer func() { disarm() }()
	var wire *watchedConn
	dialer, err := t.dialer(address, func(dialing context.Context, network, addr string) (net.Conn, error) {
		conn, err := direct(dialing, network, addr)
		if err != nil {
			return nil, err
		}
		disarm = context.AfterFunc(ctx, func() { _ = conn.Close() })
		wire = &watchedConn{Conn: conn}
		return wire, nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	ws, response, err := dialer.DialContext(ctx, address, header)
	if response != nil {
		defer func() { _ = response.Body.Close() }()
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), explain(err, response))
	}
	c := newConn(ws, o)
	if err := c.readHello(); err != nil || !disarm() {
		_ = ws.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	wire.patience = 3 * o.Timeout
	c.start()
	return c, nil
}

// dialer returns a WebSocket dialer with t's CA, and the proxy for its address.
func (t Target) dialer(address string, dial dialFunc) (*websocket.Dialer, error) {
	roots, err := t.roots()
	if err != nil {
		return nil, err
	}
	dialer := &websocket.Dialer{
		TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ReadBufferSize:  32 << 10,
		NetDialContext:  dial,
	}
	if t.local != nil {
		return dialer, nil
	}
	switch proxy, err := proxyFor(address); {
	case err != nil:
		return nil, err
	case proxy == nil:
	case strings.HasPrefix(proxy.Scheme, "socks5"):
		dialer.Proxy = http.ProxyURL(&url.URL{Scheme: "socks5", User: proxy.User, Host: proxy.Host})
	default:
		dialer.NetDialContext = through(proxy, dial)
	}
	return dialer, nil
}

// A watchedConn fails a read after a silence. Any byte is a sign of life, so a
// large message on a slow link is not taken for a dead one.
type watchedConn struct {
	net.Conn
	patience time.Duration // 0 during the handshake
}

func (c *watchedConn) Read(p []byte) (int, error) {
	if c.patience > 0 {
		if err := c.SetReadDeadline(time.Now().Add(c.patience)); err != nil {
			return 0, err
		}
	}
	return c.Conn.Read(p)
}
