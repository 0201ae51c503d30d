package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
)

func smallSite(task caller) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		check(task(r.Context()))
		_, err := io.WriteString(w, r.PathValue("id"))
		check(err)
	})
	return mux
}

// serve starts a server on loopback. Its caller keeps its connections open.
func serve(h http.Handler) (_ caller, stop func()) {
	server := httptest.NewServer(h)
	client := server.Client()
	client.Transport.(*http.Transport).MaxIdleConnsPerHost = 100
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/orders/7", nil)
		check(err)
		response, err := client.Do(request)
		check(err)
		if response.StatusCode != http.StatusOK {
			check(errors.New(response.Status))
		}
		_, err = io.Copy(io.Discard, response.Body)
		return errors.Join(err, response.Body.Close())
	}, server.Close
}
