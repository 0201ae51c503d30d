package main

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestTrendTellsALeakFromNoise(t *testing.T) {
	const mib = 1 << 20
	level := func(int) float64 { return 20 }
	for _, tt := range []struct {
		name             string
		heap, goroutines func(i int) float64
		want             string
	}{
		{"history fills, then noise", func(i int) float64 { return float64(min(i, 12)*mib + i%7/6*9*mib) }, level, ""},
		{"heap leak", func(i int) float64 { return float64(4*mib + i*mib/15) }, level, "heap"},
		{"goroutine leak", level, func(i int) float64 { return float64(20 + i/2) }, "goroutines"},
	} {
		var tr trend
		for i := range readings {
			tr.heap, tr.goroutines = append(tr.heap, tt.heap(i)), append(tr.goroutines, tt.goroutines(i))
		}
		if err := tr.report(io.Discard); (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want an error about %q", tt.name, err, tt.want)
		}
	}
}

func TestTheTallyAddsUpAndSeesALostTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, err := newLoad()
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		var wg sync.WaitGroup
		for _, p := range l.pools {
			if _, err := p.Update(func(s *pool.Settings) error { s.CoreWorkers, s.MaxWorkers = 1, 1; return nil }); err != nil {
				t.Fatal(err)
			}
			wg.Go(func() {
				if err := p.feed(ctx); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if err := l.drain(); err != nil {
			t.Fatal(err)
		}
		if err := l.report(t.Output()); err != nil {
			t.Fatal(err)
		}
		l.pools[0].accepted.Add(1)
		if err := l.report(io.Discard); err == nil {
			t.Error("a task that neither ran nor was reported went unnoticed")
		}
	})
}

func TestOnlyALateSubmitExplainsAFurtherRejection(t *testing.T) {
	var seen tally
	seen.accepted.Store(1)
	seen.ran.Store(1)
	seen.rejected.Store(5)
	seen.late.Store(2)
	for rejected, ok := range map[uint64]bool{4: false, 5: true, 7: true, 8: false} {
		s := pool.Stats{Accepted: 1, Completed: 1, Outcomes: pool.Outcomes{Rejected: rejected}}
		if err := seen.check(s); (err == nil) != ok {
			t.Errorf("with %d rejected: %v", rejected, err)
		}
	}
}
