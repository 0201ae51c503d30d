package pool_test

import (
	"context"
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func ExampleAdaptive() {
	p, err := pool.New("search", pool.Adaptive(500, 1000))
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	check(p.Do(ctx, func(context.Context) error { fmt.Println("found"); return nil }))
	a := p.Stats().Adaptive
	fmt.Println(a.Limit, a.Reason)
	check(p.Shutdown(ctx))
	// Output:
	// found
	// 20 started
}
