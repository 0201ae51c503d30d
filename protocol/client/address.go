package client

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/lifeguard-pools/lifeguard/internal/token"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const loopback = "127.0.0.1"

var usualPorts = map[string]string{"ws": "80", "wss": "443"}

// ParseAddress turns an address as people type it into the agent's WebSocket
// URL. It takes host:port, :port, a bare port, and ws, wss, http and https URLs.
// Without a path the URL gets [protocol.Path]. Equal addresses give equal URLs.
//
// An address with no scheme gets TLS unless it is on loopback, so that a token
// crosses a network in clear only if its user wrote ws:// or http://.
func ParseAddress(typed string) (string, error) {
	text := strings.TrimFunc(typed, token.IsPadding)
	if text == "" {
		return "", errors.New("the address is empty; give host:port or a URL")
	}
	// Checked first, and not quoted, since these parts tend to hold secrets.
	if strings.ContainsAny(text, "@?") {
		return "", errors.New("the address has a user name or a query; give only host, port and path, and the token separately")
	}
	u, err := parseURL(text)
	if err != nil {
		return "", fmt.Errorf("address %q: %w", text, err)
	}
	return u.String(), nil
}

func parseURL(text string) (*url.URL, error) {
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		scheme, rest = "ws", text
	}
	switch strings.ToLower(strings.TrimSpace(scheme)) {
	case "ws", "http":
		scheme = "ws"
	case "wss", "https":
		scheme = "wss"
	default:
		return nil, fmt.Errorf("the scheme %q is not ws, wss, http or https", scheme)
	}
	rest, _, _ = strings.Cut(rest, "#")
	authority, path, _ := strings.Cut(rest, "/")
	host, port, err := splitAuthority(strings.TrimSpace(authority), isURL)
	if err != nil {
		return nil, err
	}
	if !isURL && !isLoopback(host) {
		scheme = "wss"
	}
	if path, err = url.PathUnescape(strings.TrimRight(path, "/ ")); err != nil {
		return nil, err
	}
	u := &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, port), Path: "/" + path}
	u.Host = strings.TrimSuffix(strings.TrimSuffix(u.Host, ":"+usualPorts[scheme]), ":")
	if path == "" {
		u.Path = protocol.Path
	}
	return u, nil
}

// splitAuthority returns an empty port only for a URL that names none.
func splitAuthority(authority string, isURL bool) (host, port string, err error) {
	if authority == "" {
		return "", "", errors.New("the host is missing")
	}
	if strings.Trim(authority, "0123456789") == "" {
		authority = ":" + authority
	}
	host, port, err = net.SplitHostPort(authority)
	switch {
	case err == nil:
		n, err := strconv.ParseUint(strings.TrimSpace(port), 10, 16)
		if err != nil || n == 0 {
			return "", "", fmt.Errorf("the port %q is not a number from 1 to 65535", port)
		}
		port = strconv.FormatUint(n, 10)
	case strings.Count(authority, ":") > 1 && !strings.HasPrefix(authority, "["):
		return "", "", errors.New("an IPv6 address goes in brackets before its port, as in [::1]:7070")
	case !isURL:
		return "", "", errors.New("the port is missing; give host:port or a URL")
	default:
		host = strings.TrimSuffix(strings.TrimPrefix(authority, "["), "]")
	}
	host, err = cleanHost(strings.TrimSpace(host))
	return host, port, err
}

func cleanHost(host string) (string, error) {
	if ip, err := netip.ParseAddr(strings.Replace(host, "%25", "%", 1)); err == nil {
		// A server that listens everywhere prints such an address.
		if ip.IsUnspecified() {
			return loopback, nil
		}
		return ip.String(), nil
	}
	if host == "" {
		return loopback, nil
	}
	if strings.ContainsFunc(host, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	}) {
		return "", fmt.Errorf("%q is not a host name or an IP address", host)
	}
	return strings.ToLower(host), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
