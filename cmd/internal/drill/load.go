package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// A stream is one kind of client.
type stream struct {
	route         string
	before, after float64 // requests a second, until the onset and from it
	burst         int     // further ones at the onset

	patience time.Duration // after which it gives an attempt up
	retries  int
	doomed   bool // no change could make its requests succeed
}

// A request is what one user wants, however many attempts that takes.
type request struct {
	at     time.Duration // from the onset
	stream *stream
	served bool
}

// schedule draws requests that arrive at random from one time until another.
func schedule(streams []stream, seed uint64, from, until time.Duration) (requests []request) {
	for i := range streams {
		s, random := &streams[i], rand.New(rand.NewPCG(seed, uint64(i)))
		arrive := func(rate float64, at, end time.Duration) {
			for rate > 0 {
				if at += time.Duration(random.ExpFloat64() / rate * float64(time.Second)); at >= end {
					return
				}
				requests = append(requests, request{at: at, stream: s})
			}
		}
		arrive(s.before, from, 0)
		requests = append(requests, slices.Repeat([]request{{stream: s}}, s.burst)...)
		arrive(s.after, 0, until)
	}
	slices.SortStableFunc(requests, func(a, b request) int { return cmp.Compare(a.at, b.at) })
	return requests
}

// offer sends each request at its time, whatever has become of the earlier
// ones, and marks those that are served before ctx ends. It returns the most
// that it was late by.
func offer(ctx context.Context, url string, onset time.Time, requests []request) (late time.Duration) {
	client := newClient()
	defer client.CloseIdleConnections()
	var users sync.WaitGroup
	defer users.Wait()
	for i := range requests {
		r := &requests[i]
		due := onset.Add(r.at)
		if !sleep(ctx, time.Until(due)) {
			break
		}
		late = max(late, time.Since(due))
		users.Go(func() { r.served = r.stream.try(ctx, client, url) })
	}
	return late
}

func (s *stream) try(ctx context.Context, client *http.Client, url string) bool {
	const pause = 50 * time.Millisecond // before a retry
	method, path, _ := strings.Cut(s.route, " ")
	for left := s.retries; ; left-- {
		attempt, cancel := context.WithTimeout(ctx, s.patience)
		err := call(attempt, client, method, url+path)
		cancel()
		if err == nil || left == 0 || !sleep(ctx, pause) {
			return err == nil
		}
	}
}
