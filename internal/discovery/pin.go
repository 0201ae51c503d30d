package discovery

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
)

// ErrLeft is the error of dialling an address that its name no longer has.
var ErrLeft = errors.New("the name no longer has this address")

// A Pin says at which of a DNS name's addresses an agent is dialled. It is safe
// for concurrent use.
type Pin struct {
	dialer net.Dialer
	placed <-chan struct{}

	mu    sync.Mutex
	addr  netip.Addr
	fixed bool // otherwise the name is dialled, and addr is where that last led
	left  bool
}

// NewPin returns a pin that dials by name until it is fixed, and not at all
// before placed is closed.
func NewPin(r *net.Resolver, placed <-chan struct{}) *Pin {
	return &Pin{dialer: net.Dialer{Resolver: r}, placed: placed}
}

// Fix ties p to an address. One that the name no longer lists is not dialled:
// it may be another program's by now, which must not be sent the token.
func (p *Pin) Fix(addr netip.Addr, listed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.addr, p.fixed, p.left = addr, true, !listed
}

// Fixed reports whether p has been tied to an address.
func (p *Pin) Fixed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fixed
}

// Addr returns the address that p is tied to or has last reached, if any.
func (p *Pin) Addr() netip.Addr {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.addr
}

// DialContext is [net.Dialer.DialContext] for the name and its port.
func (p *Pin) DialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	select {
	case <-p.placed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	addr, fixed, left := p.addr, p.fixed, p.left
	p.mu.Unlock()
	if left {
		return nil, ErrLeft
	}
	if _, port, err := net.SplitHostPort(hostPort); err == nil && fixed {
		return p.dialer.DialContext(ctx, network, net.JoinHostPort(addr.String(), port))
	}
	conn, err := p.dialer.DialContext(ctx, network, hostPort)
	if err != nil {
		return nil, err
	}
	reached, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fixed && p.addr != reached.Addr() {
		return nil, errors.Join(errors.New("the name has just gained addresses"), conn.Close())
	}
	p.addr = reached.Addr()
	return conn, nil
}
