package poolhttp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// readAheadAfter spares a request that starts at once the cost of a goroutine.
	readAheadAfter = 2 * time.Millisecond

	// It is for the handler to ask for a body that "Expect: 100-continue" holds
	// back. But after this long, curl and Go's own client send it unasked.
	expectPatience = time.Second

	// Each request may have ownBytes read ahead, and all of the process's requests
	// sharedBytes more between them. That is more than sockets buffer, so a client
	// cannot have sent a larger body whole and left.
	ownBytes, sharedBytes = 64 << 10, 16 << 20

	readSize = 2 << 10
)

// borrowed is how much of sharedBytes is in use.
var borrowed atomic.Int64

// A readAhead reads a request's body while the request waits, because an HTTP/1
// server notices that a client has left only once the body has been read. It is
// then the body that the handler gets.
type readAhead struct {
	original http.Request // a copy, since the end of a body writes trailers to the server's own
	timer    *time.Timer
	reading  sync.WaitGroup

	mu       sync.Mutex
	data     bytes.Buffer
	err      error // the one that ended the reading
	borrowed int64
	stopped  bool
}

// readWhileQueued returns nil where reading would tell nothing or change something.
func readWhileQueued(r *http.Request) *readAhead {
	switch {
	case r.ContentLength == 0, r.ContentLength > sharedBytes, r.ProtoMajor != 1, r.Body == nil:
		return nil
	case r.ContentLength < 0 && isWrapped(r.Body):
		return nil // stop would wait for a client that may be waiting for the response
	}
	delay := readAheadAfter
	if r.Header.Get("Expect") != "" {
		delay = expectPatience
	}
	b := &readAhead{original: *r}
	b.reading.Add(1)
	b.timer = time.AfterFunc(delay, b.fill)
	return b
}

// isWrapped reports whether a body is a middleware's reader. Such a reader may
// touch the response, as MaxBytesReader does, so it cannot run beside the handler.
func isWrapped(body io.Reader) bool {
	name := reflect.TypeOf(body).String()
	return name != "*http.body" && name != "*http.expectContinueReader"
}

func (b *readAhead) fill() {
	defer b.reading.Done()
	chunk := make([]byte, readSize)
	for more := true; more; {
		n, err := b.original.Body.Read(chunk)
		b.mu.Lock()
		b.data.Write(chunk[:n])
		b.err = err
		more = err == nil && !b.stopped && (b.data.Len() <= ownBytes || b.borrowLocked(int64(n)))
		b.mu.Unlock()
	}
}

func (b *readAhead) borrowLocked(n int64) (roomLeft bool) {
	b.borrowed += n
	return borrowed.Add(n) < sharedBytes
}

// stop reports whether the reading had begun. A last read of the server's own
// body may still be under way, so that a client that stalls holds no worker.
func (b *readAhead) stop() (began bool) {
	if b.timer.Stop() {
		return false
	}
	b.mu.Lock()
	b.stopped = true
	borrowed.Add(-b.borrowed)
	b.mu.Unlock()
	if isWrapped(b.original.Body) {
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
