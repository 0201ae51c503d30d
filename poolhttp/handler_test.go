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
		if unrun := p.ShutdownNow(); len(unrun) > 0 {
			t.Error("a request was handed out, to be run after it had been answered")
		}
		expectBusy(t, <-abandoned)
		if w := <-running; w.Body.String() != "done" {
			t.Errorf("it returned before the handler had: body = %q", w.Body)
		}
		if s := p.Stats(); s.Interrupted != 1 || s.Expired != 1 || s.Abandoned != 1 {
			t.Errorf("outcomes = %+v", s.Outcomes)
		}
	})
}

func get(t *testing.T, h http.Handler, path string) (*http.Request, *httptest.ResponseRecorder) {
	r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return r, w
}

func TestMiddlewareRecoversTheHandlersOwnValue(t *testing.T) {
	for _, c := range []pool.Config{pool.Fixed(1, 0), {CoreWorkers: 1, QueueCapacity: 1, LockOSThread: true}} {
		p := newPool(t, c)
		for _, value := range []any{"text", 7, io.ErrClosedPipe, http.ErrAbortHandler} {
			func() {
				defer func() {
					if got := recover(); got != value {
						t.Errorf("recovered %#v after a panic with %#v", got, value)
					}
				}()
				get(t, poolhttp.Handler(p, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(value) })), "/")
			}()
		}
	}
}

func TestAnAnswerOf500OrAboveIsAFailure(t *testing.T) {
	status := func(codes ...int) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) {
			for _, code := range codes {
				w.WriteHeader(code)
			}
		}
	}
	for name, tt := range map[string]struct {
		answer func(http.ResponseWriter)
		failed uint64
	}{
		"nothing":                {status(), 0},
		"404":                    {status(404), 0},
		"500":                    {status(500), 1},
		"504":                    {status(504), 1},
		"an excused 501":         {status(501), 0},
		"early hints, then 500":  {status(103, 500), 1},
		"500, then 200 too late": {status(500, 200), 1},
		"a body, then 500":       {func(w http.ResponseWriter) { _, _ = io.WriteString(w, "ok"); status(500)(w) }, 0},
		"500, flushed":           {func(w http.ResponseWriter) { status(500)(w); w.(http.Flusher).Flush() }, 1},
	} {
		c := pool.Fixed(1, 0)
		c.OnError = func(err error) { t.Errorf("%s: the handler's answer was reported again: %v", name, err) }
		c.IsFailure = func(err error) bool {
			status, ok := errors.AsType[*poolhttp.StatusError](err)
			return !ok || status.Code != http.StatusNotImplemented
		}
		p, bare := newPool(t, c), httptest.NewRecorder()
		tt.answer(bare)
		_, w := get(t, poolhttp.Handler(p, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { tt.answer(w) })), "/")
		if s := p.Stats(); s.Failed != tt.failed || s.Succeeded != 1-tt.failed || w.Code != bare.Code || w.Body.String() != bare.Body.String() {
			t.Errorf("%s: answered %d %q; %+v", name, w.Code, w.Body, s.Outcomes)
		}
	}
}

func TestAWrappedMuxGivesItsRouteToTheTaskAndToOuterMiddleware(t *testing.T) {
	const route = "GET /orders/{id}"
	mux := http.NewServeMux()
	mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.PathValue("id")) })
	p := newPool(t, pool.Fixed(1, 0))
	whole, outer := poolhttp.Handler(p, mux), http.NewServeMux()
	outer.Handle("/", whole)
	behindMiddleware := poolhttp.HandlerWith(p, http.MaxBytesHandler(mux, 1), poolhttp.Config{Mux: mux})
	for _, h := range []http.Handler{whole, outer, poolhttp.Handler(p, http.HandlerFunc(mux.ServeHTTP), pool.Named(route)), behindMiddleware} {
		if r, w := get(t, h, "/orders/7"); r.Pattern != route || w.Body.String() != "7" {
			t.Errorf("the pattern is %q, and the body %q", r.Pattern, w.Body)
		}
	}
	if tasks := p.Stats().Tasks; len(tasks) != 1 || tasks[0].Name != route {
		t.Errorf("the tasks are %+v", tasks)
	}
	p.ShutdownNow()
	if r, w := get(t, whole, "/orders/7"); r.Pattern != route || w.Code != http.StatusServiceUnavailable {
		t.Errorf("a refusal has the pattern %q and the status %d", r.Pattern, w.Code)
	}
}

func TestTheWriterClaimsOnlyWhatItCanDo(t *testing.T) {
	type bare struct{ http.ResponseWriter }
	for w, flushes := range map[http.ResponseWriter]bool{httptest.NewRecorder(): true, bare{httptest.NewRecorder()}: false} {
		poolhttp.Handler(newPool(t, pool.Fixed(1, 0)), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, isFlusher := w.(http.Flusher)
			if _, isHijacker := w.(http.Hijacker); isFlusher != flushes || isHijacker {
				t.Errorf("Flusher: %v, want %v; Hijacker: %v", isFlusher, flushes, isHijacker)
			}
		})).ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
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
