package poolotel_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolotel"
)

func ExampleMiddleware() {
	spans := tracetest.NewInMemoryExporter()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans))

	c := pool.Standard(100)
	c.Middleware = []pool.Middleware{poolotel.Middleware(poolotel.Config{TracerProvider: provider})}
	p, err := pool.New("orders", c)
	if err != nil {
		log.Fatal(err)
	}
	defer p.ShutdownNow()

	ctx, request := provider.Tracer("shop").Start(context.Background(), "checkout")
	defer request.End()
	fmt.Println(p.Do(ctx, func(context.Context) error { return errors.New("no stock") }, pool.Named("reserve")))

	span := spans.GetSpans()[0]
	fmt.Println(span.Name, span.Status.Code, "within checkout:", span.Parent.Equal(request.SpanContext()))
	// Output:
	// no stock
	// reserve Error within checkout: true
}

func ExampleObserve() {
	ctx, reader := context.Background(), sdkmetric.NewManualReader()
	p, err := pool.New("orders", pool.Fixed(4, 100))
	if err != nil {
		log.Fatal(err)
	}
	registration, err := poolotel.Observe(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), p)
	if err != nil {
		log.Fatal(err)
	}

	var data metricdata.ResourceMetrics
	work := func(context.Context) error { return nil }
	if err := errors.Join(p.Do(ctx, work), p.Shutdown(ctx), reader.Collect(ctx, &data), registration.Unregister()); err != nil {
		log.Fatal(err)
	}
	for _, m := range data.ScopeMetrics[0].Metrics {
		if m.Name == "lifeguard.pool.accepted_tasks" {
			fmt.Println(m.Name, m.Data.(metricdata.Sum[float64]).DataPoints[0].Value)
		}
	}
	// Output: lifeguard.pool.accepted_tasks 1
}
