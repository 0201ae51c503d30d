package poolhttp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolhttp"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newPool(t *testing.T, c pool.Config) *pool.Pool {
	t.Helper()
	p, err := pool.New("http", c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.ShutdownNow(); <-p.Done() })
	return p
}

// slow answers after a minute, whatever becomes of the request.
var slow = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	time.Sleep(time.Minute)
	_, _ = io.WriteString(w, "done")
})

// request starts a request and returns its response once the handler has returned.
func request(ctx context.Context, h http.Handler) <-chan *httptest.ResponseRecorder {
	response := make(chan *httptest.ResponseRecorder, 1)
	go func() {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
		response <- w
	}()
	synctest.Wait()
	return response
}

func expectBusy(t *testing.T, w *httptest.ResponseRecorder) {
	t.Helper()
	if w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") != "1" || bytes.Contains(w.Body.Bytes(), []byte("done")) {
		t.Errorf("response = %d %v %q, want 503 with Retry-After", w.Code, w.Header(), w.Body)
	}
}

func TestRejectedAndDroppedRequestsGet503(t *testing.T) {
	for name, c := range map[string]pool.Config{
		"rejected":  pool.Fixed(1, 0),
		"discarded": {CoreWorkers: 1, Rejection: pool.Discard},
		"expired":   {CoreWorkers: 1, QueueCapacity: 1, MaxQueueWait: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := poolhttp.Handler(newPool(t, c), slow)
				first := request(t.Context(), h)
				expectBusy(t, <-request(t.Context(), h))
				if w := <-first; w.Code != http.StatusOK || w.Body.String() != "done" {
					t.Errorf("first response = %d %q", w.Code, w.Body)
				}
			})
		})
	}
}

func TestNothingIsWrittenAfterTheRequestReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, pool.Fixed(1, 2))
		h := poolhttp.Handler(p, slow)
		ctx, hangUp := context.WithCancel(t.Context())
		running, gone, abandoned := request(ctx, h), request(ctx, h), request(t.Context(), h)
		hangUp()
		expectBusy(t, <-gone)
		unrun := p.ShutdownNow()
		w := <-abandoned
		if err := unrun[0](t.Context()); err != nil {
			t.Error(err)
		}
		expectBusy(t, w)
		if w := <-running; w.Body.String() != "done" {
			t.Errorf("it returned before the handler had: body = %q", w.Body)
		}
		if s := p.Stats(); s.Interrupted != 1 || s.Expired != 1 || s.Abandoned != 1 {
			t.Errorf("outcomes = %+v", s.Outcomes)
		}
	})
}

func TestPanicsReachTheServer(t *testing.T) {
	p := newPool(t, pool.Fixed(1, 0))
	for _, value := range []error{io.ErrClosedPipe, http.ErrAbortHandler} {
		func() {
			defer func() {
				err, _ := recover().(error)
				_, wrapped := errors.AsType[*pool.PanicError](err)
				if !errors.Is(err, value) || wrapped == errors.Is(value, http.ErrAbortHandler) {
					t.Errorf("recovered %v after a panic with %v", err, value)
				}
			}()
			h := poolhttp.Handler(p, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(value) }))
			h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		}()
	}
}

func TestUploadedFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "a.txt")
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.Write(make([]byte, 4096))
	if err := errors.Join(err, form.Close()); err != nil {
		t.Fatal(err)
	}
	expectFiles := func(want int) {
		if files, err := os.ReadDir(dir); err != nil || len(files) != want {
			t.Errorf("%d temporary files (%v), want %d", len(files), err, want)
		}
	}
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	poolhttp.Handler(newPool(t, pool.Fixed(1, 0)), http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := r.ParseMultipartForm(1); err != nil {
			t.Error(err)
		}
		expectFiles(1)
	})).ServeHTTP(httptest.NewRecorder(), r)
	expectFiles(0)
}

func ExampleHandler() {
	p, err := pool.New("http", pool.Standard(100))
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /orders/{id}", poolhttp.Handler(p, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println("order", r.PathValue("id"))
	})))
	get := func() int {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequestWithContext(context.Background(), http.MethodGet, "/orders/7", nil))
		return w.Code
	}

	fmt.Println(get(), p.Stats().Tasks[0].Name)
	if err := p.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(get())
	// Output:
	// order 7
	// 200 GET /orders/{id}
	// 503
}
