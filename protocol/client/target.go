package client

import (
	"crypto/x509"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/discovery"
	"github.com/lifeguard-pools/lifeguard/internal/token"
)

// A Target says where an agent is and how to get in.
type Target struct {
	Addr   string // in any form that [ParseAddress] takes
	Token  string
	CAFile string // PEM certificates to trust in place of the system's; turns TLS on

	local *discovery.Entry
	pin   *discovery.Pin
}

// Local returns the target of an agent on this machine. It reaches that run of
// the agent only, never another program that takes over its port.
func Local(e discovery.Entry) Target { return Target{Addr: e.Addr, Token: e.Token, local: &e} }

// Entry returns what [Local] made t from, or nil.
func (t Target) Entry() *discovery.Entry { return t.local }

// Name returns the DNS name that t is dialled by. It is empty for an IP address, for
// this machine, and where a proxy looks the name up.
func (t Target) Name() string {
	address, err := t.URL()
	u, _ := url.Parse(address)
	if proxy, _ := proxyFor(address); err != nil || u == nil || proxy != nil {
		return ""
	}
	if _, err := netip.ParseAddr(u.Hostname()); err == nil || isLoopback(u.Hostname()) {
		return ""
	}
	return u.Hostname()
}

// Pinned returns t for one of its name's addresses. The certificate and the Host
// header are still those of the name.
func Pinned(t Target, pin *discovery.Pin) Target {
	t.pin = pin
	return t
}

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

func (t Target) roots() (*x509.CertPool, error) {
	if t.CAFile == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(t.CAFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(strings.TrimFunc(string(pem), token.IsPadding))) {
		return nil, fmt.Errorf("the CA file %s holds no PEM certificate in ASCII or UTF-8", t.CAFile)
	}
	return roots, nil
}
