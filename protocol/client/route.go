package client

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// A dialFunc opens a connection, as [net.Dialer.DialContext] does.
type dialFunc func(ctx context.Context, network, addr string) (net.Conn, error)

// proxyFor returns the proxy that the environment names for a WebSocket URL, or
// nil. Loopback is never reached through one.
func proxyFor(address string) (*url.URL, error) {
	u, err := url.Parse("http" + strings.TrimPrefix(address, "ws"))
	if err != nil {
		return nil, err
	}
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: u})
	if err != nil {
		// The error would quote the variable, which may hold a password.
		return nil, errors.New("the proxy in HTTPS_PROXY or HTTP_PROXY cannot be used")
	}
	return proxy, nil
}

// through returns a dialer that asks an HTTP proxy for a tunnel. The WebSocket
// library's own knows no https proxy, and panics at a refusal that gives no reason.
func through(proxy *url.URL, dial dialFunc) dialFunc {
	at := net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), proxy.Scheme))
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, at)
		if err != nil {
			return nil, &proxyError{proxy.Host, err}
		}
		if proxy.Scheme == "https" {
			conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname(), MinVersion: tls.VersionTLS12})
		}
		if err := askForTunnel(conn, addr, proxy.User); err != nil {
			_ = conn.Close()
			return nil, &proxyError{proxy.Host, err}
		}
		return conn, nil
	}
}

func askForTunnel(conn net.Conn, addr string, user *url.Userinfo) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: addr}, Host: addr, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The agent says nothing until it is asked, so the reader takes none of its bytes.
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if code := response.StatusCode; code >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %d %s", code, http.StatusText(code))
	}
	return nil
}

// A proxyError keeps a proxy's fault from being blamed on the agent.
type proxyError struct {
	host  string
	cause error
}

func (e *proxyError) Error() string {
	return fmt.Sprintf("cannot be reached through the proxy %s: %v; to go around it, list the host in NO_PROXY", e.host, e.cause)
}
