package client

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// explain words a failed handshake, and marks those that a retry will not cure.
func explain(err error, response *http.Response) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w: its certificate is from an unknown authority; give that authority's CA file", ErrRefused)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fmt.Errorf("%w: it does not speak TLS; to send the token in clear, write ws:// before the address and give no CA file", ErrRefused)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return fmt.Errorf("cannot be reached: %w", op.Err)
	}
	if response == nil {
		return err
	}
	return explainAnswer(response)
}

func explainAnswer(response *http.Response) error {
	const longestReason = 400
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestReason))
	reason := protocol.OneLine(response.Status)
	if text := strings.TrimSpace(string(body)); text != "" && !strings.HasPrefix(text, "<") {
		reason = protocol.OneLine(text)
	}
	// A redirect is not followed: the token is for the address that its user gave.
	to, noLocation := response.Location()
	redirected := noLocation == nil && response.StatusCode < http.StatusBadRequest
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized:
		return ErrToken
	case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests:
		return fmt.Errorf("not available: %s", reason)
	case code == http.StatusBadRequest && strings.Contains(string(body), "HTTPS"): // as Go and nginx say it
		return fmt.Errorf("%w: it wants TLS; write wss:// before the address", ErrRefused)
	case redirected && response.Request.URL.Scheme == "http" && (to.Scheme == "https" || to.Scheme == "wss"):
		return fmt.Errorf("%w: it redirects to %s; use https:// or wss:// in the address", ErrRefused, withoutQuery(to))
	case redirected:
		return fmt.Errorf("%w: it redirects to %s (HTTP %d); give the agent's own address", errNoAgent, withoutQuery(to), code)
	case code == http.StatusNotFound || code < http.StatusBadRequest:
		return fmt.Errorf("%w (HTTP %d); give the path that it is mounted on", errNoAgent, code)
	default:
		return fmt.Errorf("%w: %s", ErrRefused, reason)
	}
}

// withoutQuery leaves out what a login page may have put there.
func withoutQuery(u *url.URL) string {
	return protocol.OneLine(fmt.Sprintf("%s://%s%.100s", u.Scheme, u.Host, u.Path))
}
