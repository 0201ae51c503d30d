package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	postTimeout  = 10 * time.Second
	maxRedirects = 5

	maxAnswer    = 4 << 10 // bytes read of a refusal
	maxQuoted    = 300     // characters of it that are logged
	secretLength = 6       // a part of the URL this long may be a secret
)

// A receiver is the HTTP end of a webhook.
type receiver struct {
	url    string
	client *http.Client
	redact *strings.Replacer
}

// A failure is a post that did not arrive. It never quotes the URL, which is
// often a secret.
type failure struct {
	reason     string
	final      bool // another try would end the same way
	busy       bool // the receiver asked for patience
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.reason }

func newReceiver(u *url.URL, own *http.Client) receiver {
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}}
	if own != nil {
		client = *own
	}
	ownCheck := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		switch {
		case len(via) > maxRedirects || !safeRedirect(via[len(via)-1], next):
			return http.ErrUseLastResponse
		case ownCheck != nil:
			return ownCheck(next, via)
		}
		return nil
	}
	return receiver{url: u.String(), client: &client, redact: redactor(u)}
}

// safeRedirect allows what keeps the post a post, and the client's credentials
// with the server that they were meant for. As a GET, a post seems to succeed.
func safeRedirect(from, to *http.Request) bool {
	same := from.URL.Scheme == to.URL.Scheme && from.URL.Host == to.URL.Host
	secured := from.URL.Scheme == "http" && to.URL.Scheme == "https" && from.URL.Hostname() == to.URL.Hostname()
	return to.Method == http.MethodPost && (same || secured)
}

// redactor hides the parts of u in an answer that repeats them.
func redactor(u *url.URL) *strings.Replacer {
	password, _ := u.User.Password()
	text := strings.Join([]string{u.User.Username(), password, u.Path, u.EscapedPath(), u.RawQuery}, "/")
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/&=", r) })
	for _, values := range u.Query() {
		parts = append(parts, values...)
	}
	var pairs []string
	for _, part := range parts {
		if len(part) >= secretLength {
			pairs = append(pairs, part, "…")
		}
	}
	return strings.NewReplacer(pairs...)
}

func (r receiver) post(ctx context.Context, body []byte) *failure {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return r.unsent(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.client.Do(request)
	if err != nil {
		return r.unsent(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	return r.refused(response)
}

func (r receiver) unsent(err error) *failure {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err
	}
	return &failure{reason: r.quote(err.Error())}
}

func (r receiver) refused(response *http.Response) *failure {
	code := response.StatusCode
	f := &failure{reason: fmt.Sprintf("it answered %d %s", code, http.StatusText(code)), retryAfter: retryAfter(response.Header)}
	f.busy = code == http.StatusTooManyRequests || code >= http.StatusBadRequest && f.retryAfter > 0
	f.final = !f.busy && code < http.StatusInternalServerError && code != http.StatusRequestTimeout
	if to, err := response.Location(); err == nil && code < http.StatusBadRequest {
		f.reason += fmt.Sprintf(", a redirect to %s; set Alerts.Webhook to the final URL", r.quote(to.Scheme+"://"+to.Host))
		return f
	}
	if answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)); len(bytes.TrimSpace(answer)) > 0 {
		f.reason += ": " + r.quote(string(answer))
	}
	return f
}

func (r receiver) quote(text string) string {
	return fmt.Sprintf("%.*s", maxQuoted, protocol.OneLine(strings.Join(strings.Fields(r.redact.Replace(text)), " ")))
}

// retryAfter reads seconds, which some services give with a fraction, or a date.
// A date is taken by the receiver's own clock.
func retryAfter(h http.Header) time.Duration {
	text := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, usefulFor.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}
