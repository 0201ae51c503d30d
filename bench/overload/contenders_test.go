package overload

import (
	"context"
	"errors"
	"testing"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"
	"github.com/platinummonkey/go-concurrency-limits/core"
	"github.com/platinummonkey/go-concurrency-limits/limit"
	"github.com/platinummonkey/go-concurrency-limits/limiter"
	"github.com/platinummonkey/go-concurrency-limits/strategy"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Every limiter starts at firstLimit and may go from 1 to mostLimit. All else is its default.
const firstLimit, mostLimit = 20, 1000

var adaptive = lifeguard(pool.Adaptive(mostLimit, 1000))

var contenders = []struct {
	name string
	make Contender
}{
	{"Lifeguard Adaptive", adaptive},
	{"Lifeguard Standard", lifeguard(pool.Standard(1000))},
	{"failsafe-go", failsafe},
	{"go-concurrency-limits AIMD", concurrencyLimits(func() (core.Limit, error) {
		return limit.NewAIMDLimit("drill", firstLimit, 0.9, 1, nil), nil
	})},
	{"go-concurrency-limits Gradient2", concurrencyLimits(func() (core.Limit, error) {
		return limit.NewGradient2Limit("drill", firstLimit, mostLimit, 1, func(int) int { return 4 }, 0.2, 600, nil, nil)
	})},
	{"go-concurrency-limits Vegas", concurrencyLimits(func() (core.Limit, error) {
		return limit.NewDefaultVegasLimitWithLimit("drill", firstLimit, nil, nil), nil
	})},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lifeguard(c pool.Config) Contender {
	return func(t *testing.T) (doFunc, func()) {
		p, err := pool.New("drill", c)
		must(t, err)
		do := func(ctx context.Context, work func(context.Context) error) error { return p.Do(ctx, work) }
		return do, func() { must(t, p.Shutdown(context.Background())) }
	}
}

// failsafe is told of every call that ends, as it sees no time-outs otherwise.
func failsafe(*testing.T) (doFunc, func()) {
	l := adaptivelimiter.NewBuilder[struct{}]().WithLimits(1, mostLimit, firstLimit).Build()
	return func(ctx context.Context, work func(context.Context) error) error {
		permit, ok := l.TryAcquirePermit()
		if !ok {
			return adaptivelimiter.ErrExceeded
		}
		defer permit.Record()
		return work(ctx)
	}, func() {}
}

// concurrencyLimits is told which errors mean overload, as its users are asked to.
func concurrencyLimits(newLimit func() (core.Limit, error)) Contender {
	return func(t *testing.T) (doFunc, func()) {
		const window, leastRTT, windowSize = 1e9, 1e5, 100 // NewDefaultLimiterWithDefaults has these
		algorithm, err := newLimit()
		must(t, err)
		l, err := limiter.NewDefaultLimiter(algorithm, window, window, leastRTT, windowSize,
			strategy.NewPreciseStrategy(firstLimit), limit.NoopLimitLogger{}, core.EmptyMetricRegistryInstance)
		must(t, err)
		return func(ctx context.Context, work func(context.Context) error) error {
			token, ok := l.Acquire(ctx)
			if !ok {
				return pool.ErrRejected
			}
			err := work(ctx)
			switch {
			case err == nil:
				token.OnSuccess()
			case errors.Is(err, ErrApplication):
				token.OnIgnore()
			default:
				token.OnDropped()
			}
			return err
		}, func() {}
	}
}
