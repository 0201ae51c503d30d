// Package poolhttp runs HTTP requests on a pool, as Tomcat does, so that their
// number is bounded and can be watched and changed.
package poolhttp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// refusalTime is how long a request that has outlived the server's WriteTimeout
// in the queue is given to take its 503.
const refusalTime = time.Second

// A StatusError is the failure of a request that was answered with 500 or above.
// Only the pool's [pool.Config] IsFailure and Middleware see it: it is not logged.
type StatusError struct {
	Code int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
}

// Handler returns a handler that runs next with s's Do, tied to the request's
// context. A request that s rejects or drops gets 503 with "Retry-After: 1". It
// is dropped from the queue when its client leaves, or when the server's
// WriteTimeout has passed.
//
// A request fails if next answers 500 or above, panics, or is too late for the
// client. A panic reaches the caller with its own value.
//
// The task is named after the request's [http.ServeMux] pattern, whether the mux
// is next itself or led to this handler, unless opts has a [pool.Named].
func Handler(s pool.Service, next http.Handler, opts ...pool.Option) http.Handler {
	return HandlerWith(s, next, Config{}, opts...)
}

// HandlerWith is [Handler] for a pool that requests share as c says. Every task
// gets opts, and then the key and the priority that c gives it.
func HandlerWith(s pool.Service, next http.Handler, c Config, opts ...pool.Option) http.Handler {
	h := &handler{pool: s, next: next, config: c, opts: opts}
	if h.router, _ = next.(router); c.Mux != nil {
		h.router = c.Mux
	}
	return h
}

// A router tells a request's pattern without serving it, as [http.ServeMux] does.
type router interface {
	Handler(*http.Request) (_ http.Handler, pattern string)
}

type handler struct {
	pool   pool.Service
	next   http.Handler
	router router // nil if there is none
	config Config
	opts   []pool.Option
}

// A call is one request on its way through the pool.
type call struct {
	response
	next    http.Handler
	started bool

	ahead    *readAhead  // nil if the body is left alone
	deadline time.Time   // for writing; zero if the server has none
	expiry   *time.Timer // ends the wait at the deadline
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.router != nil {
		// Outer middleware gets the route even of a request that is refused.
		if _, pattern := h.router.Handler(r); pattern != "" {
			r.Pattern = pattern
		}
	}
	if h.config.Skip != nil && h.config.Skip(r) {
		h.next.ServeHTTP(w, r)
		return
	}
	// This comes before the body is read ahead, since the application may parse a form.
	opts, err := h.config.addTo(append([]pool.Option{pool.Named(r.Pattern)}, h.opts...), r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	ctx, c := r.Context(), &call{next: h.next, response: response{to: w, request: r}, ahead: readWhileQueued(r)}
	if server, ok := ctx.Value(http.ServerContextKey).(*http.Server); ok && server.WriteTimeout > 0 {
		// The context has no deadline, since a handler that runs may put off its own.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		c.deadline = time.Now().Add(server.WriteTimeout)
		c.expiry = time.AfterFunc(server.WriteTimeout, func() { cancel(context.DeadlineExceeded) })
		defer c.expiry.Stop()
	}
	// A request that ran has been answered, and the pool has counted the rest.
	_ = h.pool.Do(ctx, c.run, opts...)
	if !c.started {
		c.refuse()
	}
}

func (c *call) run(ctx context.Context) error {
	if c.expiry != nil && !c.expiry.Stop() {
		return context.DeadlineExceeded
	}
	c.started = true
	c.serve(ctx)

	// A stream has no other end than that its client leaves.
	streamEnded := c.streams && errors.Is(c.request.Context().Err(), context.Canceled)
	switch {
	case ctx.Err() != nil && !streamEnded:
		return ctx.Err()
	case c.status >= http.StatusInternalServerError:
		return &StatusError{Code: c.status}
	case c.isLate() && !c.streams:
		// Someone may have put the deadline off, which only a write can tell.
		if err := http.NewResponseController(c.to).Flush(); errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	return nil
}

// serve gives next a copy of the request, and then does for the copy what would
// have happened to the original.
func (c *call) serve(ctx context.Context) {
	var r *http.Request
	if c.ahead != nil {
		r = c.ahead.request(ctx)
	} else {
		r = c.request.WithContext(ctx)
	}
	defer func() {
		if r.Pattern != c.request.Pattern {
			c.request.Pattern = r.Pattern
		}
		if form := r.MultipartForm; form != nil && form != c.request.MultipartForm {
			_ = form.RemoveAll() // as in net/http, there is nobody to tell
		}
	}()
	c.next.ServeHTTP(c.writer(), r)
}

func (c *call) isLate() bool { return c.expiry != nil && !time.Now().Before(c.deadline) }

func (c *call) refuse() {
	if c.ahead != nil {
		c.ahead.stop()
	}
	w := c.to
	if c.isLate() {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(refusalTime)) // or else the client gets no answer
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, "the server is too busy; try again shortly", http.StatusServiceUnavailable)
}
