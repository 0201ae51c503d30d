package poolhttp

import (
	"bytes"
	"context"
	"net/http"
	"reflect"
	"sync"
	"time"
)

const (
	// readAheadAfter spares a request that starts at once the cost of a goroutine.
	readAheadAfter = 2 * time.Millisecond

	// maxReadAhead bounds the memory of a queued request.
	maxReadAhead = 64 << 10
	readSize     = 2 << 10
)

// A readAhead reads a request's body while the request waits, because an HTTP/1
// server notices that a client has left only once the body has been read. It is
// then the body that the handler gets.
type readAhead struct {
	original http.Request // a copy, since the end of a body writes trailers to the server's own
	timer    *time.Timer
	reading  sync.WaitGroup

	mu      sync.Mutex
	data    bytes.Buffer
	err     error // the one that ended the reading
	stopped bool
}

// readWhileQueued returns nil where reading would tell nothing or change something.
func readWhileQueued(r *http.Request) *readAhead {
	switch {
	case r.ContentLength == 0, r.ContentLength > maxReadAhead, r.ProtoMajor != 1, r.Body == nil:
		return nil
	case r.Header.Get("Expect") != "": // it is for the handler to ask for the body
		return nil
	case r.ContentLength < 0 && reflect.TypeOf(r.Body).String() != "*http.body":
		// A read may be under way as the handler starts, and a middleware's
		// reader, such as MaxBytesReader, may touch the response.
		return nil
	}
	b := &readAhead{original: *r}
	b.reading.Add(1)
	b.timer = time.AfterFunc(readAheadAfter, b.fill)
	return b
}

func (b *readAhead) fill() {
	defer b.reading.Done()
	chunk := make([]byte, readSize)
	for more := true; more; {
		n, err := b.original.Body.Read(chunk)
		b.mu.Lock()
		b.data.Write(chunk[:n])
		b.err = err
		more = err == nil && !b.stopped && b.data.Len() <= maxReadAhead
		b.mu.Unlock()
	}
}

// stop reports whether the reading had begun. It does not wait for a body of
// unknown length, whose client may be waiting for the response.
func (b *readAhead) stop() (began bool) {
	if b.timer.Stop() {
		return false
	}
	b.mu.Lock()
	b.stopped = true
	b.mu.Unlock()
	if b.original.ContentLength > 0 {
		b.reading.Wait()
	}
	return true
}

// request stops the reading, and returns the request for the handler.
func (b *readAhead) request(ctx context.Context) *http.Request {
	r := b.original.WithContext(ctx)
	if b.stop() {
		r.Body = b
	}
	return r
}

func (b *readAhead) Read(p []byte) (int, error) {
	b.mu.Lock()
	n, _ := b.data.Read(p)
	b.mu.Unlock()
	if n > 0 || len(p) == 0 {
		return n, nil
	}
	b.reading.Wait()
	switch {
	case b.data.Len() > 0:
		return b.data.Read(p)
	case b.err != nil:
		return 0, b.err
	}
	return b.original.Body.Read(p)
}

func (b *readAhead) Close() error { return b.original.Body.Close() }
