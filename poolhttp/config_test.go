package poolhttp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolhttp"
)

var byForm = poolhttp.Config{
	Key: func(r *http.Request) string { return r.FormValue("tenant") },
	Priority: func(r *http.Request) pool.Priority {
		n, _ := strconv.Atoi(r.FormValue("priority")) // none is Normal
		return pool.Priority(n)
	},
	Skip: func(r *http.Request) bool { return r.FormValue("skip") != "" },
}

// post starts a request with this form as its body.
func post(ctx context.Context, h http.Handler, form string) <-chan *httptest.ResponseRecorder {
	return request(ctx, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(form))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		h.ServeHTTP(w, r)
	}))
}

func TestAFloodingKeyLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := poolhttp.HandlerWith(newPool(t, pool.Fixed(1, 3)), slow, byForm)
		var flood []<-chan *httptest.ResponseRecorder
		for range 4 {
			flood = append(flood, post(t.Context(), h, "tenant=flood"))
		}
		quiet := post(t.Context(), h, "tenant=quiet")
		expectBusy(t, <-flood[3])
		for _, response := range append(flood[:3], quiet) {
			if w := <-response; w.Body.String() != "done" {
				t.Errorf("response = %d %q, want the handler's", w.Code, w.Body)
			}
		}
	})
}

func TestUrgentRequestsStartFirstAndKeepTheirForms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		h := poolhttp.HandlerWith(newPool(t, pool.Fixed(1, 3)), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			order = append(order, r.FormValue("priority"))
			slow(w, r)
		}), byForm)
		post(t.Context(), h, "")
		last := post(t.Context(), h, "priority=-1")
		post(t.Context(), h, "priority=0")
		post(t.Context(), h, "priority=1")
		<-last
		if want := []string{"", "1", "0", "-1"}; !slices.Equal(order, want) {
			t.Errorf("priorities ran in the order %q, want %q", order, want)
		}
	})
}

func TestASkippedRequestPassesAFullPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, pool.Fixed(1, 0))
		h := poolhttp.HandlerWith(p, slow, byForm)
		first, skipped := post(t.Context(), h, ""), post(t.Context(), h, "skip=yes")
		<-first
		if w, s := <-skipped, p.Stats(); w.Body.String() != "done" || s.Accepted+s.Rejected != 1 {
			t.Errorf("response = %d %q, with %d accepted and %d rejected; want it served and not counted", w.Code, w.Body, s.Accepted, s.Rejected)
		}
	})
}

func TestAnInvalidPriorityIsNotTakenForOverload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := poolhttp.HandlerWith(newPool(t, pool.Fixed(1, 0)), slow, byForm)
		if w := <-post(t.Context(), h, "priority=7"); w.Code != http.StatusInternalServerError || !strings.Contains(w.Body.String(), "Priority returned 7") {
			t.Errorf("response = %d %q, want 500 and the cause", w.Code, w.Body)
		}
	})
}

func ExampleHandlerWith() {
	p, err := pool.New("http", pool.Standard(100))
	if err != nil {
		log.Fatal(err)
	}
	defer p.ShutdownNow()
	show := func(w http.ResponseWriter, r *http.Request) {
		if task, ok := pool.TaskOf(r.Context()); ok {
			fmt.Fprintln(w, task.Name, "for", task.Key, "at", task.Priority)
		} else {
			fmt.Fprintln(w, "off the pool")
		}
	}
	mux := http.NewServeMux()
	for _, route := range []string{"GET /orders/{id}", "GET /export", "GET /healthz"} {
		mux.HandleFunc(route, show)
	}

	h := poolhttp.HandlerWith(p, mux, poolhttp.Config{
		Key: func(r *http.Request) string { return r.Header.Get("Tenant") },
		Priority: func(r *http.Request) pool.Priority {
			if r.Pattern == "GET /export" {
				return pool.Low
			}
			return pool.Normal
		},
		Skip: func(r *http.Request) bool { return r.Pattern == "GET /healthz" },
	})

	for _, path := range []string{"/orders/7", "/export", "/healthz"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
		r.Header.Set("Tenant", "acme")
		h.ServeHTTP(w, r)
		fmt.Print(w.Body)
	}
	// Output:
	// GET /orders/{id} for acme at normal
	// GET /export for acme at low
	// off the pool
}
