package pool_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// BenchmarkAdaptiveCost times empty tasks in the same pool with Adaptive off and on.
func BenchmarkAdaptiveCost(b *testing.B) {
	request, cancel := context.WithTimeout(background, time.Hour)
	defer cancel()
	for _, way := range []struct {
		name   string
		submit func(*pool.Pool, pool.Task) error
	}{
		{"Execute", func(p *pool.Pool, t pool.Task) error { return p.Execute(background, t) }},
		{"Tied", func(p *pool.Pool, t pool.Task) error { return p.Execute(request, t, pool.TiedToContext()) }},
		{"Do", func(p *pool.Pool, t pool.Task) error { return p.Do(request, t) }},
	} {
		for _, on := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/adaptive=%t", way.name, on), func(b *testing.B) {
				c := with(pool.Adaptive(200, 10_000), pool.Block)
				c.Adaptive = on
				p, _ := newPool(b, c)
				var done sync.WaitGroup
				task := func(context.Context) error { done.Done(); return nil }
				done.Add(b.N)
				for range b.N {
					if err := way.submit(p, task); err != nil {
						b.Fatal(err)
					}
				}
				done.Wait()
			})
		}
	}
}
