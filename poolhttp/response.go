package poolhttp

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
)

// A response is the writer that a handler gets. It notes how the request is
// answered, and costs no allocation.
type response struct {
	to      http.ResponseWriter
	request *http.Request // the server's own
	status  int           // as the client gets it; 0 until that is settled
	streams bool          // the handler has flushed, or has taken over the connection
}

// Handlers ask whether a writer can flush or hijack, so these add only what the
// wrapped one has. The other optional methods work on any writer.
type (
	flusher         struct{ *response }
	hijacker        struct{ *response }
	flusherHijacker struct{ flusher }
)

func (r *response) writer() http.ResponseWriter {
	switch flushes, hijacks := can[http.Flusher](r.to), can[http.Hijacker](r.to); {
	case flushes && hijacks:
		return flusherHijacker{flusher{r}}
	case flushes:
		return flusher{r}
	case hijacks:
		return hijacker{r}
	}
	return r
}

// can reports whether w, or a writer that it wraps, is a T.
func can[T any](w http.ResponseWriter) bool {
	if _, ok := w.(T); ok {
		return true
	}
	wrapper, ok := w.(interface{ Unwrap() http.ResponseWriter })
	return ok && can[T](wrapper.Unwrap())
}

// settle keeps the first status that is not an interim one, as net/http does.
func (r *response) settle(status int) {
	if r.status == 0 && status >= http.StatusOK {
		r.status = status
	}
}

func (r *response) Unwrap() http.ResponseWriter { return r.to }
func (r *response) Header() http.Header         { return r.to.Header() }

func (r *response) WriteHeader(status int) {
	r.settle(status)
	r.to.WriteHeader(status)
}

func (r *response) Write(data []byte) (int, error) {
	r.settle(http.StatusOK)
	return r.to.Write(data)
}

func (r *response) WriteString(text string) (int, error) {
	r.settle(http.StatusOK)
	return io.WriteString(r.to, text)
}

func (r *response) ReadFrom(source io.Reader) (int64, error) {
	n, err := io.Copy(r.to, source)
	if n > 0 { // a source that fails at once leaves the status open
		r.settle(http.StatusOK)
	}
	return n, err
}

func (r *response) Push(target string, opts *http.PushOptions) error {
	if pusher, ok := r.to.(http.Pusher); ok {
		return pusher.Push(target, opts)
	}
	return http.ErrNotSupported
}

// CloseNotify is deprecated, but routers such as gin count on it.
func (r *response) CloseNotify() <-chan bool {
	closed := make(chan bool, 1)
	context.AfterFunc(r.request.Context(), func() { closed <- true })
	return closed
}

func (f flusher) Flush() { _ = f.FlushError() }

func (f flusher) FlushError() error {
	f.settle(http.StatusOK)
	err := http.NewResponseController(f.to).Flush()
	f.streams = f.streams || err == nil
	return err
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.to).Hijack()
	if err == nil {
		h.settle(http.StatusOK)
		h.streams = true
	}
	return conn, buffered, err
}

func (f flusherHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return hijacker(f.flusher).Hijack()
}
