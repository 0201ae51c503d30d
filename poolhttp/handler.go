// Package poolhttp runs HTTP requests on a pool, as Tomcat does, so that their
// number is bounded and can be watched and changed.
package poolhttp

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Handler returns a handler that runs next on s, tied to the request's context.
// A request that s rejects or drops gets 503 with "Retry-After: 1".
//
// It returns only when next has returned or can no longer start, so next never
// writes to a finished response. A panic in next reaches the server as usual.
//
// The task is named after the [http.ServeMux] pattern that led to this handler,
// unless opts has a [pool.Named]. It counts as interrupted if its context has
// ended by the time next returns.
func Handler(s pool.Service, next http.Handler, opts ...pool.Option) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// ShutdownNow hands queued tasks to its caller, who may run them later.
		// Whichever comes first answers, and the other waits for it.
		var answer sync.Once
		f, err := pool.Submit(r.Context(), s, func(ctx context.Context) (struct{}, error) {
			answer.Do(func() { serve(next, w, r.WithContext(ctx)) })
			return struct{}{}, ctx.Err()
		}, append([]pool.Option{pool.Named(r.Pattern)}, opts...)...)
		if err == nil {
			_, err = f.Wait(context.WithoutCancel(r.Context()))
		}

		if failure, ok := errors.AsType[*pool.PanicError](err); ok {
			if errors.Is(failure, http.ErrAbortHandler) {
				panic(http.ErrAbortHandler)
			}
			panic(failure)
		}
		answer.Do(func() {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "the server is too busy; try again shortly", http.StatusServiceUnavailable)
		})
	})
}

// serve removes the files of a form that next parses. The server does that only
// for its own request, and r is a copy.
func serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	inherited := r.MultipartForm
	defer func() {
		if form := r.MultipartForm; form != nil && form != inherited {
			_ = form.RemoveAll() // as in net/http, there is nobody to tell
		}
	}()
	next.ServeHTTP(w, r)
}
