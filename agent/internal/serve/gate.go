package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/token"
)

// A gate decides who may connect.
type gate struct {
	// Digests take the same time to compare, whatever the length of a token.
	control, view [sha256.Size]byte

	plainText bool
	hosts     []string // in lower case; "*" at the start stands for anything
}

// A denial is why a request is not let in.
type denial struct {
	status int
	reason string
}

func newGate(c Config) (*gate, error) {
	g := &gate{control: sha256.Sum256([]byte(c.Token)), view: sha256.Sum256([]byte(c.ViewToken)), plainText: c.AllowPlainText}
	for _, typed := range c.AllowedHosts {
		name := strings.TrimFunc(typed, token.IsPadding)
		if u, err := url.Parse(name); err == nil && u.Host != "" {
			name = u.Host
		}
		name = hostName(name)
		if rest := strings.TrimPrefix(name, "*."); name != "*" && (rest == "" || strings.ContainsAny(rest, "*/, \t")) {
			return nil, fmt.Errorf("%q in AllowedHosts is not one host name, *.domain or *", typed)
		}
		g.hosts = append(g.hosts, name)
	}
	g.hosts = append(g.hosts, "localhost", hostName(listenAddr(c.Addr)))
	if c.TLS != nil {
		for _, cert := range c.TLS.Certificates {
			if len(cert.Certificate) == 0 {
				continue
			}
			if leaf, err := x509.ParseCertificate(cert.Certificate[0]); err == nil {
				for _, name := range leaf.DNSNames {
					g.hosts = append(g.hosts, hostName(name))
				}
			}
		}
	}
	return g, nil
}

// hostName drops the port, which a tunnel or port-forward changes.
func hostName(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostPort, "[]"), "."))
}

func (g *gate) admit(r *http.Request) (viewOnly bool, _ *denial) {
	switch {
	case !g.knows(hostName(r.Host)):
		return false, &denial{http.StatusForbidden, fmt.Sprintf("the agent does not answer to the name %.80q; use an IP address, or add the name to its AllowedHosts", hostName(r.Host))}
	case !sameOrigin(r):
		return false, &denial{http.StatusForbidden, "the agent refuses web pages from other origins"}
	case r.TLS == nil && !g.plainText && !isLocal(r):
		return false, &denial{http.StatusForbidden, "the agent refuses plain text from other machines; use TLS, or set its AllowPlainText"}
	}
	scheme, shown, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if shown = token.Clean(shown); shown == "" || !strings.EqualFold(scheme, "Bearer") {
		return false, &denial{http.StatusUnauthorized, "the agent needs a token"}
	}
	digest := sha256.Sum256([]byte(shown))
	control, view := subtle.ConstantTimeCompare(digest[:], g.control[:]), subtle.ConstantTimeCompare(digest[:], g.view[:])
	if control|view == 0 {
		return false, &denial{http.StatusUnauthorized, "the token is wrong"}
	}
	return control == 0, nil
}

// knows keeps out a web page whose own name has been pointed at the agent. An
// IP address cannot be pointed elsewhere, so all of those are safe.
func (g *gate) knows(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || slices.ContainsFunc(g.hosts, func(allowed string) bool {
		suffix, wild := strings.CutPrefix(allowed, "*")
		return host != "" && (host == allowed || wild && strings.HasSuffix(host, suffix))
	})
}

func sameOrigin(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || !strings.EqualFold(u.Host, r.Host) {
			return false
		}
	}
	return true
}

// isLocal reports whether r came over loopback or a Unix socket.
func isLocal(r *http.Request) bool {
	if _, unix := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); unix {
		return true
	}
	peer, err := netip.ParseAddr(hostName(r.RemoteAddr))
	return err == nil && peer.IsLoopback()
}
