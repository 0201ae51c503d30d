package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// DefaultTimeout is the default of [Options.Timeout].
const DefaultTimeout = 5 * time.Second

// A Target says where an agent is and how to get in.
type Target struct {
	Addr   string // in any form that [ParseAddress] takes
	Token  string
	CAFile string // PEM certificates to trust in place of the system's; turns TLS on

	local *discovery.Entry
}

// Local returns the target of an agent on this machine. It reaches that run of
// the agent only, never another program that takes over its port.
func Local(e discovery.Entry) Target { return Target{Addr: e.Addr, Token: e.Token, local: &e} }

// Entry returns what [Local] made t from, or nil.
func (t Target) Entry() *discovery.Entry { return t.local }

// String leaves the token out.
func (t Target) String() string { return t.Addr }

// URL returns the WebSocket URL that t is dialled at.
func (t Target) URL() (string, error) {
	if t.local != nil {
		return ParseAddress("ws://" + t.Addr) // the entry's dialer adds TLS where the agent has it
	}
	address, err := ParseAddress(t.Addr)
	if err != nil || !strings.HasPrefix(address, "ws://") || t.CAFile == "" {
		return address, err
	}
	if strings.Contains(t.Addr, "://") {
		return "", fmt.Errorf("a CA file is given, but %s does not use TLS; write wss:// or https://", address)
	}
	return ParseAddress("wss://" + strings.TrimFunc(t.Addr, token.IsPadding))
}

// Options say how to talk to an agent. The zero value will do.
type Options struct {
	// History is how much of the past to ask for: 0 is all, negative is none.
	History time.Duration
	// Step, if set, is the least time between past frames.
	Step time.Duration
	// By names the viewer in the agent's change log.
	By string
	// Timeout bounds the handshake and each command. A connection that is
	// silent for three times as long, pings unanswered, counts as dead.
	Timeout time.Duration
	// OnMessage gets every message but replies, starting with the Hello. Frames
	// arrive whole and checked. Reading waits while it runs, so it must not
	// call Do or Close.
	OnMessage func(protocol.Message)
}

// Dial connects to an agent and returns once it has said hello. ctx bounds
// only that.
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
	address = strings.TrimSuffix(address+"?"+query.Encode(), "?")
	roots, err := t.roots()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	dial := new(net.Dialer).DialContext
	if t.local != nil {
		dial = t.local.DialContext
	}
	// The dialer honours ctx's deadline but not its cancellation.
	disarm := func() bool { return true }
	defer func() { disarm() }()
	var wire *watchedConn
	dialer := websocket.Dialer{
		TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ReadBufferSize:  32 << 10,
		NetDialContext: func(dialing context.Context, network, addr string) (net.Conn, error) {
			conn, err := dial(dialing, network, addr)
			if err != nil {
				return nil, err
			}
			disarm = context.AfterFunc(ctx, func() { _ = conn.Close() })
			wire = &watchedConn{Conn: conn}
			return wire, nil
		},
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

func (t Target) roots() (*x509.CertPool, error) {
	if t.CAFile == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(t.CAFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\ufeff"))) {
		return nil, fmt.Errorf("the CA file %s holds no PEM certificate", t.CAFile)
	}
	return roots, nil
}

// explain words a failed handshake, and marks those that a retry will not cure.
func explain(err error, response *http.Response) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w: its certificate is from an unknown authority; give that authority's CA file", ErrRefused)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fmt.Errorf("%w: it does not speak TLS; write ws:// and give no CA file", ErrRefused)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return fmt.Errorf("cannot be reached: %w", op.Err)
	}
	if response == nil {
		return err
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 400))
	reason := protocol.OneLine(response.Status)
	if text := strings.TrimSpace(string(body)); text != "" && !strings.HasPrefix(text, "<") {
		reason = protocol.OneLine(text)
	}
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized:
		return ErrToken
	case code >= 500 || code == http.StatusTooManyRequests:
		return fmt.Errorf("not available: %s", reason)
	case strings.Contains(reason, "HTTPS server"):
		return fmt.Errorf("%w: it wants TLS; write wss:// before the address", ErrRefused)
	case code == http.StatusNotFound || code < 400:
		return fmt.Errorf("%w (HTTP %d); give the path that it is mounted on", errNoAgent, code)
	default:
		return fmt.Errorf("%w: %s", ErrRefused, reason)
	}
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
